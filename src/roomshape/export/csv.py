"""Quantities for a spreadsheet, one row to a room."""

import csv
import io
from collections.abc import Iterable
from dataclasses import asdict

from roomshape.errors import RoomshapeError
from roomshape.export.quantities import quantities
from roomshape.export.subject import Subject, plain_text
from roomshape.lengths import FOOT_M, describe_scale


def encode(subject: Subject) -> bytes:
    return encode_all([subject])


def encode_all(subjects: Iterable[Subject]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    for row in map(_row, subjects):
        if not text.tell():
            writer.writerow(row.keys())
        writer.writerow(row.values())
    if not text.tell():
        raise RoomshapeError("there are no rooms to list")
    # Excel reads UTF-8 only after a byte order mark.
    return text.getvalue().encode("utf-8-sig")


def _row(subject: Subject) -> dict[str, object]:
    room, camera = subject.room, subject.room.camera
    row: dict[str, object] = {
        "name": _text(subject.title),
        "layout": _text(subject.layout_name),
        "complete": "yes" if subject.layout.complete else "no",
    }
    unit, unit_m = ("m", 1.0) if subject.units == "metric" else ("ft", FOOT_M)
    for key, value in asdict(quantities(subject)).items():
        name, _, power = key.rpartition("_m")
        row[f"{name}_{unit}{power}"] = "" if value is None else f"{value / unit_m ** int(power or 1):.2f}"
    for kind in ("door", "window", "opening"):
        row[f"{kind}s"] = len({cut.tag for wall in subject.walls for cut in wall.cuts if cut.kind == kind})
    return row | {
        "length_tolerance_percent": f"{100 * subject.tolerance:.2g}",
        "scale_from": _text(describe_scale(camera.height_m, camera.height_source, subject.units)),
        "confidence": f"{room.confidence:.2f}",
    }


def _text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    cell = plain_text(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
