"""Signs in the pixels that an image goes all the way round, and from pole to pole."""

import cv2
import numpy as np

from roomshape.geometry.sphere import Pixels


def seam_gap(rgb: Pixels) -> float:
    """How unlike the left and right edges are: near 0 if they join, near 1 if they are unrelated.

    An edge of one colour is a frame or a bare wall, which would join anything, and counts as unrelated.
    """
    reach = max(2, rgb.shape[1] // 8)
    pole = len(rgb) // 6  # Often painted over, and then not made to join.
    picked = rgb[pole : len(rgb) - pole, [0, -1, 1, -2, reach, -1 - reach]].astype(np.float32)
    columns = cv2.resize(picked, (6, 96), interpolation=cv2.INTER_AREA)  # Averages out the noise.
    left, right, by_left, by_right, in_left, in_right = (columns - columns.mean(axis=0)).transpose(1, 0, 2)
    unrelated = np.abs([left - in_right, right - in_left]).mean()
    if min(np.abs(left).mean(), np.abs(right).mean()) < 0.15 * unrelated:
        return 1.0
    between_neighbours = np.abs([left - by_left, right - by_right]).mean()
    return float(max(np.abs(left - right).mean() - between_neighbours, 0) / (unrelated + 0.1))


def pole_spread(rgb: Pixels) -> float:
    """How much the top and bottom rows vary, against rows in between: near 0 if each is a single point."""
    rows = rgb[np.linspace(0, len(rgb) - 1, 9).round().astype(int)].astype(np.float32)
    spread = np.abs(rows - rows.mean(axis=1, keepdims=True)).mean(axis=(1, 2))
    return float(spread[[0, -1]].mean() / (spread[2:-2].mean() + 0.1))
