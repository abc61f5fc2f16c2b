"""The data, the loss and the validation that a stage of a preset calls for."""

from functools import partial
from pathlib import Path

from torch.utils.data import Dataset

from roomshape.network.presets import Model
from roomshape.training.anchor import Anchored
from roomshape.training.cached_features import CachedFeatures
from roomshape.training.default_loss import default_loss
from roomshape.training.examples import BatchesByShape, Examples
from roomshape.training.labelled import Labelled
from roomshape.training.loop import Batch, Loss, Task
from roomshape.training.paper_losses import bi_layout_loss, ulayout_loss
from roomshape.training.recipe import Stage
from roomshape.training.validation import validation_scores

# Some images also pass as squashed photos, so that the network goes on judging cameras as it did.
REHEARSE_ONE_IN = 4


def loss_for(model: Model, stage: Stage) -> Loss:
    loss: Loss = bi_layout_loss
    if model.info.preset == "ulayout":
        loss = partial(ulayout_loss, sigmoid=model.network.settings.sigmoid)
    elif model.info.preset == "default":
        loss = default_loss
    if stage.keep_unlabelled:
        return Anchored(loss, model.network, model.info.layout_types, stage.precision == "bf16-mixed")
    return loss


def task_for(model: Model, stage: Stage, loss: Loss, labelled: Labelled, cache: Path, features: Path) -> Task:
    if stage.rendered is not None:
        from roomshape.training.rendered import RenderedData

        rendered = RenderedData.model_validate(stage.rendered)
        return Task(rendered.batches(model.network, cache, stage.batch_size), loss)
    items = labelled.train
    if stage.keep_unlabelled and model.info.preset == "default":
        items = items + [item._replace(squashed=True) for item in items[::REHEARSE_ONE_IN]]
    examples = Examples(items, model, stage.augment)
    data: Dataset[Batch] = examples
    if stage.cached_copies:
        data = CachedFeatures(examples, model.network, stage, features)
    if model.info.canvas == "default":
        data = BatchesByShape(data, len(examples), stage.batch_size)
    validate = (
        partial(validation_scores, Examples(labelled.validation, model)) if labelled.validation else None
    )
    return Task(data, loss, validate, len(examples))
