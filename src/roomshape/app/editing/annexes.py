"""A room as one outline with an annex behind each opening, from which its layouts are put together.

Editing the parts, and never the layouts one by one, is what keeps enclosed, extended and chosen in step.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomshape.app.editing.rings import STRAIGHT, turns
from roomshape.app.editing.validity import RefusedEditError
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Bools, Floats, wrap_rad
from roomshape.room import Layout, Opening, Point, Room, Wall

TOUCH_M = 0.002
SLIVER_M = 0.04  # Where the two layouts differ by less, they mean the same wall.
MIN_MOUTH_M = 0.05
OPENING_REACH_M = 0.3


def as_ends(ends_m: Floats) -> tuple[Point, Point]:
    (x0, y0), (x1, y1) = ends_m.tolist()
    return (x0, y0), (x1, y1)


def midpoints(corners_m: Floats) -> Floats:
    return corners_m + polygons.edge_vectors(corners_m) / 2


def lying_on(outline_m: Floats, corners_m: Floats) -> Bools:
    """Which edges of a polygon lie on an outline."""
    starts = polygons.edges_under(outline_m, corners_m)[1] < TOUCH_M
    middles = polygons.edges_under(outline_m, midpoints(corners_m))[1] < TOUCH_M
    return np.asarray(starts & np.roll(starts, -1) & middles)


def mouth_of(base: Layout, beyond: Layout, opening: Opening | None = None) -> Floats | None:
    """The ends of a straight stretch that an annex shares with the room: the longest, or the opening's."""
    corners_m = beyond.corners
    edges_m = np.stack([corners_m, np.roll(corners_m, -1, axis=0)], 1)[lying_on(base.corners, corners_m)]
    lines = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(list(edges_m))).simplify(TOUCH_M))
    chains_m = [np.array(line.coords) for line in lines]
    stretches_m = [chain_m[i : i + 2] for chain_m in chains_m for i in range(len(chain_m) - 1)]
    wide = [line for line in map(shapely.LineString, stretches_m) if line.length >= MIN_MOUTH_M]
    if not wide:
        return None
    middle = shapely.LineString(opening.ends_m).centroid if opening else None
    return np.array(min(wide, key=lambda line: line.distance(middle) if middle else -line.length).coords)


def _traced(shape: shapely.Geometry, kept_m: Floats, sources: Sequence[Layout]) -> Layout:
    """A shape's outline, with those of `kept_m` on it, and the walls of the first source under it."""
    corners_m = polygons.outline(shape, TOUCH_M / 4)
    for point_m in kept_m:
        (edge,), (gap_m,) = polygons.edges_under(corners_m, point_m[None])
        if gap_m < TOUCH_M / 4 and np.linalg.norm(corners_m - point_m, axis=1).min() > TOUCH_M:
            corners_m = np.insert(corners_m, edge + 1, point_m, axis=0)
    walls = [Wall(kind="unseen")] * len(corners_m)
    for source in reversed(sources):
        edges, gaps_m = polygons.edges_under(source.corners, midpoints(corners_m))
        walls = [
            source.walls[e] if gap < TOUCH_M else w for w, e, gap in zip(walls, edges, gaps_m, strict=True)
        ]
    if not polygons.is_simple(corners_m):
        raise RefusedEditError("Walls cannot cross each other.")
    return Layout.from_corners(corners_m, walls, complete=all(source.complete for source in sources))


def _straight_corners(layout: Layout) -> Floats:
    return layout.corners[turns(layout.corners) < STRAIGHT]


def outside_of(base: Layout, shape: BaseGeometry) -> list[shapely.Polygon]:
    """The pieces of a shape beyond the room, largest first and without slivers."""
    outside = shape.difference(shapely.Polygon(base.corners))
    core = outside.buffer(-SLIVER_M / 2, join_style="mitre", mitre_limit=100)
    trimmed = outside.intersection(core.buffer(SLIVER_M / 2 + 1e-7, join_style="mitre", mitre_limit=100))
    pieces = [piece for piece in shapely.get_parts(trimmed) if piece.area > SLIVER_M**2]
    return sorted(pieces, key=lambda piece: -piece.area)


def as_annex(base: Layout, piece: BaseGeometry, source: Layout) -> Layout | None:
    """A piece of `source` as a polygon that starts at its mouth; None if it has no way into the room."""
    if piece.area <= SLIVER_M**2:
        return None
    traced = _traced(piece, np.vstack([base.corners, _straight_corners(source)]), [source])
    if mouth_of(base, traced) is None:
        return None
    mouth = lying_on(base.corners, traced.corners)
    walls = [
        Wall(kind="opening") if inside else wall for wall, inside in zip(traced.walls, mouth, strict=True)
    ]
    return _from_corner(
        traced.model_copy(update={"walls": walls}), int(np.argmax(mouth & ~np.roll(mouth, 1)))
    )


def _from_corner(layout: Layout, start: int) -> Layout:
    walls = layout.walls[start:] + layout.walls[:start]
    return Layout.from_corners(np.roll(layout.corners, -start, axis=0), walls, complete=layout.complete)


def _sectors(openings: Sequence[Opening], radius_m: float) -> list[BaseGeometry]:
    """The plane cut into one sector for each opening, along rays half way between them."""
    ends_rad = polygons.azimuths_of(np.array([opening.ends_m for opening in openings]))
    sweep_rad = wrap_rad(ends_rad[:, 1] - ends_rad[:, 0])
    half_rad, middle_rad = np.abs(sweep_rad) / 2, wrap_rad(ends_rad[:, 0] + sweep_rad / 2)
    order = np.argsort(middle_rad)
    half_rad, middle_rad = half_rad[order], middle_rad[order]
    next_rad = np.append(middle_rad[1:], middle_rad[0] + 2 * np.pi)
    cuts_rad = (middle_rad + half_rad + next_rad - np.roll(half_rad, -1)) / 2
    cuts_rad = np.insert(cuts_rad, 0, cuts_rad[-1] - 2 * np.pi)
    arcs_m = polygons.points_at(np.linspace(cuts_rad[:-1], cuts_rad[1:], 9, axis=1), radius_m)
    return [shapely.Polygon([(0, 0), *arcs_m[rank]]).buffer(0) for rank in np.argsort(order)]


@dataclass(frozen=True)
class Annex:
    opening: Opening
    beyond: Layout | None  # None where the room has no extended layout behind this opening.


@dataclass(frozen=True)
class Parts:
    base_name: str  # "enclosed", unless this is a label with only some other layout.
    base: Layout
    annexes: list[Annex]

    @classmethod
    def of(cls, room: Room) -> Self:
        name = next(n for n in ("enclosed", "extended", *room.layouts) if n in room.layouts)
        base, openings = room.layouts[name], room.openings
        annexes = [Annex(opening, None) for opening in openings]
        extended = room.layouts.get("extended", base)
        pieces = [] if extended is base else outside_of(base, shapely.Polygon(extended.corners))
        gaps_m = np.array(
            [[p.distance(shapely.LineString(o.ends_m).centroid) for p in pieces] for o in openings]
        )
        for number, piece in enumerate(pieces):
            own = [
                i for i, row in enumerate(gaps_m) if row.argmin() == number and row.min() < OPENING_REACH_M
            ]
            if len(own) > 1:
                sectors = _sectors([openings[i] for i in own], 3 * np.abs(extended.corners).max())
                for i, sector in zip(own, sectors, strict=True):
                    annexes[i] = Annex(openings[i], as_annex(base, piece.intersection(sector), extended))
            elif beyond := as_annex(base, piece, extended):
                if own:
                    annexes[own[0]] = Annex(openings[own[0]], beyond)
                elif (mouth_m := mouth_of(base, beyond)) is not None:  # Other tools' labels list no openings.
                    annexes.append(Annex(Opening(ends_m=as_ends(mouth_m)), beyond))
        return cls(name, base, annexes)

    def joined(self, like: Layout, *, only_open: bool) -> Layout:
        """The room with its annexes. It starts where `like` does, so that the walls keep their numbers."""
        added = [a.beyond for a in self.annexes if a.beyond and (a.opening.open or not only_open)]
        if not added:
            return self.base
        shape: shapely.Geometry = shapely.Polygon(self.base.corners)
        for beyond in added:
            # Rounding leaves a hairline between polygons that do not share their corners exactly.
            annex = shapely.make_valid(shapely.snap(shapely.Polygon(beyond.corners), shape, TOUCH_M))
            shape = shapely.make_valid(shapely.snap(shape, annex, TOUCH_M)).union(annex)
        sources = [self.base, *added]
        joined = _traced(shape, np.vstack([_straight_corners(layout) for layout in sources]), sources)
        return _from_corner(joined, int(np.linalg.norm(joined.corners - like.corners[0], axis=1).argmin()))

    def layouts(self, room: Room, *, reshaped: bool) -> dict[str, Layout]:
        """The room's layouts with these parts. Without `reshaped`, only the chosen one can change."""
        layouts = {name: layout for name, layout in room.layouts.items() if name != "chosen"}
        layouts[self.base_name] = self.base
        reachable = [annex for annex in self.annexes if annex.beyond]
        if reshaped and (reachable or "extended" in layouts):
            layouts["extended"] = self.joined(layouts.get("extended", self.base), only_open=False)
        opened = [annex.opening.open for annex in reachable]
        if any(opened):
            layouts["chosen"] = layouts["extended"] if all(opened) else self.joined(self.base, only_open=True)
        return layouts
