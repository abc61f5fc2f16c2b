"""The building's own linework in the plan frame, for the printed plan and for DXF."""

from dataclasses import dataclass
from typing import Self

import shapely
from shapely.geometry.base import BaseGeometry

from roomshape.export.plan import symbols
from roomshape.export.subject import Subject
from roomshape.export.walls import THICKNESS_M, CutKind, masonry, wall_runs, without_slivers
from roomshape.geometry.sphere import Floats


@dataclass(frozen=True)
class Parts:
    walls: BaseGeometry
    cuts: dict[CutKind, list[Floats]]
    unseen: list[Floats]
    # What the extended layout adds to the one shown.
    other_floor: BaseGeometry
    other_walls: BaseGeometry
    other_unseen: BaseGeometry

    @property
    def ink(self) -> list[BaseGeometry]:
        """What lettering must keep clear of."""
        lines = [line for lines in self.cuts.values() for line in lines]
        return [self.walls, self.other_walls, shapely.MultiLineString(lines)]

    @classmethod
    def of(cls, subject: Subject) -> Self:
        room, layout = subject.room, subject.layout
        floor = shapely.Polygon(layout.corners_m)
        cuts = symbols.cut_symbols(layout, subject.walls)
        cuts["opening"] += [
            line
            for line in symbols.openings_within(room, subject.walls)
            if floor.contains(shapely.Point(line.mean(axis=0)))
        ]
        others: list[BaseGeometry] = [shapely.Polygon()] * 3
        extended = room.layouts.get("extended", layout)
        if extended.corners_m != layout.corners_m:
            body = floor.buffer(THICKNESS_M + 1e-3, join_style="mitre")
            others = [
                without_slivers(shapely.Polygon(extended.corners_m).difference(floor)),
                without_slivers(masonry(extended, wall_runs(room, extended)).difference(body)),
                shapely.MultiLineString(symbols.unseen_edges(extended)).difference(floor.buffer(0.01)),
            ]
        return cls(masonry(layout, subject.walls), cuts, symbols.unseen_edges(layout), *others)
