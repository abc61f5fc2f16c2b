"""The mapping between an image's pixels and rays in the plan frame."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from roomshape.geometry.sphere import Bools, Floats, SphereGrid, angles_from_rays, rays_from_angles

Projection = Literal["equirectangular", "perspective"]


def tilt_rotation(pitch_deg: float, roll_deg: float) -> Floats:
    """Rx(pitch)·Ry(roll): takes a (right, forward, up) camera ray to the plan frame."""
    cos_p, cos_r = np.cos(np.radians([pitch_deg, roll_deg]))
    sin_p, sin_r = np.sin(np.radians([pitch_deg, roll_deg]))
    about_x = np.array([[1, 0, 0], [0, cos_p, -sin_p], [0, sin_p, cos_p]])
    about_y = np.array([[cos_r, 0, sin_r], [0, 1, 0], [-sin_r, 0, cos_r]])
    return np.asarray(about_x @ about_y)


def tilt_from_up(up_in_camera: Floats) -> tuple[float, float]:
    """Pitch and roll in degrees of a camera that sees the zenith in the given direction."""
    right, forward, up = up_in_camera
    pitch_rad, roll_rad = np.arctan2(forward, np.hypot(right, up)), np.arctan2(-right, up)
    return float(np.degrees(pitch_rad)), float(np.degrees(roll_rad))


@dataclass(frozen=True)
class View:
    """An image's size, projection and tilt. Pixel (0, 0) is the centre of the top-left pixel.

    A partial panorama spans `hfov_deg` about its own centre, and `top_deg` down to `bottom_deg`.
    A cylindrical one, such as a phone's sweep, spaces its rows evenly in the tangent of the elevation.
    """

    width: int
    height: int
    projection: Projection = "equirectangular"
    hfov_deg: float = 360.0
    pitch_deg: float = 0.0
    roll_deg: float = 0.0
    top_deg: float = 90.0
    bottom_deg: float = -90.0
    cylindrical: bool = False

    @property
    def wraps(self) -> bool:
        return self.projection == "equirectangular" and self.grid.wraps

    @property
    def grid(self) -> SphereGrid:
        """A panorama's pixels as angles in the camera's own frame."""
        angles_deg = -self.hfov_deg / 2, self.hfov_deg / 2, self.top_deg, self.bottom_deg
        return SphereGrid(self.width, self.height, *np.radians(angles_deg).tolist())

    @property
    def _heights(self) -> SphereGrid:
        """The grid with a cylinder's heights in place of elevations."""
        top, bottom = np.tan(np.radians([self.top_deg, self.bottom_deg])).tolist()
        return replace(self.grid, top_rad=top, bottom_rad=bottom)

    @property
    def focal_px(self) -> float:
        return float(self.width / 2 / np.tan(np.radians(self.hfov_deg) / 2))

    @property
    def plan_from_camera(self) -> Floats:
        return tilt_rotation(self.pitch_deg, self.roll_deg)

    @property
    def ray_from_pixel(self) -> Floats:
        """For a photo, the 3×3 matrix that takes (x, y, 1) to a plan-frame ray."""
        centre_x, centre_y = (self.width - 1) / 2, (self.height - 1) / 2
        in_camera = np.array([[1, 0, -centre_x], [0, 0, self.focal_px], [0, -1, centre_y]])
        return np.asarray(self.plan_from_camera @ (in_camera / self.focal_px))

    def rays(self, xy_px: Floats) -> Floats:
        """Plan-frame unit vectors [..., 3] through pixels [..., 2]."""
        if self.projection == "perspective":
            matrix = self.ray_from_pixel
            rays = xy_px @ matrix[:, :2].T + matrix[:, 2]
            return np.asarray(rays / np.linalg.norm(rays, axis=-1, keepdims=True))
        x, y = xy_px[..., 0], xy_px[..., 1]
        grid = self.grid
        elevation_rad = np.arctan(self._heights.elevation_at(y)) if self.cylindrical else grid.elevation_at(y)
        in_camera = rays_from_angles(grid.azimuth_at(x), elevation_rad)
        return in_camera @ self.plan_from_camera.T

    def pixel_grid(self) -> Floats:
        """Float32 (x, y) of every pixel: [height, width, 2]."""
        across, down = (np.arange(side, dtype=np.float32) for side in (self.width, self.height))
        return np.stack(np.meshgrid(across, down), axis=-1)

    def project(self, rays: Floats) -> tuple[Floats, Bools]:
        """Pixels [..., 2] of plan-frame vectors from the camera, and which of them are in the image."""
        x: Floats
        y: Floats
        if self.projection == "perspective":
            scaled = rays @ np.linalg.inv(self.ray_from_pixel).T.astype(rays.dtype)
            ahead = scaled[..., 2] > 1e-9
            depth = np.where(ahead, scaled[..., 2], 1e-9)
            x, y = scaled[..., 0] / depth, scaled[..., 1] / depth
        else:
            azimuth_rad, elevation_rad = angles_from_rays(rays @ self.plan_from_camera.astype(rays.dtype))
            grid = self.grid
            x = grid.column_at(azimuth_rad)
            y = (
                self._heights.row_at(np.tan(elevation_rad))
                if self.cylindrical
                else grid.row_at(elevation_rad)
            )
            ahead = np.isfinite(x)
        reach = 0.501  # Half a pixel, and rounding error at the seam and the poles.
        across = (x >= -reach) & (x <= self.width - 1 + reach)
        down = (y >= -reach) & (y <= self.height - 1 + reach)
        return np.stack([x, y], axis=-1), ahead & across & down
