"""Which bare surface of a room each ray from the camera meets."""

import numpy as np

from roomshape.geometry import polygons
from roomshape.geometry.sphere import Bools, Floats, Ints, wrap_rad

NOTHING, FLOOR, CEILING = -3, -2, -1


class Surfaces:
    """A prism round the camera. Heights are relative to the camera, so `floor_m` is negative."""

    def __init__(self, corners_m: Floats, seen: Bools, floor_m: float, ceiling_m: float | None) -> None:
        self.floor_m, self.ceiling_m = floor_m, ceiling_m
        # Between two corners' azimuths the nearest edge does not change, so a ray needs only a look-up.
        self._breaks_rad = np.sort(polygons.azimuths_of(corners_m))
        bounds_rad = np.concatenate([[-np.pi], self._breaks_rad, [np.pi]])
        middles_rad = (bounds_rad[1:] + bounds_rad[:-1]) / 2
        edge = polygons.cast(corners_m, middles_rad)[1]
        # A tilted photo's corners reach a little past its fan. The outermost edges carry on there.
        met = np.flatnonzero((edge >= 0) & (np.diff(bounds_rad) > 1e-4))
        for i in np.flatnonzero(edge < 0) if len(met) else ():
            before_rad = np.abs(wrap_rad(bounds_rad[i] - middles_rad[met]))
            after_rad = np.abs(wrap_rad(bounds_rad[i + 1] - middles_rad[met]))
            edge[i] = edge[met[np.minimum(before_rad, after_rad).argmin()]]
        vectors = polygons.edge_vectors(corners_m)[edge]
        offsets = polygons.cross(corners_m[edge], vectors)
        self._edge = np.where(seen[edge] & (edge >= 0), edge, NOTHING)
        # A point p of the edge's line has p · (x, y) = 1.
        self._x, self._y = (vectors[:, ::-1] * [1, -1]).T / np.where(np.abs(offsets) > 1e-12, offsets, 1e-12)

    def trace(self, rays: Floats) -> tuple[Ints, Floats]:
        """For vectors [..., 3]: an edge's index, FLOOR, CEILING or NOTHING; and 1 / distance, in vectors."""
        sector = np.searchsorted(self._breaks_rad, polygons.azimuths_of(rays))
        wall = rays[..., 0] * self._x[sector] + rays[..., 1] * self._y[sector]
        floor = rays[..., 2] / self.floor_m
        ceiling = rays[..., 2] / self.ceiling_m if self.ceiling_m else np.zeros_like(floor)
        nearness = np.maximum(wall, np.maximum(floor, ceiling))
        surface = np.where(nearness == wall, self._edge[sector], np.where(floor > ceiling, FLOOR, CEILING))
        return np.where(nearness > 0, surface, NOTHING), nearness
