"""Saving networks, and loading them from anything that `--from` or `--model` may name."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from roomshape.errors import RoomshapeError
from roomshape.estimation.contract import METADATA_KEY, ModelInfo
from roomshape.files import replacing
from roomshape.network.authors import renamed
from roomshape.network.presets import Model, build
from roomshape.training.sources import locate

State = Mapping[str, Tensor]
AUTHORS_INFO = ModelInfo(preset="bi-layout", layout_types=("enclosed", "extended"), canvas="whole")


def save_weights(model: Model, path: Path) -> None:
    state = {name: value.contiguous() for name, value in model.network.state_dict().items()}
    with replacing(path) as partial:
        partial.write_bytes(safetensors.torch.save(state, {METADATA_KEY: model.info.model_dump_json()}))


def _read_onnx(path: Path) -> tuple[ModelInfo, State]:
    import onnx

    from roomshape.training.onnx_export import weights_in

    proto = onnx.load(path, format="protobuf", load_external_data=False)
    described = {entry.key: entry.value for entry in proto.metadata_props}[METADATA_KEY]
    return ModelInfo.model_validate_json(described), weights_in(proto)


def _read_safetensors(path: Path) -> tuple[ModelInfo, State]:
    with safetensors.safe_open(path, "pt") as file:
        info = ModelInfo.model_validate_json(file.metadata()[METADATA_KEY])
    return info, safetensors.torch.load_file(path)


def _read_archive(path: Path) -> tuple[ModelInfo, State]:
    """One of our checkpoints, or one of Bi-Layout's authors', whose scores are NumPy 1 scalars."""
    scalar: Any = np.float64().__reduce__()[0]
    harmless = [(scalar, "numpy.core.multiarray.scalar"), scalar, np.dtype]
    with torch.serialization.safe_globals([*harmless, np.dtypes.Float64DType, np.dtypes.Float32DType]):
        saved = torch.load(path, "cpu", weights_only=True, mmap=True)
    if METADATA_KEY not in saved:
        return AUTHORS_INFO, renamed(saved.get("net", saved))
    state = {name.removeprefix("network."): value for name, value in saved["state_dict"].items()}
    return ModelInfo.model_validate_json(saved[METADATA_KEY]), state


def load_weights(model: Model, state: State, name: str) -> None:
    """A strict load, with a one-line error."""
    own = model.network.state_dict()
    faults = {
        "missing": [key for key in own if key not in state],
        "unexpected": [key for key in state if key not in own],
        "of another shape": [key for key in own if key in state and own[key].shape != state[key].shape],
    }
    if found := [f"{len(keys)} {fault}, such as {keys[0]}" for fault, keys in faults.items() if keys]:
        raise RoomshapeError(f"{name}: its tensors do not fit this {model.info.preset} ({'; '.join(found)})")
    model.network.load_state_dict(state)


def load_model(name: str | Path) -> Model:
    path = locate(str(name))
    read = {".onnx": _read_onnx, ".safetensors": _read_safetensors}.get(path.suffix.lower(), _read_archive)
    try:
        info, state = read(path)
        model = build(info.preset, info.network)
    except pickle.UnpicklingError as error:
        raise RoomshapeError(f"{name}: holds Python objects beside its weights, which is not safe") from error
    except (ImportError, PermissionError, MemoryError):
        raise
    except Exception as error:  # Each format's parser has errors of its own.
        raise RoomshapeError(f"{name}: not a whole roomshape model or Bi-Layout checkpoint") from error
    if read is _read_onnx:  # The graph also names tables that the network computes for itself.
        state = {key: state[key] for key in model.network.state_dict() if key in state}
    load_weights(model, state, str(name))
    model.network.eval()
    return model
