"""Every score of one prediction against its label."""

from dataclasses import dataclass, field

import numpy as np

from roomshape.errors import RoomshapeError
from roomshape.evaluation.columns import Counts, column_counts
from roomshape.evaluation.panorama_metrics import FAILED, panorama_metrics
from roomshape.evaluation.photo_metrics import photo_metrics
from roomshape.room import ASSUMED_CAMERA_HEIGHT_M, Room

ORACLE = "oracle"
TRUE_SCALE_SOURCES = ("given", "ceiling", "wall", "rendered")
WORST_ANGLE_DEG = 180.0
Metrics = dict[str, float]


@dataclass(frozen=True)
class Score:
    """`layouts` has a row for each labelled type, one for each other predicted type, and the oracle's."""

    layouts: dict[str, Metrics]
    reference: str
    camera: Metrics = field(default_factory=dict)
    columns: dict[str, Counts] = field(default_factory=dict)
    confidence: float | None = None
    error: str | None = None

    @property
    def headline(self) -> float | None:
        """3D IoU, or a photo's mean of floor and ceiling IoU. None where the label shows neither."""
        return _mean_of(self.layouts[self.reference], "iou_3d", "floor_iou", "ceiling_iou")


def _mean_of(metrics: Metrics, *names: str) -> float | None:
    values = [metrics[name] for name in names if name in metrics]
    return float(np.mean(values)) if values else None


def layout_types(room: Room) -> list[str]:
    """What a person chose in the app is a mixture of types, not a type."""
    return [name for name in room.layouts if name != "chosen"] or list(room.layouts)


def counterpart(room: Room, wanted: str) -> str:
    """The layout of that type: the equivalent branch. A room that lacks it answers with its first."""
    return wanted if wanted in room.layouts else layout_types(room)[0]


def score(outcome: Room | RoomshapeError, label: Room, reference: str = "enclosed") -> Score:
    """An error in place of a prediction scores 0, and misses every door, window and opening."""
    whole, reference = label.view.wraps, counterpart(label, reference)
    if whole and isinstance(outcome, Room) and not outcome.view.wraps:
        outcome = RoomshapeError("it was not taken for a whole panorama")
    prediction = outcome if isinstance(outcome, Room) else None

    def metrics(predicted: str, labelled: str) -> Metrics:
        if not whole:
            return photo_metrics(prediction, predicted, label, labelled)
        return panorama_metrics(prediction, predicted, label, labelled) if prediction else dict(FAILED)

    rows = {name: metrics(counterpart(prediction or label, name), name) for name in layout_types(label)}
    if prediction and len(types := layout_types(prediction)) > 1:
        others = {
            name: metrics(name, reference) for name in types if name != counterpart(prediction, reference)
        }
        rows |= {f"{name}_vs_{reference}": row for name, row in others.items() if name not in label.layouts}
        # The winner by 2D IoU supplies every score. A tie goes to the other branch, as in the paper.
        candidates = [*others.values(), rows[reference]]
        rows[ORACLE] = max(
            candidates, key=lambda row: _mean_of(row, "iou_2d", "floor_iou", "ceiling_iou") or 0
        )
    if prediction is None and not rows[reference]:
        return Score(rows, reference)  # The label shows no boundary either, so refusing was right.
    return Score(
        rows,
        reference,
        _camera_errors(prediction, label),
        column_counts(prediction, label) if whole else {},
        prediction.confidence if prediction else None,
        None if prediction else str(outcome),
    )


def _camera_errors(prediction: Room | None, label: Room) -> Metrics:
    if "keypoints_px" in label.provenance:
        return {}  # That label's camera is itself an estimate.
    truth, guess = label.view, (prediction or label).view
    if truth.wraps:
        cosine = truth.plan_from_camera[2] @ guess.plan_from_camera[2]
        errors = {"tilt_error_deg": float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))}
    else:
        errors = {
            "pitch_error_deg": abs(guess.pitch_deg - truth.pitch_deg),
            "roll_error_deg": abs(guess.roll_deg - truth.roll_deg),
            "hfov_error_deg": abs(guess.hfov_deg - truth.hfov_deg),
        }
    if prediction is None:
        return dict.fromkeys(errors, WORST_ANGLE_DEG)
    if label.camera.height_source in TRUE_SCALE_SOURCES:
        errors["height_error"] = abs(prediction.camera.height_m / label.camera.height_m - 1)
        errors["fixed_height_error"] = abs(ASSUMED_CAMERA_HEIGHT_M / label.camera.height_m - 1)
    return errors
