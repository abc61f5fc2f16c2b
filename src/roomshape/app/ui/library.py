"""The list of a folder's rooms."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

from nicegui import ui

from roomshape.app.catalogue import Entry
from roomshape.app.ui.elements import icon_button, text_button

PAGE_ROWS = 30
STATES = {"unmeasured": "Not measured yet", "damaged": "Damaged file", "corrected": "Corrected"}


class Library:
    """Rows keep their places while they are corrected, so that "next" always means the row below."""

    def __init__(
        self,
        entries: list[Entry],
        on_open: Callable[[Entry], object],
        on_rescan: Callable[[], object],
        on_measure_all: Callable[[], object],
    ) -> None:
        self.entries, self._on_open = entries, on_open
        self._current: str | None = None
        self._page = 0
        with ui.element("div").classes("line library-head"):
            self._search = ui.input(placeholder="Find a room", on_change=lambda: self._turn_to(0))
            self._search.props("dense outlined debounce=150 aria-label='Find a room'")
            icon_button("refresh", "Read the folder again", on_rescan)
        self._measure = text_button("", on_measure_all).classes("measure-all")
        self._count = ui.label().classes("hint library-count")
        self._rows = ui.element("nav").classes("rooms")
        self._pager = ui.element("div").classes("line pager")
        self._draw()

    def merge(self, entries: list[Entry]) -> None:
        """Take a new reading of the folder. What is new comes first."""
        places = {
            entry.picture: i
            for i, entry in enumerate(self.entries)
            if entry.picture and entry.state == "unmeasured"
        }
        names = {entry.name: i for i, entry in enumerate(self.entries)}
        self.entries = sorted(
            entries, key=lambda e: names.get(e.name, places.get(e.picture, -1) if e.picture else -1)
        )
        self._draw()

    def show(self, name: str | None, corrected: bool) -> None:
        """Mark the open room, and turn to its page."""
        index = next((i for i, entry in enumerate(self.entries) if entry.name == name), None)
        stale = index is not None and (self.entries[index].state == "corrected") != corrected
        if index is not None and stale:
            self.entries[index] = replace(
                self.entries[index], state="corrected" if corrected else "predicted"
            )
        if stale or name != self._current:
            self._current, found = name, [entry.name for entry in self._found()]
            self._turn_to(found.index(name) // PAGE_ROWS if name in found else self._page)

    def neighbour(self, step: int) -> Entry | None:
        found = [entry for entry in self._found() if entry.state != "damaged"]
        index = next((i + step for i, entry in enumerate(found) if entry.name == self._current), 0)
        return found[index] if 0 <= index < len(found) else None

    def _found(self) -> list[Entry]:
        wanted = (self._search.value or "").casefold().strip()
        return [entry for entry in self.entries if wanted in entry.name.casefold()]

    def _turn_to(self, page: int) -> None:
        self._page = page
        self._draw()

    def _draw(self) -> None:
        found = self._found()
        pages = max(1, -(-len(found) // PAGE_ROWS))
        page = min(self._page, pages - 1)
        self._count.text = f"{len(found):,} rooms, least confident first" if len(found) != 1 else "1 room"
        waiting = sum(entry.state == "unmeasured" for entry in self.entries)
        self._measure.set_text(f"Measure {waiting:,} new").set_visibility(waiting > 0)
        with self._rows.clear():
            for entry in found[page * PAGE_ROWS :][:PAGE_ROWS]:
                self._row(entry)
        with self._pager.clear():
            if pages > 1:
                icon_button("chevron_left", "Previous page", partial(self._turn_to, page - 1)).set_enabled(
                    page > 0
                )
                ui.label(f"{page + 1} of {pages}")
                icon_button("chevron_right", "Next page", partial(self._turn_to, page + 1)).set_enabled(
                    page + 1 < pages
                )

    def _row(self, entry: Entry) -> None:
        with (
            ui.element("button")
            .classes(f"room {entry.state}")
            .on("click", partial(self._on_open, entry), []) as row
        ):
            row.props["aria-current"] = entry.name == self._current
            url = f"/pictures/thumbnail?{urlencode({'name': entry.name})}"
            ui.element("span").classes("thumbnail").props["style"] = f"background-image: url('{url}')"
            with ui.element("span").classes("about"):
                ui.label(entry.title).classes("name").props["title"] = entry.title
                status = ui.label(STATES.get(entry.state) or f"{entry.confidence:.0%} confident").classes(
                    "status"
                )
                status.classes("low" if entry.state == "predicted" and (entry.confidence or 0) < 0.75 else "")
