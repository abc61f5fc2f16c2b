"""What the subcommands share: messages, a progress bar, and choosing a model."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from roomshape.estimation.estimator import Estimator

Item = TypeVar("Item")

ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="PATH",
        help="An ONNX file, a training run's folder, or a paper's checkpoint. Default: the shipped model.",
    ),
]
DeviceOption = Annotated[
    str, typer.Option("--device", metavar="auto|cpu|cuda", help="Where the network runs.")
]


def printable(text: str) -> str:
    """One line that cannot steer a terminal, whatever a file's name holds."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def note(message: str) -> None:
    """Messages go to stderr, so that stdout holds only data."""
    print(printable(message), file=sys.stderr)


def complain(message: str) -> None:
    note(f"error: {message}")


def with_progress(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """Pass the items on, under a progress bar where stderr is a terminal and there are several."""
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(description, total=total)
        for item in items:
            yield item
            bar.advance(task)


def onnx_model(model: str | Path | None) -> Path | None:
    """The ONNX file that `--model` stands for; None for the shipped one. Checkpoints are converted once."""
    if model is None:
        return None
    path = Path(model).expanduser()
    if path.suffix.lower() == ".onnx":
        return path
    if (path / "model.onnx").is_file():
        return path / "model.onnx"
    from roomshape.training.sources import onnx_for

    return onnx_for(str(model))


def load_estimator(model: str | Path | None = None, device: str = "auto") -> "Estimator":
    from roomshape import Estimator

    return Estimator(model=onnx_model(model), device=device)
