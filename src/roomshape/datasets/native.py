"""Our own format: a folder of result files, at any depth."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from roomshape.datasets.dataset import Entry
from roomshape.datasets.folders import by_name, walk
from roomshape.errors import RoomshapeError
from roomshape.room import Room


def recognises(folder: Path) -> bool:
    return next(walk(folder, {".json"}), None) is not None


def entries(folder: Path, split: str | None) -> Iterator[Entry]:
    for name, path in by_name(folder, {".json"}).items():
        yield Entry(name, partial(read_label, path))


def read_label(path: Path) -> Room:
    """The label without its pixel boundaries: they follow from the corners, which may have been edited."""
    try:
        room = Room.load(path)
    except RoomshapeError as error:
        raise RoomshapeError(str(error).removeprefix(f"{path}: ")) from error
    if "keypoints_px" not in room.provenance:
        for layout in room.layouts.values():
            layout.floor_px, layout.ceiling_px = [], []
    return room
