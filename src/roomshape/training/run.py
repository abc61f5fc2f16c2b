"""Running a recipe's stages in order, in a folder that a later call resumes from."""

import json
from pathlib import Path

import torch

from roomshape.errors import RoomshapeError
from roomshape.files import write_atomically
from roomshape.network.presets import Model, build
from roomshape.training import models
from roomshape.training.loop import CHECKPOINT_NAME, Task, fit
from roomshape.training.progress import say
from roomshape.training.recipe import Recipe, Stage
from roomshape.training.settings import Machine


def _task(model: Model, stage: Stage, cache: Path) -> Task:
    from roomshape.training.default_loss import default_loss
    from roomshape.training.rendered import RenderedData

    batches = RenderedData.model_validate(stage.rendered).batches(model.network, cache, stage.batch_size)
    return Task(batches, default_loss)


def _claim(folder: Path, recipe: Recipe, stage: Stage, start: str | None) -> None:
    """Refuse to resume a stage that was begun with other settings."""
    settings = {"from": start, **recipe.model_dump(mode="json", exclude={"stages"})}
    settings |= stage.model_dump(mode="json", exclude=set(Machine.model_fields))
    record = folder / "settings.json"
    if record.exists() and (folder / CHECKPOINT_NAME).exists():
        before = json.loads(record.read_bytes())
        if changed := [key for key in before if before[key] != settings.get(key)]:
            raise RoomshapeError(f"{folder} was trained with other {', '.join(changed)}: choose another -o")
    write_atomically(record, json.dumps(settings, indent=1))


def run_recipe(recipe: Recipe, run: Path, start: str | None = None, cache: Path | None = None) -> Path | None:
    """Train, and return the ONNX file; None in all processes but the first."""
    torch.manual_seed(recipe.seed)
    model = build(recipe.preset, recipe.network)
    if start is not None:
        model.network.load_state_dict(models.load_model(start).network.state_dict())
    elif not (run / recipe.stages[0].name / CHECKPOINT_NAME).exists():
        model.network.backbone.load_pretrained()
    first = True
    for number, stage in enumerate(recipe.stages):
        folder = run / stage.name
        _claim(folder, recipe, stage, start)
        weights, checkpoint = folder / models.WEIGHTS_NAME, folder / CHECKPOINT_NAME
        if weights.exists() or checkpoint.exists():
            saved = models.load_model(str(weights if weights.exists() else checkpoint))
            model.network.load_state_dict(saved.network.state_dict())
        if weights.exists():
            say(f"{stage.name}: already done")
            continue
        model.network.backbone.freeze(stage.frozen_layers)
        first = fit(model, _task(model, stage, cache or run / "cache"), stage, folder, recipe.seed + number)
        if first:
            models.save_weights(model, weights)
    if not first:
        return None
    from roomshape.training.onnx_export import export_onnx

    export_onnx(model, run / models.ONNX_NAME)
    return run / models.ONNX_NAME
