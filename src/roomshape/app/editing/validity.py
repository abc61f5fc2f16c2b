"""What an edit may not do. A label that already breaks a rule may be edited, but not made worse."""

import numpy as np
import shapely

from roomshape.errors import RoomshapeError
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats
from roomshape.room import Fixture, Opening, Room

MIN_GAP_M = 0.02
MIN_CAMERA_GAP_M = 0.05
MAX_REACH_M = 200.0
AT_CAMERA_M = 1e-3


class RefusedEditError(RoomshapeError):
    """The edit would make an invalid room."""


def at_camera(corners_m: Floats) -> bool:
    """Whether one of these corners is the camera itself, as the tip of a photo's fan is."""
    return bool(np.linalg.norm(np.atleast_2d(corners_m), axis=1).min() < AT_CAMERA_M)


def check_outline(before_m: Floats, after_m: Floats) -> None:
    if not polygons.is_simple(after_m) or polygons.signed_area(after_m) <= 0:
        raise RefusedEditError("Walls cannot cross each other.")
    before, after = shapely.Polygon(before_m), shapely.Polygon(after_m)
    if after.minimum_clearance < min(MIN_GAP_M, before.minimum_clearance / 2):
        raise RefusedEditError("That would leave a wall or a gap too small to draw.")
    if np.abs(after_m).max() > max(MAX_REACH_M, np.abs(before_m).max()):
        raise RefusedEditError(f"A wall can be at most {MAX_REACH_M:g} m from the camera.")
    if at_camera(before_m):
        if not at_camera(after_m):
            raise RefusedEditError("The sides of the view must meet at the camera.")
    elif polygons.holds_camera(before_m):
        gap_before_m, gap_m = (shape.exterior.distance(shapely.Point(0, 0)) for shape in (before, after))
        if not polygons.holds_camera(after_m) or gap_m < min(MIN_CAMERA_GAP_M, gap_before_m - 1e-9):
            raise RefusedEditError("The camera must stay inside the room.")


def check_free(room: Room, span: Fixture | Opening, was: Fixture | None = None) -> None:
    """Refuse a place on a wall that something else of the room takes, unless the two overlapped already."""
    others: list[Fixture | Opening] = [*room.doors, *room.windows, *room.openings]
    for other in others:
        if _overlap(span, other) and not (was and _overlap(was, other)):
            raise RefusedEditError("A door, a window or an opening is in the way.")


def _overlap(one: Fixture | Opening, other: Fixture | Opening) -> bool:
    fixtures = [span for span in (one, other) if isinstance(span, Fixture)]
    if fixtures and min(f.top_m for f in fixtures) <= max(f.bottom_m for f in fixtures):
        return False
    strip = shapely.LineString(one.ends_m).buffer(MIN_GAP_M, cap_style="flat")
    return strip.intersection(shapely.LineString(other.ends_m)).length > 2 * MIN_GAP_M
