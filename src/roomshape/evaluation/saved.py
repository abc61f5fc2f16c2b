"""Predictions in files: ours, HorizonNet's and LGT-Net's."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from roomshape.datasets import Dataset, horizonnet, matterport
from roomshape.datasets.folders import by_name
from roomshape.datasets.labels import USUAL_VIEW, panorama_label, reading_label
from roomshape.datasets.text import read_json
from roomshape.errors import RoomshapeError
from roomshape.evaluation.cases import Case
from roomshape.evaluation.panorama_metrics import POOR_IOU
from roomshape.evaluation.predictors import Outcome, Predictor, attempt
from roomshape.evaluation.scoring import score
from roomshape.geometry.prisms import on_plane
from roomshape.room import Room


def read_prediction(path: Path) -> Room:
    with reading_label():
        if path.suffix.lower() == ".txt":
            return horizonnet.read_label(path)
        record = read_json(path)
        if "layoutPoints" in record:
            return matterport.label_from_record(record)
        if "uv" in record:
            # These are column / width and row / height, with no half-pixel offset.
            pairs_px = np.array(record["uv"], float).reshape(-1, 2, 2) * [USUAL_VIEW.width, USUAL_VIEW.height]
            corners = on_plane(USUAL_VIEW.rays(pairs_px[:, 1]), -1.0)
            return panorama_label({"enclosed": corners}, record["z0"] / abs(record["z1"]), None)
    return Room.load(path).edited()


def _tails(name: str) -> list[str]:
    """A name with ever fewer of its leading folders, which a tool may or may not have mirrored."""
    parts = name.casefold().split("/")
    return ["/".join(parts[depth:]) for depth in range(len(parts))]


def _keys(name: str, label: Room) -> list[str]:
    image = label.image.path
    return _tails(name) + (_tails(Path(image).with_suffix("").as_posix()) if image else [])


class SavedPredictions(Predictor):
    """A folder of files, each named after one of the data set's examples or after its image."""

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        if not folder.is_dir():
            raise RoomshapeError(f"{folder}: no such folder")
        self.folder = folder
        self._paths: dict[str, Path] = {}
        self._below: dict[str, list[str]] = defaultdict(list)
        for name, path in (by_name(folder, {".txt"}) | by_name(folder, {".json"})).items():
            key = re.sub(r"_(pred|label|aligned_rgb)$", "", name.casefold())
            self._paths[key] = path
            for tail in _tails(key):
                self._below[tail].append(key)
        # A key that several examples share, such as a bare file name, stands for none of them.
        self._claims = Counter(key for example in dataset.outlines for key in set(_keys(*example)))
        if not any(self._matches(*example) for example in dataset.outlines):
            raise RoomshapeError(f"{folder}: no file is named after a label, such as {dataset.names[0]}.json")

    def _matches(self, name: str, label: Room) -> list[str]:
        """The file whose name ends the example's or its image's; else those that end in the example's."""
        for key in _keys(name, label):
            if key in self._paths and (self._claims[key] == 1 or key == name.casefold()):
                return [key]
        return self._below.get(name.casefold(), [])

    def read(self, name: str, label: Room) -> Room:
        keys = self._matches(name, label)
        if not keys:
            raise RoomshapeError(f"{self.folder} holds no prediction for it")
        path, *others = (self._paths[key] for key in keys)
        if others:
            raise RoomshapeError(f"both {path} and {others[0]} may be its prediction")
        if f"{keys[0]}_vp" in self._paths or path.stem.casefold().endswith("_aligned_rgb"):
            raise RoomshapeError("it was predicted on a rotated copy; predict without alignment")
        return read_prediction(path)

    def outcomes(self, case: Case) -> dict[str, Outcome]:
        return {"saved": attempt(lambda: self.read(case.name, case.label))}


def hard_subset(dataset: Dataset, baselines: Sequence[SavedPredictions]) -> Dataset:
    """Bi-Layout's: the panoramas on which any of the other models has a 2D IoU under 0.6."""
    hard = []
    for name, label in dataset.outlines:
        for baseline in baselines if label.view.wraps else ():
            try:
                result = score(baseline.read(name, label), label, dataset.reference)
            except RoomshapeError as error:
                raise RoomshapeError(f"cannot build the hard subset: {name}: {error}") from error
            if result.layouts[result.reference]["iou_2d"] < POOR_IOU:
                hard.append(name)
    if not hard:
        raise RoomshapeError("the hard subset is empty: no baseline has a 2D IoU under 60%")
    return dataset.only(hard)
