"""Saving networks, and loading them from any file that `--from` or `--model` may name."""

from pathlib import Path

import safetensors.torch
import torch

from roomshape.estimation.contract import METADATA_KEY, ModelInfo
from roomshape.files import replacing
from roomshape.network.presets import Model, build

WEIGHTS_NAME, ONNX_NAME = "weights.safetensors", "model.onnx"


def save_weights(model: Model, path: Path) -> None:
    state = {name: value.contiguous() for name, value in model.network.state_dict().items()}
    with replacing(path) as partial:
        safetensors.torch.save_file(state, partial, {METADATA_KEY: model.info.model_dump_json()})


def load_model(name: str) -> Model:
    if name.endswith(".safetensors"):
        with safetensors.safe_open(name, "pt") as file:
            text, state = file.metadata()[METADATA_KEY], safetensors.torch.load_file(name)
    else:
        saved = torch.load(name, "cpu", weights_only=True)
        text = saved[METADATA_KEY]
        state = {key.removeprefix("network."): value for key, value in saved["state_dict"].items()}
    info = ModelInfo.model_validate_json(text)
    model = build(info.preset, info.network)
    model.network.load_state_dict(state)
    model.network.eval()
    return model
