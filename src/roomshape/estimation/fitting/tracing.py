"""The cheapest chain of walls through a table of costs by column and depth (Viterbi)."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from roomshape.estimation.fitting.sweep import DEPTH_STEP, LOG_DEPTHS, Sweep
from roomshape.geometry.sphere import Floats, Ints, wrap_rad

# Prices, in the units of `costs`: nats, with columns as wide as the default model's.
CORNER_PRICE = 7.0
# A jump in depth where the nearer wall turns away behind its own end, as at the inner corner of an L.
JUMP_PRICE = 36.0
# Any other jump takes a thin partition that ends in the room, which is rarer.
STUB_PRICE = 54.0
ANGLED_PRICE, ANGLED_COLUMN_PRICE = 2.5, 0.08
# A wall more nearly edge-on than this is left to be a jump.
MIN_FACING = 0.06
MAX_SHIFT, MAX_CORNER_SHIFT = 24, 6
BARRED = 1e4


@dataclass(frozen=True)
class Stretch:
    """A straight wall, over the azimuths at which it is the nearest."""

    normal_rad: float  # The azimuth of its nearest point.
    offset: float
    start_rad: float
    end_rad: float
    square: bool

    def depth_at(self, azimuth_rad: Floats | float) -> Floats:
        return np.asarray(self.offset / np.maximum(np.cos(azimuth_rad - self.normal_rad), MIN_FACING / 2))


def trace(sweep: Sweep, costs: Floats, normals_rad: Floats) -> list[Stretch]:
    """Walls that cover the sweep. A closed sweep's may start at any azimuth."""
    count, lead, first = len(sweep), 0, 0
    if sweep.closed:
        # Run on beyond both ends of a lap that starts at the surest columns: both ends then agree.
        lead = count // 5
        first = int(np.convolve(costs.min(axis=1), np.ones(9), "valid").argmin()) + 4
    columns = np.arange(first - lead, first + count + lead)
    azimuths_rad = sweep.azimuths_rad[0] + columns * sweep.step_rad
    path = _Lattice(azimuths_rad, costs[columns % count], normals_rad).cheapest()
    axis, depth, begins = (values[lead : lead + count] for values in path)
    azimuths_rad, half_rad = azimuths_rad[lead : lead + count], sweep.step_rad / 2
    stretches = []
    for run in np.split(np.arange(count), np.flatnonzero(begins[1:]) + 1):
        normal_rad = normals_rad[axis[run[0]]]
        offset = (np.exp(LOG_DEPTHS[depth[run]]) * np.cos(azimuths_rad[run] - normal_rad)).mean()
        span_rad = float(azimuths_rad[run[0]] - half_rad), float(azimuths_rad[run[-1]] + half_rad)
        facing_rad = float(wrap_rad(normal_rad + np.pi * (offset < 0)))
        stretches.append(Stretch(facing_rad, abs(float(offset)), *span_rad, bool(axis[run[0]] < 2)))
    return stretches


class _Lattice:
    """States are (wall direction, depth at this column), so staying on a wall is a shift in depth."""

    def __init__(self, azimuths_rad: Floats, costs: Floats, normals_rad: Floats) -> None:
        turns_rad = azimuths_rad[:, None] - normals_rad
        facing = np.abs(np.cos(turns_rad))
        steps = np.round(-np.log(np.maximum(facing, MIN_FACING / 2)) / DEPTH_STEP).astype(int)
        self.shifts = np.clip(np.diff(steps, axis=0, prepend=steps[:1]), -MAX_SHIFT, MAX_SHIFT)
        # A corner lies anywhere between two columns, so it allows any shift between its two walls'.
        self.least = np.maximum(self.shifts.min(axis=1), -MAX_CORNER_SHIFT).tolist()
        self.most = np.minimum(self.shifts.max(axis=1), MAX_CORNER_SHIFT).tolist()
        receding = (np.tan(turns_rad) > 0)[..., None]
        self.leave = np.where(receding, JUMP_PRICE, STUB_PRICE).astype(np.float32)
        self.arrive = np.where(receding, STUB_PRICE, JUMP_PRICE).astype(np.float32)
        angled = np.arange(len(normals_rad)) >= 2
        self.entry = (ANGLED_PRICE * angled[:, None]).astype(np.float32)
        self.turn = np.where(np.eye(len(angled)), BARRED, CORNER_PRICE).astype(np.float32)[..., None]
        edge_on = (facing < MIN_FACING) | (np.abs(self.shifts) == MAX_SHIFT)
        extra = (BARRED * edge_on + ANGLED_COLUMN_PRICE * angled).astype(np.float32)
        self.costs = costs.astype(np.float32)[:, None] + extra[..., None]

    def cheapest(self) -> tuple[Ints, Ints, Ints]:
        """For each column: the direction, the depth's index, and whether a new wall begins."""
        count, directions, depths = self.costs.shape
        padded = np.full((count, directions, depths + 2 * MAX_SHIFT), np.inf, np.float32)
        totals, shifted = padded[..., MAX_SHIFT:-MAX_SHIFT], sliding_window_view(padded, depths, axis=2)
        begins, each = np.ones(totals.shape, bool), np.arange(directions)
        lowest, lowest_so_far = np.minimum.reduce, np.minimum.accumulate
        totals[0] = self.costs[0] + self.entry
        for c in range(1, count):
            before = totals[c - 1]
            near = lowest(shifted[c - 1, :, MAX_SHIFT - self.most[c] : MAX_SHIFT - self.least[c] + 1], 1)
            new = lowest(near[:, None] + self.turn)
            np.minimum(new, lowest_so_far(lowest(before + self.leave[c - 1])), out=new)
            np.minimum(new, lowest_so_far(lowest(before)[::-1])[::-1] + self.arrive[c], out=new)
            new += self.entry
            stay = shifted[c - 1, each, MAX_SHIFT - self.shifts[c]]
            np.less(new, stay, out=begins[c])
            np.add(np.minimum(new, stay, out=new), self.costs[c], out=totals[c])
        path = np.empty((3, count), int)
        axis, depth = divmod(int(totals[-1].argmin()), depths)
        for c in range(count - 1, -1, -1):
            path[:, c] = axis, depth, begins[c, axis, depth]
            if not path[2, c]:
                depth -= int(self.shifts[c, axis])
            elif c:
                axis, depth = divmod(int((totals[c - 1] + self._prices(c, axis, depth)).argmin()), depths)
        return path[0], path[1], path[2]

    def _prices(self, column: int, axis: int, depth: int) -> Floats:
        """The price of beginning a wall in this state, from each state of the column before."""
        shift = depth - np.arange(self.costs.shape[2])
        jump = np.where(shift >= 0, self.leave[column - 1], self.arrive[column, axis])
        meets = (shift >= self.least[column]) & (shift <= self.most[column])
        return np.asarray(np.minimum(jump, np.where(meets, self.turn[:, axis], np.inf)))
