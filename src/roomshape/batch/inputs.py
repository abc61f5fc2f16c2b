"""Which files a batch takes from the files and folders that it is given."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from roomshape.batch.ledger import Ledger
from roomshape.batch.saved import Saved, located
from roomshape.capture import IMAGE_SUFFIXES
from roomshape.export import FORMATS

PICTURE_SUFFIXES = tuple(
    suffix
    for kind in FORMATS.values()
    for suffix in kind.suffixes
    if Path(f"_{suffix}").suffix in IMAGE_SUFFIXES
)
# Besides dot files: what archivers, NAS boxes and Windows leave among people's photos.
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information"}


@dataclass(frozen=True)
class Item:
    path: Path
    folder: Path = Path()  # Where its outputs go, relative to the output folder.


@dataclass
class Found:
    items: list[Item] = field(default_factory=list)
    has_folder: bool = False
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def is_output(path: Path) -> bool:
    """Whether a picture is named like an overlay, a mask, a depth map or a texture."""
    return path.name.lower().endswith(PICTURE_SUFFIXES)


def find_images(paths: Iterable[Path]) -> Found:
    """The named files and the images below the named folders, less the outputs of earlier runs."""
    found = Found()
    ledgers: dict[Path, Ledger] = {}

    def was_written(path: Path) -> bool:
        suffix = next(suffix for suffix in PICTURE_SUFFIXES if path.name.lower().endswith(suffix))
        stem = path.name[: -len(suffix)]
        if path.parent not in ledgers:
            ledgers[path.parent] = Ledger(path.parent)
        return bool(ledgers[path.parent].entries(stem)) or path.with_name(f"{stem}.json").is_file()

    def wanted(path: Path, named: bool) -> bool:
        if not is_output(path):
            return named or path.suffix.lower() in IMAGE_SUFFIXES
        # A shell's *.jpg names the overlays of the run before.
        if was_written(path):
            return False
        if not named:
            found.notes.append(f"{path}: passed over, as it is named like an output; name it to have it read")
        return named

    return _find(paths, wanted, "images", found)


def find_results(paths: Iterable[Path]) -> Found:
    """The named files and the results below the named folders. Other programs' JSON files are left out."""

    def wanted(path: Path, named: bool) -> bool:
        if named or path.suffix.lower() != ".json":
            return named
        saved = Saved.read(path)
        return saved is not None and saved.state != "foreign"

    return _find(paths, wanted, "results", Found())


def _find(paths: Iterable[Path], wanted: Callable[[Path, bool], bool], what: str, found: Found) -> Found:
    items: dict[Path, Item] = {}
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
            found.has_folder = True
            files = (file for file in _files_below(path, found.errors) if wanted(file, False))
            below = [Item(file, file.parent.relative_to(path)) for file in files]
            if not below:
                found.errors.append(f"{path}: no {what} in this folder")
        else:
            below = [Item(path)] if wanted(path, True) else []
        for item in below:
            items.setdefault(located(item.path), item)
    found.items = list(items.values())
    if not found.items and not found.errors:
        found.errors.append("nothing to do: every file named is an output of an earlier run")
    return found


def _files_below(root: Path, errors: list[str]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        errors.append(f"{error.filename}: {error.strerror}")

    visited: set[Path] = set()  # Links may form a loop.
    for name, folders, files in os.walk(root, onerror=unreadable, followlinks=True):
        folder = Path(name)
        if (real := folder.resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f not in _SYSTEM_FOLDERS)
        yield from (folder / file for file in sorted(files) if not file.startswith("."))
