"""Directions as angles and as vectors, and regular grids of them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]


def rays_from_angles(azimuth_rad: ArrayLike, elevation_rad: ArrayLike) -> Floats:
    """Unit vectors [..., 3]; the two arguments broadcast."""
    level = np.cos(elevation_rad)
    parts = level * np.sin(azimuth_rad), level * np.cos(azimuth_rad), np.sin(elevation_rad)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


def angles_from_rays(rays: Floats) -> tuple[Floats, Floats]:
    """Azimuth in [-pi, pi] and elevation of vectors [..., 3] of any length."""
    x, y, z = rays[..., 0], rays[..., 1], rays[..., 2]
    return np.arctan2(x, y), np.arctan2(z, np.sqrt(x * x + y * y))


def wrap_rad(angle_rad: ArrayLike) -> Floats:
    """The same angle in [-pi, pi)."""
    return np.asarray((np.asarray(angle_rad) + np.pi) % (2 * np.pi) - np.pi)


@dataclass(frozen=True)
class SphereGrid:
    """An equirectangular grid over part of the sphere. The four angles are its outer edges."""

    width: int
    height: int
    left_rad: float = -np.pi
    right_rad: float = np.pi
    top_rad: float = np.pi / 2
    bottom_rad: float = -np.pi / 2

    @property
    def wraps(self) -> bool:
        return self.right_rad - self.left_rad > 2 * np.pi - 1e-5

    @property
    def edges_rad(self) -> tuple[float, float, float, float]:
        return self.left_rad, self.right_rad, self.top_rad, self.bottom_rad

    @property
    def azimuths_rad(self) -> Floats:
        return self.azimuth_at(np.arange(self.width))

    @property
    def elevations_rad(self) -> Floats:
        return self.elevation_at(np.arange(self.height))

    def resized(self, width: int, height: int) -> Self:
        return replace(self, width=width, height=height)

    def azimuth_at(self, column: ArrayLike) -> Floats:
        step_rad = (self.right_rad - self.left_rad) / self.width
        return np.asarray(self.left_rad + (np.asarray(column) + 0.5) * step_rad)

    def elevation_at(self, row: ArrayLike) -> Floats:
        step_rad = (self.bottom_rad - self.top_rad) / self.height
        return np.asarray(self.top_rad + (np.asarray(row) + 0.5) * step_rad)

    def column_at(self, azimuth_rad: ArrayLike) -> Floats:
        per_rad = self.width / (self.right_rad - self.left_rad)
        return np.asarray((np.asarray(azimuth_rad) - self.left_rad) * per_rad - 0.5)

    def row_at(self, elevation_rad: ArrayLike) -> Floats:
        per_rad = self.height / (self.bottom_rad - self.top_rad)
        return np.asarray((np.asarray(elevation_rad) - self.top_rad) * per_rad - 0.5)

    def rays(self) -> Floats:
        """Float32 unit vectors [height, width, 3] through the cell centres."""
        return rays_from_angles(
            self.azimuths_rad.astype(np.float32), self.elevations_rad.astype(np.float32)[:, None]
        )
