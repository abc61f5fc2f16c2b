"""Check the readers, writers, IoU and relabelling on the MatterportLayout labels.

python benchmarks/matterport_labels.py FOLDER
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from roomshape.datasets import Dataset, open_dataset
from roomshape.datasets.convert import TARGETS, write_dataset
from roomshape.datasets.relabel import propose
from roomshape.evaluation.iou import iou_2d, through_horizon_depths
from roomshape.geometry.polygons import holds_camera, is_simple


def round_trip_error_m(labels: Dataset, target: str) -> float:
    """The furthest that any corner or ceiling moves."""
    with tempfile.TemporaryDirectory() as folder:
        write_dataset(labels.outlines, Path(folder), target)
        again = open_dataset(folder)
    assert again.names == labels.names
    errors_m = []
    for (_, before), (_, after) in zip(labels.outlines, again.outlines, strict=True):
        a, b = before.layout().corners, after.layout().corners
        b = np.roll(b, -np.linalg.norm(b - a[0], axis=1).argmin(), axis=0)
        errors_m += [np.abs(a - b).max(), abs(before.ceiling_height_m - after.ceiling_height_m)]
    return max(errors_m)


def main(folder: str) -> None:
    labels = open_dataset(folder)
    print(f"read {len(labels)} labels, skipped {len(labels.skipped)}")
    for target in TARGETS:
        print(f"through {target}: largest error {round_trip_error_m(labels, target):.1e} m")

    test = [room.extended.corners for _, room in open_dataset(folder, "test").outlines]
    scores = [iou_2d(through_horizon_depths(c, 256), c) for c in test if holds_camera(c)]
    print(f"perfect 256-column depths: {np.mean(scores):.2%} full 2D IoU on {len(scores)} test labels")

    occluded = [proposals for _, room in labels.outlines if (proposals := propose(room))]
    outlines = [proposal.corners_m for proposals in occluded for proposal in proposals]
    valid = sum(is_simple(corners) and holds_camera(corners) for corners in outlines)
    print(f"{len(occluded)} labels have an occlusion; {valid} of {len(outlines)} proposals are valid")
    print(f"a cut ranks first for {sum(bool(proposals[0].cuts_m) for proposals in occluded)}")


if __name__ == "__main__":
    main(sys.argv[1])
