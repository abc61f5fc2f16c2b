"""One stage of training on Lightning, for any network, loss and data."""

import itertools
import logging
import math
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import lightning
import numpy as np
import torch
from lightning.pytorch.loggers import TensorBoardLogger
from lightning.pytorch.plugins.io import TorchCheckpointIO
from lightning.pytorch.strategies import DDPStrategy
from lightning.pytorch.utilities.exceptions import SIGTERMException
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, IterableDataset

from roomshape.errors import RoomshapeError
from roomshape.estimation.contract import METADATA_KEY
from roomshape.files import replacing
from roomshape.network.presets import Model
from roomshape.training.muon import Muon, suits_muon
from roomshape.training.progress import Progress, say
from roomshape.training.settings import LoopSettings

Batch = dict[str, Tensor]
# Weighted terms, which are summed. One whose name starts with "_" is only reported.
Loss = Callable[[Batch, Batch], Mapping[str, Tensor]]
# Scores, higher being better, of the validation examples in a slice.
Validate = Callable[[Any, slice], Sequence[float]]

CHECKPOINT_NAME, BEST_NAME = "last.ckpt", "best.ckpt"
OPTIONAL_INPUTS = ("features", "cut_columns", "squashed")
MAX_BAD_STEPS = 20


@dataclass(frozen=True)
class Task:
    """`data` holds single examples, or is an IterableDataset of ready-made batches."""

    data: Dataset[Batch]
    loss: Loss
    validate: Validate | None = None
    epoch_size: int | None = None  # How many examples of ready-made batches make an epoch.


def forward(network: Callable[..., Batch], batch: Batch) -> Batch:
    image = batch["image"] / 255 if batch["image"].dtype == torch.uint8 else batch["image"]
    return network(image, batch["window_rad"], **{key: batch[key] for key in OPTIONAL_INPUTS if key in batch})


def shuffled_batches(
    count: int, size: int, seed: int, first_step: int, rank: int, processes: int
) -> Iterator[list[int]]:
    """One process's batches from any step on, so a resumed epoch neither repeats nor skips examples."""
    first_epoch, skipped = divmod(first_step, count // (size * processes))
    for epoch in itertools.count(first_epoch):
        order = np.random.default_rng([seed, epoch]).permutation(count)
        whole = order[: count - count % (size * processes)].reshape(-1, processes, size)
        yield from whole[skipped if epoch == first_epoch else 0 :, rank].tolist()


class _WholeFiles(TorchCheckpointIO):
    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with replacing(Path(path)) as partial, partial.open("wb") as file:
            torch.save(checkpoint, file)


class _Stage(lightning.LightningModule):
    def __init__(self, model: Model, task: Task, settings: LoopSettings, folder: Path, seed: int) -> None:
        super().__init__()
        self.network, self.info = model.network, model.info
        self.task, self.settings, self.folder, self.seed = task, settings, folder, seed
        run = self.network.__call__
        self.run = torch.compile(run, dynamic=False) if settings.compile else run
        self.best_score, self.bad_steps, self.first_step = -math.inf, 0, 0
        processes = settings.devices * settings.nodes
        if isinstance(task.data, IterableDataset):
            if settings.steps is None and task.epoch_size is None:
                raise RoomshapeError(f"{folder.name}: this data has no epochs, so give steps")
            per_epoch = task.epoch_size and math.ceil(task.epoch_size / (settings.batch_size * processes))
            self.epoch_steps = per_epoch or settings.steps or 1
        else:
            self.count = len(cast(Sequence[Batch], task.data))
            if self.count < processes:
                raise RoomshapeError(f"{folder.name}: {self.count} examples are too few to train on")
            self.batch_size = min(settings.batch_size, self.count // processes)
            self.epoch_steps = self.count // (self.batch_size * processes)
        self.total_steps = settings.steps or self.epoch_steps * (settings.epochs or 1)

    def train_dataloader(self) -> DataLoader[Batch]:
        # Each process, and each resumption, draws its own augmentation.
        entropy = np.random.SeedSequence([self.seed, self.first_step, self.global_rank])
        torch.manual_seed(int(entropy.generate_state(1)[0]))
        options: dict[str, Any] = {"batch_size": None}
        if not isinstance(self.task.data, IterableDataset):
            place = self.first_step, self.global_rank, self.trainer.world_size
            options = {"batch_sampler": shuffled_batches(self.count, self.batch_size, self.seed, *place)}
        pinned = self.device.type == "cuda"
        return DataLoader(self.task.data, num_workers=self.settings.workers, pin_memory=pinned, **options)

    def configure_optimizers(self) -> Any:
        settings = self.settings
        groups: dict[tuple[float, float, bool], list[Tensor]] = {}
        for name, parameter in self.network.named_parameters():
            if parameter.requires_grad:
                own_rate = settings.backbone_learning_rate if "backbone" in name.split(".") else None
                decay = settings.weight_decay if parameter.ndim > 1 else 0.0
                key = own_rate or settings.learning_rate, decay, suits_muon(name, parameter)
                groups.setdefault(key, []).append(parameter)
        optimizer = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW, "muon": Muon}[settings.optimizer](
            [
                {"params": group, "lr": rate, "weight_decay": decay, "muon": muon}
                for (rate, decay, muon), group in groups.items()
            ],
            betas=settings.betas,
            fused=settings.precision != "16-mixed",  # Fused, it would leave gradients scaled for clipping.
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: settings.rate_factor(step, self.total_steps)
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_train_start(self) -> None:
        self.report = Progress(self.folder.name, self.total_steps, self.global_step)
        self.saved_at = time.monotonic()

    def training_step(self, batch: Batch, _: int) -> Tensor:
        outputs = forward(self.run, batch)
        with torch.autocast(self.device.type, enabled=False):
            terms = self.task.loss({key: value.float() for key, value in outputs.items()}, batch)
        total = torch.stack([term for name, term in terms.items() if not name.startswith("_")]).sum()
        self.figures = {name.lstrip("_"): term.detach() for name, term in {"loss": total, **terms}.items()}
        return total

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.clip_norm or math.inf)
        self.bad_steps = 0 if norm.isfinite() else self.bad_steps + 1
        if self.bad_steps:
            optimizer.zero_grad()
        if self.bad_steps == MAX_BAD_STEPS:
            raise RoomshapeError(f"{self.folder.name}: training diverged; lower the learning rate")

    def on_train_batch_end(self, *_: Any) -> None:
        step, last = self.global_step, self.global_step == self.total_steps
        figures = {name: float(value) for name, value in self.figures.items()}
        if self.trainer.is_global_zero:
            self.report.update(step, figures)
        self._record({**figures, "learning_rate": self.trainer.optimizers[0].param_groups[-1]["lr"]})
        if self.task.validate and (
            last or step % (self.settings.validate_every_steps or self.epoch_steps) == 0
        ):
            self._validate(self.task.validate)
        due = time.monotonic() - self.saved_at >= 60 * self.settings.checkpoint_minutes
        last = last or self.trainer.received_sigterm
        if self.trainer.strategy.reduce_boolean_decision(last or (due and not self.bad_steps), all=False):
            self.trainer.save_checkpoint(self.folder / CHECKPOINT_NAME, weights_only=False)
            self.saved_at = time.monotonic()

    def _record(self, figures: dict[str, float]) -> None:
        for logger in self.loggers:
            logger.log_metrics(figures, step=self.global_step)

    def _validate(self, validate: Validate) -> None:
        self.network.eval()
        with torch.no_grad():
            scores = validate(self.network, slice(self.global_rank, None, self.trainer.world_size))
        self.network.train()
        sums = self.trainer.strategy.reduce(
            torch.tensor([sum(scores), len(scores)], device=self.device).float()
        )
        score = float(sums[0] / sums[1])
        self._record({"validation": score})
        if self.trainer.is_global_zero:
            say(f"{self.folder.name}: validation IoU {score:.2%} at step {self.global_step}")
        if score > self.best_score:
            self.best_score = score
            self.trainer.save_checkpoint(self.folder / BEST_NAME, weights_only=True)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint.update({METADATA_KEY: self.info.model_dump_json(), "best_score": self.best_score})

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best_score, self.first_step = checkpoint["best_score"], checkpoint["global_step"]


def fit(model: Model, task: Task, settings: LoopSettings, folder: Path, seed: int = 0) -> bool:
    """Train in place, resuming from `folder`, and end on the best weights. True in the first process."""
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    logging.getLogger("lightning.fabric").setLevel(logging.WARNING)
    has_cuda = torch.cuda.is_available()
    on_cuda = settings.accelerator == "cuda" or (settings.accelerator == "auto" and has_cuda)
    if on_cuda and settings.devices > torch.cuda.device_count():
        raise RoomshapeError(
            f"{settings.devices} GPUs asked for, but PyTorch finds {torch.cuda.device_count()}"
        )
    stage = _Stage(model, task, settings, folder, seed).train()
    several = settings.devices * settings.nodes > 1
    trainer = lightning.Trainer(
        accelerator="cuda" if on_cuda else "cpu",
        devices=settings.devices,
        num_nodes=settings.nodes,
        # A batch need not reach every weight: it may hold no photo, or no label of some layout type.
        strategy=DDPStrategy(find_unused_parameters=True) if several else "auto",
        precision=settings.precision,
        max_steps=stage.total_steps,
        logger=TensorBoardLogger(folder, name="", version="logs", default_hp_metric=False, flush_secs=20),
        plugins=[_WholeFiles()],
        use_distributed_sampler=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    checkpoint = folder / CHECKPOINT_NAME
    if checkpoint.exists() and trainer.is_global_zero:
        say(f"{folder.name}: resuming from {checkpoint}")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        try:
            trainer.fit(stage, ckpt_path=checkpoint if checkpoint.exists() else None, weights_only=True)
        except SIGTERMException as stop:  # Left alone, it would exit as if all were done.
            raise RoomshapeError(f"{folder.name}: stopped; repeat the command to resume") from stop
    if task.validate and (folder / BEST_NAME).exists():
        stage.load_state_dict(torch.load(folder / BEST_NAME, "cpu", weights_only=True)["state_dict"])
    model.network.cpu().eval()
    return trainer.is_global_zero
