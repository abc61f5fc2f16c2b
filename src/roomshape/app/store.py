"""Reading and saving results. A save names the revision that it builds on, so none overwrites another."""

import hashlib
import threading
from dataclasses import dataclass
from pathlib import Path

from roomshape.app.folder import Folder, NotFoundError
from roomshape.errors import RoomshapeError
from roomshape.files import write_atomically
from roomshape.room import Room


class ConflictError(RoomshapeError):
    """The file has changed since it was read."""


@dataclass(frozen=True)
class Version:
    room: Room
    revision: str


class Store:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._saving = threading.Lock()

    def revision(self, name: str) -> str:
        """A digest of the content, so that a change by any program counts."""
        with self._path(name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def read(self, name: str) -> Room:
        return Room.load(self._path(name))

    def load(self, name: str) -> Version:
        # In this order, a write between the two lines ends in a conflict and not in a lost edit.
        revision = self.revision(name)
        return Version(self.read(name).edited(), revision)

    def save(self, name: str, room: Room, revision: str, *, corrected: bool = True) -> Version:
        path, room = self._path(name), room.model_copy(update={"corrected": corrected})
        content = room.to_json(path.parent).encode()
        with self._saving:
            if self.revision(name) != revision:
                raise ConflictError(f"{name} was changed elsewhere")
            write_atomically(path, content)
        return Version(room, hashlib.sha256(content).hexdigest())

    def _path(self, name: str) -> Path:
        path = self.folder.file(name)
        if path.suffix.lower() != ".json":
            raise NotFoundError(f"{name!r} is not a result")
        return path
