"""One tab's hold on one result: every edit is saved at once, and can be undone."""

from collections import deque

from roomshape.app.store import ConflictError, Store
from roomshape.room import Room

UNDO_STEPS = 100


class Session:
    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name = store, name
        self._version = store.load(name)
        self.past: deque[Room] = deque(maxlen=UNDO_STEPS)
        self.future: deque[Room] = deque()

    @property
    def room(self) -> Room:
        return self._version.room

    @property
    def revision(self) -> str:
        return self._version.revision

    def commit(self, room: Room) -> None:
        """Save an edit of `self.room`. After a conflict, `room` is the other writer's."""
        before = self.room
        self._save(room, corrected=True)
        if self.room != before:
            self.past.append(before)
            self.future.clear()

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def catch_up(self) -> bool:
        """Take over what another writer saved, if any did. Undoing past that would discard their work."""
        if self.store.revision(self.name) == self._version.revision:
            return False
        self._version = self.store.load(self.name)
        self.past.clear()
        self.future.clear()
        return True

    def _step(self, source: deque[Room], target: deque[Room]) -> None:
        if source:
            before = self.room
            self._save(source[-1], corrected=source[-1].corrected)
            source.pop()
            target.append(before)

    def _save(self, room: Room, *, corrected: bool) -> None:
        try:
            self._version = self.store.save(self.name, room, self._version.revision, corrected=corrected)
        except ConflictError:
            self.catch_up()
            raise
