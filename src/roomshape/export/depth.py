"""The layout depth map: millimetres along each pixel's ray to the bare room, in a 16-bit PNG."""

import cv2
import numpy as np

from roomshape.export.mask import node_step_px, png, prism_of
from roomshape.export.sampling import sample
from roomshape.export.subject import Subject
from roomshape.geometry.sphere import Floats, Ints
from roomshape.geometry.surfaces import NOTHING

MAX_MM = 2**16 - 1


def encode(subject: Subject) -> bytes:
    view, prism = subject.room.view, prism_of(subject)

    def field(xy_px: Floats) -> tuple[Ints, list[Floats]]:
        # Inverse depth is what interpolates well across a plane. Infinity becomes 0, for no depth.
        surface, per_m = prism.trace(view.rays(xy_px))
        known = (surface != NOTHING) & (per_m >= 1000 / MAX_MM)
        return np.where(known, surface - NOTHING, 0), [np.where(known, per_m, 1e9)]

    depth_mm = np.empty((view.height, view.width), np.uint16)
    for rows, _, (per_m,) in sample(field, view.width, view.height, node_step_px(subject)):
        depth_mm[rows] = cv2.divide(1000.0, per_m) + 0.5
    return png(depth_mm)
