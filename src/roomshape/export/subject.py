"""What every format is given: a room, the layout to show, and the user's choices."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from roomshape.errors import RoomshapeError
from roomshape.estimation.scale import relative_tolerance, wall_tolerance
from roomshape.export.walls import WallRun, wall_runs
from roomshape.geometry.sphere import Pixels
from roomshape.lengths import UNITS, Units, describe_scale, format_dimension, format_length, rounding_step_m
from roomshape.room import Layout, Room

NOMINAL_WALL_HEIGHT_M = 2.4


def plain_text(text: str) -> str:
    """One line that every format can hold: no control characters, nor a file name's undecodable bytes."""
    return unicodedata.normalize("NFC", re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "_", text))


@dataclass(frozen=True)
class Subject:
    room: Room
    layout_name: str
    units: Units
    image: Any
    title: str

    @classmethod
    def of(
        cls,
        room: Room,
        *,
        layout: str | None = None,
        units: Units = "metric",
        image: Any = None,
        title: str | None = None,
    ) -> Self:
        if units not in UNITS:
            raise RoomshapeError(f"units are {' or '.join(UNITS)}, not {units!r}")
        shown = room.layout(layout)
        name = layout or next(name for name, candidate in room.layouts.items() if candidate is shown)
        return cls(room, name, units, image, plain_text(title or Path(room.image.path or "Room").name))

    @property
    def layout(self) -> Layout:
        return self.room.layouts[self.layout_name]

    @cached_property
    def walls(self) -> list[WallRun]:
        return wall_runs(self.room, self.layout)

    @cached_property
    def tolerance(self) -> float:
        return relative_tolerance(self.room)

    @property
    def wall_height_m(self) -> float:
        """The ceiling's height or, with no ceiling in view, a height at which to cut the walls off."""
        room = self.room
        above_m = [room.camera.height_m, *(fixture.top_m for fixture in room.doors + room.windows)]
        return room.ceiling_height_m or max(NOMINAL_WALL_HEIGHT_M, max(above_m) + 0.2)

    @property
    def scale_note(self) -> str:
        source = describe_scale(self.room.camera.height_m, self.room.camera.height_source, self.units)
        return plain_text(f"Scale from {source}. Lengths ±{100 * self.tolerance:.2g}%.")

    @cached_property
    def step_m(self) -> float:
        """One rounding step for all the dimensions of a drawing, that of a typical wall."""
        lengths_m = [wall.length_m for wall in self.walls] or [0.0]
        return rounding_step_m(max(0.03, self.tolerance * float(np.median(lengths_m))), self.units)

    def dimension(self, length_m: float) -> str:
        return format_dimension(length_m, self.units, self.step_m)

    def wall_tolerance(self, wall: WallRun) -> float | None:
        return wall_tolerance(self.room, self.layout, wall.index)

    def wall_dimension(self, wall: WallRun) -> str:
        measured = self.wall_tolerance(wall) is None
        return format_length(wall.length_m, self.units) if measured else self.dimension(wall.length_m)

    @property
    def has_image(self) -> bool:
        return self.image is not None or self._own_image is not None

    @property
    def _own_image(self) -> Any:
        return self.room.image.path if self.room._source is None else self.room._source

    def pixels(self, max_side_px: int, *, sharpest: bool = False) -> Pixels:
        """The image at up to that size. `sharpest` passes over a reduced copy if the original is at hand."""
        from roomshape.capture import read_image

        source, own, size = self.image, self._own_image, self.room.image
        reduced = isinstance(source, np.ndarray) and max(source.shape) < min(
            max_side_px, max(size.width, size.height)
        )
        at_hand = own is not None and (not isinstance(own, str) or Path(own).is_file())
        if source is None or (sharpest and reduced and at_hand):
            source = own
        if source is None:
            raise RoomshapeError("this export needs the room's image, and the result names none")
        rgb = read_image(source, max_side_px)
        height, width = rgb.shape[:2]
        if abs(width * size.height - height * size.width) > 0.02 * width * size.height + size.width:
            raise RoomshapeError(
                f"{self.title}: the image has other proportions than the {size.width}×{size.height} "
                "that was measured"
            )
        return rgb
