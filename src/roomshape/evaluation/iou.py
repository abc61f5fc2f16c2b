"""Intersection over union of floor polygons and of the prisms on them."""

import numpy as np
import shapely

from roomshape.geometry.polygons import cast, points_at
from roomshape.geometry.sphere import Floats, SphereGrid

# The field's metrics are defined on this grid, whatever the image's size.
METRIC_GRID = SphereGrid(1024, 512)


def iou_2d(corners: Floats, other: Floats) -> float:
    return ious(corners, 1.0, other, 1.0)[0]


def ious(corners: Floats, height: float, other: Floats, other_height: float) -> tuple[float, float]:
    """2D and 3D IoU of two prisms on one floor. An empty polygon scores 0."""
    if min(len(corners), len(other)) < 3:
        return 0.0, 0.0
    a, b = (shapely.make_valid(shapely.Polygon(points), method="structure") for points in (corners, other))
    shared = a.intersection(b).area
    if shared == 0:
        return 0.0, 0.0
    shared_volume = shared * min(height, other_height)
    volumes = a.area * height + b.area * other_height
    return shared / (a.area + b.area - shared), shared_volume / (volumes - shared_volume)


def through_horizon_depths(corners: Floats, columns: int = METRIC_GRID.width) -> Floats:
    """The polygon through the nearest wall point of each column: what perfect raw curves would give."""
    azimuth_rad = METRIC_GRID.resized(columns, 1).azimuths_rad
    depth, _ = cast(corners, azimuth_rad)
    hit = np.isfinite(depth)
    return points_at(azimuth_rad[hit], depth[hit])
