"""Outlines, in the input image, of whatever hides the bare floor, walls and ceiling."""

import cv2
import numpy as np

from roomshape.estimation.contract import SURFACES
from roomshape.estimation.evidence import Evidence
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Floats, Pixels, angles_from_rays
from roomshape.room import Point

TRACED_PIXELS = 110_000
MIN_AREA_SHARE = 2e-4


def furniture_rings_px(evidence: Evidence, view: View, rgb: Pixels | None) -> list[list[Point]]:
    """Rings to fill even-odd. With the image, their edges are drawn to its own."""
    if evidence.surfaces is None:
        return []
    shrink = min(1.0, (TRACED_PIXELS / (view.width * view.height)) ** 0.5)
    size = max(2, round(view.width * shrink)), max(2, round(view.height * shrink))
    zoom = np.array([view.width, view.height]) / size
    chances = _in_image(evidence.surfaces[SURFACES.index("other")], evidence, view, size)
    if rgb is not None:
        grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_LINEAR)
        chances = _guided(chances, grey.astype(np.float32) / 255)
    contours, _ = cv2.findContours((chances > 0.5).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rings = []
    for contour in contours:
        ring = cv2.approxPolyDP(contour, 0.7, True)[:, 0]
        if len(ring) >= 3 and cv2.contourArea(contour) > MIN_AREA_SHARE * chances.size:
            # A ring along the frame runs through pixel centres; push it out to the image's very edge.
            outward = 0.5 * (ring == np.subtract(size, 1)) - 0.5 * (ring == 0)
            rings.append([(x, y) for x, y in ((ring + outward + 0.5) * zoom - 0.5).round(1).tolist()])
    return rings


def _in_image(values: Floats, evidence: Evidence, view: View, size: tuple[int, int]) -> Floats:
    """A map on the evidence's grid, as the image sees it. It is coarse, so half the rays will do."""
    grid, half = evidence.grid, (size[0] // 2, size[1] // 2)
    across = (np.arange(half[0]) + 0.5) * view.width / half[0] - 0.5
    down = (np.arange(half[1]) + 0.5) * view.height / half[1] - 0.5
    rays = view.rays(np.stack(np.meshgrid(across, down), axis=-1).astype(np.float32))
    azimuth_rad, elevation_rad = angles_from_rays(rays.astype(np.float32))
    column, row = (
        grid.column_at(azimuth_rad).astype(np.float32),
        grid.row_at(elevation_rad).astype(np.float32),
    )
    drawn = cv2.remap(values, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(drawn, size, interpolation=cv2.INTER_LINEAR))


def _guided(values: Floats, guide: Floats) -> Floats:
    """The guided filter (He, Sun and Tang): locally, the best linear function of the guide."""

    def mean(image: Floats) -> Floats:
        return np.asarray(cv2.blur(image, (9, 9)))

    mean_guide, mean_values = mean(guide), mean(values)
    slope = (mean(guide * values) - mean_guide * mean_values) / (mean(guide**2) - mean_guide**2 + 1e-3)
    return np.asarray(mean(slope) * guide + mean(mean_values - slope * mean_guide))
