"""An exception as one line."""

from pathlib import Path

from roomshape.errors import RoomshapeError
from roomshape.files import PARTIAL_SUFFIX


def describe(error: Exception) -> str:
    if isinstance(error, RoomshapeError):
        return str(error)
    if isinstance(error, OSError):
        path = error.filename2 or error.filename
        if str(path).endswith(PARTIAL_SUFFIX):
            path = Path(path).parent
        return f"{path}: {error.strerror}" if path else error.strerror or str(error)
    return f"unexpected {type(error).__name__}: {' '.join(str(error).split())[:300]}"
