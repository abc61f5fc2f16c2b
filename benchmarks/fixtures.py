"""Doors and windows in real rooms, per column: python benchmarks/fixtures.py FURNISHED_FOLDER [--model PATH]

The truth is furnished-fixtures.json, which is model-labelled. Columns are pooled over its panoramas.
"both" asks only whether a column holds a door or a window, so taking one for the other costs nothing there.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from roomshape import Estimator
from roomshape.errors import RoomshapeError
from roomshape.evaluation.columns import fixture_columns
from roomshape.evaluation.iou import METRIC_GRID
from roomshape.geometry.camera import View

LABELS = Path(__file__).with_name("furnished-fixtures.json")
KINDS = "doors", "windows"
# Labels are columns of the image as it stands, whatever tilt the prediction found.
LABEL_VIEW = View(METRIC_GRID.width, METRIC_GRID.height)


def labelled_columns(ranges):
    columns = np.zeros(LABEL_VIEW.width, bool)
    for first, last in ranges:
        columns[first : last + 1] = True
    return columns


def predicted_columns(estimator, path):
    """A row for each kind. A refused panorama misses all its doors and windows."""
    try:
        room = estimator.predict(path)
    except RoomshapeError as error:
        print(f"refused {path.stem}: {error}")
        return np.zeros((len(KINDS), LABEL_VIEW.width), bool)
    return np.array([fixture_columns(room, getattr(room, kind), LABEL_VIEW) for kind in KINDS])


def print_scores(title, predicted, labelled):
    print(f"\n{title:36} precision  recall      F1  labelled columns")
    rows = *zip(KINDS, predicted, labelled, strict=True), ("both", predicted.any(0), labelled.any(0))
    for kind, guess, truth in rows:
        agreed = (guess & truth).sum()
        precision, recall = agreed / max(guess.sum(), 1), agreed / truth.sum()
        f1 = 2 * agreed / (guess.sum() + truth.sum())
        print(f"{kind:36} {precision:9.3f} {recall:7.3f} {f1:7.3f} {truth.sum():17}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("furnished", type=Path, help="the folder that holds img/")
    parser.add_argument("--model")
    options = parser.parse_args()
    labels = json.loads(LABELS.read_text(encoding="utf-8"))["panoramas"]
    paths = [options.furnished / "img" / f"{stem}.jpg" for stem in labels]
    if missing := [path for path in paths if not path.is_file()]:
        parser.error(f"{len(missing)} of the {len(paths)} panoramas are missing, such as {missing[0]}")

    def pooled(kind):
        return np.concatenate([labelled_columns(label[kind]) for label in labels.values()])

    estimator = Estimator(options.model)
    predicted = np.hstack([predicted_columns(estimator, path) for path in paths])
    labelled, sure = np.array([pooled(kind) for kind in KINDS]), ~pooled("unsure")
    print(f"{len(paths)} panoramas, model {estimator.model_id}; {(~sure).sum()} unsure columns")
    print_scores("Unsure columns left out", predicted[:, sure], labelled[:, sure])
    print_scores("Unsure columns counted as neither", predicted, labelled)


if __name__ == "__main__":
    main()
