"""Where a room goes on the paper: square to the page, at a standard scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely

from roomshape.export.subject import Subject
from roomshape.export.walls import THICKNESS_M, WallRun
from roomshape.geometry.sphere import Floats

PAPER_MM = {"metric": (297.0, 210.0), "imperial": (279.4, 215.9)}  # A4 and Letter, landscape.
SCALES = {
    "metric": (20, 25, 30, 40, 50, 60, 75, 100, 125, 150, 200, 250, 300, 400, 500, 750, 1000),
    "imperial": (24, 32, 48, 64, 96, 128, 192, 240, 384, 480, 720, 960),
}
BORDER_MM, PANEL_MM, HEADER_MM = 8.0, 70.0, 13.0
DIMENSIONS_MM = 17.0
# The other layout may shrink the room by this much. What then does not fit is cut off.
MAX_SHRINK = 1.45
MAX_UPRIGHT = 1.5  # A room longer than this many widths is laid along the page.


@dataclass(frozen=True)
class Sheet:
    width_mm: float
    height_mm: float
    scale: float  # 50 for 1:50.
    rotation: Floats  # Turns row vectors of the plan frame onto the page.
    camera_mm: Floats

    @property
    def mm(self) -> float:
        """Metres of the room in one millimetre of paper."""
        return self.scale / 1000

    @property
    def window(self) -> shapely.Polygon:
        """The part of the plan frame that the drawing area shows."""
        area = shapely.box(*_drawing_area_mm(self.width_mm, self.height_mm).ravel())
        return shapely.transform(area, lambda xy_mm: (xy_mm - self.camera_mm) * self.mm @ self.rotation.T)

    def to_page_mm(self, points_m: Floats) -> Floats:
        return np.asarray(points_m @ self.rotation / self.mm + self.camera_mm)

    def reading_direction(self, along: Floats) -> Floats:
        """`along` or its opposite, whichever text is read in from the bottom or the right of the page."""
        x, y = along @ self.rotation
        return along if x + 0.1 * y > 0 else -along

    @classmethod
    def fit(cls, subject: Subject) -> Self:
        width_mm, height_mm = PAPER_MM[subject.units]
        low_mm, high_mm = _drawing_area_mm(width_mm, height_mm)
        angle_rad = _main_direction_rad(subject.walls)
        rotation = np.array([[np.cos(angle_rad), -np.sin(angle_rad)], [np.sin(angle_rad), np.cos(angle_rad)]])
        across_m, up_m = np.ptp(subject.layout.corners @ rotation, axis=0)
        if subject.layout.complete and up_m > MAX_UPRIGHT * across_m:
            rotation = rotation @ [[0, -1], [1, 0]]
        own_m = _extent(np.vstack([subject.layout.corners, [0, 0]]) @ rotation, THICKNESS_M)
        all_m = _extent(
            np.vstack([each.corners for each in subject.room.layouts.values()]) @ rotation, THICKNESS_M
        )

        def bounds_mm(scale: float, extent_m: Floats, margin_mm: float) -> Floats:
            return np.asarray(extent_m * 1000 / scale + np.array([[-margin_mm], [margin_mm]]))

        def both_mm(scale: float) -> Floats:
            return _extent(np.vstack([bounds_mm(scale, own_m, DIMENSIONS_MM), bounds_mm(scale, all_m, 1)]), 0)

        tightest = (1000 * np.ptp(own_m, axis=0) / (high_mm - low_mm - 2 * DIMENSIONS_MM)).max()
        scales = [s for s in SCALES[subject.units] if s >= tightest] or [np.ceil(tightest / 1000) * 1000]
        allowed = [s for s in scales if s <= MAX_SHRINK * scales[0]]
        fitting = (s for s in allowed if (np.ptp(both_mm(s), axis=0) <= high_mm - low_mm).all())
        scale = next(fitting, allowed[min(1, len(allowed) - 1)])
        own_mm = bounds_mm(scale, own_m, DIMENSIONS_MM)
        centred_mm = (low_mm + high_mm) / 2 - both_mm(scale).mean(axis=0)
        camera_mm = np.clip(centred_mm, low_mm - own_mm[0], high_mm - own_mm[1])
        return cls(width_mm, height_mm, float(scale), rotation, camera_mm)


def _drawing_area_mm(width_mm: float, height_mm: float) -> Floats:
    inset_mm = BORDER_MM + 2
    return np.array(
        [[inset_mm, inset_mm], [width_mm - inset_mm - PANEL_MM, height_mm - inset_mm - HEADER_MM]]
    )


def _extent(points: Floats, margin: float) -> Floats:
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


def _main_direction_rad(walls: list[WallRun]) -> float:
    """The direction, within 45° of x, to which the most length of wall is square."""
    if not walls:
        return 0.0
    turns = np.array([complex(*wall.along) ** 4 for wall in walls])
    alike = np.maximum(0, 1 - np.abs(turns[:, None] - turns) / 0.2)
    return float(np.angle(turns[(alike @ [wall.length_m for wall in walls]).argmax()]) / 4)
