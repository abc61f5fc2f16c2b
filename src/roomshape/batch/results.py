"""The output folder: the name that each input's files get there, and what may be replaced."""

import os
import re
import time
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

from roomshape.batch.inputs import PICTURE_SUFFIXES, Item
from roomshape.batch.ledger import Entry, Ledger
from roomshape.batch.saved import Saved, digest, file_digest, located
from roomshape.errors import RoomshapeError
from roomshape.files import PARTIAL_SUFFIX, write_atomically

MAX_STEM_BYTES = 160  # With a distinguishing tail and a suffix, within the usual 255 of a name.
MAX_TAIL_BYTES = 60
_NAMED_CANDIDATES = 4


class EditedExportError(RoomshapeError):
    """A person has changed an export that is otherwise up to date, so keeping it leaves nothing undone."""


def with_suffix(stem: Path, suffix: str) -> Path:
    return stem.with_name(stem.name + suffix)


def as_text(name: str, max_bytes: int | None = None) -> str:
    """A file's name without the bytes that are not UTF-8, and cut to a length."""
    return re.sub("[\ud800-\udfff]", "_", name).encode()[:max_bytes].decode(errors="ignore")


def _folded(name: str | Path) -> str:
    """Names that macOS or Windows take for the same one are never both used, as folders travel."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def _relative(path: Path, folder: Path) -> str:
    path, folder = located(path), folder.resolve()
    return (Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path).as_posix()


class Results:
    def __init__(self, out: Path, *, overwrite: bool = False) -> None:
        self.out, self.overwrite = out, overwrite
        self._ledgers: dict[Path, Ledger] = {}
        self._inputs: set[Path] = set()
        self._claimed: dict[str, Path] = {}
        self._partials: set[Path] = set()

    def ledger(self, folder: Path) -> Ledger:
        if folder not in self._ledgers:
            self._ledgers[folder] = Ledger(folder)
        return self._ledgers[folder]

    def stem_for(self, image: Item) -> Path:
        return self.stems_for([image])[0]

    def stems_for(self, images: Sequence[Item]) -> list[Path]:
        """For each image, the path to which suffixes are added: that of its result, or an unused one."""

        def is_own(stem: Path, image: Path) -> bool:
            saved = Saved.read(with_suffix(stem, ".json"))
            return saved is not None and saved.is_of(image)

        def is_free(stem: Path) -> bool:
            # A damaged result cannot say whose it is. Its image must meet it, so that someone is told.
            saved = Saved.read(with_suffix(stem, ".json"))
            free = saved is None or saved.state == "damaged"
            return free and self._owner(stem) in (None, f"{stem.name}.json")

        return self._assign(images, is_own, is_free)

    def stems_for_exports(self, results: Sequence[Item]) -> list[Path]:
        """The same for saved results."""

        def is_own(stem: Path, result: Path) -> bool:
            itself = located(with_suffix(stem, ".json")) == located(result)
            return itself or self._owner(stem) == _relative(result, stem.parent)

        return self._assign(results, is_own, lambda stem: self._is_unused(stem, None))

    def folder_stem(self) -> Path:
        """The stem of the files that hold every room of a folder."""
        stems = (self.out / ("rooms" if n == 1 else f"rooms-{n}") for n in count(1))
        return next(s for s in stems if _folded(s) not in self._claimed and self._is_unused(s, ""))

    def _is_unused(self, stem: Path, but_by: str | None) -> bool:
        return not os.path.lexists(with_suffix(stem, ".json")) and self._owner(stem) in (None, but_by)

    def _owner(self, stem: Path) -> str | None:
        entries = reversed(self.ledger(stem.parent).entries(stem.name))
        return next((entry.owner for entry in entries if with_suffix(stem, entry.suffix).exists()), None)

    def _assign(
        self, items: Sequence[Item], is_own: Callable[[Path, Path], bool], is_free: Callable[[Path], bool]
    ) -> list[Path]:
        in_use = self._stems_in_use({self.out / item.folder for item in items})
        self._inputs = {place for item in items for place in (located(item.path), item.path.resolve())}
        self._claimed = {}
        stems: dict[int, Path] = {}

        def claim(index: int, stem: Path) -> None:
            stems[index], self._claimed[_folded(stem)] = stem, items[index].path

        def is_available(stem: Path) -> bool:
            place = located(stem)
            return (
                _folded(stem) not in self._claimed
                and all(map(is_free, in_use.get(_folded(stem), ())))
                and not any(with_suffix(place, suffix) in self._inputs for suffix in PICTURE_SUFFIXES)
            )

        # Names from earlier runs come first, then plain stems, so that no made-up name displaces either.
        taken: set[Path] = set()
        for index, item in enumerate(items):
            names = islice(self._candidates(item), _NAMED_CANDIDATES)
            earlier = (stem for name in names for stem in in_use.get(_folded(name), ()) if stem not in taken)
            if own := next((stem for stem in earlier if is_own(stem, item.path)), None):
                claim(index, own)
                taken.add(own)
        for index, item in enumerate(items):
            if index not in stems and is_available(plain := next(self._candidates(item))):
                claim(index, plain)
        for index, item in enumerate(items):
            if index not in stems:
                plain, by_type = islice(self._candidates(item), 2)
                rival = self._claimed.get(_folded(plain)) or self._image_of(plain) or Path()
                # kitchen-png beside kitchen.jpg, but pano-attic beside another folder's pano.jpg.
                useless = by_type if item.path.suffix in (rival.suffix, ".json") else None
                claim(index, next(s for s in self._candidates(item) if s != useless and is_available(s)))
        return [stems[index] for index in range(len(items))]

    @staticmethod
    def _image_of(stem: Path) -> Path | None:
        saved = Saved.read(with_suffix(stem, ".json"))
        return saved.image if saved else None

    def _candidates(self, item: Item) -> Iterator[Path]:
        folder = self.out / item.folder
        stem = as_text(item.path.stem, MAX_STEM_BYTES) or "room"
        yield folder / stem
        yield folder / f"{stem}-{as_text(item.path.suffix[1:], MAX_TAIL_BYTES) or 'image'}"
        yield folder / f"{stem}-{as_text(located(item.path).parent.name, MAX_TAIL_BYTES)}"
        unique = f"{stem}-{digest(os.fsencode(_relative(item.path, folder)))[:8]}"
        yield folder / unique
        yield from (folder / f"{unique}-{n}" for n in count(2))

    def _stems_in_use(self, folders: set[Path]) -> dict[str, list[Path]]:
        in_use = defaultdict(list)
        for folder in folders:
            files = list(folder.iterdir()) if folder.is_dir() else []
            self._partials.update(file for file in files if file.name.endswith(PARTIAL_SUFFIX))
            names = {file.stem for file in files if file.suffix.lower() == ".json"}
            for name in sorted(names.union(self.ledger(folder).stems())):
                in_use[_folded(folder / name)].append(folder / name)
        return in_use

    def write_prediction(self, stem: Path, image: Path, text: str) -> bool:
        """Whether the file changed. It is looked at afresh: a person may have corrected it meanwhile."""
        path, content = with_suffix(stem, ".json"), text.encode()
        if saved := Saved.read(path):
            if saved.state != "damaged" and not saved.is_of(image):
                raise RoomshapeError(f"{path}: another program has just written this file; run again")
            if (old := path.read_bytes()) == content:
                return False
            if not (self.overwrite or saved.state == "untouched" or content.startswith(old)):
                why = "edited" if saved.state == "edited" else "no longer a valid result"
                raise RoomshapeError(f"{path}: {why}, so it is kept; --overwrite replaces it")
        write_atomically(path, content)
        return True

    def is_measured(self, stem: Path, suffix: str) -> bool:
        """Whether this export is the only record of a person's measurement."""
        digests = {
            e.digest: e.measured for e in self.ledger(stem.parent).entries(stem.name) if e.suffix == suffix
        }
        return any(digests.values()) and digests.get(file_digest(with_suffix(stem, suffix)) or "", False)

    def write_export(
        self, stem: Path, files: dict[str, bytes], recipe: str, result: Path | None, *, measured: bool = False
    ) -> list[Path]:
        """Write all of one format's files, by suffix, or none. Returns those that changed."""
        changed = [
            suffix for suffix, content in files.items() if self._must_write(stem, suffix, content, recipe)
        ]
        owner = _relative(result, stem.parent) if result else ""
        for suffix, content in files.items():
            self.ledger(stem.parent).add(stem.name, Entry(suffix, digest(content), recipe, owner, measured))
            if suffix in changed:
                write_atomically(with_suffix(stem, suffix), content)
        return [with_suffix(stem, suffix) for suffix in changed]

    def _must_write(self, stem: Path, suffix: str, content: bytes, recipe: str) -> bool:
        path = with_suffix(stem, suffix)
        if not path.exists():
            return True
        if (old := path.read_bytes()) == content:
            return False
        if located(path) in self._inputs:
            if suffix == ".json" and self.overwrite:
                return True
            raise RoomshapeError(f"{path}: this is an input; write to another folder, or add --overwrite")
        entries = [entry for entry in self.ledger(stem.parent).entries(stem.name) if entry.suffix == suffix]
        # Nothing is lost with a file that is only the beginning of the new one.
        if self.overwrite or content.startswith(old) or digest(old) in {entry.digest for entry in entries}:
            return True
        if not entries:
            raise RoomshapeError(
                f"{path}: another file has this name, so it is kept; --overwrite replaces it"
            )
        if entries[-1].recipe == recipe:
            raise EditedExportError(f"{path}: edited, so it is kept")
        raise RoomshapeError(f"{path}: edited, so it is kept though out of date; --overwrite replaces it")

    def remove_partials(self) -> None:
        """Clear away the hidden files that a killed run was writing. Those of a live run are younger."""
        for path in self._partials:
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > 1:
                    path.unlink()
