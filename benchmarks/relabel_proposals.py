"""How often relabelling's first proposals hold the true enclosed layout of a rendered home.

python benchmarks/relabel_proposals.py         measures, on homes that the weights were not fitted on
python benchmarks/relabel_proposals.py --fit   prints new weights for roomshape/datasets/cuts.py
"""

import sys
from collections.abc import Iterator

import numpy as np
import shapely
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from roomshape.datasets import cuts
from roomshape.datasets.relabel import MAX_CUTS, combinations_of, propose
from roomshape.evaluation.iou import iou_2d
from roomshape.geometry.occlusion import occluding_corners
from roomshape.room import Room
from roomshape.synthesis import labelled_room

MEASURING_SEEDS, FITTING_SEEDS = range(1000), range(1000, 2400)
HIT_IOU = 0.95
RIDGE, ROUNDS = 0.5, 3


def occluded_rooms(seeds: range) -> Iterator[Room]:
    return (room for room in map(labelled_room, seeds) if occluding_corners(room.extended.corners).any())


def measure() -> None:
    ranks = []
    for room in occluded_rooms(MEASURING_SEEDS):
        proposals = propose(room.model_copy(update={"layouts": {"extended": room.extended}}))
        hits = [iou_2d(proposal.corners_m, room.enclosed.corners) >= HIT_IOU for proposal in proposals]
        ranks.append(hits.index(True) if any(hits) else np.inf)
    print(f"{len(ranks)} of {len(MEASURING_SEEDS)} homes have an occlusion")
    for count in (1, 3, 6):
        print(f"among the top {count}: {np.mean(np.less(ranks, count)):.1%}")


def choices(
    found: list[cuts.Cut], whole: shapely.Polygon, truth: shapely.Polygon
) -> tuple[np.ndarray, np.ndarray]:
    """The summed features of each likely set of cuts, and whether it leaves the true layout."""
    ranked = sorted(found, key=lambda cut: -cut.log_odds)[:MAX_CUTS]
    rows = {
        id(cut): [
            cut.removed.area,
            cut.removed.intersection(truth).area,
            *map(cut.features.get, cuts.WEIGHTS),
        ]
        for cut in ranked
    }
    sums = [np.sum([rows[id(cut)] for cut in taken], axis=0) for _, taken in combinations_of(ranked)]
    sums = np.array([np.zeros(2 + len(cuts.WEIGHTS)), *sums])
    shared = whole.intersection(truth).area - sums[:, 1]
    return sums[:, 2:], shared >= HIT_IOU * (whole.area - sums[:, 0] + truth.area - shared)


def fit() -> None:
    """Maximise the chance of a right proposal. The candidates depend on the weights, so go round again."""
    homes = []
    for room in occluded_rooms(FITTING_SEEDS):
        whole, truth = (layout.corners / room.camera.height_m for layout in (room.extended, room.enclosed))
        homes.append((cuts.find_cuts(whole), shapely.Polygon(whole), shapely.Polygon(truth)))
    pools = [choices(*home) for home in homes]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = RIDGE * weights @ weights, 2 * RIDGE * weights
        for features, right in pools:
            if right.any():
                scores = features @ weights
                total += logsumexp(scores) - logsumexp(scores[right])
                slope += softmax(scores) @ features - softmax(scores[right]) @ features[right]
        return total, slope

    for _ in range(ROUNDS):
        weights = minimize(loss, list(cuts.WEIGHTS.values()), jac=True, method="L-BFGS-B", tol=1e-4).x
        cuts.WEIGHTS.update(zip(cuts.WEIGHTS, weights.round(1).tolist(), strict=True))
        for i, home in enumerate(homes):
            merged = np.unique(
                np.vstack([np.column_stack(part) for part in (pools[i], choices(*home))]), axis=0
            )
            pools[i] = merged[:, :-1], merged[:, -1] > 0
    print(cuts.WEIGHTS)


if __name__ == "__main__":
    fit() if "--fit" in sys.argv else measure()
