"""Moving traced walls off the lattice, to where the evidence peaks (robust Gauss-Newton)."""

from dataclasses import dataclass, replace

import numpy as np

from roomshape.estimation.contract import CEILING
from roomshape.estimation.fitting.sweep import MAX_RATIO, MIN_RATIO, Sweep, elevations_at
from roomshape.estimation.fitting.tracing import MIN_FACING, Stretch
from roomshape.geometry.sphere import Floats, Ints

ITERATIONS = 4
# Evidence further than about this from a wall's boundary is taken to be about something else.
REACH_RAD = 0.028
NOISE_RAD = 0.006
# How far a square wall may turn by itself. A photo's camera is less sure, and errors in it skew the room.
PHOTO_SKEW_RAD = 0.02


@dataclass(frozen=True)
class Fit:
    stretches: list[Stretch]
    yaw_rad: float
    ratio: float


def refine(sweep: Sweep, fit: Fit, *, shared: bool = True, skew_rad: float = 0.0) -> Fit:
    """Adjust offsets and angled walls; with `shared`, also the room's yaw and ceiling ratio."""
    stretches, count = fit.stretches, len(fit.stretches)
    owner = owners(stretches, sweep)
    own = np.eye(count)[owner]
    square = np.array([stretch.square for stretch in stretches])
    normals_rad = np.array([stretch.normal_rad for stretch in stretches])
    offsets = np.array([stretch.offset for stretch in stretches])
    # The unknowns are changes: each wall's ln(offset), each wall's own turn, the yaw, and ln(ratio).
    spreads = np.concatenate([np.full(count, 0.15), np.where(square, skew_rad, 0.1), [0.1 * shared] * 2])
    stiffness = 1 / np.maximum(spreads, 1e-7) ** 2
    changes = np.zeros(2 * count + 2)
    is_ceiling = (np.arange(2) == CEILING)[:, None]
    for _ in range(ITERATIONS):
        turned_rad = normals_rad + changes[count:-2] + square * changes[-2]
        turns_rad = sweep.azimuths_rad - turned_rad[owner]
        facing = np.maximum(np.cos(turns_rad), MIN_FACING)
        depths = (offsets * np.exp(changes[:count]))[owner] / facing
        at_rad = elevations_at(depths, fit.ratio * np.exp(changes[-1]))
        misses_rad, weights = _pull(sweep, at_rad)
        by_turn = (-np.sin(turns_rad) / facing)[:, None] * own
        by_unknown = np.zeros((2, len(sweep), len(changes)))
        by_unknown[..., :-1] = np.column_stack([own, by_turn, by_turn @ square])
        by_unknown[..., -1] = -1.0 * is_ceiling
        jacobian = (-0.5 * np.sin(2 * at_rad)[..., None] * by_unknown).reshape(-1, len(changes))
        weighted = jacobian.T * weights.ravel()
        normal_matrix = weighted @ jacobian + np.diag(stiffness)
        changes += np.linalg.solve(normal_matrix, weighted @ misses_rad.ravel() - stiffness * changes)
    changes = np.where(spreads > 0, changes, 0)
    normals_rad = normals_rad + changes[count:-2] + square * changes[-2]
    moved = [
        replace(stretch, normal_rad=float(normal_rad), offset=float(offset))
        for stretch, normal_rad, offset in zip(
            stretches, normals_rad, offsets * np.exp(changes[:count]), strict=True
        )
    ]
    ratio = float(np.clip(fit.ratio * np.exp(changes[-1]), MIN_RATIO, MAX_RATIO)) if shared else fit.ratio
    return Fit(moved, fit.yaw_rad + float(changes[-2]), ratio)


def owners(stretches: list[Stretch], sweep: Sweep) -> Ints:
    """The index of the stretch that covers each column."""
    starts_rad = np.array([stretch.start_rad for stretch in stretches])
    along_rad = (sweep.azimuths_rad - starts_rad[0]) % (2 * np.pi)
    return np.asarray(np.searchsorted(starts_rad - starts_rad[0], along_rad, side="right") - 1)


def _pull(sweep: Sweep, at_rad: Floats) -> tuple[Floats, Floats]:
    """How far the evidence near each boundary lies from it, and the weight of that measurement."""
    misses = (sweep.elevations_rad - at_rad.astype(np.float32)[..., None]) / np.float32(REACH_RAD)
    squares = misses**2
    near = sweep.chances * np.exp(-0.5 * np.minimum(squares, 40))
    mass = near.sum(axis=2) + 1e-12
    mean = np.einsum("scr,scr->sc", near, misses) / mass
    # The window narrows the evidence and draws it towards the boundary; undo both.
    narrowed = np.clip(np.einsum("scr,scr->sc", near, squares) / mass - mean**2, 0, 0.8)
    variance = narrowed / (1 - narrowed) * REACH_RAD**2 + NOISE_RAD**2
    weights = mass / (mass + 0.3) * sweep.in_view**2 / variance
    return mean * REACH_RAD / (1 - np.minimum(narrowed, 0.5)), weights
