"""Giving an uploaded picture a safe, unused name in the folder."""

import io
import os
import re
from itertools import count
from pathlib import Path

from PIL import Image

from roomshape.batch.results import MAX_STEM_BYTES, as_text
from roomshape.batch.saved import digest, file_digest
from roomshape.capture import IMAGE_SUFFIXES, image_size
from roomshape.files import write_atomically

_FORBIDDEN = re.compile(r'[\0-\x1f\x7f<>:"|?*]' if os.name == "nt" else r"[\0-\x1f\x7f]")


def plain_name(name: str) -> str:
    """The last part of whatever path a client sent, and never a hidden file's name."""
    return _FORBIDDEN.sub("_", re.split(r"[/\\]", as_text(name))[-1]).strip(". ") or "upload"


def keep_upload(folder: Path, name: str, content: bytes) -> tuple[Path, bool]:
    """Where the picture now is, and whether it is new there. No file is ever replaced."""
    image_size(content)  # Refuses what is not a picture.
    named = Path(plain_name(name))
    stem, suffix = named.stem, named.suffix
    if suffix.lower() not in IMAGE_SUFFIXES:
        kind = (Image.open(io.BytesIO(content)).format or "").lower()
        stem, suffix = named.name, f".{kind}" if f".{kind}" in IMAGE_SUFFIXES else ".jpg"
    stem, own_digest = as_text(stem, MAX_STEM_BYTES), digest(content)
    for number in count(1):
        path = folder / (f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}")
        if not os.path.lexists(path):
            break
        if not path.is_symlink() and file_digest(path) == own_digest:
            return path, False
    write_atomically(path, content)
    return path, True
