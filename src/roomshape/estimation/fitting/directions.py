"""The directions that a room's walls may take: a square pair, and any others that the evidence shows."""

import numpy as np

from roomshape.estimation.fitting.sweep import DEPTHS, LOG_DEPTHS, Sweep
from roomshape.geometry.sphere import Floats

NORMALS_RAD = np.radians(np.arange(180.0))
WINDOWS_RAD = np.radians([14, 28, 50])
MAX_ANGLED = 3
MIN_APART_RAD = np.radians(7)
MIN_GAIN = 0.3


def wall_normals(sweep: Sweep, costs: Floats, yaw_rad: float | None = None) -> Floats:
    """Azimuths of wall normals, modulo pi. The first two are the square pair."""
    straightness = _straightness(sweep, costs)
    if yaw_rad is None:
        votes = np.maximum(straightness[:, :90], straightness[:, 90:]).sum(axis=0)
        yaw_rad = float(NORMALS_RAD[votes.argmax()])
    normals_rad = [yaw_rad, yaw_rad + np.pi / 2]
    for _ in range(MAX_ANGLED):
        apart_rad = np.abs((NORMALS_RAD[:, None] - normals_rad + np.pi / 2) % np.pi - np.pi / 2)
        explained = straightness[:, apart_rad.argmin(axis=0)].max(axis=1, keepdims=True)
        gains = np.maximum(straightness - explained - MIN_GAIN, 0).sum(axis=0)
        gains[apart_rad.min(axis=1) < MIN_APART_RAD] = 0
        if gains.max() == 0:
            break
        normals_rad.append(float(NORMALS_RAD[gains.argmax()]))
    return np.array(normals_rad)


def _straightness(sweep: Sweep, costs: Floats) -> Floats:
    """[windows, normals]: from 0 to 1, how well a wall with each normal fits each short run of columns."""
    chances = np.exp(costs.min(axis=1, keepdims=True) - costs)
    chances *= np.abs(LOG_DEPTHS - LOG_DEPTHS[costs.argmin(axis=1)][:, None]) < 0.25
    nearness = chances @ (1 / DEPTHS) / chances.sum(axis=1)
    trust = sweep.in_view.max(axis=0) + 1e-3
    # A wall's inverse depth is linear in (sin, cos) of azimuth, so six running sums fit every window.
    weights = trust / (0.008 * (1 + nearness**2)) ** 2
    sin, cos = np.sin(sweep.azimuths_rad), np.cos(sweep.azimuths_rad)
    products = nearness**2, nearness * sin, nearness * cos, sin**2, sin * cos, cos**2
    moments = np.column_stack([*(weights * product for product in products), trust])
    sums = np.cumsum(np.vstack([np.zeros(7), moments, moments[: len(sweep) * sweep.closed]]), axis=0)
    lengths = np.unique(np.clip((WINDOWS_RAD / sweep.step_rad).round().astype(int), 1, len(sweep)))
    windows = np.vstack([(sums[n:] - sums[:-n])[: len(sweep) : max(1, n // 5)] for n in lengths])
    sin, cos = np.sin(NORMALS_RAD), np.cos(NORMALS_RAD)
    along = windows[:, 1:3] @ [sin, cos]
    misfit = windows[:, :1] - along**2 / (windows[:, 3:6] @ [sin**2, 2 * sin * cos, cos**2] + 1e-9)
    trusted = windows[:, 6:]
    return np.asarray(np.minimum(trusted / 4, 1) / (1 + np.abs(misfit) / trusted))
