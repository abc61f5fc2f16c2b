"""Which corners of a polygon its camera sees, and how square the polygon is."""

import numpy as np

from roomshape.geometry.polygons import azimuths_of, cast, cross, edge_lengths, edge_vectors
from roomshape.geometry.sphere import Bools, Floats, wrap_rad

BESIDE_RAD = 1e-3
MIN_JUMP = 1.03


def visible_corners(corners: Floats) -> Bools:
    distance = np.linalg.norm(corners, axis=1)
    return np.asarray(cast(corners, azimuths_of(corners))[0] >= distance * (1 - 1e-6))


def off_square_rad(corners: Floats, weights: Floats | None = None) -> Floats:
    """Each edge's angle to the nearer of the two axes that the most wall length follows."""
    weights = edge_lengths(corners) if weights is None else weights
    heading_rad = azimuths_of(edge_vectors(corners))
    apart_rad = np.abs((heading_rad[:, None] - heading_rad + np.pi / 4) % (np.pi / 2) - np.pi / 4)
    return np.asarray(apart_rad[(np.minimum(apart_rad, np.radians(10)) @ weights).argmin()])


def reflex_corners(corners: Floats) -> Bools:
    """The corners of a counter-clockwise polygon that jut into it."""
    along = edge_vectors(corners) / np.maximum(edge_lengths(corners), 1e-12)[:, None]
    return np.asarray(cross(np.roll(along, 1, axis=0), along) < -0.05)


def occluding_corners(corners: Floats) -> Bools:
    """The visible corners that hide something: just beside them, the nearest wall is much further away."""
    distance = np.linalg.norm(corners, axis=1)
    beside = [cast(corners, azimuths_of(corners) + side_rad)[0] for side_rad in (-BESIDE_RAD, BESIDE_RAD)]
    jumps = np.maximum(*beside) > distance * MIN_JUMP
    return np.asarray(jumps & reflex_corners(corners) & visible_corners(corners))


def along_sight(corners: Floats) -> Bools:
    """The edges that run straight away from the camera: where an outline of what is in view jumps."""
    turn_rad = np.abs(wrap_rad(azimuths_of(np.roll(corners, -1, axis=0)) - azimuths_of(corners)))
    return np.asarray(turn_rad < BESIDE_RAD)
