"""Which corners of a polygon its camera sees, and how square the polygon is."""

import numpy as np

from roomshape.geometry.polygons import azimuths_of, cast, edge_lengths, edge_vectors
from roomshape.geometry.sphere import Bools, Floats


def visible_corners(corners: Floats) -> Bools:
    distance = np.linalg.norm(corners, axis=1)
    return np.asarray(cast(corners, azimuths_of(corners))[0] >= distance * (1 - 1e-6))


def off_square_rad(corners: Floats, weights: Floats | None = None) -> Floats:
    """Each edge's angle to the nearer of the two axes that the most wall length follows."""
    weights = edge_lengths(corners) if weights is None else weights
    heading_rad = azimuths_of(edge_vectors(corners))
    apart_rad = np.abs((heading_rad[:, None] - heading_rad + np.pi / 4) % (np.pi / 2) - np.pi / 4)
    return np.asarray(apart_rad[(np.minimum(apart_rad, np.radians(10)) @ weights).argmin()])
