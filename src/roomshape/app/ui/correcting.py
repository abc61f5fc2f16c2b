"""The main page: the folder's rooms, and one of them open for correction."""

from functools import partial
from urllib.parse import urlencode

from nicegui import ui
from nicegui.events import GenericEventArguments

from roomshape.app.catalogue import Entry
from roomshape.app.editing.gestures import Tool
from roomshape.app.session import Session
from roomshape.app.ui.downloads import download_menu
from roomshape.app.ui.editor import Editor
from roomshape.app.ui.elements import Dropzone, icon_button, reporting, text_button, warn
from roomshape.app.ui.inspector import Inspector
from roomshape.app.ui.library import Library
from roomshape.app.ui.shortcuts import Shortcut, listen_for
from roomshape.app.workspace import Workspace
from roomshape.lengths import Units

TOOLS: dict[Tool, tuple[str, str]] = {
    "corner": ("Corner", "sym_o_polyline"),
    "doors": ("Door", "sym_o_door_front"),
    "windows": ("Window", "sym_o_window"),
    "opening": ("Opening", "sym_o_width"),
}
ARROWS = {"arrowleft": (-1, 0), "arrowright": (1, 0), "arrowup": (0, -1), "arrowdown": (0, 1)}
# There the list covers the room, so it makes way.
PICKED_ON_TABLET = "(event) => innerWidth < 1200 && event.target.closest('.room') && emit()"
PICK_FILES = "() => document.getElementById('upload').click()"


class CorrectingPage:
    def __init__(self, workspace: Workspace, entries: list[Entry], name: str | None, units: Units) -> None:
        self.workspace, self.editor = workspace, Editor(workspace, units, self._refresh)
        self._address, self._measuring = "", False
        self._dropzone = Dropzone().on("added", self._added).on("refused", lambda e: warn(e.args["cause"]))
        self._dropzone.props.update({"options": {}, "limit-mb": workspace.max_upload_mb})
        with ui.element("aside").classes("library") as self._drawer:
            self._upload_buttons()
            self.library = Library(entries, self._open, self._rescan, self._measure_all)
        self._drawer.on("click", lambda: self._drawer.classes(remove="toggled"), js_handler=PICKED_ON_TABLET)
        self._header(any(entry.relabelled_by for entry in entries))
        with ui.element("div").classes("workbench") as self._workbench:
            self._toolbar()
            self.editor.build()
            self.inspector = Inspector(self.editor, self._accept)
        with ui.element("div").classes("welcome") as self._welcome:
            ui.icon("sym_o_panorama_photosphere")
            ui.label("Drop in panoramas or photos").classes("title")
            ui.label("Each is measured on this machine, and kept in the folder with its result.").classes(
                "hint"
            )
            text_button("Choose images", icon="upload", main=True).on("click", js_handler=PICK_FILES)
            if waiting := sum(entry.state == "unmeasured" for entry in entries):
                text_button(f"Measure the {waiting:,} in the folder", self._measure_all)
        self._help = listen_for(self._shortcuts(), lambda: self.editor.session is not None)
        ui.timer(1, self.editor.catch_up, immediate=False)
        session = None
        with reporting(workspace):
            name = name or next((e.name for e in entries if e.state in ("predicted", "corrected")), None)
            session = Session(workspace.store, name) if name else None
        self.editor.open(session)

    def _header(self, can_relabel: bool) -> None:
        with ui.header().classes("bar"):
            icon_button("menu", "Rooms", lambda: self._drawer.classes(toggle="toggled"))
            ui.label("roomshape").classes("brand")
            self._title = ui.label().classes("room-name")
            self._saved = ui.label().classes("saved")
            ui.space()
            if can_relabel:
                text_button("Relabel", icon="sym_o_content_cut").props("href=/relabel")
            units = ui.toggle({"metric": "m", "imperial": "ft"}, value=self.editor.units).props(
                "no-caps unelevated"
            )
            units.on_value_change(lambda event: self._set_units(event.value))
            icon_button("sym_o_keyboard", "Shortcuts (?)", lambda: self._help.open())
            icon_button("sym_o_api", "HTTP API").props("href=/docs")
            self._download = download_menu(self.editor)

    def _upload_buttons(self) -> None:
        def set_options() -> None:
            self._dropzone.props["options"] = {
                key: field.value for key, field in fields.items() if field.value
            }

        with ui.element("div").classes("line library-head"):
            text_button("Add images", icon="upload").classes("grow").on("click", js_handler=PICK_FILES)
            with icon_button("tune", "Options for new images"), ui.menu().classes("options"):
                ui.label("For the next images. Leave empty to have them found.").classes("hint")
                kinds = {"equirectangular": "Panorama", "perspective": "Photo"}
                fields: dict[str, ui.input | ui.select] = {
                    "camera_height": ui.input("Camera height", placeholder="1.45 m"),
                    "fov": ui.input("Field of view in degrees"),
                    "projection": ui.select(kinds, label="Kind of image", clearable=True),
                }
                for field in fields.values():
                    field.props("dense outlined").on_value_change(set_options)

    def _toolbar(self) -> None:
        editor = self.editor
        with ui.element("div").classes("toolbar"):
            self._undo = icon_button("undo", "Undo (Ctrl+Z)", editor.undo)
            self._redo = icon_button("redo", "Redo (Ctrl+Shift+Z)", editor.redo)
            ui.separator().props("vertical")
            self._tools = {}
            for tool, (label, icon) in TOOLS.items():
                button = ui.button(label, icon=icon, color=None, on_click=partial(self._arm, tool))
                self._tools[tool] = button.props("flat dense no-caps").tooltip(f"Add on a wall ({label[0]})")
            ui.separator().props("vertical")
            self._snap = ui.switch("Square", value=True, on_change=lambda e: setattr(editor, "snap", e.value))
            self._snap.props("dense").tooltip(
                "Keep walls square (S). Hold Shift while dragging for the opposite."
            )
            self._prompt = ui.label("Now click a wall").classes("prompt")
            ui.space()
            icon_button("chevron_left", "Previous room (P)", partial(self._step, -1))
            icon_button("chevron_right", "Next room (N)", partial(self._step, 1))

    def _shortcuts(self) -> list[Shortcut]:
        editor = self.editor
        nudges = {
            prefix + key: partial(editor.nudge, x * cm, y * cm)
            for key, (x, y) in ARROWS.items()
            for prefix, cm in (("", 1), ("shift+", 10))
        }
        redo = dict.fromkeys(["ctrl+shift+z", "ctrl+y"], editor.redo)
        return [
            Shortcut("E", "Enclosed or extended", {"e": editor.toggle_layout}),
            Shortcut(
                "1 to 9",
                "Open or close that opening",
                {str(i + 1): partial(editor.toggle_opening, i) for i in range(9)},
            ),
            Shortcut(
                "C, D, W, O",
                "Add a corner, door, window or opening",
                {label[0].lower(): partial(self._arm, tool) for tool, (label, _) in TOOLS.items()},
            ),
            Shortcut("Double-click", "Add a corner on that wall", {}),
            Shortcut(
                ", and .",
                "Select the previous or next part",
                {",": partial(editor.select_next, -1), ".": partial(editor.select_next, 1)},
            ),
            Shortcut("Arrows", "Move the selection 1 cm; with Shift, 10 cm", nudges),
            Shortcut(
                "Delete",
                "Remove the selection",
                dict.fromkeys(["delete", "backspace"], editor.remove_selected),
            ),
            Shortcut("Esc", "Select nothing", {"escape": partial(editor.select, None)}),
            Shortcut("S", "Square snapping on or off", {"s": lambda: self._snap.set_value(not editor.snap)}),
            Shortcut("Shift + drag", "The opposite, for one drag", {}),
            Shortcut("L", "Type a known length", {"l": self.inspector.focus_length}),
            Shortcut("Ctrl+Z", "Undo; with Shift, redo", {"ctrl+z": editor.undo, **redo}),
            Shortcut("A", "Looks right: mark as corrected, and go on", {"a": self._accept}),
            Shortcut(
                "N, P", "Next or previous room", {"n": partial(self._step, 1), "p": partial(self._step, -1)}
            ),
        ]

    def _refresh(self) -> None:
        editor, session = self.editor, self.editor.session
        corrected = bool(session and session.room.corrected)
        for element in (self._workbench, self._download):
            element.set_visibility(session is not None)
        self._welcome.set_visibility(session is None)
        self._title.text = session.name[: -len(".json")] if session else ""
        self._saved.text = "Saved" if corrected else ""
        self._saved.props["data-revision"] = session.revision if session else ""
        self._undo.set_enabled(bool(session and session.past))
        self._redo.set_enabled(bool(session and session.future))
        self._prompt.set_visibility(editor.tool is not None)
        for tool, button in self._tools.items():
            button.props["aria-pressed"] = tool == editor.tool
        self.library.show(session.name if session else None, corrected)
        self.inspector.refresh()
        query = {"room": session and session.name, "units": editor.units != "metric" and editor.units}
        address = "/?" + urlencode({key: value for key, value in query.items() if value})
        if address != self._address:
            self._address = address
            ui.navigate.history.replace(address)
            ui.page_title(f"{self._title.text} · roomshape" if session else "roomshape")

    def _arm(self, tool: Tool) -> None:
        self.editor.select(None, None if tool == self.editor.tool else tool)

    def _set_units(self, units: Units) -> None:
        self.editor.units = units
        self.editor.refresh()

    async def _open(self, entry: Entry) -> None:
        workspace, name = self.workspace, entry.name
        with self._workbench, reporting(workspace):  # The row that was clicked is about to be redrawn.
            if entry.state == "unmeasured":
                ui.notify(f"Measuring {name}", timeout=1000)
                name = await workspace.queue.run(partial(workspace.measure, name))
                await self._rescan()
            self.editor.open(Session(workspace.store, name))

    async def _measure_all(self) -> None:
        """Goes on for as long as the tab is open."""
        if self._measuring:
            return
        workspace, self._measuring = self.workspace, True
        names = [entry.name for entry in self.library.entries if entry.state == "unmeasured"]
        with self._workbench:
            progress = ui.notification(spinner=True, timeout=None)
            for number, name in enumerate(names, 1):
                progress.message = f"Measuring {number:,} of {len(names):,}"
                with reporting(workspace):
                    await workspace.queue.run(partial(workspace.measure, name))
                if self._workbench.is_deleted:
                    return
            progress.dismiss()
        self._measuring, self.library.entries = False, []  # So that the new order is taken as it is.
        await self._rescan()
        if self.editor.session is None:
            await self._step(1)

    async def _step(self, step: int) -> None:
        if entry := self.library.neighbour(step):
            await self._open(entry)
        else:
            with self._workbench:
                ui.notify("This is the last room." if step > 0 else "This is the first room.")

    async def _accept(self) -> None:
        with self._workbench:
            self.editor.apply(lambda room: room)
            if self.editor.session and self.editor.room.corrected:
                await self._step(1)

    async def _rescan(self) -> None:
        self.library.merge(await self.workspace.viewing.run(self.workspace.catalogue.entries))

    async def _added(self, event: GenericEventArguments) -> None:
        if event.args["first"]:
            await self._open(Entry(event.args["name"], "predicted"))
        await self._rescan()
