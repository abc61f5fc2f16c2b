"""`roomshape train`."""

from pathlib import Path
from typing import Annotated

import typer


def train(
    source: str,
    out: Annotated[Path, typer.Option("-o", "--out")],
    start: Annotated[str | None, typer.Option("--from")] = None,
    cache: Path | None = None,
) -> None:
    """Train from a recipe."""
    from roomshape.training.recipe import load_recipe
    from roomshape.training.run import run_recipe

    print(run_recipe(load_recipe(source), out, start, cache))
