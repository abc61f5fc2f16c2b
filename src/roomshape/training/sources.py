"""Finding the file that a model's name stands for. Free of PyTorch, so a converted model starts fast."""

import hashlib
import re
from pathlib import Path, PurePosixPath

from roomshape.errors import RoomshapeError
from roomshape.estimation.runtime import SHIPPED_MODEL
from roomshape.files import cache_folder

WEIGHTS_NAME, ONNX_NAME = "weights.safetensors", "model.onnx"
CHECKPOINT_SUFFIXES = (".pkl", ".pt", ".pth", ".ckpt", ".safetensors", ".onnx")
_HUB_NAME = re.compile(
    r"(?:(?:https://)?huggingface\.co/|hf://)?(?P<repository>\w[\w.-]*/\w[\w.-]*)"
    r"(?:[/:](?:(?:blob|resolve|tree)/main/?)?(?P<file>[^?]*))?(?:\?.*)?"
)


def locate(name: str) -> Path:
    """`default`, a run's folder, a file, or OWNER/REPOSITORY[/FILE] on Hugging Face."""
    path = Path(name).expanduser()
    if name == "default":
        return SHIPPED_MODEL
    if path.is_dir():
        for inside in (path / WEIGHTS_NAME, path / ONNX_NAME):
            if inside.is_file():
                return inside
        raise RoomshapeError(f"{name}: holds no {ONNX_NAME}; run its training command again to finish it")
    if path.is_file():
        return path
    hub = _HUB_NAME.fullmatch(name)
    # A mistyped local path is not sent to the hub.
    if not hub or Path(path.parts[0]).exists() or hub["repository"].endswith(CHECKPOINT_SUFFIXES):
        raise RoomshapeError(f"{name}: no such file or folder")
    return _from_hub(hub["repository"], hub["file"] or "")


def _from_hub(repository: str, wanted: str) -> Path:
    from roomshape.network import hub

    if wanted.endswith(CHECKPOINT_SUFFIXES) and (cached := hub.cached(repository, wanted)):
        return cached
    offered = [name for name in hub.files_in(repository) if name.endswith(CHECKPOINT_SUFFIXES)]
    matches = [name for name in offered if name == wanted or PurePosixPath(name).name.startswith(wanted)]
    if len(matches) != 1:
        choices = ", ".join(f"{repository}/{name}" for name in matches or offered) or "it has none"
        raise RoomshapeError(f"{repository}: name one of its checkpoints ({choices})")
    return hub.download(repository, matches[0])


def onnx_for(name: str) -> Path:
    """An ONNX file of the named model, converted once."""
    path = locate(name)
    if path.suffix.lower() == ".onnx":
        return path
    status = path.stat()
    key = hashlib.sha256(repr((path.resolve(), status.st_size, status.st_mtime_ns)).encode()).hexdigest()
    converted = cache_folder() / f"{key[:24]}.onnx"
    if not converted.is_file():
        from roomshape.training.models import load_model
        from roomshape.training.onnx_export import export_onnx
        from roomshape.training.progress import say

        model = load_model(str(path))
        say(f"Converting the model to ONNX, once: {converted}")
        export_onnx(model, converted)
    return converted
