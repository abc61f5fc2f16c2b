"""The networks by name, each rebuilt from plain settings that travel with its weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from pydantic import BaseModel

from roomshape.errors import RoomshapeError
from roomshape.estimation.contract import ModelInfo

# The module, its settings class and its network class.
PRESETS = {
    "default": ("default", "DefaultSettings", "DefaultNetwork"),
    "bi-layout": ("bi_layout", "BiLayoutSettings", "BiLayoutNetwork"),
    "ulayout": ("ulayout", "ULayoutSettings", "ULayoutNetwork"),
}


@dataclass(frozen=True)
class Model:
    """A network has `.layout_types`, and a `.backbone` with `load_pretrained()` and `freeze(layers)`."""

    network: Any
    info: ModelInfo


def _classes(preset: str) -> list[Any]:
    if preset not in PRESETS:
        raise RoomshapeError(f"no preset named {preset!r}: choose from {', '.join(PRESETS)}")
    module, *names = PRESETS[preset]
    return [getattr(import_module(f"roomshape.network.{module}"), name) for name in names]


def checked_settings(preset: str, settings: Mapping[str, object]) -> BaseModel:
    checked: BaseModel = _classes(preset)[0].model_validate(settings, extra="forbid")
    return checked


def build(preset: str, settings: Mapping[str, object]) -> Model:
    """A network with random weights."""
    checked = checked_settings(preset, settings)
    network = _classes(preset)[1](checked)
    info = ModelInfo(
        preset=preset,
        layout_types=tuple(network.layout_types),
        canvas=getattr(network, "canvas", "default"),
        network=checked.model_dump(mode="json"),
    )
    return Model(network, info)
