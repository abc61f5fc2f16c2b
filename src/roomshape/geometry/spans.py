"""The pieces of a polygon's edges that lie between two rays from the camera."""

from typing import NamedTuple

import numpy as np

from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats


class Span(NamedTuple):
    edge: int
    ends: Floats  # [2, 2], by growing azimuth.

    @property
    def width(self) -> float:
        return float(np.linalg.norm(self.ends[1] - self.ends[0]))

    def without(self, other: "Span") -> "Span":
        """The longer piece that is left once another span of the same edge is cut out."""
        if other.edge != self.edge or self.width == 0:
            return self
        along = self.ends[1] - self.ends[0]
        start, end = np.clip((other.ends - self.ends[0]) @ along / self.width**2, 0, 1)
        shares = [0, start] if start > 1 - end else [end, 1]
        return Span(self.edge, self.ends[0] + np.outer(shares, along))


def spans_on(corners: Floats, start_rad: float, end_rad: float) -> list[Span]:
    """The nearest edges from one azimuth to a greater one, cut to what the camera sees of them."""
    corners_rad = start_rad + np.sort((polygons.azimuths_of(corners) - start_rad) % (2 * np.pi))
    cuts_rad = np.concatenate([[start_rad], corners_rad[corners_rad < end_rad], [end_rad]])
    pieces_rad = np.column_stack([cuts_rad[:-1], cuts_rad[1:]])[np.diff(cuts_rad) > 1e-6]
    edges, vectors = polygons.cast(corners, pieces_rad.mean(axis=1))[1], polygons.edge_vectors(corners)
    spans = []
    for group in np.split(np.arange(len(edges)), np.flatnonzero(np.diff(edges)) + 1):
        if len(group) and (edge := int(edges[group[0]])) >= 0:
            rays = polygons.points_at(np.array([pieces_rad[group[0], 0], pieces_rad[group[-1], 1]]))
            depths = polygons.cross(corners[edge], vectors[edge]) / polygons.cross(rays, vectors[edge])
            spans.append(Span(edge, rays * depths[:, None]))
    return spans
