"""The page's own three elements, and the small pieces that its parts share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlencode

from nicegui import ui
from nicegui.elements.scene import Scene  # noqa: F401  (registers the three.js module that model.js imports)
from pydantic import BaseModel, FiniteFloat

from roomshape.app.editing.gestures import Handle
from roomshape.app.editing.validity import RefusedEditError
from roomshape.app.store import ConflictError
from roomshape.app.workspace import EXPECTED_ERRORS, Workspace
from roomshape.room import Room


class Gesture(BaseModel):
    phase: Literal["tap", "double", "drag", "drop", "cancel"]
    handle: Handle | None
    start: tuple[FiniteFloat, FiniteFloat]
    end: tuple[FiniteFloat, FiniteFloat]
    free: bool  # Whether a key is held that suspends snapping.
    epoch: int  # That of the scene in which the gesture began.


class _Scenic(ui.element):
    def show(self, **scene: Any) -> None:
        self.props["scene"] = scene


class Board(_Scenic, component="board.js"):
    """A scene is a `box`, `shapes` and perhaps a `picture`. The zoom is reset when its `subject` changes."""

    def __init__(self, on_gesture: Callable[[Gesture], None] | None = None, padding_px: int = 0) -> None:
        super().__init__()
        self.props.update(padding=padding_px, fixed=on_gesture is None)
        if on_gesture:
            self.on("gesture", lambda event: on_gesture(Gesture.model_validate(event.args)))


class Model(_Scenic, component="model.js"):
    pass


class Dropzone(ui.element, component="dropzone.js"):
    pass


def picture_scene(workspace: Workspace, name: str, room: Room) -> dict[str, Any]:
    url = f"/pictures/view?{urlencode({'name': name})}" if workspace.folder.picture(room.image.path) else None
    return {"subject": name, "picture": url, "box": [-0.5, -0.5, room.image.width, room.image.height]}


def missing_picture(workspace: Workspace, room: Room) -> str:
    """Why the picture is not shown; empty if it is."""
    if workspace.folder.picture(room.image.path):
        return ""
    if room.image.path is None or workspace.folder.allows(Path(room.image.path)):
        return "The picture of this result is missing."
    return (
        "The picture is outside this folder. To see it, start the app with --images and the picture's folder."
    )


def icon_button(icon: str, hint: str, on_click: Callable[[], Any] | None = None) -> ui.button:
    button = ui.button(icon=icon, color=None, on_click=on_click).props("flat dense").classes("icon-button")
    button.props["aria-label"] = hint.partition(" (")[0]
    return button.tooltip(hint)


def text_button(
    text: str, on_click: Callable[[], Any] | None = None, icon: str | None = None, *, main: bool = False
) -> ui.button:
    return ui.button(text, on_click=on_click, icon=icon).props(
        "no-caps " + ("unelevated" if main else "outline")
    )


def warn(message: str) -> None:
    """For what must not be missed: it stays until it is dismissed."""
    ui.notify(message, type="negative", timeout=0, close_button="OK", multi_line=True)


@contextmanager
def reporting(workspace: Workspace) -> Iterator[None]:
    """Tell the user about what they can mend, and carry on."""
    try:
        yield
    except RefusedEditError as error:
        ui.notify(str(error))
    except ConflictError:
        warn(
            "This room was changed elsewhere, so your last change was not saved. This is the saved room now."
        )
    except EXPECTED_ERRORS as error:
        warn(workspace.explain(error))
