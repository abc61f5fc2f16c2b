"""One indoor panorama or photo in, a measured room out."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from roomshape.errors import RoomshapeError

if TYPE_CHECKING:
    from roomshape.capture import ImageSource
    from roomshape.estimation.estimator import Estimator
    from roomshape.room import Room

__all__ = ["Estimator", "Room", "RoomshapeError", "predict"]

# Imported on first use, so that `roomshape --help` need not load NumPy or ONNX Runtime.
_MODULES = {"Estimator": "roomshape.estimation.estimator", "Room": "roomshape.room"}


def predict(
    source: "ImageSource",
    *,
    camera_height: float | str | None = None,
    ceiling_height: float | str | None = None,
    fov: float | None = None,
    projection: str | None = None,
) -> "Room":
    """The room in a path, bytes, PIL image or RGB array, by the shipped model. See `Estimator.predict`."""
    return _shipped_estimator().predict(
        source, camera_height=camera_height, ceiling_height=ceiling_height, fov=fov, projection=projection
    )


@cache
def _shipped_estimator() -> "Estimator":
    from roomshape.estimation.estimator import Estimator

    return Estimator()


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'roomshape' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
