"""`roomshape evaluate`: score a model or saved predictions against labels."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from roomshape.cli.common import DeviceOption, ModelOption, load_estimator, note, with_progress
from roomshape.cli.labelled import DatasetArgument, SubsetOption, note_skipped
from roomshape.errors import RoomshapeError
from roomshape.files import write_atomically


def evaluate(
    dataset: DatasetArgument,
    model: ModelOption = None,
    predictions: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Score saved files instead: ours, HorizonNet's or LGT-Net's."),
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="train|val|test|all", help="Default: test, else val, else every label."),
    ] = None,
    subset: SubsetOption = None,
    hard_from: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FOLDER",
            help="Keep the images where these saved predictions are under 60% 2D IoU. Repeatable.",
        ),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the first N labels.")] = None,
    reference: Annotated[
        str | None, typer.Option(metavar="LAYOUT", help="The test label's type. Default: the data set's own.")
    ] = None,
    raw: Annotated[bool, typer.Option("--raw", help="Also score the raw curves, as the papers do.")] = False,
    views: Annotated[
        int, typer.Option(min=0, metavar="N", help="Score N seeded photos cut from each panorama.")
    ] = 0,
    tilt: Annotated[
        float, typer.Option(min=0, max=90, metavar="DEG", help="Pitch and roll each panorama by up to this.")
    ] = 0.0,
    true_camera: Annotated[
        bool | None,
        typer.Option(help="Also score with the label's camera, an oracle. Default: with --views only."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seeds the views and tilts.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with each image's scores.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a report with the worst cases drawn.")
    ] = None,
    worst: Annotated[int, typer.Option(min=0, metavar="N", help="How many cases the report draws.")] = 30,
    device: DeviceOption = "auto",
) -> None:
    """Score a model, or saved predictions, against a labelled data set."""
    from roomshape import evaluation
    from roomshape.datasets import open_dataset, splits_of
    from roomshape.evaluation import page, tables

    if predictions and (model or raw or views or tilt or true_camera):
        raise typer.BadParameter(
            "--predictions goes without --model, --raw, --views, --tilt and --true-camera"
        )
    if views and tilt:
        raise typer.BadParameter("--views and --tilt are separate tests")
    if html and html.exists() and not (html.is_file() and page.GENERATOR.encode() in html.read_bytes()):
        raise RoomshapeError(f"{html} exists and is not an earlier report; give another name")

    split = split or next((name for name in ("test", "val") if name in splits_of(dataset)), None)
    labels = open_dataset(dataset, split, subset)
    note_skipped(labels.skipped)
    if reference:
        labels.outlines[0].room.layout(reference)
        labels = replace(labels, reference=reference)
    if hard_from:
        labels = evaluation.hard_subset(labels, [evaluation.SavedPredictions(f, labels) for f in hard_from])
    labels = labels[:limit]

    predictor: evaluation.Predictor
    if predictions:
        predictor = evaluation.SavedPredictions(predictions, labels)
    elif any(room.image.path and Path(room.image.path).is_file() for _, room in labels.outlines):
        oracle = bool(views) if true_camera is None else true_camera
        predictor = evaluation.ModelPredictor(load_estimator(model, device), raw, oracle)
    else:
        raise RoomshapeError(
            f"{dataset}: found labels but none of their images; add them, or give --predictions"
        )

    report = evaluation.evaluate(
        labels,
        predictor,
        views=views,
        tilt_deg=tilt,
        seed=seed,
        keep_worst=worst if html else 0,
        progress=lambda examples: with_progress(examples, len(labels), "Scoring"),
    )
    for name, error in report.failures.items():
        note(f"failed {name}: {error}")
    for line in report.notes:
        note(line)
    print(json.dumps(report.to_dict()) if as_json else tables.as_text(report))
    if html:
        write_atomically(html, page.as_html(report).encode(errors="replace"))
    if report.failures:
        raise typer.Exit(1)
