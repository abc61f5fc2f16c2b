"""What `predict` and `export` share: their options, and the report of a batch."""

import os
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roomshape.cli.common import complain, note, printable
from roomshape.errors import RoomshapeError
from roomshape.estimation.scale import checked
from roomshape.export import FORMATS
from roomshape.lengths import Units, parse_length_m

if TYPE_CHECKING:
    from roomshape.batch import Found, Outcome, Settings


class UnitsChoice(StrEnum):
    metric = "metric"
    imperial = "imperial"


OutOption = Annotated[Path, typer.Option("--out", "-o", metavar="OUT", help="The folder to write to.")]
ExportOption = Annotated[
    list[str] | None,
    typer.Option(
        "--export", metavar="FORMAT,...", help=f"Any of {', '.join(FORMATS)}. Default: json, overlay, svg."
    ),
]
LayoutOption = Annotated[
    str | None,
    typer.Option(metavar="enclosed|extended", help="The layout that exports show. Default: enclosed."),
]
CameraHeightOption = Annotated[
    str | None, typer.Option(metavar="LENGTH", help="Floor to lens, like 1.45, 145cm or 4'9\".")
]
CeilingHeightOption = Annotated[str | None, typer.Option(metavar="LENGTH", help="Floor to ceiling.")]
SameTripodOption = Annotated[
    bool, typer.Option("--same-tripod", help="Give all the panoramas one camera height.")
]
UnitsOption = Annotated[UnitsChoice, typer.Option(case_sensitive=False, help="How lengths are shown.")]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Redo everything, replacing corrected results and edited exports.")
]


def formats_from(typed: Iterable[str]) -> tuple[str, ...]:
    names = [name.lstrip(".") for text in typed for name in text.lower().replace(",", " ").split()]
    if unknown := [name for name in names or [""] if name not in FORMATS]:
        message = f"no format is called {unknown[0]!r}; choose from {', '.join(FORMATS)}"
        raise typer.BadParameter(message, param_hint="--export")
    return tuple(dict.fromkeys(names))


def length_from(typed: str | None, units: Units, option: str) -> float | None:
    if typed is None:
        return None
    try:
        return checked(parse_length_m(typed, units), option.removeprefix("--").replace("-", " "))
    except RoomshapeError as error:
        raise typer.BadParameter(str(error), param_hint=option) from error


def check_one_scale(options: dict[str, str | None]) -> None:
    if len(given := [name for name, value in options.items() if value is not None]) > 1:
        raise typer.BadParameter(f"{' and '.join(given)} each set the scale; give only one")


def check_out(out: Path) -> None:
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not nearest.is_dir():
        raise typer.BadParameter(f"{printable(str(nearest))} is a file, not a folder", param_hint="--out")
    if not os.access(nearest, os.W_OK):
        raise RoomshapeError(f"{nearest}: this folder cannot be written to")


def report(found: "Found", outcomes: Iterable["Outcome"], settings: "Settings") -> None:
    """Print each room as it is done, and exit with 1 if anything failed."""
    from roomshape.cli.summary import summary

    failed = bool(found.errors)
    for message in found.notes:
        note(message)
    for message in found.errors:
        complain(message)
    counts: Counter[str] = Counter()
    for outcome in outcomes:
        if outcome.source is None:
            for path in outcome.written:
                note(f"wrote {path}")
        else:
            counts[outcome.status] += 1
        if outcome.room is not None:
            files = ", ".join(map(str, outcome.written)) or f"{outcome.result_path} (nothing to write)"
            lines = [f"{outcome.source} -> {files}", *summary(outcome.room, settings.layout, settings.units)]
            print("\n".join(map(printable, lines)), flush=True)
        for message in outcome.notes:
            note(message)
        for message in outcome.errors:
            complain(message)
        failed |= bool(outcome.errors)
    if len(found.items) > 1:
        words = {
            "done": "done",
            "skipped": "skipped as up to date",
            "kept": "kept as corrected",
            "failed": "failed",
        }
        note(", ".join(f"{counts[status]} {word}" for status, word in words.items() if counts[status]))
    if failed:
        raise typer.Exit(1)
