"""Structured3D's panoramas, whose `layout.txt` is a HorizonNet label."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from roomshape.datasets.dataset import Entry
from roomshape.datasets.folders import child, children
from roomshape.datasets.horizonnet import read_label

SCENE_NUMBERS = {"train": range(3000), "val": range(3000, 3250), "test": range(3250, 3500)}


def _scenes(folder: Path, split: str | None = None) -> list[Path]:
    scenes = [path for path in children(folder) if re.fullmatch(r"scene_\d{5}", path.name, re.IGNORECASE)]
    return [path for path in scenes if split is None or int(path.name[-5:]) in SCENE_NUMBERS[split]]


def recognises(folder: Path) -> bool:
    return any(child(scene, "2d_rendering") for scene in _scenes(folder))


def splits(folder: Path) -> list[str]:
    return [split for split in SCENE_NUMBERS if _scenes(folder, split)]


def entries(folder: Path, split: str | None) -> Iterator[Entry]:
    for scene in _scenes(folder, split):
        for room in children(child(scene, "2d_rendering")):
            if panorama := child(room, "panorama"):
                furnishing = child(panorama, "full", "simple", "empty")
                image = child(furnishing, "rgb_rawlight.png", "rgb_coldlight.png", "rgb_warmlight.png")
                label = child(panorama, "layout.txt") or panorama / "layout.txt"
                yield Entry(f"{scene.name}_{room.name}", partial(read_label, label, image))
