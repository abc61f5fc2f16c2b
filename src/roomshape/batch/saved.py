"""What a JSON file on disk is: an untouched prediction, a person's work, or nothing of ours.

A prediction carries a stamp of what it was made from, sealed with a digest of its own content. Any change to
a value breaks the seal, whatever program made it, and the file can be moved or reformatted freely.
"""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from roomshape.room import MAX_FILE_BYTES, Room

STAMP_KEY = "batch"
_OPENING = b'{"format":"roomshape"'


def digest(content: bytes | str) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:32]


def file_digest(path: Path) -> str | None:
    """None for what is missing or cannot be read."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return None


def located(path: Path) -> Path:
    """One spelling for each place. A link to a file stays itself, as in a result's `image.path`."""
    return Path(os.path.realpath(path.parent), path.name)


def stamped(room: Room, stamp: dict[str, Any]) -> Room:
    """The room with a sealed record of how it was made."""
    stamp = {key: value for key, value in stamp.items() if key != "seal"}
    room = room.model_copy(update={"provenance": {**room.provenance, STAMP_KEY: stamp}})
    stamp["seal"] = _seal(_parse(room.model_dump_json()))
    return room


def _parse(content: bytes | str) -> Any:
    return json.loads(content, parse_int=float)  # Some formatters write 1.0 as 1.


def _seal(result: dict[str, Any]) -> str:
    """Takes the image's path and the seal itself out of `result`."""
    result["image"].pop("path", None)
    result["provenance"][STAMP_KEY].pop("seal", None)
    return digest(json.dumps(result, sort_keys=True))


@dataclass(frozen=True)
class Saved:
    state: Literal["untouched", "edited", "damaged", "foreign"]
    image: Path | None = None
    stamp: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None where there is no such file. Labels and results saved from Python count as edited."""
        try:
            if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
                return cls("foreign") if os.path.lexists(path) else None
            content = path.read_bytes()
        except OSError:
            return cls("foreign")
        try:
            result = _parse(content)
        except (ValueError, RecursionError):
            return cls("damaged" if b'"roomshape"' in content or _OPENING.startswith(content) else "foreign")
        if not isinstance(result, dict) or result.get("format") != "roomshape":
            return cls("foreign")
        try:
            relative = result["image"].get("path")
            image = Path(os.path.normpath(located(path).parent / relative)) if relative else None
            stamp = dict(result.get("provenance", {}).get(STAMP_KEY, {}))
        except (AttributeError, KeyError, TypeError, ValueError):
            return cls("damaged")
        untouched = "seal" in stamp and not result.get("corrected") and stamp["seal"] == _seal(result)
        return cls("untouched" if untouched else "edited", image, stamp)

    def is_of(self, image: Path) -> bool:
        """Whether this is the result of that image, which may have been moved or replaced since."""
        made_from = self.stamp.get("image_digest")
        if self.image == located(image):
            # Another picture under the same name needs a result of its own beside the corrected one.
            return self.state == "untouched" or made_from is None or file_digest(image) in (made_from, None)
        moved = self.image is None or not os.path.exists(self.image)  # noqa: PTH110
        return moved and made_from is not None and made_from == file_digest(image)
