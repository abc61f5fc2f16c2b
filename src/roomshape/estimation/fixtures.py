"""Doors and windows: patches of the network's maps, laid on the fitted walls."""

from dataclasses import dataclass

import cv2
import numpy as np

from roomshape.estimation.contract import FIXTURES
from roomshape.estimation.evidence import Evidence
from roomshape.estimation.fitting.walls import Outline
from roomshape.estimation.runs import run_edges, runs_of
from roomshape.geometry import polygons
from roomshape.geometry.spans import Span, spans_on
from roomshape.geometry.sphere import Floats, Ints, SphereGrid

# A patch reaches as far as its chance is above the first figure, and counts if its mean is above the second.
EDGE_CHANCE, KEPT_CHANCE = 0.45, 0.5
SMOOTHED_ROWS = 5
# In camera heights.
MIN_WIDTH, MIN_HEIGHT = {"door": 0.2, "window": 0.12}, {"door": 0.4, "window": 0.12}


@dataclass(frozen=True)
class Patch:
    """A door or a window, in camera heights. Heights are above the floor."""

    span: Span
    bottom: float
    top: float
    confidence: float


def find_fixtures(
    evidence: Evidence, kind: str, room: Outline, taken: list[Span], closed: bool
) -> list[Patch]:
    """None overlaps a span that is `taken`, and a cell is door or window but not both."""
    if evidence.fixtures is None:
        return []
    grid, chances = evidence.grid, evidence.fixtures[FIXTURES.index(kind)]
    chances = chances * (evidence.seen & (chances == evidence.fixtures.max(axis=0)))
    for gap in taken:
        chances[:, _columns_of(gap, grid)] = 0
    share = np.asarray(cv2.blur(chances, (1, SMOOTHED_ROWS))).max(axis=0)
    found = []
    for run in runs_of(share > EDGE_CHANCE, closed):
        start_rad, end_rad = grid.azimuth_at(run_edges(share, run, closed)).tolist()
        for span in spans_on(room.corners, start_rad, end_rad):
            for other in taken:
                span = span.without(other)
            if span.width < MIN_WIDTH[kind] or not len(columns := _columns_of(span, grid)):
                continue
            bottom, top = _heights(chances[:, columns], grid, grid.azimuth_at(columns), room)
            bottom, top = 0.0 if kind == "door" else max(bottom, 0.0), min(top, 1 + room.ratio)
            confidence = float(share[columns].mean())
            if top - bottom > MIN_HEIGHT[kind] and confidence > KEPT_CHANCE:
                found.append(Patch(span, bottom, top, confidence))
    return found


def _columns_of(span: Span, grid: SphereGrid) -> Ints:
    rays = polygons.points_at(grid.azimuths_rad)
    return np.flatnonzero((polygons.cross(span.ends[0], rays) < 0) & (polygons.cross(rays, span.ends[1]) < 0))


def _heights(chances: Floats, grid: SphereGrid, azimuths_rad: Floats, room: Outline) -> tuple[float, float]:
    """Sill and head above the floor. Cells hold the share of them that is covered, so sums find edges."""
    covered = np.clip((chances / np.maximum(chances.max(axis=0), 1e-6) - 0.1) / 0.8, 0, 1)
    rows = np.arange(grid.height)[:, None]
    middle = (np.cumsum(covered, axis=0) < covered.sum(axis=0) / 2).sum(axis=0)
    below, above = (covered * (rows > middle)).sum(axis=0), (covered * (rows <= middle)).sum(axis=0)
    edges_rad = grid.elevation_at(middle + 0.5 + np.array([below, -above]))
    bottom, top = np.median(1 + polygons.cast(room.corners, azimuths_rad)[0] * np.tan(edges_rad), axis=1)
    return float(bottom), float(top)
