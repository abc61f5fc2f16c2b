"""Runs of neighbouring columns."""

import numpy as np

from roomshape.geometry.sphere import Bools, Floats, Ints


def runs_of(chosen: Bools, closed: bool) -> list[Ints]:
    """The columns of each run. One that crosses a closed panorama's seam counts on past the last column."""
    columns = np.flatnonzero(chosen)
    runs: list[Ints] = [
        run for run in np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1) if len(run)
    ]
    if closed and len(runs) > 1 and chosen[0] and chosen[-1]:
        runs = [*runs[1:-1], np.concatenate([runs[-1], runs[0] + len(chosen)])]
    return runs


def run_edges(share: Floats, run: Ints, closed: bool) -> tuple[float, float]:
    """Where a run starts and ends, in fractional columns, given the share of each column that it covers."""
    # The last bits of a float32 matrix product depend on the number of threads, and results should not.
    count, share = len(share), share.round(3)
    full = max(float(np.median(share[run % count])), 1e-6)

    def reach(inner: int, outer: int) -> float:
        beyond = share[outer % count] if closed or 0 <= outer < count else 0.0
        return float(np.clip((share[inner % count] + beyond) / full - 0.5, 0.05, 0.95))

    first, last = int(run[0]), int(run[-1])
    return first - reach(first, first - 1), last + reach(last, last + 1)
