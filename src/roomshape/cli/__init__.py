"""The `roomshape` command. Each subcommand is the function of its own name in the module of that name."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from roomshape.errors import RoomshapeError

COMMANDS = ("predict", "export", "evaluate", "convert", "relabel", "synth", "train", "app")
EXTRA_MODULES = {
    "train": "fast_simplification huggingface_hub lightning numba onnx onnxscript safetensors tensorboard "
    "torch trimesh",
    "app": "fastapi jinja2 nicegui python_multipart starlette uvicorn",
    "bim": "ifcopenshell",
    "ray": "pandas pyarrow ray",
}


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"roomshape {version('roomshape')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """One indoor panorama or photo in, a measured room out."""


def build(names: Sequence[str] = COMMANDS) -> typer.Typer:
    """The command with the named subcommands."""
    command = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    command.callback()(_root)
    for name in names:
        command.command(name)(getattr(import_module(f"{__name__}.{name}"), name))
    return command


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command and exit: 0 when all is done, 1 when something failed, 2 for wrong usage."""
    from roomshape.cli.common import complain

    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A legacy console cannot show every file name.
    # Loading only the subcommand that runs keeps the start short.
    names = arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS
    try:
        build(names)(arguments, prog_name="roomshape")
    except (RoomshapeError, OSError) as error:
        from roomshape.batch.messages import describe

        complain(describe(error))
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        extra = next((extra for extra, modules in EXTRA_MODULES.items() if module in modules.split()), None)
        if extra is None:
            raise
        complain(f'this needs {module}; install it with: pip install "roomshape[{extra}]"')
    sys.exit(1)
