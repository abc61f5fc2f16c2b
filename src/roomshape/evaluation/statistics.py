"""Means with bootstrap intervals, and rank correlation."""

from collections.abc import Sequence

import numpy as np

from roomshape.geometry.sphere import Floats

RESAMPLES = 1000


def describe(values: Sequence[float], scenes: Sequence[str]) -> dict[str, float]:
    """Mean, median and the mean's 95% interval. Views of one scene are resampled together."""
    _, scene = np.unique(scenes, return_inverse=True)
    sums, sizes = np.bincount(scene, values), np.bincount(scene)
    random = np.random.default_rng(0)
    batches = (random.integers(len(sums), size=(100, len(sums))) for _ in range(RESAMPLES // 100))
    means = np.concatenate([sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1) for drawn in batches])
    low, high = np.percentile(means, [2.5, 97.5]).tolist()
    mean, median = float(np.mean(values)), float(np.median(values))
    return {"mean": mean, "low": low, "high": high, "median": median, "count": len(values)}


def _ranks(values: Sequence[float]) -> Floats:
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(ties) - (ties - 1) / 2)[place])


def rank_correlation(a: Sequence[float], b: Sequence[float]) -> float | None:
    """Spearman's; None where either side is constant."""
    if len(set(a)) < 2 or len(set(b)) < 2:
        return None
    return float(np.corrcoef(_ranks(a), _ranks(b))[0, 1])
