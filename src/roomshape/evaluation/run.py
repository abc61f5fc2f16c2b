"""Scoring a model on a data set."""

from collections.abc import Callable, Iterable
from typing import Any

from roomshape.datasets import Dataset, Example
from roomshape.datasets.relabel import chosen_by
from roomshape.datasets.subsets import is_angled
from roomshape.errors import RoomshapeError
from roomshape.evaluation.cases import cases_of
from roomshape.evaluation.predictors import FunctionPredictor, Predictor
from roomshape.evaluation.report import ImageResult, Report, WorstCase
from roomshape.evaluation.scoring import counterpart, score
from roomshape.room import Room


def evaluate(
    dataset: Dataset,
    predict: Callable[[Any], Room] | Predictor,
    *,
    views: int = 0,
    tilt_deg: float = 0.0,
    seed: int = 0,
    keep_worst: int = 0,
    progress: Callable[[Iterable[Example]], Iterable[Example]] = iter,
) -> Report:
    """Score `predict`, which takes a path or an RGB array. Where it raises `RoomshapeError` it scores 0.

    With `views`, that many seeded photos stand in for each panorama; with `tilt_deg`, a copy pitched and
    rolled by up to that angle. The `keep_worst` worst cases stay in the report, to be drawn.
    """
    if views and tilt_deg:
        raise RoomshapeError("views and tilted panoramas are separate tests; ask for one of them")
    if not dataset:
        raise RoomshapeError("there is no label to score against")
    predictor = predict if isinstance(predict, Predictor) else FunctionPredictor(predict)
    images: list[ImageResult] = []
    worst: list[WorstCase] = []
    for example in progress(dataset):
        groups = _groups(example.room, dataset.reference)
        for case in cases_of(example, views, tilt_deg, seed):
            outcomes = predictor.outcomes(case)
            scores = {
                name: score(outcome, case.label, dataset.reference) for name, outcome in outcomes.items()
            }
            images.append(ImageResult(case.name, example.name, groups, scores))
            variant, outcome = next(iter(outcomes.items()))
            if scores[variant].headline is not None:
                worst.append(WorstCase(case, outcome if isinstance(outcome, Room) else None, scores[variant]))
                worst = sorted(worst, key=lambda kept: kept.score.headline or 0)[:keep_worst]
    settings = {"format": dataset.format, "split": dataset.split, "reference": dataset.reference}
    protocol = {"views": views, "tilt_deg": tilt_deg, "seed": seed}
    return Report(images, settings | protocol, dataset.skipped, _notes(dataset), worst)


def _groups(label: Room, reference: str) -> tuple[str, ...]:
    layout = label.layouts[counterpart(label, reference)]
    if not layout.complete:
        return ()
    count = len(layout.corners_m)
    size = "odd" if count % 2 else "10+" if count >= 10 else count
    return (f"{size} corners", *(["angled"] if is_angled(layout) else []))


def _notes(dataset: Dataset) -> list[str]:
    """Labels that no person has checked make a score mean less."""
    labels = [example.room for example in dataset.outlines]
    counts = {
        "are a model's uncorrected predictions; `--subset corrected` leaves them out": sum(
            "model" in label.provenance and not label.corrected for label in labels
        ),
        "have an enclosed layout that was chosen automatically": sum(
            chosen_by(label) == "automatic" for label in labels
        ),
    }
    return [f"{count} of {len(labels)} labels {what}." for what, count in counts.items() if count]
