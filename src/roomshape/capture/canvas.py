"""Drawing an image on the level equirectangular canvas that networks read."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from roomshape.capture.bend import Bend
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Bools, Floats, Pixels, SphereGrid, angles_from_rays

CanvasKind = Literal["default", "whole", "cut", "cut-90-shifted", "cut-90"]

PANORAMA_GRID = SphereGrid(640, 320)
PAPER_GRID = SphereGrid(1024, 512)
CUT_STEP_PX = 32  # A ResNet's stride.
PHOTO_SIDE_PX = 256
# Wider views go on the whole canvas, where the network has learnt partial panoramas.
MAX_PATCH_RAD = np.radians(170)


@dataclass(frozen=True)
class Canvas:
    rgb: Pixels
    seen: Bools  # False, and black, where the image has no content.
    grid: SphereGrid
    bend: Bend | None = None  # Set where the grid's angles are not the true ones.

    def true_angles(self, azimuth_rad: Floats, elevation_rad: Floats) -> tuple[Floats, Floats]:
        """The plan-frame azimuth and elevation of what is drawn at these angles of the grid."""
        if self.bend is None:
            return azimuth_rad, elevation_rad
        return angles_from_rays(self.bend.true_rays(azimuth_rad, elevation_rad))

    def drawn_angles(self, azimuth_rad: Floats, elevation_rad: Floats) -> tuple[Floats, Floats]:
        """Where on the grid a plan-frame direction is drawn."""
        if self.bend is None:
            return azimuth_rad, elevation_rad
        return self.bend.drawn_angles(azimuth_rad, elevation_rad)


def canvas_for(
    rgb: Pixels, view: View, kind: CanvasKind = "default", whole: SphereGrid = PAPER_GRID
) -> Canvas:
    """The canvas that a model of this kind reads. The papers' kinds are `whole`, or some of its columns."""
    if kind == "default":
        return draw_canvas(rgb, view, default_grid(view))
    pole_in_view = view.projection == "perspective" and view.project(np.eye(3)[2] * [[1], [-1]])[1].any()
    if kind == "whole" or view.wraps or (kind == "cut" and pole_in_view):
        return draw_canvas(rgb, view, whole)
    if kind == "cut" or view.projection != "perspective":
        return draw_canvas(rgb, view, _cut(whole, _spread_rad(view)[0]))
    bend = Bend.for_photo(view, np.pi / whole.height if kind == "cut-90-shifted" else None)
    return draw_canvas(rgb, view, _cut(whole, np.radians([-45, 45])), bend)


def _spread_rad(view: View) -> tuple[Floats, Floats]:
    """Azimuths and elevations all over the image, its rim included."""
    across, down = np.linspace(-0.5, view.width - 0.5, 17), np.linspace(-0.5, view.height - 0.5, 17)
    return angles_from_rays(view.rays(np.stack(np.meshgrid(across, down), axis=-1)))


def _cut(whole: SphereGrid, azimuth_rad: Floats) -> SphereGrid:
    steps = ((whole.column_at(azimuth_rad) + 0.5) / CUT_STEP_PX).round(6)
    first, end = int(np.floor(steps.min())) * CUT_STEP_PX, int(np.ceil(steps.max())) * CUT_STEP_PX
    left_rad, right_rad = whole.azimuth_at([first - 0.5, end - 0.5]).tolist()
    return SphereGrid(end - first, whole.height, left_rad, right_rad)


def default_grid(view: View) -> SphereGrid:
    """The `default` preset's canvas: the whole sphere, or just the rows and columns a narrow view covers."""
    if view.wraps:
        return PANORAMA_GRID
    azimuth_rad, elevation_rad = _spread_rad(view)
    if view.projection == "equirectangular" and np.ptp(azimuth_rad) > MAX_PATCH_RAD:
        return PANORAMA_GRID
    left_rad, right_rad = np.clip([azimuth_rad.min(), azimuth_rad.max()], -np.pi / 2, np.pi / 2).tolist()
    edges_rad = left_rad, right_rad, float(elevation_rad.max()), float(elevation_rad.min())
    return SphereGrid(PHOTO_SIDE_PX, PHOTO_SIDE_PX, *edges_rad)


def draw_canvas(rgb: Pixels, view: View, grid: SphereGrid, bend: Bend | None = None) -> Canvas:
    """Resample `rgb`, a copy of the view's image at any resolution, by an exact rotation or by `bend`."""
    level = view.projection == "equirectangular" and view.pitch_deg == view.roll_deg == 0
    if level and view.grid.resized(grid.width, grid.height) == grid:
        resized = np.asarray(
            cv2.resize(rgb, (grid.width, grid.height), interpolation=cv2.INTER_AREA), np.uint8
        )
        return Canvas(resized, np.ones(resized.shape[:2], bool), grid)
    # Shrink first: interpolation alone would alias. The margin keeps the result as sharp as a plain resize.
    canvas_px_per_rad = max(
        grid.width / (grid.right_rad - grid.left_rad), grid.height / (grid.top_rad - grid.bottom_rad)
    )
    span_rad = view.width / view.focal_px if view.projection == "perspective" else np.radians(view.hfov_deg)
    shrink = canvas_px_per_rad * span_rad / rgb.shape[1]
    if shrink < 1:
        size = max(1, round(rgb.shape[1] * shrink)), max(1, round(rgb.shape[0] * shrink))
        rgb = np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA))
    rays = bend.true_rays(grid.azimuths_rad, grid.elevations_rad[:, None]) if bend else grid.rays()
    xy_px, seen = view.project(rays)
    x_px = (xy_px[..., 0] + 0.5) * (rgb.shape[1] / view.width) - 0.5
    y_px = (xy_px[..., 1] + 0.5) * (rgb.shape[0] / view.height) - 0.5
    if view.wraps:
        rgb, x_px = cv2.copyMakeBorder(rgb, 0, 0, 2, 2, cv2.BORDER_WRAP).view(np.uint8), x_px + 2
    x_px, y_px = (np.where(seen, along_px, 0).astype(np.float32) for along_px in (x_px, y_px))
    drawn = cv2.remap(rgb, x_px, y_px, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return Canvas(np.asarray(cv2.copyTo(drawn, seen.view(np.uint8)), np.uint8), seen, grid, bend)


def squashed(rgb: Pixels) -> Pixels:
    """The whole image as a square, from which the network judges the camera and the kind of scene."""
    return np.asarray(cv2.resize(rgb, (PHOTO_SIDE_PX, PHOTO_SIDE_PX), interpolation=cv2.INTER_AREA))
