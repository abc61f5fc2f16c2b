"""uLayout's approximate projection: any photo as a 90° cube face, moved by whole rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Floats, angles_from_rays, rays_from_angles

MAX_LEAN_RAD = np.radians(20)
MAX_GROWTH = 3.0


@dataclass(frozen=True)
class Bend:
    """The map between true angles and those of an approximate canvas."""

    face_from_plan: Floats  # 3×3, from plan-frame rays to (right, forward, up) rays of the cube face.
    shift_rad: float = 0.0  # Added to elevations on the face.

    @classmethod
    def for_photo(cls, view: View, row_rad: float | None) -> Self:
        """Stand the verticals upright; with `row_rad`, move the horizon to the middle by such rows."""
        x, y = 2 / view.width, 2 / view.height
        square_from_pixel = np.array([[x, 0, x / 2 - 1], [0, 0, 1], [0, -y, 1 - y / 2]])
        square_from_plan = square_from_pixel @ np.linalg.inv(view.ray_from_pixel)
        bend = cls(_upright(square_from_plan[:, 2]) @ square_from_plan)
        if row_rad is None:
            return bend
        horizon_rad = float(bend.drawn_angles(np.zeros(1), np.zeros(1))[1][0])
        return replace(bend, shift_rad=-int(horizon_rad / row_rad) * row_rad)

    def true_rays(self, azimuth_rad: Floats, elevation_rad: Floats) -> Floats:
        on_face = rays_from_angles(azimuth_rad, elevation_rad - self.shift_rad)
        return np.asarray(on_face @ np.linalg.inv(self.face_from_plan).T)

    def drawn_angles(self, azimuth_rad: Floats, elevation_rad: Floats) -> tuple[Floats, Floats]:
        on_face = rays_from_angles(azimuth_rad, elevation_rad) @ self.face_from_plan.T
        azimuth_rad, elevation_rad = angles_from_rays(on_face)
        return azimuth_rad, elevation_rad + self.shift_rad


def _upright(zenith: Floats) -> Floats:
    """The homography that sends the zenith to infinity and fits the square's image to the face again."""
    right, forward, up = zenith / max(np.hypot(zenith[0], zenith[2]), 1e-9)
    warp = np.array([[up, 0, -right], [-forward * right, 1, -forward * up], [right, 0, up]])
    corners = np.array([[x, 1, z] for x in (-1, 1) for z in (-1, 1)]) @ warp.T
    if up < np.cos(MAX_LEAN_RAD) or corners[:, 1].min() <= 0:
        return np.eye(3)
    on_plane = np.clip(corners[:, ::2] / corners[:, 1:2], -MAX_GROWTH, MAX_GROWTH)
    (x, z), (width, height) = on_plane.min(axis=0), np.ptp(on_plane, axis=0)
    fit = [[2 / width, -2 * x / width - 1, 0], [0, 1, 0], [0, -2 * z / height - 1, 2 / height]]
    return np.asarray(fit @ warp)
