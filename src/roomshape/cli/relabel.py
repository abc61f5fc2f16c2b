"""`roomshape relabel`: propose enclosed labels for extended ones."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from roomshape.cli.common import note, with_progress
from roomshape.cli.labelled import DatasetArgument, SplitOption, SubsetOption, note_skipped
from roomshape.errors import RoomshapeError


def relabel(
    dataset: DatasetArgument,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="Where the labels and pictures go.")],
    choose: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=N", help="Take proposal N of that room's picture as your choice. Repeatable."
        ),
    ] = None,
    split: SplitOption = None,
    subset: SubsetOption = None,
) -> None:
    """Propose enclosed labels where a label runs on through an opening, with a picture of each proposal.

    The best proposal is taken and marked as automatic until you choose, here or in `roomshape app OUT`.
    """
    from roomshape.datasets import open_dataset
    from roomshape.datasets.convert import write_split_lists
    from roomshape.datasets.formats import splits_by_name
    from roomshape.datasets.relabel import chosen_by
    from roomshape.datasets.relabel_folder import write_relabelled

    choices = {}
    for typed in choose or ():
        name, _, number = (part.strip() for part in typed.rpartition("="))
        if not (name and number.isdecimal()):
            raise typer.BadParameter(f"write NAME=N, not {typed!r}", param_hint="--choose")
        choices[name] = int(number)
    labels = open_dataset(dataset, split, subset)
    if unknown := sorted(choices.keys() - labels.names):
        raise RoomshapeError(f"{dataset} has no label named {unknown[0]!r}")
    if choices:
        labels = labels.only(choices)

    skipped: list[tuple[str, str]] = list(labels.skipped)
    choosers: Counter[str | None] = Counter()
    for example in with_progress(labels.outlines, len(labels), "Relabelling"):
        try:
            choosers[chosen_by(write_relabelled(example, out, choices.get(example.name)))] += 1
        except RoomshapeError as error:
            skipped.append((example.name, str(error)))
    if not (labels.split or choices):
        splits = splits_by_name(dataset)
        write_split_lists(out, {name: splits[name] for name in labels.names if name in splits})
    note_skipped(skipped)
    note(
        f"{choosers.total()} labels in {out}: {choosers['automatic']} chosen automatically, "
        f"{choosers['person']} by a person, {choosers[None]} left alone; skipped {len(skipped)}"
    )
    if skipped:
        raise typer.Exit(1)
