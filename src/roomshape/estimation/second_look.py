"""A whole panorama read twice: as it is, and mirrored with its seam and its patches in other places."""

from collections.abc import Mapping

import numpy as np

from roomshape.capture.canvas import PANORAMA_GRID
from roomshape.estimation.evidence import softmax
from roomshape.geometry.sphere import Floats, Pixels

# Half a turn and half a patch, which is a whole number of output cells.
TURN_PX = PANORAMA_GRID.width // 2 + 8
BY_COLUMN = ("curves_rad", "row_logits", "surfaces", "fixtures")


def both_looks(rgb: Pixels) -> Pixels:
    return np.stack([rgb, np.roll(rgb[:, ::-1], TURN_PX, axis=1)])


def merged(outputs: Mapping[str, Floats]) -> dict[str, Floats]:
    """The outputs for `both_looks` as those of the first alone."""
    result = {}
    for name, (first, second) in outputs.items():
        if name in BY_COLUMN:
            second = np.roll(second, -TURN_PX * second.shape[-1] // PANORAMA_GRID.width, axis=-1)[..., ::-1]
        if name == "row_logits":
            # A mixture, so that where the looks disagree the fit may follow either.
            result[name] = np.log((softmax(first, axis=2) + softmax(second, axis=2)) / 2)
        else:
            result[name] = (first + second) / 2
    return result
