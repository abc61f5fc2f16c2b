"""Floor polygons as seen from a camera at the origin. Corners are arrays [n, 2]."""

import numpy as np
import shapely

from roomshape.geometry.sphere import Floats, Ints, wrap_rad


def cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def edge_vectors(corners: Floats) -> Floats:
    """Edge i runs from corner i to corner i + 1."""
    return np.roll(corners, -1, axis=0) - corners


def edge_lengths(corners: Floats) -> Floats:
    return np.asarray(np.linalg.norm(edge_vectors(corners), axis=1))


def signed_area(corners: Floats) -> float:
    """Positive when the corners run counter-clockwise from above."""
    return float(cross(corners, np.roll(corners, -1, axis=0)).sum() / 2)


def counter_clockwise(corners: Floats) -> Floats:
    return corners if signed_area(corners) >= 0 else corners[::-1]


def is_simple(corners: Floats) -> bool:
    return len(corners) >= 3 and bool(np.isfinite(corners).all()) and shapely.Polygon(corners).is_valid


def holds_camera(corners: Floats) -> bool:
    return bool(shapely.contains_xy(shapely.Polygon(corners), 0.0, 0.0))


def outline(shape: shapely.Geometry, tolerance: float = 1e-6) -> Floats:
    """Counter-clockwise corners of the part nearest the camera, without holes or straight corners."""
    parts = [p for p in shapely.get_parts(shapely.get_parts(shape)) if isinstance(p, shapely.Polygon)]
    nearest = min(parts, key=lambda part: (part.distance(shapely.Point(0, 0)), -part.area))
    simplified = shapely.Polygon(nearest.exterior).simplify(tolerance)
    return counter_clockwise(shapely.get_coordinates(simplified)[:-1])


def azimuths_of(points: Floats) -> Floats:
    return np.asarray(np.arctan2(points[..., 0], points[..., 1]))


def points_at(azimuth_rad: Floats, distance: Floats | float = 1.0) -> Floats:
    return np.stack([distance * np.sin(azimuth_rad), distance * np.cos(azimuth_rad)], axis=-1)


def ray_crossings(corners: Floats, azimuth_rad: Floats) -> Floats:
    """Distance [rays, edges] at which each ray crosses each edge; infinite where it does not."""
    rays, edges = points_at(azimuth_rad)[:, None], edge_vectors(corners)
    with np.errstate(divide="ignore", invalid="ignore"):
        facing = cross(rays, edges)
        distance, along = cross(corners, edges) / facing, cross(corners, rays) / facing
    return np.where((distance > 1e-9) & (along >= -1e-9) & (along <= 1 + 1e-9), distance, np.inf)


def cast(corners: Floats, azimuth_rad: Floats) -> tuple[Floats, Ints]:
    """Horizon depth: the distance to the nearest edge along each ray, and that edge (inf, -1 for none)."""
    crossings = ray_crossings(corners, azimuth_rad)
    distance = crossings.min(axis=1)
    return distance, np.where(np.isfinite(distance), crossings.argmin(axis=1), -1)


def visible_polygon(corners: Floats) -> Floats:
    """The part of a polygon that its camera sees."""
    beside_rad = np.sort(wrap_rad(np.add.outer(azimuths_of(corners), [-1e-7, 1e-7])), axis=None)
    distance, edge = cast(corners, beside_rad)
    points = points_at(beside_rad[edge >= 0], distance[edge >= 0])
    return outline(shapely.make_valid(shapely.Polygon(points)), 1e-5)


def edges_under(corners: Floats, points: Floats) -> tuple[Ints, Floats]:
    """The edge nearest to each point [n, 2], and the distance to it."""
    edges, offsets = edge_vectors(corners), points[:, None] - corners
    along = np.clip((offsets * edges).sum(-1) / np.maximum((edges**2).sum(-1), 1e-18), 0, 1)
    gaps = np.linalg.norm(offsets - along[..., None] * edges, axis=-1)
    return gaps.argmin(axis=1), gaps.min(axis=1)
