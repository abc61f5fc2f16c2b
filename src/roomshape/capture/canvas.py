"""Drawing an image on the level equirectangular canvas that networks read."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Bools, Pixels, SphereGrid, angles_from_rays

PANORAMA_GRID = SphereGrid(640, 320)
PHOTO_SIDE_PX = 256
# Wider views go on the whole canvas, where the network has learnt partial panoramas.
MAX_PATCH_RAD = np.radians(170)


@dataclass(frozen=True)
class Canvas:
    rgb: Pixels
    seen: Bools  # False, and black, where the image has no content.
    grid: SphereGrid


def default_grid(view: View) -> SphereGrid:
    """The `default` preset's canvas: the whole sphere, or just the rows and columns a narrow view covers."""
    if view.wraps:
        return PANORAMA_GRID
    across, down = np.linspace(-0.5, view.width - 0.5, 17), np.linspace(-0.5, view.height - 0.5, 17)
    azimuth_rad, elevation_rad = angles_from_rays(view.rays(np.stack(np.meshgrid(across, down), axis=-1)))
    if view.projection == "equirectangular" and np.ptp(azimuth_rad) > MAX_PATCH_RAD:
        return PANORAMA_GRID
    left_rad, right_rad = np.clip([azimuth_rad.min(), azimuth_rad.max()], -np.pi / 2, np.pi / 2).tolist()
    edges_rad = left_rad, right_rad, float(elevation_rad.max()), float(elevation_rad.min())
    return SphereGrid(PHOTO_SIDE_PX, PHOTO_SIDE_PX, *edges_rad)


def draw_canvas(rgb: Pixels, view: View, grid: SphereGrid) -> Canvas:
    """Resample `rgb`, a copy of the view's image at any resolution, by an exact rotation."""
    if view.projection == "equirectangular" and replace(view.grid.resized(grid.width, grid.height)) == grid:
        if view.pitch_deg == view.roll_deg == 0:
            level = np.asarray(cv2.resize(rgb, (grid.width, grid.height), interpolation=cv2.INTER_AREA))
            return Canvas(level, np.ones(level.shape[:2], bool), grid)
    # Shrink first: interpolation alone would alias. The margin keeps the result as sharp as a plain resize.
    canvas_px_per_rad = max(
        grid.width / (grid.right_rad - grid.left_rad), grid.height / (grid.top_rad - grid.bottom_rad)
    )
    span_rad = view.width / view.focal_px if view.projection == "perspective" else np.radians(view.hfov_deg)
    shrink = canvas_px_per_rad * span_rad / rgb.shape[1]
    if shrink < 1:
        size = max(1, round(rgb.shape[1] * shrink)), max(1, round(rgb.shape[0] * shrink))
        rgb = np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA))
    xy_px, seen = view.project(grid.rays())
    zoom = np.array([rgb.shape[1] / view.width, rgb.shape[0] / view.height], np.float32)
    if view.wraps:
        rgb = np.concatenate([rgb[:, -2:], rgb, rgb[:, :2]], axis=1)
    source_px = np.where(seen[..., None], (xy_px + 0.5) * zoom - 0.5 + [2 * view.wraps, 0], 0)
    drawn = cv2.remap(
        rgb, source_px.astype(np.float32), np.empty(0), cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return Canvas(np.asarray(drawn * seen[..., None], np.uint8), seen, grid)


def squashed(rgb: Pixels) -> Pixels:
    """The whole image as a square, from which the network judges the camera and the kind of scene."""
    return np.asarray(cv2.resize(rgb, (PHOTO_SIDE_PX, PHOTO_SIDE_PX), interpolation=cv2.INTER_AREA))
