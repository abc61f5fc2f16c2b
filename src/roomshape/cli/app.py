"""`roomshape app`: the browser app and the HTTP API."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roomshape.cli.common import DeviceOption, ModelOption, load_estimator, note

if TYPE_CHECKING:
    from roomshape.app.workspace import Workspace


def app(
    folder: Annotated[
        Path,
        typer.Argument(file_okay=False, help="Results and images. Uploads and corrections are saved here."),
    ] = Path("roomshape-rooms"),
    images: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, metavar="FOLDER", help="Where else the results' pictures may be read from."
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="On any address but loopback, a token is needed.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8360,
    token: Annotated[
        str | None, typer.Option(envvar="ROOMSHAPE_TOKEN", help="Default: a new one, where one is needed.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another host name to answer to, with a token.")
    ] = None,
    max_upload_mb: Annotated[int, typer.Option(min=1, metavar="N", help="The largest upload.")] = 200,
    queue: Annotated[int, typer.Option(min=1, metavar="N", help="How many requests may wait at once.")] = 32,
    browser: Annotated[bool, typer.Option(help="Open the page, when started from a terminal.")] = True,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """See, choose and correct rooms in the browser, and serve the HTTP API."""
    from roomshape.app import server
    from roomshape.app.folder import Folder
    from roomshape.app.guard import Access
    from roomshape.app.workspace import Workspace

    if not folder.exists() and folder != Path("roomshape-rooms"):
        note(f"{folder} does not exist yet; the first upload will make it")
    with server.listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        access = Access.for_address(address, token, allow_host or ())
        workspace = Workspace(
            Folder(folder, images or ()), load_estimator(model, device), max_upload_mb, queue
        )
        _ask_for_pictures(workspace)
        link = server.link_to(address, port, access)
        note(f"Rooms are saved in {workspace.folder.root}. Stop with Ctrl+C.")
        print(link, flush=True)
        if browser and sys.stdout.isatty():
            typer.launch(link)
        with suppress(KeyboardInterrupt):
            server.serve(workspace, access, listener)


def _ask_for_pictures(workspace: "Workspace") -> None:
    """`predict -o OUT` leaves the pictures outside OUT, where the app may look only if the user says so."""
    named = {entry.picture for entry in workspace.catalogue.entries() if entry.picture}
    outside = sorted(path for path in named if not workspace.folder.allows(path))
    if not outside:
        return
    parents = sorted({path.parent for path in outside})
    common = parents[0] if len({path.anchor for path in parents}) > 1 else os.path.commonpath(parents)
    note(f"The results name {len(outside)} picture(s) outside the folder, below {common}.")
    if sys.stdin.isatty() and typer.confirm("Let the app read those pictures?", True, err=True):
        workspace.folder.pictures += [path.resolve() for path in outside]
    else:
        note("They are not shown unless --images names their folder.")
