"""A network in ONNX Runtime."""

import hashlib
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pydantic import ValidationError

from roomshape.errors import RoomshapeError
from roomshape.estimation.contract import METADATA_KEY, ModelInfo
from roomshape.geometry.sphere import Floats, Pixels

SHIPPED_MODEL = Path(__file__).parent / "weights" / "default.onnx"
CPU_PROVIDER, CUDA_PROVIDER = "CPUExecutionProvider", "CUDAExecutionProvider"
GPU_PROVIDERS = (CUDA_PROVIDER, "MIGraphXExecutionProvider", "ROCMExecutionProvider")


class Network:
    """One session, which any number of threads may run at once."""

    def __init__(self, model: str | os.PathLike[str] | None, device: str, threads: int | None) -> None:
        path = SHIPPED_MODEL if model is None else Path(model)
        self.path = path / "model.onnx" if path.is_dir() else path
        if not self.path.is_file():
            raise RoomshapeError(f"{self.path}: no such model file")
        self._session = _open_session(self.path, device, threads)
        try:
            metadata = self._session.get_modelmeta().custom_metadata_map
            self.info = ModelInfo.model_validate_json(metadata[METADATA_KEY])
        except (KeyError, ValidationError) as error:
            raise RoomshapeError(f"{self.path}: an ONNX model, but not one exported by roomshape") from error
        self._inputs = [item.name for item in self._session.get_inputs()]
        self.outputs = [item.name for item in self._session.get_outputs()]

    @cached_property
    def content_hash(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def run(self, rgb: Pixels, window_rad: tuple[float, float, float, float]) -> dict[str, Floats]:
        """Every output for one image, without the batch axis."""
        return {name: value[0] for name, value in self.run_batch(rgb[None], window_rad).items()}

    def run_batch(self, rgb: Pixels, window_rad: tuple[float, float, float, float]) -> dict[str, Floats]:
        """Every output for images [batch, height, width, 3] of one window."""
        image = np.divide(rgb.transpose(0, 3, 1, 2), 255, dtype=np.float32, order="C")
        inputs = {"image": image, "window_rad": np.array([window_rad] * len(rgb), np.float32)}
        values = self._session.run(self.outputs, {name: inputs[name] for name in self._inputs})
        if not all(np.isfinite(value).all() for value in values):
            raise RoomshapeError(f"the model {self.path} gave values that are not numbers")
        return dict(zip(self.outputs, values, strict=True))


def _open_session(path: Path, device: str, threads: int | None) -> Any:
    # Official builds report usage unless this is set before they load; the call covers an earlier import.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = threads or _usable_cores()
    # Spinning threads would take the cores from decoding and fitting between runs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Without VNNI the fast int8 products overflow. The exact ones are slower even where they are not needed.
    if not _has_vnni():
        options.add_session_config_entry("session.x64quantprecision", "1")
    providers = _providers(device, onnxruntime.get_available_providers())
    try:
        session = onnxruntime.InferenceSession(path, options, providers=providers)
    except Exception as error:  # ONNX Runtime's errors have no common base.
        cause = str(error).splitlines()[0].rsplit(" : ", 1)[-1]
        raise RoomshapeError(f"{path}: not a usable ONNX model ({cause})") from error
    if device not in ("auto", "cpu") and session.get_providers()[0] == CPU_PROVIDER:
        raise RoomshapeError(f"ONNX Runtime could not start on {device!r}: check its driver and libraries")
    return session


def _providers(device: str, available: list[str]) -> list[Any]:
    kind, _, index = device.partition(":")
    if device in ("auto", "cpu"):
        return [*(name for name in GPU_PROVIDERS if name in available and device == "auto"), CPU_PROVIDER]
    if kind != "cuda" or not (index or "0").isdecimal():
        raise RoomshapeError(f"unknown device {device!r}: use auto, cpu, cuda or cuda:N")
    if CUDA_PROVIDER not in available:
        raise RoomshapeError("a GPU needs: pip uninstall onnxruntime && pip install onnxruntime-gpu")
    return [(CUDA_PROVIDER, {"device_id": int(index or 0)}), CPU_PROVIDER]


def _usable_cores() -> int:
    """Cores left to this process, or 0 for ONNX Runtime's own count where it may use them all."""
    cores = cv2.getNumberOfCPUs()  # Unlike ONNX Runtime's, this count heeds affinity and container limits.
    return cores if cores < (os.cpu_count() or 1) else 0


def _has_vnni() -> bool:
    names = {cv2.getHardwareFeatureName(i) for i in range(64) if cv2.checkHardwareSupport(i)}
    return bool(names & {"AVX512VNNI", "AVX_VNNI"})
