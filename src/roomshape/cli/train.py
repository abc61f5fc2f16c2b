"""`roomshape train`: run a recipe, or fine-tune on a folder of labels."""

from pathlib import Path
from typing import Annotated

import typer

from roomshape.cli.common import note, printable


def train(
    source: Annotated[
        str,
        typer.Argument(
            metavar="RECIPE_OR_DATASET",
            help="A recipe's name (default, bi-layout-matterport, ...), a TOML file, or a folder of labels.",
        ),
    ],
    out: Annotated[
        Path,
        typer.Option("-o", "--out", metavar="RUN", help="The run's folder. Repeat the command to resume."),
    ],
    start: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="MODEL",
            help="Weights to start from: default, a run, an ONNX file or a checkpoint. "
            "A folder of labels starts from default.",
        ),
    ] = None,
    data: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FOLDER", help="Where a recipe's data set is. Repeatable."),
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Change a setting: epochs=10, devices=2, network.fusion=film, STAGE.steps=500. Repeatable.",
        ),
    ] = None,
    held_out: Annotated[
        float | None,
        typer.Option(
            metavar="N",
            help="Fine-tuning: the share or number of images to score and not train on. "
            "Default: the folder's own split, else 0.2.",
        ),
    ] = None,
    subset: Annotated[
        str | None,
        typer.Option(help="Fine-tuning: use only this subset, such as corrected, or a file of names."),
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where rendered rooms are kept. Default: RUN/cache.")
    ] = None,
) -> None:
    """Train a model from a recipe, or fine-tune one on your own labels."""
    from roomshape.training.recipe import load_recipe, recipe_names

    # A recipe's name wins, since its run may well be a folder of the same name.
    folder = Path(source).expanduser()
    if source in recipe_names() or not folder.is_dir():
        if held_out is not None or subset is not None:
            raise typer.BadParameter("--held-out and --subset go with a folder of labels, not with a recipe")
        from roomshape.training.run import run_recipe

        recipe = load_recipe(source, changes or ())
        if not run_recipe(recipe, out, start, recipe.folders(data or ()), cache):
            return
    else:
        if data or cache:
            raise typer.BadParameter("--data and --cache go with a recipe, not with a folder of labels")
        from roomshape.training.fine_tuning import fine_tune

        rows = fine_tune(
            folder, out, start or "default", subset=subset, held_out=held_out, changes=changes or ()
        )
        if rows is None:
            return
        if rows:
            print(f"{'Held out, %':<24}{'before':>8}{'after':>8}{'change':>8}")
        for row in rows:
            before, after, title = 100 * row.before, 100 * row.after, printable(f"{row.layout} {row.metric}")
            print(f"{title:<24}{before:8.2f}{after:8.2f}{after - before:+8.2f}")
        if rows and rows[0].after < rows[0].before:
            note("The new model scores lower than the one it started from; more labels may help.")
    print(printable(f"Trained. Use it with: --model {out}"))
