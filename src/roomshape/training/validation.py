"""The score that picks the best weights: IoU of the raw curves, on each data set's reference layout."""

from typing import Any

import numpy as np
from torch.utils.data import default_collate

from roomshape.estimation.contract import CEILING, FLOOR
from roomshape.evaluation.frames import prism_of
from roomshape.evaluation.iou import iou_2d, ious
from roomshape.geometry.boundaries import horizon_depth
from roomshape.geometry.polygons import points_at
from roomshape.geometry.sphere import Floats, SphereGrid
from roomshape.training.examples import Examples
from roomshape.training.loop import forward


def _panorama_iou(curves_rad: Floats, corners: Floats, height: float) -> float:
    """Full 3D IoU, in camera heights."""
    depth = horizon_depth(curves_rad[FLOOR], -1)
    ratio = np.mean(depth / horizon_depth(curves_rad[CEILING], 1)) if height > 1 else 0
    return ious(points_at(SphereGrid(len(depth), 1).azimuths_rad, depth), 1 + float(ratio), corners, height)[
        1
    ]


def _photo_iou(curves_rad: Floats, target_rad: Floats, azimuth_rad: Floats) -> float | None:
    """The mean of the floor's and the ceiling's 2D IoU over the labelled columns."""
    scores = []
    for surface, rise in ((CEILING, 1), (FLOOR, -1)):
        if (labelled := np.isfinite(target_rad[surface])).sum() > 1:
            depths = (horizon_depth(curves[surface, labelled], rise) for curves in (curves_rad, target_rad))
            scores.append(iou_2d(*(np.vstack([points_at(azimuth_rad[labelled], d), [0, 0]]) for d in depths)))
    return float(np.mean(scores)) if scores else None


def validation_scores(examples: Examples, network: Any, share: slice) -> list[float]:
    device, types, scores = next(network.parameters()).device, examples.info.layout_types, []
    for index in range(len(examples))[share]:
        if not (example := examples.read(index)):
            continue
        room, reference, *_ = examples.items[index]
        labelled = [i for i, layout in enumerate(examples.items[index].layouts(types)) if layout]
        branch = min(labelled, key=lambda i: types[i] != reference)
        batch = {key: value.to(device) for key, value in default_collate([example]).items()}
        curves_rad = forward(network, batch)["curves_rad"][0, branch].float().cpu().numpy()
        if not np.isfinite(curves_rad).all():
            scores.append(0.0)
        elif room.view.wraps:
            label = prism_of(room, next((n for n in (types[branch], reference) if n in room.layouts), None))
            scores.append(_panorama_iou(curves_rad, label.corners, label.height))
        else:
            grid = SphereGrid(curves_rad.shape[-1], 1, *example["window_rad"].tolist())
            score = _photo_iou(curves_rad, example["curves_rad"][branch].numpy(), grid.azimuths_rad)
            scores += [] if score is None else [score]
    return scores
