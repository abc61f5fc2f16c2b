"""The labelled images that a stage trains and validates on."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from roomshape.capture import image_size
from roomshape.datasets import Dataset, Example, open_dataset
from roomshape.errors import RoomshapeError
from roomshape.training.examples import Item
from roomshape.training.progress import say
from roomshape.training.recipe import Stage

MAX_NAMED = 10


@dataclass(frozen=True)
class Labelled:
    train: list[Item] = field(default_factory=list)
    validation: list[Item] = field(default_factory=list)

    @property
    def digest(self) -> str:
        """Changes with the labels, but not when their folder moves."""
        digest = hashlib.sha256()
        for room, *_ in self.train:
            shapes = {name: layout.corners_m for name, layout in room.layouts.items()}
            digest.update(repr((shapes, room.ceiling_height_m, room.view)).encode())
        return digest.hexdigest()[:16]


def _fault(example: Example, reference: str, types: Sequence[str]) -> str | None:
    if not any(Item(example.room, reference).layouts(types)):
        return f"it has no {' or '.join(types)} layout"
    if example.room.image.path is None:
        return "its image is missing"
    try:
        image_size(example.room.image.path)
    except RoomshapeError as error:
        return str(error)
    return None


def usable(dataset: Dataset, types: Sequence[str], title: str) -> Dataset:
    """Without the labels that cannot be trained on, which are named and counted."""
    faults = {example.name: _fault(example, dataset.reference, types) for example in dataset.outlines}
    skipped = [*dataset.skipped, *((name, fault) for name, fault in faults.items() if fault)]
    kept = dataset.only(name for name, fault in faults.items() if not fault)
    if not kept:
        raise RoomshapeError(f"{title}: none of {len(skipped)} labels can be used ({': '.join(skipped[0])})")
    for name, reason in skipped[:MAX_NAMED]:
        say(f"skipped {name}: {reason}")
    say(f"{title}: {len(kept)} labelled images" + (f", {len(skipped)} skipped" if skipped else ""))
    return kept


def items_of(dataset: Dataset, as_views: bool = False) -> list[Item]:
    rooms = (example.room for example in dataset.outlines)
    return [Item(room, dataset.reference, as_views and room.view.wraps) for room in rooms]


def open_labelled(stage: Stage, folders: Mapping[str, Path], types: Sequence[str]) -> Labelled:
    labelled = Labelled()
    for source in stage.data:
        for split, items in ((source.split, labelled.train), (source.validation, labelled.validation)):
            if split is not None:
                dataset = open_dataset(folders[source.name], split, source.subset)
                items += items_of(usable(dataset, types, f"{source.name} ({split})"), source.as_views)
    for i, name in enumerate(types):
        if (
            stage.data
            and not stage.keep_unlabelled
            and not any(it.layouts(types)[i] for it in labelled.train)
        ):
            raise RoomshapeError(
                f"{stage.name}: the data has no {name!r} labels; add them, or change network.layout_types"
            )
    return labelled
