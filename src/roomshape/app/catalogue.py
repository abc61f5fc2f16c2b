"""What a folder holds, least confident first. A file is read again only when it has changed."""

import codecs
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from roomshape.app.folder import Folder
from roomshape.batch import is_output
from roomshape.capture import IMAGE_SUFFIXES
from roomshape.room import MAX_FILE_BYTES

State = Literal["predicted", "damaged", "unmeasured", "corrected"]
_ORDER: tuple[State, ...] = ("predicted", "damaged", "unmeasured", "corrected")


@dataclass(frozen=True)
class Entry:
    name: str  # Relative to the folder: a result's JSON file, or a picture that has no result yet.
    state: State
    confidence: float | None = None
    picture: Path | None = None
    relabelled_by: str | None = None  # For a room that `roomshape relabel` found an occlusion in.

    @property
    def title(self) -> str:
        return self.name if self.state == "unmeasured" else self.name[: -len(".json")]


class _Image(BaseModel):
    path: str | None = None


class _Summary(BaseModel):
    """The few fields that the list needs. Validating whole rooms would take ten times as long."""

    format: Literal["roomshape"]
    image: _Image
    confidence: float = 1.0
    corrected: bool = False
    provenance: dict[str, Any] = {}


class Catalogue:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._known: dict[tuple[Path, int, int, int], Entry | None] = {}

    def entries(self) -> list[Entry]:
        known, pictures = {}, []
        for path in self._folder.files():
            if not _is_text(str(path.relative_to(self._folder.root))):
                continue
            if path.suffix.lower() in IMAGE_SUFFIXES and not is_output(path):
                pictures.append(path)
            elif path.suffix.lower() == ".json":
                try:
                    stat = path.stat()
                    key = path, stat.st_mtime_ns, stat.st_size, stat.st_ino
                    known[key] = self._known[key] if key in self._known else self._read(path, stat.st_size)
                except OSError:
                    continue
        self._known = known
        entries = [entry for entry in known.values() if entry]
        measured = {entry.picture for entry in entries}
        entries += [
            Entry(self._folder.name_of(p), "unmeasured", picture=p) for p in pictures if p not in measured
        ]
        return sorted(entries, key=lambda e: (_ORDER.index(e.state), e.confidence or 0, e.name.casefold()))

    def _read(self, path: Path, size: int) -> Entry | None:
        name = self._folder.name_of(path)
        content = path.read_bytes().removeprefix(codecs.BOM_UTF8) if size <= MAX_FILE_BYTES else b""
        try:
            summary = _Summary.model_validate_json(content)
        except ValidationError:
            return Entry(name, "damaged") if b'"roomshape"' in content[:100] else None
        picture = Path(os.path.normpath(path.parent / summary.image.path)) if summary.image.path else None
        relabel = summary.provenance.get("relabel")
        by = str(relabel.get("chosen_by")) if isinstance(relabel, dict) else None
        return Entry(name, "corrected" if summary.corrected else "predicted", summary.confidence, picture, by)


def _is_text(name: str) -> bool:
    """A name that is not Unicode cannot be put in a page or a result."""
    return name.encode(errors="replace").decode() == name
