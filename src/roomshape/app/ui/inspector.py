"""The panel beside the views: the room's figures, its layout, its scale, and the selected part."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
from nicegui import ui

from roomshape.app.editing import fixtures, gestures, outline
from roomshape.app.editing.annexes import Parts
from roomshape.app.ui.editor import Editor
from roomshape.app.ui.elements import icon_button, text_button
from roomshape.estimation import scale
from roomshape.export.subject import Subject
from roomshape.geometry import polygons
from roomshape.lengths import format_area, format_length, parse_length_m
from roomshape.room import Layout, Room

IN_PART = " (part)"
Typed = Callable[[Room, float], Room]


class Inspector:
    def __init__(self, editor: Editor, on_accept: Callable[[], object]) -> None:
        self.editor, self._on_accept = editor, on_accept
        self._panel = ui.element("aside").classes("inspector")
        self._length: ui.input | None = None

    def refresh(self) -> None:
        self._panel.clear()
        if self.editor.session:
            subject = Subject.of(self.editor.room, units=self.editor.units)
            for section in (self._figures, self._layout, self._selection, self._scale, self._ceiling):
                with self._panel, ui.element("section"):
                    section(subject)
            with self._panel, ui.element("section").classes("accept"):
                text_button("Looks right, next room", self._on_accept, "check").tooltip(
                    "Mark as corrected (A)"
                )

    def focus_length(self) -> None:
        if self._length:
            self._length.run_method("focus")

    def _figures(self, subject: Subject) -> None:
        room, layout, units, tolerance = subject.room, subject.layout, subject.units, subject.tolerance
        if layout.area_m2 is None or layout.perimeter_m is None:
            ui.label("Part of a room").classes("area")
            ui.label("The picture does not show enough for an area.").classes("hint")
        else:
            ui.label(format_area(layout.area_m2, units, tolerance)).classes("area")
            _figure("Perimeter", format_length(layout.perimeter_m, units, tolerance))
        if room.ceiling_height_m is not None:
            _figure("Ceiling", format_length(room.ceiling_height_m, units, scale.ceiling_tolerance(room)))
        _figure("Confidence", "Corrected" if room.corrected else f"{room.confidence:.0%}")

    def _layout(self, subject: Subject) -> None:
        editor, annexes = self.editor, Parts.of(subject.room).annexes
        _heading("Layout")
        opened = [annex.opening.open for annex in annexes if annex.beyond]
        if not opened:
            ui.label("There is no opening, so there is one layout.").classes("hint")
        else:
            value = "Extended" if all(opened) else None if any(opened) else "Enclosed"
            choice = ui.toggle(["Enclosed", "Extended"], value=value).props("no-caps unelevated spread")
            choice.on_value_change(
                lambda e: editor.apply(lambda r: outline.set_open(r, e.value == "Extended"))
            )
        for index, annex in enumerate(annexes):
            with ui.element("div").classes("line"):
                switch = ui.switch(f"Opening {index + 1}", value=annex.opening.open).props("dense")
                switch.on_value_change(partial(editor.toggle_opening, index)).set_enabled(
                    annex.beyond is not None
                )
                ui.label(subject.dimension(annex.opening.width_m)).classes("hint push")
                wall_up = partial(outline.remove_opening, opening=index)
                icon_button("sym_o_delete", f"Wall up opening {index + 1}", partial(editor.apply, wall_up))

    def _selection(self, subject: Subject) -> None:
        handle = self.editor.selected
        if handle is None or handle.kind not in ("corner", "doors", "windows"):
            return
        with ui.element("div").classes("line"):
            _heading(
                "Corner" if handle.kind == "corner" else f"{handle.kind[:-1].title()} {handle.index + 1}"
            )
            icon_button("sym_o_delete", "Remove (Delete)", self.editor.remove_selected).classes("push")
        if handle.kind != "corner":
            fixture = getattr(subject.room, handle.kind)[handle.index]
            resized = partial(fixtures.resize_fixture, group=handle.kind, index=handle.index)
            _figure("Width", subject.dimension(fixture.width_m))
            with ui.element("div").classes("line"):
                self._field("Sill", fixture.bottom_m, lambda room, m: resized(room, bottom_m=m))
                self._field("Head", fixture.top_m, lambda room, m: resized(room, top_m=m))

    def _scale(self, subject: Subject) -> None:
        _heading("Scale")
        names = {wall.index: _wall_name(subject.layout, wall.index) for wall in subject.walls}
        known: dict[str, Typed] = {name: partial(_with_wall, index) for index, name in names.items()}
        if subject.room.ceiling_height_m is not None:
            known["Ceiling height"] = scale.with_ceiling_height
        known["Camera height"] = scale.with_camera_height
        whole = [name for name in known if not name.endswith(IN_PART)]
        selected = names.get(self._selected_edge(subject), whole[0])

        def rescale() -> None:
            if typed := length.value.strip():
                self._enter(known[what.value], typed)

        with ui.element("div").classes("line"):
            what = ui.select(list(known), label="I know", value=selected)
            what.props("dense outlined options-dense")
            self._length = length = ui.input(
                "Length", placeholder="4.20 m" if subject.units == "metric" else "13' 9\""
            )
            length.props("dense outlined stack-label enterkeyhint=done").on("keydown.enter", rescale)
            icon_button("check", "Set the scale (Enter)", rescale)
        ui.label(subject.scale_note.replace(" m.", "\N{NO-BREAK SPACE}m.")).classes("hint")

    def _ceiling(self, subject: Subject) -> None:
        _heading("Ceiling line")
        self._field("Move the ceiling to", subject.room.ceiling_height_m, fixtures.set_ceiling)
        ui.label("Moves the line alone. A measured height goes under Scale.").classes("hint")

    def _field(self, label: str, length_m: float | None, edit: Typed) -> None:
        field = ui.input(label, value="" if length_m is None else format_length(length_m, self.editor.units))
        field.props("dense outlined").on("change", lambda event: self._enter(edit, str(event.args)))

    def _enter(self, edit: Typed, typed: str) -> None:
        units = self.editor.units
        is_zero = bool(re.fullmatch(r"\s*0[0.,]*\s*[a-z'\"]*\s*", typed))  # A sill may be on the floor.
        self.editor.apply(lambda room: edit(room, 0.0 if is_zero else parse_length_m(typed, units)))

    def _selected_edge(self, subject: Subject) -> int:
        """The selected wall's index in the layout shown; -1 if no wall is selected."""
        if (handle := self.editor.selected) is None or handle.kind != "wall":
            return -1
        ends_m = gestures.place_of(subject.room, handle)
        edges, gaps_m = polygons.edges_under(
            subject.layout.corners, np.linspace(ends_m[0], ends_m[1], 21)[1:-1]
        )
        return int(np.bincount(edges, weights=gaps_m < 0.01).argmax())


def _wall_name(layout: Layout, index: int) -> str:
    """A wall that runs out of view is longer than drawn, so its true length would give a false scale."""
    neighbours = layout.walls[index - 1], layout.walls[(index + 1) % len(layout.walls)]
    return f"Wall {index + 1}" + IN_PART * any(wall.kind == "unseen" for wall in neighbours)


def _with_wall(index: int, room: Room, length_m: float) -> Room:
    scaled = scale.with_wall_length(room, index, length_m)
    scale.checked(scaled.camera.height_m, "camera height")  # Betrays 42 typed for 4.2.
    return scaled


def _heading(text: str) -> None:
    ui.label(text).classes("heading")


def _figure(name: str, value: str) -> None:
    with ui.element("div").classes("line figure"):
        ui.label(name)
        ui.label(value).classes("push")
