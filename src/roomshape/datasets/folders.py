"""Finding a data set's files, whatever their letter case."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from roomshape.capture import IMAGE_SUFFIXES
from roomshape.datasets.text import read_names

SPLIT_SPELLINGS = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation"),
    "test": ("test", "testing"),
}


def is_clutter(name: str) -> bool:
    """Hidden files, and what macOS adds to archives."""
    return name.startswith(".") or name == "__MACOSX"


def children(folder: Path | None) -> list[Path]:
    if folder is None or not folder.is_dir():
        return []
    return sorted(path for path in folder.iterdir() if not is_clutter(path.name))


def child(folder: Path | None, *names: str) -> Path | None:
    """The first of these lower-case names that the folder holds."""
    held = {path.name.casefold(): path for path in children(folder)}
    return next((held[name] for name in names if name in held), None)


def walk(folder: Path | None, suffixes: Collection[str]) -> Iterator[Path]:
    """Files at any depth."""
    for parent, folders, files in os.walk(folder) if folder else ():
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        paths = (Path(parent, name) for name in sorted(files) if not is_clutter(name))
        yield from (path for path in paths if path.suffix.lower() in suffixes)


def by_name(folder: Path | None, suffixes: Collection[str]) -> dict[str, Path]:
    """Files at any depth, by their path below the folder without its suffix."""
    if folder is None:
        return {}
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in walk(folder, suffixes)}


def images_in(folder: Path | None) -> dict[str, Path]:
    """Images by name in lower case."""
    return {name.casefold(): path for name, path in by_name(folder, IMAGE_SUFFIXES).items()}


def split_folders(folder: Path) -> dict[str, Path]:
    found = {split: child(folder, *spellings) for split, spellings in SPLIT_SPELLINGS.items()}
    return {split: path for split, path in found.items() if path and path.is_dir()}


def split_lists(folder: Path) -> dict[str, set[str]]:
    """The names in files such as `split/test.txt` and `mp3d_test.txt`, as `name_key` spells them."""
    lists = [p for p in (*children(folder), *children(child(folder, "split"))) if p.suffix.lower() == ".txt"]
    return {
        split: set(read_names(path))
        for split, spellings in SPLIT_SPELLINGS.items()
        for path in lists
        if path.stem.casefold().removeprefix("mp3d_") in spellings
    }
