"""Batches of rendered homes for the `default` preset. Each holds one kind of example."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import safetensors.torch
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor
from torch.utils.data import IterableDataset, default_collate

from roomshape.capture.canvas import PANORAMA_GRID
from roomshape.files import replacing
from roomshape.network.default import DefaultNetwork
from roomshape.synthesis.assets import load_library
from roomshape.synthesis.dice import Dice
from roomshape.synthesis.folders import Shoot, in_parallel, load_picture
from roomshape.synthesis.homes import Home, Picture
from roomshape.training import rendered_examples as examples
from roomshape.training.default_loss import IGNORED

Kind = Literal["panorama", "photo", "squashed"]
Batch = dict[str, Tensor]
PHOTO_PIXELS = 56_000


class RenderedData(BaseModel):
    """A recipe's `[stages.rendered]` table."""

    model_config = ConfigDict(extra="forbid")

    homes: int = Field(gt=0)
    first_home: int = Field(default=0, ge=0)
    photos: int = Field(default=1, gt=0)  # Of each home, beside its panorama.
    assets: Path | None = None
    # The order of batches, repeated. Photos are smaller, so their batches hold twice as many.
    kinds: tuple[Kind, ...] = ("panorama", "photo", "panorama", "squashed")

    def batches(self, network: DefaultNetwork, cache_folder: Path, batch_size: int) -> IterableDataset[Batch]:
        batches = _Batches(self, network, cache_folder, batch_size)
        last = self.photos - 1
        missing = [home for home in batches.homes if not batches.shoot.photo_path(home.name, last).exists()]
        for _ in in_parallel(batches.shoot, missing, os.cpu_count() or 1):
            pass
        return batches


class _Batches(IterableDataset[Batch]):
    """While the whole backbone is frozen, each example is made once and kept with its features."""

    def __init__(self, data: RenderedData, network: DefaultNetwork, cache: Path, batch_size: int) -> None:
        self.data, self.network, self.batch_size = data, network, batch_size
        numbers = range(data.first_home, data.first_home + data.homes)
        self.homes = [Home(f"train-{number:06d}", data.assets) for number in numbers]
        self.shoot = Shoot(cache / "rendered", PANORAMA_GRID.width, data.photos, PHOTO_PIXELS)
        self.features: Path | None = None
        if not any(parameter.requires_grad for parameter in network.backbone.parameters()):
            weights = safetensors.torch.save(
                {k: v.contiguous() for k, v in network.backbone.state_dict().items()}
            )
            self.features = cache / f"features-{hashlib.sha256(weights).hexdigest()[:12]}"

    def __iter__(self) -> Iterator[Batch]:
        dice = Dice(int(torch.randint(2**62, ())))
        queues: dict[Kind, list[Home]] = {kind: [] for kind in self.data.kinds}
        while True:
            for kind in self.data.kinds:
                size = self.batch_size * (1 if kind == "panorama" else 2)
                while len(queues[kind]) < size:
                    queues[kind][:0] = dice.sample(self.homes, len(self.homes))
                chosen = [self.tensors(kind, queues[kind].pop(), dice) for _ in range(size)]
                batch = default_collate([_turned(one, dice) if kind == "panorama" else one for one in chosen])
                if "features" in batch:
                    batch["features"] = batch["features"].permute(0, 3, 1, 2)
                yield batch

    def tensors(self, kind: Kind, home: Home, dice: Dice) -> Batch:
        path = self.features / f"{home.name}-{kind}.safetensors" if self.features else None
        if path and path.exists():
            return safetensors.torch.load_file(path)
        example = self.example(kind, home, dice)
        example = examples.mirrored(example) if dice.chance(0.5) else example
        tensors = {key: torch.from_numpy(np.array(value, order="C")) for key, value in example.items()}
        if path:
            device = next(self.network.parameters()).device
            with torch.no_grad(), torch.autocast(device.type, torch.bfloat16):
                features = self.network.encode(tensors["image"][None].to(device) / 255)
            tensors["features"] = features[0].permute(1, 2, 0).bfloat16().contiguous().cpu()
            with replacing(path) as partial:
                safetensors.torch.save_file(tensors, partial)
        return tensors

    def example(self, kind: Kind, home: Home, dice: Dice) -> examples.Example:
        library = load_library(home.assets)
        if kind == "squashed":
            source = dice.pick({"photo": 78, "indoors": 11, "outdoors": 8, "panorama": 3})
            if source == "panorama":
                return examples.squashed_example(self.picture(True, home, dice).rgb, examples.ROOM_PANORAMA)
            outdoors = source == "outdoors"
            if (
                source != "photo"
                and (rgb := examples.unlabelled_panorama(library, outdoors, dice)) is not None
            ):
                if dice.chance(0.25 if outdoors else 0.1):
                    return examples.squashed_example(
                        rgb, examples.OUTDOORS if outdoors else examples.ROOM_PANORAMA
                    )
                rgb, view = examples.photo_from(rgb, dice)
                if outdoors:
                    return examples.squashed_example(rgb, examples.OUTDOORS)
                return examples.squashed_example(rgb, examples.ROOM_PHOTO, view)
            photo = self.picture(False, home, dice)
            if dice.chance(0.3):
                rgb, view = examples.photo_from(self.picture(True, home, dice).rgb, dice)
                return examples.squashed_example(rgb, examples.ROOM_PHOTO, view)
            return examples.squashed_example(photo.rgb, examples.ROOM_PHOTO, photo.room.view)
        cut = kind == "photo" and dice.chance(0.3)
        picture = self.picture(kind == "panorama" or cut, home, dice)
        picture = examples.cut_picture(picture, dice) if cut else picture
        example = examples.canvas_example(picture, self.network.layout_types, dice)
        outdoors = dice.chance(0.5)
        if kind == "panorama" and dice.chance(0.025):
            rgb = examples.unlabelled_panorama(library, outdoors, dice)
            if rgb is not None:
                example["image"] = cv2.resize(rgb, (PANORAMA_GRID.width, PANORAMA_GRID.height)).transpose(
                    2, 0, 1
                )
                example["scene"] = examples.OUTDOORS if outdoors else examples.ROOM_PANORAMA
                for key in ("curves_rad", "fixtures", "log_height"):
                    example[key] = example[key] * np.float32("nan")
                example["surfaces"][:] = IGNORED
        return example

    def picture(self, panorama: bool, home: Home, dice: Dice) -> Picture:
        photo_path = self.shoot.photo_path(home.name, dice.randrange(self.data.photos))
        picture = load_picture(self.shoot.panorama_path(home.name) if panorama else photo_path)
        return replace(picture, rgb=examples.recoloured(picture.rgb, dice))


def _turned(example: Batch, dice: Dice) -> Batch:
    """A panorama faces another way: by whole patches where features are kept, else by whole cells."""
    steps = example["features"].shape[1] if "features" in example else example["surfaces"].shape[-1]
    step, turned = dice.randrange(steps), dict(example)
    for key in {*examples.DENSE_TARGETS, "features"} & set(example):
        axis = 1 if key == "features" else -1
        turned[key] = example[key].roll(step * example[key].shape[axis] // steps, axis)
    return turned
