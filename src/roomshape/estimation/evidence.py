"""What a network says about one image. Every preset ends in this type."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from roomshape.capture.canvas import Canvas
from roomshape.geometry.sphere import Bools, Floats, SphereGrid

# Bi-Layout's rule for an opening: the two floor boundaries lie over 10 rows of 512 apart.
AMBIGUOUS_DEG = 180 * 10 / 512
# The grid of a panorama, and the spread of a boundary, for presets that predict only curves.
CURVE_COLUMNS, CURVE_ROWS, CURVE_SPREAD_RAD = 256, 192, 0.015


@dataclass(frozen=True)
class Evidence:
    """Probabilities on a level grid. `contract` describes the outputs that they come from."""

    grid: SphereGrid
    seen: Bools  # [rows, columns]: where the image has content.
    layout_types: tuple[str, ...]
    curves_rad: Floats  # [types, 2, n]: ceiling and floor, in the network's own number of columns.
    rows: Floats  # [types, 2, rows, columns]: each column sums to 1.
    surfaces: Floats | None = None  # [len(SURFACES), rows, columns]
    fixtures: Floats | None = None  # [len(FIXTURES), rows, columns]
    scene: Floats | None = None  # [len(SCENES)]
    log_height: tuple[float, float] | None = None  # Mean and standard deviation of ln(camera height).

    @classmethod
    def from_outputs(
        cls, outputs: Mapping[str, Floats], canvas: Canvas, layout_types: tuple[str, ...]
    ) -> Self:
        """From a network's outputs for one image, without their batch axis."""
        curves_rad = outputs["curves_rad"].astype(float)
        if "row_logits" in outputs:
            rows = softmax(outputs["row_logits"], axis=2)
        else:
            rows = _rows_round(curves_rad, canvas.grid)
        grid = canvas.grid.resized(rows.shape[3], rows.shape[2])
        seen = _shrunk(canvas.seen, grid.width, grid.height) > 0.5
        height = outputs.get("log_height")
        return cls(
            grid,
            seen,
            layout_types,
            curves_rad,
            rows,
            surfaces=softmax(outputs["surfaces"], axis=0) if "surfaces" in outputs else None,
            fixtures=0.5 + 0.5 * np.tanh(outputs["fixtures"] / 2) if "fixtures" in outputs else None,
            scene=softmax(outputs["scene"], axis=0) if "scene" in outputs else None,
            log_height=None if height is None else (float(height[0]), float(np.exp(height[1]))),
        )

    @property
    def layout_names(self) -> tuple[str, ...]:
        """The layouts of a prediction: always enclosed and extended, then the model's other types."""
        return tuple(dict.fromkeys(("enclosed", "extended", *self.layout_types)))

    def type_index(self, name: str) -> int:
        """Where a layout's evidence is. A model without that type answers with its first."""
        return self.layout_types.index(name) if name in self.layout_types else 0


def softmax(logits: Floats, axis: int) -> Floats:
    # The lower bound keeps out subnormal numbers, on which matrix products crawl.
    weights = np.exp(np.maximum(logits - logits.max(axis=axis, keepdims=True), -25), dtype=np.float32)
    return np.asarray(weights / weights.sum(axis=axis, keepdims=True))


def _shrunk(values: Floats | Bools, width: int, height: int) -> Floats:
    return np.asarray(cv2.resize(values.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA))


def _rows_round(curves_rad: Floats, grid: SphereGrid) -> Floats:
    """Narrow row distributions centred on curves."""
    types, _, columns = curves_rad.shape
    width = min(columns, max(32, round(CURVE_COLUMNS * (grid.right_rad - grid.left_rad) / (2 * np.pi))))
    centres_rad = _shrunk(curves_rad.reshape(-1, columns), width, 2 * types).reshape(types, 2, 1, width)
    rows_rad = grid.resized(width, CURVE_ROWS).elevations_rad.astype(np.float32)[:, None]
    return softmax(-0.5 * ((rows_rad - centres_rad) / CURVE_SPREAD_RAD) ** 2, axis=2)
