"""`roomshape convert`: write a data set's labels in another format."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from roomshape.cli.common import note, with_progress
from roomshape.cli.labelled import DatasetArgument, SplitOption, SubsetOption, note_skipped


class Target(StrEnum):
    roomshape = "roomshape"
    horizonnet = "horizonnet"
    matterport = "matterport"


def convert(
    dataset: DatasetArgument,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new or empty folder.")],
    to: Annotated[Target, typer.Option(case_sensitive=False, help="The format to write.")],
    layout: Annotated[
        str | None, typer.Option(metavar="enclosed|extended", help="Write this layout type alone.")
    ] = None,
    split: SplitOption = None,
    subset: SubsetOption = None,
) -> None:
    """Write a data set's labels in our own, HorizonNet's or MatterportLayout's format."""
    from roomshape.datasets import open_dataset
    from roomshape.datasets.convert import write_dataset
    from roomshape.datasets.formats import splits_by_name

    labels = open_dataset(dataset, split, subset)
    # Only our own format stores pixel boundaries.
    examples = with_progress(labels if to is Target.roomshape else labels.outlines, len(labels), "Converting")
    splits = {} if labels.split else splits_by_name(dataset)
    unwritten = write_dataset(examples, out, to, layout=layout, splits=splits)
    skipped = [*labels.skipped, *unwritten]
    note_skipped(skipped)
    note(f"wrote {len(labels) - len(unwritten)} labels to {out}; skipped {len(skipped)}")
    if skipped:
        raise typer.Exit(1)
