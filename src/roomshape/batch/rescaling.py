"""The scale that saved results are exported at."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from roomshape.batch.jobs import Rescale, Settings, own_estimate
from roomshape.batch.tripod import is_on_tripod, tripod_height, with_height
from roomshape.errors import RoomshapeError
from roomshape.estimation.scale import with_camera_height, with_ceiling_height, with_wall_length
from roomshape.room import Room


class MeasuredWall(NamedTuple):
    result: Path
    position: int  # From 0.
    length_m: float


def rescaler(results: Sequence[Path], settings: Settings, wall: MeasuredWall | None = None) -> Rescale:
    def alone(path: Path, room: Room) -> Room:
        if settings.camera_height_m:
            return with_camera_height(room, settings.camera_height_m)
        if settings.ceiling_height_m:
            return with_ceiling_height(room, settings.ceiling_height_m)
        if wall and wall.result == path:
            return with_wall_length(room, wall.position, wall.length_m, settings.layout)
        return room

    def rooms() -> Iterator[Room]:
        for path in results:
            with suppress(RoomshapeError):  # It is reported when its own turn comes.
                yield alone(path, own_estimate(Room.load(path)))

    if not settings.same_tripod:
        return alone
    height = tripod_height([alone(wall.result, Room.load(wall.result))] if wall else rooms())
    if wall and height is None:
        raise RoomshapeError(
            f"{wall.result}: a photo does not tell the tripod's height; measure in a panorama"
        )
    return lambda path, room: (
        with_height(room, height) if height and is_on_tripod(room) else alone(path, room)
    )
