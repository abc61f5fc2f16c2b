"""Edits of doors, windows and the ceiling. Doors and windows always lie in a wall of the room itself."""

from typing import Literal

import numpy as np

from roomshape.app.editing.annexes import Parts, as_ends
from roomshape.app.editing.following import MIN_FIXTURE_M, fitted_to_edge, with_ends, with_heights
from roomshape.app.editing.rings import directions, nearest_on
from roomshape.app.editing.validity import MIN_CAMERA_GAP_M, RefusedEditError, check_free
from roomshape.geometry.sphere import Floats
from roomshape.room import Fixture, Room

Group = Literal["doors", "windows"]
USUAL_WIDTH_BOTTOM_TOP_M = {"doors": (0.9, 0.0, 2.05), "windows": (1.2, 0.9, 2.1)}
MAX_CEILING_M = 50.0


def add_fixture(room: Room, group: Group, near_m: Floats) -> Room:
    width_m, bottom_m, top_m = USUAL_WIDTH_BOTTOM_TOP_M[group]
    fixture = Fixture(ends_m=as_ends(_centred(room, near_m, width_m)), bottom_m=bottom_m, top_m=top_m)
    fixture = with_heights(fixture, bottom_m, top_m, room.ceiling_height_m)
    return _placed(room, group, len(getattr(room, group)), fixture)


def remove_fixture(room: Room, group: Group, index: int) -> Room:
    return room.model_copy(update={group: [one for i, one in enumerate(getattr(room, group)) if i != index]})


def move_fixture(room: Room, group: Group, index: int, by_m: Floats) -> Room:
    """Slide it along its wall, or over to another."""
    fixture = getattr(room, group)[index]
    ends_m = _centred(room, np.mean(fixture.ends_m, axis=0) + by_m, fixture.width_m)
    return _placed(room, group, index, with_ends(fixture, ends_m))


def resize_fixture(
    room: Room,
    group: Group,
    index: int,
    *,
    end: tuple[int, Floats] | None = None,
    bottom_m: float | None = None,
    top_m: float | None = None,
) -> Room:
    """Move one end (its number, and the point it should be nearest to), the sill or the head."""
    fixture = getattr(room, group)[index]
    if end is not None:
        corners_m, ends_m = Parts.of(room).base.corners, np.array(fixture.ends_m)
        edge, _ = nearest_on(corners_m, ends_m.mean(axis=0))
        _, ends_m[end[0]] = nearest_on(corners_m, end[1], edge)
        fixture = with_ends(fixture, fitted_to_edge(corners_m, edge, ends_m))
    bottom_m, top_m = (
        fixture.bottom_m if bottom_m is None else bottom_m,
        fixture.top_m if top_m is None else top_m,
    )
    if not bottom_m + MIN_FIXTURE_M <= top_m + 1e-9 <= MAX_CEILING_M:
        raise RefusedEditError("The head must be above the sill, and below the ceiling.")
    return _placed(room, group, index, with_heights(fixture, bottom_m, top_m, room.ceiling_height_m))


def set_ceiling(room: Room, height_m: float) -> Room:
    """Move the ceiling alone. The scale stays, unlike in `estimation.scale.with_ceiling_height`."""
    if not room.camera.height_m + MIN_CAMERA_GAP_M <= height_m <= MAX_CEILING_M:
        raise RefusedEditError(f"The ceiling must be above the camera, and at most {MAX_CEILING_M:g} m high.")
    doors, windows = (
        [with_heights(one, one.bottom_m, one.top_m, height_m) for one in group]
        for group in (room.doors, room.windows)
    )
    return room.edited(ceiling_height_m=float(height_m), doors=doors, windows=windows)


def _centred(room: Room, near_m: Floats, width_m: float) -> Floats:
    base = Parts.of(room).base
    edge, middle_m = nearest_on(base.corners, near_m)
    if base.walls[edge].kind != "wall" or base.walls[edge].length_m < MIN_FIXTURE_M:
        raise RefusedEditError("Doors and windows need a wall.")
    half_m = directions(base.corners)[edge] * width_m / 2
    return fitted_to_edge(base.corners, edge, np.array([middle_m - half_m, middle_m + half_m]))


def _placed(room: Room, group: Group, index: int, fixture: Fixture) -> Room:
    others = remove_fixture(room, group, index)
    check_free(others, fixture, *getattr(room, group)[index : index + 1])
    fixtures = list(getattr(others, group))
    fixtures.insert(index, fixture.model_copy(update={"confidence": 1.0}))
    return room.model_copy(update={group: fixtures})
