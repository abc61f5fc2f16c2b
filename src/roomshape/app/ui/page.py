"""The pages, mounted beside the API."""

from pathlib import Path

from fastapi import FastAPI
from nicegui import app, ui

from roomshape.app.ui.correcting import CorrectingPage
from roomshape.app.ui.relabelling import RelabellingPage
from roomshape.app.workspace import Workspace

FAVICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    '<path d="M2 2h7v5h5v7H2z" fill="#d9f2ea" stroke="#0b7a63" stroke-width="2"/></svg>'
)
LISTING_TIMEOUT_S = 120


def mount_page(api: FastAPI, workspace: Workspace) -> None:
    """NiceGUI keeps its pages in a global, so this can be done once in a process."""
    app.colors(primary="#0b7a63", negative="#b3261e")
    ui.add_css(Path(__file__).with_name("style.css"), shared=True)

    @ui.page("/", response_timeout=LISTING_TIMEOUT_S)
    async def correct(room: str | None = None, units: str = "metric") -> None:
        entries = await workspace.viewing.run(workspace.catalogue.entries)
        CorrectingPage(workspace, entries, room, "imperial" if units == "imperial" else "metric")

    @ui.page("/relabel", response_timeout=LISTING_TIMEOUT_S)
    async def relabel() -> None:
        RelabellingPage(workspace, await workspace.viewing.run(workspace.catalogue.entries))

    ui.run_with(
        api,
        title="roomshape",
        favicon=FAVICON,
        language="en-US",
        tailwind=False,
        reconnect_timeout=30,  # A tab in the background keeps its undo steps.
        message_history_length=100,  # Each step of a drag is a message.
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
