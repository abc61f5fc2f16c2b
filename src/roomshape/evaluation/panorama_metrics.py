"""The field's scores for one layout of a whole panorama. Shares run from 0 to 1."""

import numpy as np

from roomshape.evaluation.frames import Prism, prism_of
from roomshape.evaluation.iou import METRIC_GRID, ious, through_horizon_depths
from roomshape.geometry.boundaries import elevation_of
from roomshape.geometry.camera import View
from roomshape.geometry.polygons import azimuths_of, cast
from roomshape.geometry.prisms import rays_to
from roomshape.geometry.sphere import Floats, SphereGrid
from roomshape.room import ASSUMED_CAMERA_HEIGHT_M, Room

DEPTH_GRID = SphereGrid(256, 128)
POOR_IOU = 0.6
FAILED = {
    **dict.fromkeys(("iou_2d", "iou_3d", "visible_iou_2d", "visible_iou_3d", "own_frame_iou_3d"), 0.0),
    "under_60": 1.0,
    "delta_1": 0.0,
}


def panorama_metrics(prediction: Room, predicted: str, label: Room, labelled: str) -> dict[str, float]:
    guess, truth = prism_of(prediction, predicted, label.view), prism_of(label, labelled)
    as_given = prism_of(prediction, predicted)
    iou_2d, iou_3d = ious(guess.corners, guess.height, truth.corners, truth.height)
    visible = ious(guess.corners, guess.height, through_horizon_depths(truth.corners), truth.height)
    metrics = {
        "iou_2d": iou_2d,
        "iou_3d": iou_3d,
        "visible_iou_2d": visible[0],
        "visible_iou_3d": visible[1],
        "own_frame_iou_3d": ious(as_given.corners, as_given.height, truth.corners, truth.height)[1],
        "under_60": float(iou_3d < POOR_IOU),
        **depth_errors(guess, truth),
        "pixel_error": pixel_error(guess, truth),
    }
    if len(guess.corners) == len(truth.corners) == 4:
        metrics["corner_error"] = corner_error(guess, truth)
    return metrics


def boundary_rows(prism: Prism) -> Floats:
    """Whole rows [2, 1024] of the ceiling and floor boundaries. Where no wall is hit, the horizon's."""
    depth, _ = cast(prism.corners, METRIC_GRID.azimuths_rad)
    return METRIC_GRID.row_at(elevation_of(depth, [[prism.ratio], [-1.0]])).round()


def pixel_error(guess: Prism, truth: Prism) -> float:
    """The share of pixels whose class (ceiling, wall, floor) differs."""
    return float(np.abs(boundary_rows(guess) - boundary_rows(truth)).sum(axis=0).mean() / METRIC_GRID.height)


def corner_error(guess: Prism, truth: Prism) -> float:
    """Mean distance between two cuboids' corners over the diagonal, both listed from the leftmost."""
    view = View(METRIC_GRID.width, METRIC_GRID.height)

    def corners_px(prism: Prism) -> Floats:
        corners = prism.corners[azimuths_of(prism.corners).argsort()]
        return view.project(np.vstack([rays_to(corners, prism.ratio), rays_to(corners, -1.0)]))[0]

    distances_px = np.linalg.norm(corners_px(guess) - corners_px(truth), axis=1)
    return float(distances_px.mean() / np.hypot(view.width, view.height))


def depth_errors(guess: Prism, truth: Prism) -> dict[str, float]:
    """RMSE in nominal metres, and δ1, of the two layouts' depth maps."""
    a, b = _depth_map(guess), _depth_map(truth)
    return {
        "rmse_m": float(ASSUMED_CAMERA_HEIGHT_M * np.sqrt(np.mean((a - b) ** 2))),
        "delta_1": float(np.mean(np.maximum(a / b, b / a) < 1.25)),
    }


def _depth_map(prism: Prism) -> Floats:
    elevation_rad = DEPTH_GRID.elevations_rad[:, None]
    to_wall = cast(prism.corners, DEPTH_GRID.azimuths_rad)[0] / np.cos(elevation_rad)
    rise = np.where(elevation_rad > 0, prism.ratio if prism.ratio > 0 else 1.0, -1.0)
    return np.minimum(to_wall, rise / np.sin(elevation_rad))
