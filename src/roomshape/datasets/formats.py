"""Recognising a data set from its folder, and opening it."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from roomshape.datasets import horizonnet, lsun, matterport, native, structured3d, zind
from roomshape.datasets.dataset import Dataset, Entry, Example, Skipped
from roomshape.datasets.folders import SPLIT_SPELLINGS, split_folders, split_lists
from roomshape.datasets.labels import reading_label
from roomshape.datasets.subsets import select
from roomshape.datasets.text import name_key
from roomshape.errors import RoomshapeError


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Path], bool]
    entries: Callable[[Path, str | None], Iterator[Entry]]
    # A format with its own way to split. The others are split by folders or by lists of names.
    splits: Callable[[Path], list[str]] | None = None
    reference: str = "enclosed"


# Ours comes last: any JSON file makes a folder a candidate for it.
FORMATS = (
    Format("zind", zind.recognises, zind.entries, zind.splits),
    Format("structured3d", structured3d.recognises, structured3d.entries, structured3d.splits),
    Format("lsun", lsun.recognises, lsun.entries, lsun.splits),
    Format("horizonnet", horizonnet.recognises, horizonnet.entries),
    Format("matterport", matterport.recognises, matterport.entries, reference="extended"),
    Format("roomshape", native.recognises, native.entries),
)


def _recognise(folder: Path) -> tuple[Format, dict[str, Path]]:
    """The format, and its folder for each split if it is kept that way."""
    if not folder.is_dir():
        raise RoomshapeError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    parts = split_folders(folder)
    for candidate in FORMATS:
        held = {s: part for s, part in parts.items() if not candidate.splits and candidate.recognises(part)}
        if held or candidate.recognises(folder):
            return candidate, held
    names = ", ".join(candidate.name for candidate in FORMATS)
    raise RoomshapeError(f"{folder}: found no labels in any of these formats: {names}")


def splits_of(folder: str | os.PathLike[str]) -> list[str]:
    """Which of train, val and test the data set has."""
    folder = Path(folder)
    with reading_label():
        found, parts = _recognise(folder)
        return found.splits(folder) if found.splits else list(parts or split_lists(folder))


def splits_by_name(folder: str | os.PathLike[str]) -> dict[str, str]:
    """The split of each label that has one, by its name in the whole data set."""
    folder = Path(folder)
    with reading_label():
        found, parts = _recognise(folder)
        return {
            f"{parts[split].name}/{name}" if parts else name: split
            for split in splits_of(folder)
            for name, _ in _entries(found, folder, parts, split)
        }


def _entries(found: Format, folder: Path, parts: dict[str, Path], split: str | None) -> Iterator[Entry]:
    if found.splits:
        yield from found.entries(folder, split)
    elif split and parts:
        yield from found.entries(parts[split], None)
    elif parts and found.name != "roomshape":  # Our own reader goes into subfolders by itself.
        if found.recognises(folder):
            yield from found.entries(folder, None)
        for part in parts.values():
            yield from (Entry(f"{part.name}/{name}", read) for name, read in found.entries(part, None))
    elif split:
        unmatched = split_lists(folder)[split]
        for entry in found.entries(folder, None):
            if name_key(entry.name) in unmatched:
                unmatched.remove(name_key(entry.name))
                yield entry
        yield from (
            Entry.unreadable(name, f"listed in the {split} split, with no label") for name in unmatched
        )
    else:
        yield from found.entries(folder, None)


def open_dataset(
    folder: str | os.PathLike[str], split: str | None = None, subset: str | None = None
) -> Dataset:
    """Read every label of a split (by default of all). Bad ones are left out and listed in `skipped`."""
    folder = Path(folder)
    split = _checked_split(folder, split)
    examples, skipped = [], []
    with reading_label():
        found, parts = _recognise(folder)
        for name, read in _entries(found, folder, parts, split):
            try:
                with reading_label():
                    examples.append(Example(name, read()))
            except RoomshapeError as error:
                skipped.append(Skipped(name, str(error)))
    if not examples:
        first = f"; {len(skipped)} skipped, such as {skipped[0].name}: {skipped[0].reason}" if skipped else ""
        raise RoomshapeError(f"{folder}: no usable labels{first}")
    examples.sort(key=lambda example: example.name)
    types = examples[0].room.layouts
    reference = next(name for name in (found.reference, *types) if name in types)
    dataset = Dataset(examples, sorted(skipped), found.name, reference, split)
    if subset and not (dataset := select(dataset, subset)):
        raise RoomshapeError(f"{folder}: no label is in the subset {subset!r}")
    return dataset


def _checked_split(folder: Path, typed: str | None) -> str | None:
    if typed is None or typed.casefold() == "all":
        return None
    held = splits_of(folder)
    split = next((name for name in held if typed.casefold() in SPLIT_SPELLINGS[name]), None)
    if split is None:
        others = f"it has {', '.join(held)}" if held else "it is not split"
        raise RoomshapeError(f"{folder}: no {typed!r} split; {others}")
    return split
