"""The plan as shapes. Its units are centimetres on the page, with y down."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from roomshape.app.editing.annexes import Parts
from roomshape.app.editing.gestures import Handle, rings_shown
from roomshape.app.editing.validity import at_camera
from roomshape.app.ui.shapes import Shape, mark, path, picked
from roomshape.export.plan.sheet import Sheet as PrintedSheet
from roomshape.export.subject import Subject
from roomshape.export.walls import THICKNESS_M, masonry, rings_of
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats
from roomshape.lengths import Units
from roomshape.room import Room

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Sheet:
    """How the plan frame lies on the page: turned as on the printed plan."""

    turn_rad: float

    @classmethod
    def for_room(cls, room: Room) -> Self:
        cos, sin = PrintedSheet.fit(Subject.of(room)).rotation[:, 0]
        return cls(float(np.arctan2(sin, cos)))

    @property
    def _matrix(self) -> Floats:
        cos, sin = np.cos(self.turn_rad), np.sin(self.turn_rad)
        return np.array([[cos, sin], [sin, -cos]])  # Its own inverse.

    def page(self, points_m: Floats) -> Floats:
        return np.asarray(points_m @ self._matrix * 100)

    def plan(self, points_cm: Floats) -> Floats:
        return np.asarray(points_cm @ self._matrix / 100)

    def box(self, corners_m: Floats, earlier: Box | None = None) -> Box:
        """What to show. The earlier box stays while it suits, so that an edit does not shift the plan."""
        corners_cm = self.page(corners_m)
        low, size = corners_cm.min(axis=0), np.ptp(corners_cm, axis=0)
        if earlier is not None:
            inside = (low > earlier[:2]).all() and (low + size < np.add(earlier[:2], earlier[2:])).all()
            if inside and (size / earlier[2:]).max() > 0.7:
                return earlier
        margin = 0.06 * size.max() + 100 * THICKNESS_M
        return (*(low - margin).tolist(), *(size + 2 * margin).tolist())


def plan_shapes(room: Room, sheet: Sheet, units: Units, selected: Handle | None) -> list[Shape]:
    subject, parts, page = Subject.of(room, units=units), Parts.of(room), sheet.page
    shown = subject.layout
    shapes = [path([page(a.beyond.corners)], "beyond", closed=True) for a in parts.annexes if a.beyond]
    shapes.append(path([page(shown.corners)], "floor", closed=True))
    shapes.append(path(map(page, rings_of(masonry(shown, subject.walls))), "masonry", closed=True))
    shapes += [path([page(np.array(a.opening.ends_m))], "mouth") for a in parts.annexes]
    shapes += camera_shapes(sheet)
    shapes += _dimensions(subject, sheet)
    dots = []
    for annex, ring in rings_shown(room, parts).items():
        corners_cm = page(ring.corners)
        for index, wall in enumerate(ring.walls):
            handle, corner = Handle("wall", index, annex), Handle("corner", index, annex)
            if wall.kind == "wall" or (annex is None and wall.kind == "opening"):
                edge_cm = corners_cm[[index, (index + 1) % len(corners_cm)]]
                shapes.append(path([edge_cm], picked("grip", handle, selected), handle))
            if not at_camera(ring.corners[index]):
                dots.append(mark(corners_cm[index], picked("corner", corner, selected), corner))
    for group in ("doors", "windows"):
        for index, fixture in enumerate(getattr(room, group)):
            handle, ends_cm = Handle(group, index), page(np.array(fixture.ends_m))
            shapes += [
                path([ends_cm], f"{group} leaf"),
                path([ends_cm], picked("grip", handle, selected), handle),
            ]
            if handle == selected:
                dots[:0] = [
                    mark(ends_cm[end], f"end {group}", Handle(group, index, end=end)) for end in (0, 1)
                ]
    for index, annex_part in enumerate(parts.annexes):
        middle_m = np.mean(annex_part.opening.ends_m, axis=0)
        edge = polygons.edges_under(parts.base.corners, middle_m[None])[0][0]
        x, y = page(polygons.edge_vectors(parts.base.corners)[edge]) / (100 * parts.base.walls[edge].length_m)
        shapes.append(
            opening_mark(page(middle_m), index, annex_part.opening.open) | {"shift": [22 * y, -18 * x]}
        )
    return shapes + dots[::-1]  # Where corners coincide, the room's own is on top.


def _dimensions(subject: Subject, sheet: Sheet) -> list[Shape]:
    """Each wall's number and length, outside it. A short wall gets only its number."""
    marks, edges_m = [], polygons.edge_vectors(subject.layout.corners)
    juts_in = polygons.cross(np.roll(edges_m, 1, axis=0), edges_m) < 0
    longest_m = max(wall.length_m for wall in subject.layout.walls)
    for run in subject.walls:
        outward, middle_m = sheet.page(run.outward) / 100, run.length_m / 2
        at_m, label = run.at(middle_m, THICKNESS_M), {"shift": (12 * outward).tolist()}
        if run.length_m > 0.16 * longest_m:
            turn_deg = (
                np.degrees(np.arctan2(outward[1], outward[0])) + 195
            ) % 180 - 105  # Never upside down.
            label |= {"text": subject.wall_dimension(run), "turn": turn_deg}
        elif juts_in[[run.index, (run.index + 1) % len(juts_in)]].any():  # Outside, two numbers would meet.
            at_m, label = run.at(middle_m), {"shift": (-12 * outward).tolist()}
        marks.append(mark(sheet.page(at_m), "dimension", number=run.number, **label))
    return marks


def opening_mark(at: Floats, index: int, is_open: bool) -> Shape:
    return mark(at, "tag opening" + " open" * is_open, Handle("opening", index), text=f"O{index + 1}")


def camera_shapes(sheet: Sheet) -> list[Shape]:
    """A dot, and a wedge towards the middle of the picture."""
    wedge_m = np.vstack([[0, 0], polygons.points_at(np.linspace(-0.5, 0.5, 7), 0.45)])
    return [path([sheet.page(wedge_m)], "gaze", closed=True), mark(np.zeros(2), "camera")]
