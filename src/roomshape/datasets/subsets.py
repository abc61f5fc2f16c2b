"""Named parts of a data set."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from roomshape.datasets.dataset import Dataset, Example
from roomshape.datasets.text import name_key, read_names
from roomshape.errors import RoomshapeError
from roomshape.geometry.occlusion import off_square_rad
from roomshape.room import Layout

ANGLED_DEG, ANGLED_WALL_M = 10.0, 0.3
HALVES = ("study", "confirm")


def is_angled(layout: Layout) -> bool:
    """Whether a real wall is clearly off the room's two axes."""
    lengths_m = np.array([wall.length_m * (wall.kind != "unseen") for wall in layout.walls])
    off_rad = off_square_rad(layout.corners, lengths_m)
    return bool(((off_rad > np.radians(ANGLED_DEG)) & (lengths_m >= ANGLED_WALL_M)).any())


def _starts_with(prefix: str) -> Callable[[Example], bool]:
    return lambda example: example.name.rpartition("/")[2].casefold().startswith(prefix)


FILTERS: dict[str, Callable[[Example], bool]] = {
    "all": lambda example: True,
    "simple": lambda example: bool(example.room.provenance.get("simple")),
    "panocontext": _starts_with("pano_"),
    "stanford": _starts_with("camera_"),
    "angled": lambda example: is_angled(example.room.layout()),
    "corrected": lambda example: example.room.corrected,
    "panoramas": lambda example: example.room.view.wraps,
    "photos": lambda example: not example.room.view.wraps,
}


def select(dataset: Dataset, subset: str) -> Dataset:
    """Apply a file that lists names, or subset names joined by commas."""
    # Skipped labels keep their places, so that mending one moves nothing to the other half.
    everyone = sorted([*dataset.names, *(skipped.name for skipped in dataset.skipped)])
    parts = [part.strip().casefold() for part in subset.split(",")]
    if unknown := [part for part in parts if part not in (*HALVES, *FILTERS)]:
        if not Path(subset).is_file():
            known = ", ".join([*HALVES, *FILTERS])
            raise RoomshapeError(f"no subset {unknown[0]!r}: give a file of names, or one of {known}")
        listed = set(read_names(Path(subset)))
        return dataset.only(name for name in everyone if name_key(name) in listed)
    for part in parts:
        if part in HALVES:
            dataset = dataset.only(everyone[HALVES.index(part) :: 2])
        else:
            kept = [example.name for example in dataset.outlines if FILTERS[part](example)]
            dataset = dataset.only([*kept, *(skipped.name for skipped in dataset.skipped)])
    return dataset
