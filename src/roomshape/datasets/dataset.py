"""A sequence of labelled images, whatever format they came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, overload

from roomshape.errors import RoomshapeError
from roomshape.room import Room


class Example(NamedTuple):
    name: str
    room: Room


class Skipped(NamedTuple):
    name: str
    reason: str


class Entry(NamedTuple):
    """A label that a reader has found and not yet read."""

    name: str
    read: Callable[[], Room]

    @classmethod
    def unreadable(cls, name: str, reason: str) -> Self:
        def refuse() -> Room:
            raise RoomshapeError(reason)

        return cls(name, refuse)


@dataclass(frozen=True, eq=False)
class Dataset(Sequence[Example]):
    """Examples in the order of their names.

    Pixel boundaries outweigh the rest of a label a hundredfold, so `outlines` holds the labels without them
    and indexing draws them. Read `outlines` where polygons are enough.
    """

    outlines: Sequence[Example]
    skipped: Sequence[Skipped] = field(default_factory=list)
    format: str = "roomshape"
    reference: str = "enclosed"  # The layout type that this data set's published scores are on.
    split: str | None = None

    def __len__(self) -> int:
        return len(self.outlines)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Example | Self:
        if isinstance(index, slice):
            return replace(self, outlines=self.outlines[index])
        name, room = self.outlines[index]
        return Example(name, with_boundaries(room))

    @property
    def names(self) -> list[str]:
        return [example.name for example in self.outlines]

    def only(self, names: Iterable[str]) -> Self:
        kept = set(names)
        outlines = [example for example in self.outlines if example.name in kept]
        return replace(self, outlines=outlines, skipped=[s for s in self.skipped if s.name in kept])


def with_boundaries(room: Room) -> Room:
    """The label with pixel boundaries. One that was drawn as boundaries keeps its own."""
    drawn = any(layout.floor_px or layout.ceiling_px for layout in room.layouts.values())
    return room if drawn else room.edited()
