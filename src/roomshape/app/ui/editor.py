"""The three linked views of one room, and what gestures in them do."""

from collections.abc import Callable
from itertools import count
from urllib.parse import urlencode

import numpy as np
from nicegui import ui

from roomshape.app.editing import gestures, outline
from roomshape.app.editing.annexes import Parts
from roomshape.app.editing.gestures import Handle, Tool
from roomshape.app.editing.validity import RefusedEditError
from roomshape.app.session import Session
from roomshape.app.ui.elements import Board, Gesture, Model, missing_picture, picture_scene, reporting, warn
from roomshape.app.ui.picture_shapes import picture_shapes
from roomshape.app.ui.plan_shapes import Box, Sheet, plan_shapes
from roomshape.app.workspace import EXPECTED_ERRORS, Workspace
from roomshape.export.subject import Subject
from roomshape.geometry.sphere import Floats
from roomshape.lengths import Units
from roomshape.room import Room

LEGEND = {
    "boundary": "Shown layout",
    "other": "Other layout",
    "ambiguous": "Ambiguous",
    "doors": "Door",
    "windows": "Window",
}
_epochs = count()  # A new one whenever a handle in the browser may have come to mean another part.


class Editor:
    """`on_change` is called whenever the room, the selection or the tool has changed."""

    def __init__(self, workspace: Workspace, units: Units, on_change: Callable[[], None]) -> None:
        self.workspace, self.units, self._on_change = workspace, units, on_change
        self.session: Session | None = None
        self.selected: Handle | None = None
        self.tool: Tool | None = None
        self.snap = True
        self._epoch, self._sheet = next(_epochs), Sheet(0.0)
        self._box: Box | None = None
        self._preview: Room | None = None

    def build(self) -> None:
        with ui.element("section").classes("view picture") as self._frame:
            self._picture = Board(lambda gesture: self._gesture(gesture, in_picture=True))
            self._notice = ui.label().classes("notice")
            with ui.element("div").classes("legend"):
                for style, meaning in LEGEND.items():
                    ui.label(meaning).classes(style)
        with ui.element("section").classes("view plan"):
            self._plan = Board(lambda gesture: self._gesture(gesture, in_picture=False), padding_px=16)
            ui.label("Plan").classes("caption")
        with ui.element("section").classes("view solid"):
            self._model = Model().on(
                "pick", lambda e: self._tap_wall(np.array([e.args["x_m"], e.args["y_m"]]))
            )
            ui.label("3D").classes("caption")

    @property
    def room(self) -> Room:
        assert self.session is not None
        return self.session.room

    def open(self, session: Session | None) -> None:
        self.session, self.selected, self.tool, self._box = session, None, None, None
        self._epoch = next(_epochs)
        if session:
            self._sheet = Sheet.for_room(session.room)
        self.refresh()

    def apply(self, edit: Callable[[Room], Room]) -> bool:
        """Make an edit and save it, or say why not. Returns whether it was saved."""
        return self._change(lambda session: session.commit(edit(session.room)))

    def undo(self) -> None:
        self._change(Session.undo)

    def redo(self) -> None:
        self._change(Session.redo)

    def catch_up(self) -> None:
        """Follow what another tab or program has saved. A file that is gone is reported by the next save."""
        try:
            changed = self.session is not None and self.session.catch_up()
        except EXPECTED_ERRORS:
            return
        if changed:
            self.open(self.session)
            ui.notify("This room was changed elsewhere. You are seeing the saved room.")

    def select(self, handle: Handle | None, tool: Tool | None = None) -> None:
        self.selected, self.tool = handle, tool
        self.refresh()

    def select_next(self, step: int) -> None:
        """Go round the corners, walls, doors and windows without a pointer."""
        rings = gestures.rings_shown(self.room).items()
        parts = [
            Handle(k, i, annex)
            for annex, ring in rings
            for i in range(len(ring.walls))
            for k in ("corner", "wall")
        ]
        parts += [Handle(k, i) for k in ("doors", "windows") for i in range(len(getattr(self.room, k)))]
        self.select(parts[(parts.index(self.selected) + step) % len(parts) if self.selected in parts else 0])

    def toggle_opening(self, index: int) -> None:
        annexes = Parts.of(self.room).annexes
        if index < len(annexes):
            self.apply(lambda room: outline.set_open(room, not annexes[index].opening.open, index))

    def toggle_layout(self) -> None:
        if Parts.of(self.room).annexes:
            self.apply(lambda room: outline.set_open(room, "chosen" not in room.layouts))

    def remove_selected(self) -> None:
        if handle := self.selected:
            self.apply(lambda room: gestures.removed(room, handle))

    def nudge(self, right_cm: float, down_cm: float) -> None:
        if handle := self.selected:
            from_m, by_m = (
                gestures.place_of(self.room, handle)[0],
                self._sheet.plan(np.array([right_cm, down_cm])),
            )
            snap = (
                self.snap and handle.kind == "corner"
            )  # A snapping wall would never leave its neighbour's line.
            self.apply(lambda room: gestures.dragged_in_plan(room, handle, from_m, from_m + by_m, snap))

    def refresh(self) -> None:
        self._preview = None
        if self.session:
            room = self.room
            self._box = self._sheet.box(room.layout().corners, self._box)
            self._notice.text = missing_picture(self.workspace, room)
            self._frame.style(f"--proportion: {max(room.image.width / room.image.height, 1.5):.3f}")
            self._draw(room, self.selected)
            url = "/model?" + urlencode({"name": self.session.name, "revision": self.session.revision[:16]})
            self._model.show(
                subject=self.session.name, url=url, turn=self._sheet.turn_rad, highlight=self._highlight()
            )
        self._on_change()

    def _draw(self, room: Room, selected: Handle | None) -> None:
        assert self.session is not None
        name, epoch = self.session.name, self._epoch
        self._picture.show(
            **picture_scene(self.workspace, name, room), epoch=epoch, shapes=picture_shapes(room, selected)
        )
        self._plan.show(
            subject=name,
            box=self._box,
            epoch=epoch,
            shapes=plan_shapes(room, self._sheet, self.units, selected),
        )

    def _highlight(self) -> list[list[float]]:
        """Two triangles over the selected part, in the model's frame."""
        if (handle := self.selected) is None:
            return []
        ends_m = gestures.place_of(self.room, handle)
        heights_m = 0.0, Subject.of(self.room).wall_height_m
        if handle.kind in ("doors", "windows"):
            fixture = getattr(self.room, handle.kind)[handle.index]
            heights_m = fixture.bottom_m, fixture.top_m
        elif handle.kind == "corner":
            ends_m = ends_m + np.outer([-1, 1], self._sheet.plan(np.array([5.0, 0.0])))
        quad = [[x, z, -y] for x, y in ends_m.tolist() for z in heights_m]
        return quad[:3] + quad[1:]

    def _change(self, step: Callable[[Session], None]) -> bool:
        assert self.session is not None
        before, saved = self.room, False
        with reporting(self.workspace):
            step(self.session)
            saved = True
        if not gestures.same_parts(before, self.room):
            self.selected, self._epoch = None, next(_epochs)
        if self.room.camera.height_m != before.camera.height_m:
            self._box = None
        self.refresh()
        return saved

    def _gesture(self, gesture: Gesture, *, in_picture: bool) -> None:
        if self.session is None or gesture.epoch != self._epoch:
            if gesture.phase == "drop":
                warn("The room changed while you dragged, so your last change was not saved.")
            return
        handle, end = gesture.handle, np.array(gesture.end)
        if gesture.phase == "cancel":
            self.refresh()
        elif handle and gesture.phase in ("drag", "drop"):
            self._drag(gesture, handle, in_picture)
        elif handle and handle.kind == "opening":
            self.toggle_opening(handle.index)
        elif gesture.phase == "tap" and self.tool is None and (handle or not in_picture):
            self.select(handle and handle.whole)
        else:
            with reporting(self.workspace):
                point_m = gestures.wall_point_seen_at(self.room, end) if in_picture else self._sheet.plan(end)
                if gesture.phase == "double" and self.selected and self.selected.kind == "wall":
                    self.tool = "corner"
                if gesture.phase == "tap" or self.tool:
                    self._tap_wall(point_m)

    def _tap_wall(self, point_m: Floats) -> None:
        if self.tool is None:
            return self.select(gestures.wall_near(self.room, point_m))
        with reporting(self.workspace):
            room, handle = gestures.added(self.room, self.tool, point_m)
            self.select(handle if self.apply(lambda _: room) else None)

    def _drag(self, gesture: Gesture, handle: Handle, in_picture: bool) -> None:
        """Dropped where it cannot go, a part stays at the last place where it could."""
        points, snap = np.array([gesture.start, gesture.end]), self.snap != gesture.free
        try:
            if in_picture:
                self._preview = gestures.dragged_in_picture(self.room, handle, points[0], points[1], snap)
            else:
                from_m, to_m = self._sheet.plan(points)
                self._preview = gestures.dragged_in_plan(self.room, handle, from_m, to_m, snap)
        except RefusedEditError as error:
            if gesture.phase == "drop":
                ui.notify(str(error))
        if (preview := self._preview) is None:
            return
        self.selected = handle.whole if gestures.same_parts(self.room, preview) else None
        if gesture.phase == "drag":
            self._draw(preview, self.selected)
        else:
            self.apply(lambda _: preview)
