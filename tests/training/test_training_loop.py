import itertools
import os
import signal

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from roomshape.errors import RoomshapeError
from roomshape.estimation.contract import ModelInfo
from roomshape.network.presets import Model
from roomshape.training.loop import Task, fit, shuffled_batches
from roomshape.training.settings import LoopSettings

EXAMPLES = [
    {
        "image": torch.tensor([25 * i], dtype=torch.uint8),
        "window_rad": torch.zeros(4),
        "y": torch.tensor([i / 5]),
    }
    for i in range(10)
]


class Line(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.backbone, self.head = torch.nn.Linear(1, 4), torch.nn.Linear(4, 1)

    def forward(self, image, window_rad, features=None):
        return {"y": self.head(self.backbone(image) if features is None else features)}


def line():
    torch.manual_seed(0)
    return Model(Line(), ModelInfo(preset="line", layout_types=()))


def squared(outputs, batch):
    return {"squared": (outputs["y"] - batch["y"]).square().mean(), "_only_shown": torch.tensor(1e9)}


def weights(model):
    return torch.nn.utils.parameters_to_vector(model.network.parameters()).detach()


def settings(**changes):
    return LoopSettings(
        **{"epochs": 6, "batch_size": 3, "learning_rate": 0.05, "accelerator": "cpu", **changes}
    )


def test_a_killed_run_ends_on_the_same_weights_as_a_whole_one(tmp_path):
    chosen = settings(checkpoint_minutes=0, schedule="cosine", warmup_steps=3, clip_norm=1.0)
    whole, calls = line(), itertools.count(1)
    fit(whole, Task(EXAMPLES, squared), chosen, tmp_path / "whole")

    def killed(outputs, batch):
        if next(calls) == 8:
            raise MemoryError
        return squared(outputs, batch)

    with pytest.raises(MemoryError):
        fit(line(), Task(EXAMPLES, killed), chosen, tmp_path / "run")
    for _ in range(2):  # The second finds nothing left to do.
        resumed = line()
        fit(resumed, Task(EXAMPLES, killed), chosen, tmp_path / "run")
        assert torch.equal(weights(resumed), weights(whole))
    assert next(calls) == 18 + 2


def test_ready_made_batches_train_in_mixed_precision_and_are_logged(tmp_path, capsys):
    class Stream(torch.utils.data.IterableDataset):
        def __iter__(self):
            for size in itertools.cycle([2, 3]):
                yield torch.utils.data.default_collate(EXAMPLES[:size]) | {"features": torch.ones(size, 4)}

    model = line()
    fit(model, Task(Stream(), squared), settings(epochs=None, steps=30, precision="bf16-mixed"), tmp_path)
    losses = [event.value for event in EventAccumulator(str(tmp_path / "logs")).Reload().Scalars("loss")]
    assert len(losses) == 30 and losses[-1] < 0.05 < losses[0] < 1e3
    assert torch.equal(model.network.backbone.weight, line().network.backbone.weight)
    assert "30/30" in capsys.readouterr().err


def test_the_backbone_has_its_own_rate(tmp_path):
    model = line()
    fit(model, Task(EXAMPLES, squared), settings(epochs=None, steps=1, backbone_learning_rate=1e-3), tmp_path)
    assert (weights(model) - weights(line())).abs().tolist() == pytest.approx(
        [1e-3] * 8 + [0.05] * 5, rel=1e-2
    )


def test_training_ends_on_the_weights_that_validated_best(tmp_path):
    model, seen = line(), []

    def validate(network, share):
        seen.append(weights(model))
        return [0.9 if len(seen) == 2 else 0.5]

    fit(model, Task(EXAMPLES, squared, validate), settings(epochs=4), tmp_path)
    assert len(seen) == 4 and torch.equal(weights(model), seen[1])


def test_a_loss_that_is_not_a_number_spoils_no_weight(tmp_path):
    model = line()
    with pytest.raises(RoomshapeError, match="diverged"):
        fit(
            model,
            Task(EXAMPLES, lambda out, _: {"bad": out["y"].sum() * torch.nan}),
            settings(epochs=9),
            tmp_path,
        )
    assert torch.equal(weights(model), weights(line()))


def test_processes_share_an_epoch_without_overlap():
    shares = [itertools.islice(shuffled_batches(13, 2, 0, 0, rank, 2), 3) for rank in (0, 1)]
    assert len({index for share in shares for batch in share for index in batch}) == 12


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_a_request_to_stop_saves_the_step_and_is_no_success(tmp_path):
    def stopping(outputs, batch):
        signal.raise_signal(signal.SIGTERM)
        return squared(outputs, batch)

    with pytest.raises(RoomshapeError, match="stopped"):
        fit(line(), Task(EXAMPLES, stopping), settings(), tmp_path)
    assert torch.load(tmp_path / "last.ckpt")["global_step"] == 1
