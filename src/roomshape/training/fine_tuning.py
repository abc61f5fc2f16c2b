"""Fine-tuning a model on a folder of labels, scored before and after on a part that it never sees."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from roomshape.datasets import Dataset, Example, open_dataset, splits_of
from roomshape.errors import RoomshapeError
from roomshape.estimation.estimator import Estimator
from roomshape.evaluation import Report, evaluate
from roomshape.files import write_atomically
from roomshape.network.presets import Model
from roomshape.training.labelled import Labelled, items_of, usable
from roomshape.training.models import load_model
from roomshape.training.progress import Progress, say
from roomshape.training.recipe import checked_recipe
from roomshape.training.run import run_stages
from roomshape.training.sources import ONNX_NAME, locate, onnx_for

HELD_OUT_SHARE = 0.2
REPORT_NAME = "report.json"
METRICS = {"iou_3d": "3D IoU", "iou_2d": "2D IoU", "floor_iou": "floor IoU", "ceiling_iou": "ceiling IoU"}
EPOCHS, MIN_STEPS, MAX_STEPS, BATCH_SIZE = 21, 60, 5000, 6
# Each cached copy of a panorama takes about 2 MB of disk.
MAX_COPIES, MAX_CACHED = 4, 2400


@dataclass(frozen=True)
class Comparison:
    layout: str
    metric: str
    before: float
    after: float


def split(
    folder: Path, subset: str | None, held_out: float | None, types: Sequence[str]
) -> tuple[Dataset, Dataset]:
    """The data set's own parts if it has them; else `held_out`, a share or a count, is drawn by name."""
    if held_out is not None and not 0 <= held_out < math.inf:
        raise RoomshapeError(f"--held-out takes a share or a number of images, not {held_out:g}")
    own = splits_of(folder)
    scored = next((name for name in ("val", "test") if name in own), None)
    if "train" in own and scored and held_out is None:
        train, held = (usable(open_dataset(folder, part, subset), types, part) for part in ("train", scored))
        return train, held
    dataset = usable(open_dataset(folder, "train" if "train" in own else None, subset), types, str(folder))
    asked = HELD_OUT_SHARE if held_out is None else held_out
    count = int(asked) if asked >= 1 or asked == 0 else max(1, round(asked * len(dataset)))
    if count >= len(dataset):
        raise RoomshapeError(
            f"{folder}: holding out {count} of {len(dataset)} images leaves none to train on"
        )
    # By hash, so that adding labels moves few of the others from one part to the other.
    names = sorted(dataset.names, key=lambda name: hashlib.sha256(name.encode(errors="replace")).digest())
    return dataset.only(names[count:]), dataset.only(names[:count])


def _stage(model: Model, count: int) -> dict[str, Any]:
    steps = min(max(EPOCHS * count // BATCH_SIZE, MIN_STEPS), MAX_STEPS)
    stage = {"name": "fine-tune", "data": [{"name": "folder"}], "keep_unlabelled": True, "steps": steps}
    stage |= {"batch_size": BATCH_SIZE, "schedule": "cosine", "warmup_steps": 20, "clip_norm": 5.0}
    if model.info.preset != "default":
        return stage | {"learning_rate": 5e-5, "frozen_layers": 4, "batch_size": 4}
    fast_bf16 = not torch.cuda.is_available() and torch.cpu.get_capabilities().get("avx512_bf16")
    return stage | {
        "optimizer": "muon",
        "learning_rate": 1.5e-3,
        "betas": (0.9, 0.98),
        "weight_decay": 0.05,
        "start_share": 0.5,
        "frozen_layers": 12,
        "cached_copies": min(MAX_COPIES, MAX_CACHED // count),
        "precision": "bf16-mixed" if fast_bf16 else "32",
        "augment": {"stretch": 1.3, "gamma": 1.3},
    }


def _scored(held: Dataset, onnx: Path, title: str) -> Report:
    def counted(examples: Any) -> Iterator[Example]:
        progress = Progress(title, len(held))
        for done, example in enumerate(examples, 1):
            yield example
            progress.update(done)

    return evaluate(held, Estimator(model=onnx).predict, progress=counted)


def _compared(before: Report, after: Report, held: Dataset) -> list[Comparison]:
    old, new = (report.summary["fitted"]["layouts"] for report in (before, after))
    labelled = {name for example in held.outlines for name in example.room.layouts}
    return [
        Comparison(layout, title, old[layout][metric]["mean"], new[layout][metric]["mean"])
        for layout in new
        for metric, title in METRICS.items()
        if layout in labelled and metric in new[layout] and metric in old.get(layout, {})
    ]


def fine_tune(
    folder: Path,
    run: Path,
    start: str = "default",
    *,
    subset: str | None = None,
    held_out: float | None = None,
    changes: Sequence[str] = (),
) -> list[Comparison] | None:
    """Write RUN/model.onnx and RUN/report.json. None in all processes but the first."""
    if any(change.strip().startswith("network.") for change in changes):
        raise RoomshapeError("fine-tuning keeps the network of --from; its settings cannot be changed")
    model = load_model(start)
    train, held = split(folder, subset, held_out, model.info.layout_types)
    table = {
        "preset": model.info.preset,
        "network": model.info.network,
        "stages": [_stage(model, len(train))],
    }
    recipe = checked_recipe(table, changes, "fine-tuning")
    say(f"Training on {len(train)} images, holding out {len(held)}")
    if not run_stages(recipe, model, [Labelled(items_of(train))], run, start):
        return None
    record: dict[str, Any] = {"from": start, "trained_on": train.names, "held_out": held.names}
    comparisons = []
    if held:
        # A run's own export, where there is one, spares converting its weights again.
        exported = Path(start).expanduser() / ONNX_NAME
        before = _scored(held, exported if exported.is_file() else onnx_for(str(locate(start))), "before")
        after = _scored(held, run / ONNX_NAME, "after")
        comparisons = _compared(before, after, held)
        record |= {"before": before.summary["fitted"], "after": after.summary["fitted"]}
        for note in after.notes:
            say(note)
    write_atomically(run / REPORT_NAME, json.dumps(record, indent=1))
    return comparisons
