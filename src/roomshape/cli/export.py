"""`roomshape export`"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roomshape.cli import outputs
from roomshape.cli.common import note, with_progress
from roomshape.lengths import Units

if TYPE_CHECKING:
    from roomshape.batch import Found
    from roomshape.batch.rescaling import MeasuredWall


def export(
    results: Annotated[
        list[Path],
        typer.Argument(metavar="RESULT_OR_FOLDER", readable=False, help="Saved or corrected results."),
    ],
    out: outputs.OutOption,
    export: outputs.ExportOption = None,
    layout: outputs.LayoutOption = None,
    wall: Annotated[
        str | None,
        typer.Option(
            metavar="[NAME:]N=LENGTH",
            help="A measured wall, numbered as on the plan: 3=4.20m, or kitchen:3=4.20m among several rooms.",
        ),
    ] = None,
    camera_height: outputs.CameraHeightOption = None,
    ceiling_height: outputs.CeilingHeightOption = None,
    same_tripod: outputs.SameTripodOption = False,
    units: outputs.UnitsOption = outputs.UnitsChoice.metric,
    overwrite: outputs.OverwriteOption = False,
) -> None:
    """Write plans, models and quantities from saved results, at another scale if one is given."""
    from roomshape.batch import Batch, Settings, find_results
    from roomshape.batch.rescaling import rescaler
    from roomshape.batch.saved import located

    outputs.check_out(out)
    scales = {"--wall": wall, "--camera-height": camera_height, "--ceiling-height": ceiling_height}
    outputs.check_one_scale(scales)
    found = find_results(results)
    formats = outputs.formats_from(export) if export else Settings.formats
    in_place = any(located(item.path) == located(out / item.folder / item.path.name) for item in found.items)
    if in_place and not export and not overwrite:
        formats = tuple(name for name in formats if name != "json")
    settings = Settings(
        formats=formats,
        layout=layout and layout.lower(),
        units=units.value,
        camera_height_m=outputs.length_from(camera_height, units.value, "--camera-height"),
        ceiling_height_m=outputs.length_from(ceiling_height, units.value, "--ceiling-height"),
        same_tripod=same_tripod,
        overwrite=overwrite,
    )
    measured = _measured_wall(wall, found, settings.units, same_tripod) if wall and found.items else None
    batch = Batch(found, out, settings, with_progress)
    rescale = rescaler([item.path for item in found.items], settings, measured)
    if in_place and "json" not in formats and (same_tripod or any(scales.values())):
        note("the saved results keep their old scale; to store the new one, export json with --overwrite")
    outputs.report(found, batch.export(rescale), settings)


def _measured_wall(typed: str, found: "Found", units: Units, same_tripod: bool) -> "MeasuredWall":
    from roomshape.batch.rescaling import MeasuredWall

    match = re.fullmatch(r"(?:(.+):)?\s*(\d{1,5})\s*=(.+)", typed)
    if not match or not int(match[2]):
        raise typer.BadParameter("type a wall's number, from 1, and its length: 3=4.20m", param_hint="--wall")
    name, number, length = match.groups()
    paths = [item.path for item in found.items]
    if name:
        tail = Path(f"{name.strip().removesuffix('.json')}.json").parts
        paths = [path for path in paths if path.absolute().parts[-len(tail) :] == tail]
    elif same_tripod and not found.has_folder:
        paths = paths[:1]
    if len(paths) != 1:
        trouble = f"{len(paths)} results are called {name!r}" if name else "there are several rooms"
        example = f"{found.items[0].path.stem}:{number}={length}"
        raise typer.BadParameter(f"{trouble}; say whose wall it is, like {example}", param_hint="--wall")
    length_m = outputs.length_from(length, units, "--wall")
    assert length_m is not None
    return MeasuredWall(paths[0], int(number) - 1, length_m)
