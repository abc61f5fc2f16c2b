"""Large per-pixel maps at the cost of small ones: interpolated where smooth, exact along edges."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from roomshape.geometry.sphere import Floats, Ints

BAND_PIXELS = 4_000_000

# Takes pixels [..., 2]. Gives each one's region, and any values that vary smoothly within a region.
Field = Callable[[Floats], tuple[Ints, list[Floats]]]


def sample(field: Field, width: int, height: int, step: int) -> Iterator[tuple[slice, Ints, list[Floats]]]:
    """Bands of rows with their regions and values, from a grid with nodes `step` pixels apart."""
    band = max(1, BAND_PIXELS // (width * step)) * step
    for top in range(0, height, band):
        rows = min(band, height - top)
        # A node lies at the centre of each block of pixels, with one more block all round.
        across, down = (np.arange(-step, side + step, step) + (step - 1) / 2 for side in (width, rows))
        nodes, node_values = field(np.stack(np.meshgrid(across, down + top), axis=-1).astype(np.float32))
        nodes = nodes.astype(np.uint16)
        size = len(across) * step, len(down) * step
        regions = cv2.resize(nodes, size, interpolation=cv2.INTER_NEAREST_EXACT)
        values: list[Floats] = [
            np.asarray(cv2.resize(value.astype(np.float32), size)) for value in node_values
        ]

        edges = cv2.morphologyEx(nodes, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        block_rows, block_columns = np.nonzero(edges)
        within = np.arange(step)
        y, x = np.broadcast_arrays(
            block_rows[:, None, None] * step + within[:, None], block_columns[:, None, None] * step + within
        )
        y, x = y.ravel(), x.ravel()
        regions[y, x], exact = field(np.stack([x - step, y - step + top], axis=-1).astype(np.float32))
        for value, exact_value in zip(values, exact, strict=True):
            value[y, x] = exact_value
        inside = np.s_[step : step + rows, step : step + width]
        yield (
            slice(top, top + rows),
            regions[inside].astype(np.uint16, copy=False),
            [v[inside] for v in values],
        )
