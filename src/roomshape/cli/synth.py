"""`roomshape synth`: render homes with exact labels."""

import os
from pathlib import Path
from typing import Annotated

import typer

from roomshape.cli.common import note, with_progress

DEFAULT_COUNT = 10


def synth(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="Pictures that it already holds are kept.")],
    count: Annotated[
        int | None, typer.Option(min=1, max=1_000_000, help="Homes. Default: 10, or the whole test set.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other homes.")] = 0,
    photos: Annotated[int, typer.Option(min=0, max=100, help="Photos to take in each home.")] = 0,
    panoramas: Annotated[bool, typer.Option(help="Take a panorama in each home.")] = True,
    width: Annotated[int, typer.Option(min=64, max=8192, help="A panorama's width in pixels.")] = 1024,
    assets: Annotated[Path | None, typer.Option(help="A folder of textures and furniture meshes.")] = None,
    test_set: Annotated[bool, typer.Option("--test-set", help="Render the frozen test set.")] = False,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes. Default: one a core.")] = None,
) -> None:
    """Render procedural homes, with exact labels in roomshape's own format."""
    if not panoramas and not photos:
        raise typer.BadParameter("--no-panoramas leaves nothing to render without --photos N")
    from roomshape.synthesis.folders import Shoot, in_parallel
    from roomshape.synthesis.frozen import frozen_homes
    from roomshape.synthesis.homes import Home

    if test_set:
        homes = frozen_homes(assets)[:count]
    else:
        homes = [Home(f"home-{seed}-{i:06d}", assets) for i in range(count or DEFAULT_COUNT)]
    shoot = Shoot(out, width * panoramas, photos)
    finished = in_parallel(shoot, homes, workers or os.cpu_count() or 1)
    note(f"{sum(1 for _ in with_progress(finished, len(homes), 'Rendering'))} homes are in {out}")
