"""One image fixes shape, not size. These functions choose the size, and say how sure it is."""

from collections.abc import Iterable, Sequence

import numpy as np

from roomshape.errors import RoomshapeError
from roomshape.geometry.sphere import Floats
from roomshape.room import ASSUMED_CAMERA_HEIGHT_M, Layout, Room

ASSUMED_CEILING_HEIGHT_M = 2.6
USUAL_DOOR_HEIGHT_M = 2.1
# Standard deviations of ln(scale), by `camera.height_source`. An estimate records its own.
SCALE_SPREADS = {
    "given": 0.01,
    "ceiling": 0.02,
    "wall": 0.03,
    "pooled": 0.05,
    "estimated": 0.1,
    "assumed": 0.18,
    "assumed_ceiling": 0.35,
}
SPREAD_KEY, MEASURED_WALL_KEY = "height_spread", "measured_wall_m"  # In `provenance`.
# Wide enough for any hall, and narrow enough to catch centimetres typed without their unit.
PLAUSIBLE_M = {"camera height": (0.05, 15), "ceiling height": (0.5, 60), "wall": (0.05, 150)}
MEASURED = ("given", "ceiling", "wall")
DOOR_SPREAD, CEILING_SPREAD = 0.08, 0.16


def with_camera_height(room: Room, height_m: float, source: str = "given") -> Room:
    """The room at the scale that a camera `height_m` above the floor gives it."""
    if room.camera.height_source == "assumed_ceiling" and room.ceiling_height_m:
        return _between(room, *completed_heights(checked(height_m, "camera height"), None))
    return room.scaled(checked(height_m, "camera height") / room.camera.height_m, source)


def with_ceiling_height(room: Room, height_m: float) -> Room:
    """The room at the scale that a floor-to-ceiling height gives it."""
    if room.ceiling_height_m is None:
        raise RoomshapeError("no ceiling is in view, so its height cannot set the scale: give the camera's")
    if room.camera.height_source == "assumed_ceiling":
        return _between(room, *completed_heights(None, checked(height_m, "ceiling height")))
    return room.scaled(checked(height_m, "ceiling height") / room.ceiling_height_m, "ceiling")


def with_wall_length(room: Room, index: int, length_m: float, layout: str | None = None) -> Room:
    """The room at the scale that one measured wall gives it. `index` counts from 0, and messages from 1."""
    walls = room.layout(layout).walls
    if not 0 <= index < len(walls):
        raise RoomshapeError(f"there is no wall {index + 1}: this room has walls 1 to {len(walls)}")
    if walls[index].kind == "unseen" or walls[index].length_m == 0:
        raise RoomshapeError(f"edge {index + 1} is the edge of the view, not a wall that can be measured")
    ends_m = _wall_ends_m(room.layout(layout), index)
    factor = checked(length_m, "wall") / float(np.linalg.norm(ends_m[1] - ends_m[0]))
    scaled = room.scaled(factor, "wall")
    # By its ends, so that the record lapses when the wall is moved or the room is scaled again.
    scaled.provenance = room.provenance | {MEASURED_WALL_KEY: (ends_m * factor).round(3).tolist()}
    return scaled


def _wall_ends_m(layout: Layout, index: int) -> Floats:
    return np.array([layout.corners_m[index], layout.corners_m[(index + 1) % len(layout.corners_m)]])


def estimated_camera(
    ratio: float | None, door_heads: Sequence[float], log_height: tuple[float, float] | None
) -> tuple[float, float]:
    """Camera height in metres and the spread of its logarithm, from heights given in camera heights."""
    cues = [log_height or (np.log(ASSUMED_CAMERA_HEIGHT_M), SCALE_SPREADS["assumed"])]
    if ratio is not None:
        cues.append((np.log(ASSUMED_CEILING_HEIGHT_M / (1 + ratio)), CEILING_SPREAD))
    if door_heads:
        cues.append((np.log(USUAL_DOOR_HEIGHT_M / np.median(door_heads)), DOOR_SPREAD))
    mean, spread = _combined(*np.array(cues).T)
    return float(np.exp(mean)), spread


def completed_heights(camera_m: float | None, ceiling_m: float | None) -> tuple[float, float]:
    """Camera and ceiling heights, with usual values for those not given and room between the two."""
    camera_m = camera_m or min(ASSUMED_CAMERA_HEIGHT_M, 0.75 * (ceiling_m or np.inf))
    return camera_m, ceiling_m or max(ASSUMED_CEILING_HEIGHT_M, camera_m / 0.75)


def pooled_camera_height(rooms: Iterable[Room]) -> float:
    """One height for panoramas from one tripod. Where any room was measured, only those count."""
    cues = [(r.camera.height_source in MEASURED, np.log(r.camera.height_m), _scale_spread(r)) for r in rooms]
    if not cues:
        raise RoomshapeError("there are no rooms to pool a camera height from")
    measured, log_heights, spreads = np.array(cues).T
    kept = measured == measured.max()
    return float(np.exp(_combined(log_heights[kept], spreads[kept])[0]))


def relative_tolerance(room: Room) -> float:
    """The share by which a length may be off, as a standard deviation of scale and shape together."""
    shape = 0.01 if room.corrected else 0.01 + 0.3 * (1 - room.confidence)
    return float(np.hypot(_scale_spread(room), shape))


def wall_tolerance(room: Room, layout: Layout, index: int) -> float | None:
    """None for the wall that the user measured, which is shown as typed."""
    measured = room.provenance.get(MEASURED_WALL_KEY) == _wall_ends_m(layout, index).round(3).tolist()
    return None if measured else relative_tolerance(room)


def ceiling_tolerance(room: Room) -> float | None:
    """None where the user gave the ceiling's height."""
    return None if room.camera.height_source == "ceiling" else relative_tolerance(room)


def _combined(values: Floats, spreads: Floats) -> tuple[float, float]:
    """A weighted mean that discounts outliers, and its standard deviation."""
    order = np.argsort(values)
    mean = values[order][np.searchsorted(np.cumsum(1 / spreads[order]), (1 / spreads).sum() / 2)]
    for _ in range(5):
        weights = 1 / (spreads**2 + (values - mean) ** 2 / 4)
        mean = weights @ values / weights.sum()
    return float(mean), float(weights.sum() ** -0.5)


def _scale_spread(room: Room) -> float:
    source, recorded = room.camera.height_source, room.provenance.get(SPREAD_KEY)
    if source == "estimated" and isinstance(recorded, float):
        return recorded
    return SCALE_SPREADS.get(source, SCALE_SPREADS["given"])


def checked(length_m: float, what: str) -> float:
    low_m, high_m = PLAUSIBLE_M[what]
    if not low_m <= length_m <= high_m:
        raise RoomshapeError(
            f"a {what} of {length_m:g} m is outside {low_m:g} to {high_m:g} m; check its unit"
        )
    return length_m


def _between(room: Room, camera_height_m: float, ceiling_height_m: float) -> Room:
    """With only the ceiling in view, the scale is its distance from the camera, which takes both heights."""
    assert room.ceiling_height_m is not None
    factor = (ceiling_height_m - camera_height_m) / (room.ceiling_height_m - room.camera.height_m)
    scaled = room.scaled(factor, room.camera.height_source)
    lift_m = camera_height_m - scaled.camera.height_m
    for fixture in (*scaled.doors, *scaled.windows):
        fixture.bottom_m = max(0.0, fixture.bottom_m + lift_m) if fixture.bottom_m else 0.0
        fixture.top_m = max(fixture.bottom_m, fixture.top_m + lift_m)
    scaled.camera.height_m = camera_height_m
    return scaled.edited(ceiling_height_m=ceiling_height_m)
