"""A hidden list, one in each output folder, of the exports that were written there.

It tells a plan that may be redrawn from one that a person has worked on or that was never ours. A line is
added before its file is written, so no kill leaves a file of ours unlisted.
"""

import json
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

LEDGER_NAME = ".roomshape-ledger"


class Entry(NamedTuple):
    suffix: str
    digest: str
    recipe: str  # A digest of the result and the options that it was made from.
    owner: str  # The path of that result, relative to the folder; empty for a file of many rooms.
    measured: bool = False  # Drawn at a scale that a person gave, and that the result does not store.


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER_NAME
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        with suppress(OSError), self._path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # A line that a full disk cut short.
                    stem, *fields = json.loads(line)
                    self._entries[stem].append(Entry(*fields))

    def stems(self) -> list[str]:
        return list(self._entries)

    def entries(self, stem: str) -> list[Entry]:
        """Oldest first."""
        return self._entries.get(stem, [])

    def add(self, stem: str, entry: Entry) -> None:
        if [known for known in self.entries(stem) if known.suffix == entry.suffix][-1:] == [entry]:
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as file:
            file.write(b"\n" + json.dumps([stem, *entry]).encode())
        self._entries[stem].append(entry)
