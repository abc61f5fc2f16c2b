"""The papers' augmentation. One draw changes an image and its labels alike, and labels stay exact."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from roomshape.geometry.sphere import Floats, Pixels, SphereGrid, angles_from_rays
from roomshape.room import Room

# uLayout's bounds on a stretched room's sides, as distances from the camera in a room of this height.
NEAREST_M, FARTHEST_M, NOMINAL_HEIGHT_M = 0.5, 10.0, 3.0


class Augmentation(BaseModel):
    """`stretch` and `gamma` are the largest factors; 1 turns them off."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    stretch: float = Field(default=2.0, ge=1)
    limit_stretch: bool = False
    yaw: bool = True
    mirror: bool = True
    gamma: float = Field(default=2.0, ge=1)


@dataclass(frozen=True)
class Change:
    """Applied in the order of its fields. Only a whole panorama can be stretched or turned."""

    stretch: tuple[float, float] = (1.0, 1.0)  # Of the plan's x and y.
    turn: float = 0.0  # Rightwards, in whole turns; a whole number of columns.
    mirror: bool = False
    gamma: float = 1.0

    @classmethod
    def draw(cls, settings: Augmentation, room: Room, columns: int, random: np.random.Generator) -> Self:
        largest = [settings.stretch, settings.stretch, settings.gamma]
        *factors, gamma = (random.uniform(1, largest) ** random.choice([-1, 1], 3)).tolist()
        mirror = settings.mirror and random.random() < 0.5
        if not room.view.wraps:
            return cls(mirror=mirror, gamma=gamma)
        if settings.limit_stretch:
            corners_m = room.layout().corners * NOMINAL_HEIGHT_M / (room.ceiling_height_m or NOMINAL_HEIGHT_M)
            sides_m = np.abs([corners_m.min(0), corners_m.max(0)]).clip(1e-6)
            least, most = (
                np.minimum(NEAREST_M / sides_m.min(0), 1),
                np.maximum(FARTHEST_M / sides_m.max(0), 1),
            )
            factors = np.clip(factors, least, most).tolist()
        turn = int(random.integers(columns)) / columns if settings.yaw else 0.0
        return cls((factors[0], factors[1]), turn, mirror, gamma)

    def on_pixels(self, rgb: Pixels) -> Pixels:
        height, width = rgb.shape[:2]
        if self.stretch != (1, 1):
            grid = SphereGrid(width, height)
            unstretch = np.array([1 / self.stretch[0], 1 / self.stretch[1], 1], np.float32)
            azimuth_rad, elevation_rad = angles_from_rays(np.asarray(grid.rays() * unstretch, np.float32))
            source = grid.column_at(azimuth_rad), grid.row_at(elevation_rad).clip(0, height - 1)
            columns, rows = (part.astype(np.float32) for part in source)
            rgb = np.asarray(cv2.remap(rgb, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP))
        rgb = np.roll(rgb, round(self.turn * width), axis=1)
        tones = (255 * np.linspace(0, 1, 256) ** self.gamma).round().astype(np.uint8)
        return np.asarray(cv2.LUT(cv2.flip(rgb, 1) if self.mirror else rgb, tones))

    def on_corners(self, corners_m: Floats) -> Floats:
        """Corners keep their order, so edges keep their numbers."""
        cos, sin = np.cos(2 * np.pi * self.turn), np.sin(2 * np.pi * self.turn)
        turned_m = corners_m * self.stretch @ np.array([[cos, -sin], [sin, cos]])
        return np.asarray(turned_m * [-1 if self.mirror else 1, 1])
