"""What the subcommands that read a data set share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from roomshape.cli.common import note

DatasetArgument = Annotated[
    Path, typer.Argument(metavar="DATASET", help="A folder of labels; its format is recognised.")
]
SubsetOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME,...|FILE",
        help="study, confirm, simple, panocontext, stanford, angled, corrected, panoramas, photos; "
        "or a file that lists names.",
    ),
]
SplitOption = Annotated[str | None, typer.Option(metavar="train|val|test", help="Default: every label.")]


def note_skipped(skipped: Sequence[tuple[str, str]]) -> None:
    for name, reason in skipped:
        note(f"skipped {name}: {reason}")
