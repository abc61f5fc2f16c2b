"""Dimensions, wall numbers and tags, each put in the first place where it touches nothing else."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomshape.export.drawing import text_width_mm
from roomshape.export.plan.sheet import Sheet
from roomshape.export.subject import Subject
from roomshape.export.walls import THICKNESS_M, WallRun
from roomshape.geometry.sphere import Floats
from roomshape.lengths import format_area

LabelKind = Literal["dimension", "number", "tag", "area"]
TEXT_MM: dict[LabelKind, float] = {"dimension": 3.0, "number": 2.3, "tag": 2.3, "area": 4.0}
BUBBLE_MM, CAMERA_MM = 2.0, 1.5
FIRST_ROW_MM, ROW_MM, OVERSHOOT_MM = 10.0, 5.5, 1.0
# An outline of raw curves has hundreds of edges, of which only the long ones are lettered.
MAX_WALLS, LONG_WALL_MM = 64, 8.0


@dataclass(frozen=True)
class Label:
    kind: LabelKind
    text: str
    centre_m: Floats
    direction: Floats


@dataclass(frozen=True)
class Dimension:
    wall: WallRun
    out_m: float  # Of its line from the wall's face; negative inside the room.
    label: Label
    extensions_m: list[Floats]

    @property
    def line_m(self) -> Floats:
        return np.array([self.wall.at(0, self.out_m), self.wall.at(self.wall.length_m, self.out_m)])


class Annotation:
    """The lettering of one plan, in the plan frame. `ink` is what is drawn already."""

    def __init__(self, subject: Subject, sheet: Sheet, ink: list[BaseGeometry]) -> None:
        self.dimensions: list[Dimension] = []
        self.labels: list[Label] = []
        self._subject, self._sheet, self._mm = subject, sheet, sheet.mm
        self._floor = shapely.Polygon(subject.layout.corners_m)
        self._core = self._floor.buffer(-THICKNESS_M)
        self._body = self._floor.buffer(THICKNESS_M, join_style="mitre", mitre_limit=2)
        self._window = sheet.window
        camera = shapely.Point(0, 0).buffer(2.4 * CAMERA_MM * sheet.mm, quad_segs=3)
        self._ink = [*ink, self._floor.exterior, camera]
        self._texts: list[BaseGeometry] = [camera]
        self._dimension_lines: list[BaseGeometry] = []
        shapely.prepare([self._floor, self._core, self._body, self._window, *ink])

        walls = sorted(subject.walls, key=lambda wall: -wall.length_m)
        if len(walls) > MAX_WALLS:
            walls = [wall for wall in walls[:MAX_WALLS] if wall.length_m >= LONG_WALL_MM * sheet.mm]
        # Short walls have the fewest places for their numbers, so they choose first.
        for wall in reversed(walls):
            self._number(wall)
        for wall in walls:
            self._dimension(wall)
        for wall in walls:
            self._tags(wall)
        self._area()

    def _box(self, label: Label) -> shapely.Polygon:
        size_mm = TEXT_MM[label.kind]
        half_mm = (text_width_mm(label.text, size_mm) / 2 + 0.5, size_mm / 2)
        if label.kind == "number":
            half_mm = (BUBBLE_MM + 0.15, BUBBLE_MM + 0.15)
        x, y = label.direction
        corners_mm = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * half_mm @ [[x, y], [-y, x]]
        return shapely.Polygon(label.centre_m + corners_mm * self._mm)

    def _place(self, labels: Iterable[Label], avoid: Iterable[BaseGeometry] = ()) -> Label | None:
        taken = np.array([*self._texts, *self._ink, *avoid])
        for label in labels:
            box = self._box(label)
            if self._window.covers(box) and not shapely.intersects(taken, box).any():
                self._texts.append(box)
                self.labels.append(label)
                return label
        return None

    def _number(self, wall: WallRun) -> None:
        clear_m = (BUBBLE_MM + 1.2) * self._mm
        self._place(
            Label(
                "number", str(wall.number), wall.at(share * wall.length_m, out_m), self._sheet.rotation[:, 0]
            )
            for out_m in (-clear_m, THICKNESS_M + clear_m, -1.5 * clear_m, -2.2 * clear_m)
            for share in (0.5, 0.4, 0.6, 0.25, 0.75, 0.1, 0.9)
        )

    def _tags(self, wall: WallRun) -> None:
        direction, clear_m = self._sheet.reading_direction(wall.along), 2.2 * self._mm
        for cut in wall.cuts:
            self._place(
                Label("tag", text, wall.at(cut.from_m + share * cut.width_m, out_m), direction)
                for text in (f"{cut.tag} · {self._subject.dimension(cut.width_m)}", cut.tag)
                for out_m in (THICKNESS_M + clear_m, -clear_m, -4 * clear_m)
                for share in (0.5, 0.25, 0.75)
            )

    def _area(self) -> None:
        subject = self._subject
        if subject.layout.area_m2 is None:
            return
        text = format_area(subject.layout.area_m2, subject.units, subject.tolerance)
        middle = self._floor.centroid
        widest = shapely.maximum_inscribed_circle(self._floor, self._floor.length / 200)
        centre_m = shapely.get_coordinates(widest)[0]
        if self._floor.contains(middle) and self._floor.exterior.distance(middle) > 0.8 * widest.length:
            centre_m = shapely.get_coordinates(middle)[0]
        across, up = self._sheet.rotation.T
        centres_m = [
            centre_m + self._mm * (x * across + y * up) for x in (0, 18, -18) for y in (0, -7, 7, -14, 14)
        ]
        labels = (Label("area", text, each, across) for each in centres_m)
        self._place(label for label in labels if self._floor.covers(self._box(label)))

    def _rows_m(self, wall: WallRun) -> list[float]:
        """Offsets to try. Walls square to the page line up in one chain to each side of the building."""
        near_m, row_m = THICKNESS_M + FIRST_ROW_MM * self._mm, ROW_MM * self._mm
        beyond_m = float(((self._subject.layout.corners - wall.start_m) @ wall.outward).max())
        chain, beside = [beyond_m + near_m], [near_m, near_m + row_m]
        square = np.abs(wall.along @ self._sheet.rotation).min() < 0.02
        inside = [-2 * row_m, -3 * row_m]
        if square and beyond_m < 70 * self._mm:
            return [*chain, *beside, *inside, chain[0] + row_m]
        return [*beside, *inside, *chain]

    def _dimension(self, wall: WallRun) -> None:
        mm, ends_m = self._mm, (0, wall.length_m)
        if wall.length_m < mm:
            return
        for out_m in self._rows_m(wall):
            side = np.sign(out_m)
            # Trimmed, so that neighbours in a chain may meet.
            lane = shapely.Polygon(wall.strip(0.4 * mm, wall.length_m - 0.4 * mm, out_m - mm, out_m + mm))
            clear = not self._body.intersects(lane) if side > 0 else self._floor.covers(lane)
            others = self._texts + (self._dimension_lines if side > 0 else self._ink)
            if not clear or not self._window.covers(lane) or shapely.intersects(others, lane).any():
                continue
            from_m, to_m = THICKNESS_M + mm if side > 0 else -mm, out_m + side * OVERSHOOT_MM * mm
            extensions_m = [np.array([wall.at(end_m, from_m), wall.at(end_m, to_m)]) for end_m in ends_m]
            extensions = [shapely.LineString(line) for line in extensions_m]
            barred = np.array(self._texts + [self._core] * bool(side > 0))
            if any(shapely.intersects(barred, extension).any() for extension in extensions):
                continue
            label = self._place(self._figures(wall, out_m), [*extensions, *[self._body] * bool(side > 0)])
            if label:
                self.dimensions.append(Dimension(wall, out_m, label, extensions_m))
                self._dimension_lines.append(lane)
                self._ink += [lane, *extensions]
                return

    def _figures(self, wall: WallRun, out_m: float) -> Iterator[Label]:
        """Above the line as it is read; a figure wider than its wall goes on the far side, or past an end."""
        text, direction = self._subject.wall_dimension(wall), self._sheet.reading_direction(wall.along)
        above, away = -np.sign(direction @ wall.along), np.sign(out_m)
        lift_m = (TEXT_MM["dimension"] / 2 + OVERSHOOT_MM + 0.1) * self._mm
        half_m = (text_width_mm(text, TEXT_MM["dimension"]) / 2 + 0.7) * self._mm
        middle_m = wall.length_m / 2
        shifts_m = [middle_m / 2, -middle_m / 2] if middle_m > 2 * half_m else [half_m / 2, -half_m / 2]
        places = [
            (0.0, above),
            (0.0, -above),
            *((shift_m, side) for shift_m in shifts_m for side in (above, -above)),
        ]
        if middle_m < half_m:
            places.append((0.0, 2.25 * away))
        for shift_m, side in places:
            yield Label("dimension", text, wall.at(middle_m + shift_m, out_m + side * lift_m), direction)
