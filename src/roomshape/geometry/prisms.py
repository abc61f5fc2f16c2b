"""A room's floor polygon and ceiling from the rays to its corners. Lengths are camera heights."""

import numpy as np

from roomshape.geometry.boundaries import horizon_depth
from roomshape.geometry.polygons import points_at
from roomshape.geometry.sphere import Floats, angles_from_rays


def on_plane(rays: Floats, rise: float) -> Floats:
    """Where rays [n, 3] meet the level plane `rise` above the camera; far away where they miss it."""
    azimuth_rad, elevation_rad = angles_from_rays(rays)
    return points_at(azimuth_rad, horizon_depth(elevation_rad, rise))


def ceiling_ratio(floor_rays: Floats, ceiling_rays: Floats) -> float:
    """Camera-to-ceiling over camera-to-floor, averaged over pairs of rays to one wall's foot and head."""
    depth = horizon_depth(angles_from_rays(floor_rays)[1], -1.0)
    return float(np.mean(depth / horizon_depth(angles_from_rays(ceiling_rays)[1], 1.0)))


def rays_to(points: Floats, rise: float) -> Floats:
    """Vectors [n, 3] from the camera to plan points [n, 2] that lie `rise` above it."""
    return np.column_stack([points, np.full(len(points), rise)])
