"""Where walls meet the floor and the ceiling, as angles and as pixels."""

import numpy as np
from numpy.typing import ArrayLike

from roomshape.geometry.camera import View
from roomshape.geometry.polygons import azimuths_of, cast, points_at
from roomshape.geometry.sphere import Bools, Floats, wrap_rad

# Horizon depth diverges at the horizon; this caps it near 100 times the plane's distance.
MIN_ELEVATION_RAD = 0.01
POLYLINE_STEP_RAD = np.radians(0.5)


def elevation_of(distance: ArrayLike, rise: ArrayLike) -> Floats:
    """Elevation of a point `rise` above the camera (negative: below), at a level distance."""
    return np.asarray(np.arctan2(rise, distance))


def horizon_depth(elevation_rad: ArrayLike, rise: float) -> Floats:
    """Level distance at which a ray meets the plane `rise` above the camera. Always finite."""
    toward_rad = np.clip(np.asarray(elevation_rad) * np.sign(rise), MIN_ELEVATION_RAD, np.pi / 2 - 1e-4)
    return np.asarray(abs(rise) / np.tan(toward_rad))


def boundary_polylines_px(corners_m: Floats, seen: Bools, rise_m: float, view: View) -> list[Floats]:
    """The nearest `seen` edges at one height, as dense polylines split at the seam and the frame."""
    step_rad = POLYLINE_STEP_RAD * min(1.0, view.hfov_deg / 180)
    beside_rad = wrap_rad(np.add.outer(azimuths_of(corners_m), [-1e-6, 1e-6])).ravel()
    regular_rad = np.linspace(-np.pi + 1e-6, np.pi - 1e-6, round(2 * np.pi / step_rad))
    azimuth_rad = np.sort(np.concatenate([regular_rad, beside_rad]))
    distance_m, edge = cast(corners_m, azimuth_rad)
    points_m = points_at(azimuth_rad, np.where(edge >= 0, distance_m, 1.0))
    xy_px, inside = view.project(np.column_stack([points_m, np.full(len(points_m), rise_m)]))
    kept = inside & (edge >= 0) & seen[edge]
    joined = kept[1:] & kept[:-1]
    if view.wraps:
        joined &= np.abs(np.diff(xy_px[:, 0])) < view.width / 2
    ends = np.flatnonzero(np.diff(joined, prepend=False, append=False)).reshape(-1, 2)
    return [xy_px[first : last + 1] for first, last in ends]
