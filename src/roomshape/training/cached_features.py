"""A frozen backbone's features, computed once for a few augmented copies of each example."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch.utils.data import Dataset

from roomshape.errors import RoomshapeError
from roomshape.files import replacing
from roomshape.geometry.sphere import SphereGrid
from roomshape.training.examples import Examples
from roomshape.training.loop import Batch
from roomshape.training.progress import Progress
from roomshape.training.recipe import Stage


class CachedFeatures(Dataset[Batch]):
    """Kept on disk, so that memory does not grow with the data and a resumed run finds them."""

    def __init__(self, examples: Examples, network: Any, stage: Stage, folder: Path) -> None:
        if any(parameter.requires_grad for parameter in network.backbone.parameters()):
            raise RoomshapeError(f"{stage.name}: to train the backbone, also set cached_copies=0")
        self.turns = [stage.augment.yaw and item.room.view.wraps for item in examples.items]
        self.paths = [
            [folder / f"{index}-{copy}.safetensors" for copy in range(stage.cached_copies)]
            for index in range(len(examples))
        ]
        device = torch.device("cuda" if stage.accelerator != "cpu" and torch.cuda.is_available() else "cpu")
        network.to(device)
        progress = Progress("features", len(examples))
        for index, copies in enumerate(self.paths):
            for path in (path for path in copies if not path.exists()):
                example = examples[index]
                with (
                    torch.no_grad(),
                    torch.autocast(device.type, torch.bfloat16, stage.precision == "bf16-mixed"),
                ):
                    features = network.encode(example["image"][None].to(device) / 255)[0]
                example["features"] = features.to("cpu", torch.float16)
                with replacing(path) as partial:
                    safetensors.torch.save_file({k: v.contiguous() for k, v in example.items()}, partial)
            progress.update(index + 1)

    def __getitem__(self, index: int) -> Batch:
        copies = self.paths[index]
        example = safetensors.torch.load_file(copies[int(torch.randint(len(copies), ()))])
        if self.turns[index] and SphereGrid(1, 1, *example["window_rad"].tolist()).wraps:
            patches = example["features"].shape[-1]
            step = int(torch.randint(patches, ()))
            for key in ("image", "curves_rad", "features"):
                example[key] = example[key].roll(step * example[key].shape[-1] // patches, -1)
        return example | {"features": example["features"].float()}
