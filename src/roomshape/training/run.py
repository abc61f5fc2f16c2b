"""Running a recipe's stages in order, in a folder that a later call resumes from."""

import copy
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch

from roomshape.errors import RoomshapeError
from roomshape.files import write_atomically
from roomshape.network.presets import Model, build
from roomshape.training.labelled import Labelled, open_labelled
from roomshape.training.loop import CHECKPOINT_NAME, fit
from roomshape.training.models import load_model, load_weights, save_weights
from roomshape.training.progress import say
from roomshape.training.recipe import Recipe, Stage
from roomshape.training.settings import Machine
from roomshape.training.sources import ONNX_NAME, WEIGHTS_NAME
from roomshape.training.tasks import loss_for, task_for

SETTINGS_NAME = "settings.json"


def _claim(folder: Path, recipe: Recipe, stage: Stage, start: str | None, labelled: Labelled) -> None:
    """Refuse to resume a stage that was begun with other settings or labels."""
    settings = {
        "from": start,
        "labels": labelled.digest,
        **recipe.model_dump(mode="json", exclude={"stages"}),
    }
    settings |= stage.model_dump(mode="json", exclude=set(Machine.model_fields))
    record = folder / SETTINGS_NAME
    if record.exists() and _saved_in(folder):
        before = json.loads(record.read_bytes())
        if changed := [key for key in before if before[key] != settings.get(key)]:
            raise RoomshapeError(f"{folder} was trained with other {', '.join(changed)}: choose another -o")
    write_atomically(record, json.dumps(settings, indent=1))


def _saved_in(folder: Path) -> Path | None:
    return next((folder / name for name in (WEIGHTS_NAME, CHECKPOINT_NAME) if (folder / name).exists()), None)


def run_recipe(
    recipe: Recipe,
    run: Path,
    start: str | None = None,
    folders: Mapping[str, Path] = {},
    cache: Path | None = None,
) -> bool:
    """Train into `run`, from a pretrained backbone or the model `start`. True in the first process."""
    torch.manual_seed(recipe.seed)
    model = build(recipe.preset, recipe.network)
    data = [open_labelled(stage, folders, model.info.layout_types) for stage in recipe.stages]
    if start is not None:
        load_weights(model, load_model(start).network.state_dict(), start)
    elif not _saved_in(run / recipe.stages[0].name):
        model.network.backbone.load_pretrained()
    return run_stages(recipe, model, data, run, start, cache)


def run_stages(
    recipe: Recipe,
    model: Model,
    data: Sequence[Labelled],
    run: Path,
    start: str | None,
    cache: Path | None = None,
) -> bool:
    if any((run / name).exists() for name in (ONNX_NAME, WEIGHTS_NAME)) and not _saved_in(
        run / recipe.stages[0].name
    ):
        raise RoomshapeError(f"{run} already holds another model: choose another -o")
    for stage, labelled in zip(recipe.stages, data, strict=True):
        _claim(run / stage.name, recipe, stage, start, labelled)
    first = True
    for number, (stage, labelled) in enumerate(zip(recipe.stages, data, strict=True)):
        folder = run / stage.name
        loss = loss_for(model, stage)
        began = copy.deepcopy(model.network.state_dict()) if stage.start_share else {}
        if saved := _saved_in(folder):
            load_weights(model, load_model(saved).network.state_dict(), str(saved))
        if saved == folder / WEIGHTS_NAME:
            say(f"{stage.name}: already done")
            continue
        model.network.backbone.freeze(stage.frozen_layers)
        features = folder / "features"
        task = task_for(model, stage, loss, labelled, cache or run / "cache", features)
        first = fit(model, task, stage, folder, recipe.seed + number)
        for name, value in model.network.state_dict().items():
            if name in began and value.is_floating_point():
                value.lerp_(began[name], stage.start_share)
        if first:
            save_weights(model, folder / WEIGHTS_NAME)
            shutil.rmtree(features, ignore_errors=True)
    if first:
        _publish(model, run)
    return first


def _publish(model: Model, run: Path) -> None:
    from roomshape.training.onnx_export import export_onnx

    save_weights(model, run / WEIGHTS_NAME)
    say("Exporting to ONNX")
    export_onnx(model, run / ONNX_NAME)
