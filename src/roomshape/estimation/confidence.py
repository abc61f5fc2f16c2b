"""How far a fit can be trusted, from the evidence's own spread and its disagreement with the fit."""

import numpy as np

from roomshape.estimation.fitting.sweep import DEPTHS, LOG_DEPTHS, Sweep
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats

HIDDEN_WALL_CONFIDENCE = 0.2
# A wall is borne out by evidence within about this share of its depth.
WALL_TOLERANCE = 0.12
# Each corner beyond four may hide floor that no column sees. Fitted on rendered rooms.
CORNER_DISCOUNT = 0.99


def expected_iou(corners: Floats, sweep: Sweep, chances: Floats) -> float:
    """The 2D IoU to expect if each column's true depth were drawn from `chances` [columns, depths]."""
    fitted = np.minimum(polygons.cast(corners, sweep.azimuths_rad)[0], DEPTHS[-1])[:, None] ** 2
    areas = np.minimum(DEPTHS**2, 9 * fitted)
    shared = (chances * np.minimum(areas, fitted)).sum() / (chances * np.maximum(areas, fitted)).sum()
    return float(np.clip(shared * CORNER_DISCOUNT ** max(len(corners) - 4, 0), 0, 1))


def edge_confidences(corners: Floats, sweep: Sweep, chances: Floats) -> Floats:
    """For each edge, the mean support along its length. Its hidden parts are a guess."""
    depths = np.minimum(polygons.cast(corners, sweep.azimuths_rad)[0], DEPTHS[-1])
    misses = (LOG_DEPTHS - np.log(depths, dtype=np.float32)[:, None]) / WALL_TOLERANCE
    support = (chances / (1 + misses**2 * misses**2)).sum(axis=1)
    points = corners[:, None] + np.linspace(0.05, 0.95, 10)[:, None] * polygons.edge_vectors(corners)[:, None]
    azimuths_rad = polygons.azimuths_of(points)
    nearest = polygons.cast(corners, azimuths_rad.ravel())[0].reshape(azimuths_rad.shape)
    visible = np.abs(np.linalg.norm(points, axis=2) - nearest) < 1e-4
    along = np.interp(azimuths_rad, sweep.azimuths_rad, support, period=2 * np.pi)
    return np.asarray(np.clip(np.where(visible, along, HIDDEN_WALL_CONFIDENCE).mean(axis=1), 0, 1))
