"""The scores of every image, and their summary."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from roomshape.datasets import Skipped
from roomshape.evaluation.cases import Case
from roomshape.evaluation.scoring import Metrics, Score
from roomshape.evaluation.statistics import describe, rank_correlation
from roomshape.room import Room

GROUPS = ("4 corners", "6 corners", "8 corners", "10+ corners", "odd corners", "angled")
GROUP_METRICS = ("iou_2d", "iou_3d", "floor_iou", "ceiling_iou")


@dataclass(frozen=True)
class ImageResult:
    name: str
    scene: str  # The example it was cut from.
    groups: tuple[str, ...]
    scores: dict[str, Score]  # By variant: "fitted", "raw", "true_camera" or "saved".


@dataclass(frozen=True)
class WorstCase:
    case: Case
    prediction: Room | None
    score: Score


@dataclass(frozen=True)
class Report:
    """Shares, IoU among them, run from 0 to 1."""

    images: list[ImageResult]
    settings: dict[str, Any] = field(default_factory=dict)
    skipped: Sequence[Skipped] = ()
    notes: Sequence[str] = ()
    worst: Sequence[WorstCase] = ()

    @property
    def variants(self) -> list[str]:
        return list(self.images[0].scores)

    @property
    def failures(self) -> dict[str, str]:
        errors = ((image.name, s.error) for image in self.images for s in reversed(image.scores.values()))
        return {name: error for name, error in errors if error}

    @cached_property
    def summary(self) -> dict[str, Any]:
        return {variant: _summarise(self.images, variant) for variant in self.variants}

    def mean(self, metric: str = "iou_3d", layout: str | None = None, variant: str | None = None) -> float:
        """By default the equivalent branch's, on fitted walls."""
        variant = variant or self.variants[0]
        layout = layout or self.images[0].scores[variant].reference
        return float(self.summary[variant]["layouts"][layout][metric]["mean"])

    def to_dict(self) -> dict[str, Any]:
        return {
            "settings": self.settings,
            "count": len(self.images),
            "summary": self.summary,
            "notes": list(self.notes),
            "skipped": dict(self.skipped),
            "images": [asdict(image) for image in self.images],
        }


def _described(rows: Iterable[tuple[str, Metrics]], only: Sequence[str] = ()) -> dict[str, dict[str, float]]:
    values, scenes = defaultdict(list), defaultdict(list)
    for scene, metrics in rows:
        for name, value in metrics.items():
            if not only or name in only:
                values[name].append(value)
                scenes[name].append(scene)
    return {name: describe(values[name], scenes[name]) for name in values}


def _row(score: Score, name: str, labelled: set[str]) -> Metrics:
    """An image that failed, or has one layout, counts in the oracle's row with its only scores."""
    return score.layouts.get(name, {} if name in labelled else score.layouts[score.reference])


def _layouts(images: Sequence[ImageResult], variant: str, only: Sequence[str] = ()) -> dict[str, Any]:
    names = dict.fromkeys(name for image in images for name in image.scores[variant].layouts)
    labelled = {name for name in names if name != "oracle" and "_vs_" not in name}
    return {
        name: _described(((i.scene, _row(i.scores[variant], name, labelled)) for i in images), only)
        for name in sorted(names, key=lambda name: (name not in labelled, name))
    }


def _summarise(images: Sequence[ImageResult], variant: str) -> dict[str, Any]:
    scores = [image.scores[variant] for image in images]
    groups = {group: [image for image in images if group in image.groups] for group in GROUPS}
    return {
        "failed": sum(score.error is not None for score in scores),
        "layouts": _layouts(images, variant),
        "groups": {name: _layouts(part, variant, GROUP_METRICS) for name, part in groups.items() if part},
        "columns": _detection(scores),
        "camera": _described((image.scene, image.scores[variant].camera) for image in images),
        "confidence_rank_correlation": _confidence(scores),
    }


def _detection(scores: Sequence[Score]) -> dict[str, dict[str, float]]:
    """Over all columns of all images, for each kind that the labels mark at all."""
    summary = {}
    for kind in dict.fromkeys(kind for score in scores for kind in score.columns):
        agreed, predicted, labelled = np.sum(
            [s.columns[kind] for s in scores if kind in s.columns], 0
        ).tolist()
        if labelled:
            summary[kind] = {
                "precision": agreed / max(predicted, 1),
                "recall": agreed / labelled,
                "f1": 2 * agreed / (predicted + labelled),
            }
    return summary


def _confidence(scores: Sequence[Score]) -> dict[str, float]:
    rows = [(s.confidence, s.layouts.get("enclosed", s.layouts[s.reference])) for s in scores]
    summary = {}
    for metric in ("iou_2d", "iou_3d", "floor_iou"):
        pairs = [(stated, row[metric]) for stated, row in rows if stated is not None and metric in row]
        correlation = rank_correlation([a for a, _ in pairs], [b for _, b in pairs])
        if correlation is not None:
            summary[metric] = correlation
    return summary
