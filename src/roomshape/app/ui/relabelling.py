"""Bi-Layout's relabelling step: go through the occluded rooms, and pick a proposal with one key."""

from functools import partial
from urllib.parse import urlencode

import numpy as np
from nicegui import ui

from roomshape.app.catalogue import Entry
from roomshape.app.session import Session
from roomshape.app.ui.elements import (
    Board,
    icon_button,
    missing_picture,
    picture_scene,
    reporting,
    text_button,
)
from roomshape.app.ui.picture_shapes import boundary
from roomshape.app.ui.plan_shapes import Sheet, camera_shapes
from roomshape.app.ui.shapes import path
from roomshape.app.ui.shortcuts import Shortcut, listen_for
from roomshape.app.workspace import Workspace
from roomshape.datasets.relabel import (
    MAX_PROPOSALS,
    Proposal,
    apply_choice,
    chosen_by,
    original_layout,
    propose,
)
from roomshape.geometry.polygons import signed_area


class RelabellingPage:
    def __init__(self, workspace: Workspace, entries: list[Entry]) -> None:
        occluded = sorted((entry for entry in entries if entry.relabelled_by), key=lambda entry: entry.name)
        self._workspace, self._names = workspace, [entry.name for entry in occluded]
        self._done = {e.name for e in occluded if e.relabelled_by == "person" or e.state == "corrected"}
        self._picked: list[Session] = []
        self._session: Session | None = None
        self._proposals: list[Proposal] = []
        self._index = 0
        with ui.header().classes("bar"):
            ui.label("roomshape").classes("brand")
            self._title = ui.label().classes("room-name")
            ui.space()
            self._progress = ui.label().classes("hint")
            icon_button("undo", "Take back the last choice (Ctrl+Z)", self._undo)
            icon_button("chevron_left", "Previous room (P)", partial(self._step, -1))
            icon_button("chevron_right", "Next room (N)", partial(self._step, 1))
            icon_button("sym_o_keyboard", "Shortcuts (?)", lambda: sheet.open())
            self._leave = text_button("Open in the editor")
        with ui.element("div").classes("relabelling") as self._stage:
            with ui.element("section").classes("view picture"):
                self._picture = Board(lambda _: None)
                self._notice = ui.label().classes("notice")
            ui.label("Which is the room that the camera stands in? Press its number.").classes("question")
            self._cards = ui.element("div").classes("proposals")
        with ui.element("div").classes("welcome") as self._end:
            ui.icon("sym_o_task_alt")
            ui.label("Every occluded room has your choice" if occluded else "Nothing to relabel").classes(
                "title"
            )
            ui.label("The command roomshape relabel prepares a data set for this page.").classes("hint")
        picks = {str(i + 1): partial(self._pick, i) for i in range(MAX_PROPOSALS)}
        sheet = listen_for(
            [
                Shortcut(
                    f"1 to {MAX_PROPOSALS}", "Save that proposal as the enclosed layout, and go on", picks
                ),
                Shortcut("0", "No cut", {"0": self._pick_no_cut}),
                Shortcut(
                    "N, P",
                    "Next or previous room",
                    {"n": partial(self._step, 1), "p": partial(self._step, -1)},
                ),
                Shortcut("Ctrl+Z", "Take back the last choice", {"ctrl+z": self._undo}),
            ]
        )
        self._open_next_undecided()

    def _open_next_undecided(self) -> None:
        onwards = [*range(self._index, len(self._names)), *range(self._index)]
        self._open(next((i for i in onwards if self._names[i] not in self._done), None))

    def _step(self, step: int) -> None:
        if self._names:
            self._open((self._index + step * self._stage.visible) % len(self._names))

    def _open(self, index: int | None) -> None:
        self._session, self._proposals = None, []
        if index is not None:
            self._index = index
            with self._stage, reporting(self._workspace):
                self._session = Session(self._workspace.store, self._names[index])
                self._proposals = propose(self._session.room)
        name = None if index is None else self._names[index]
        self._stage.set_visibility(name is not None)
        self._end.set_visibility(name is None)
        self._title.text = name[: -len(".json")] if name else ""
        self._progress.text = f"{len(self._done)} of {len(self._names)} chosen"
        self._leave.props["href"] = "/?" + urlencode({"room": name} if name else {})
        self._cards.clear()
        self._picture.props["scene"] = None
        if self._session:
            self._draw(self._session)

    def _draw(self, session: Session) -> None:
        room, sheet = session.room, Sheet.for_room(session.room)
        original = original_layout(room)
        self._notice.text = missing_picture(self._workspace, room)

        def preview(proposal: Proposal | None) -> None:
            shown = (apply_choice(room, proposal) if proposal else room).layouts.get("enclosed", original)
            shapes = [boundary(original, "other"), boundary(shown, "halo"), boundary(shown, "boundary")]
            self._picture.show(**picture_scene(self._workspace, session.name, room), epoch=0, shapes=shapes)

        preview(None)
        for index, proposal in enumerate(self._proposals):
            with self._cards, ui.element("button").classes("view proposal") as card:
                card.on("click", partial(self._pick, index), []).on(
                    "mouseenter", partial(preview, proposal), []
                )
                card.props["aria-current"] = (
                    abs(signed_area(proposal.corners_m) - signed_area(room.layout().corners)) < 1e-6
                )
                shapes = [
                    path([sheet.page(original.corners)], "beyond", closed=True),
                    path([sheet.page(proposal.corners_m)], "floor outlined", closed=True),
                    path([sheet.page(np.array(cut_m)) for cut_m in proposal.cuts_m], "cut"),
                ]
                Board().show(box=sheet.box(original.corners), shapes=shapes + camera_shapes(sheet))
                with ui.element("span").classes("line"):
                    ui.label(str(index + 1)).classes("key")
                    cuts = len(proposal.cuts_m)
                    ui.label({0: "No cut", 1: "1 cut"}.get(cuts, f"{cuts} cuts"))

    def _pick_no_cut(self) -> None:
        self._pick(
            next((i for i, proposal in enumerate(self._proposals) if not proposal.cuts_m), MAX_PROPOSALS)
        )

    def _pick(self, index: int) -> None:
        if (session := self._session) is None or index >= len(self._proposals):
            return
        with self._stage, reporting(self._workspace):
            session.commit(apply_choice(session.room, self._proposals[index]))
            self._picked.append(session)
            self._done.add(session.name)
            return self._open_next_undecided()
        self._open(self._index)

    def _undo(self) -> None:
        if not self._picked:
            return
        session = self._picked.pop()
        with self._stage, reporting(self._workspace):
            session.undo()
        if chosen_by(session.room) != "person" and not session.room.corrected:
            self._done.discard(session.name)
        self._open(self._names.index(session.name))
