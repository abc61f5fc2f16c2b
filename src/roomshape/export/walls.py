"""A layout's edges as walls with a thickness, and with the doors, windows and openings that cut them."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats
from roomshape.room import Fixture, Layout, Opening, Room

# One image cannot show a wall's thickness, so this is a drawing convention.
THICKNESS_M = 0.12
MIN_LENGTH_M = 1e-4
MIN_CUT_M = 0.02
# How far from a wall's line the ends of something in it may lie.
REACH_M = {"door": 0.35, "window": 0.35, "opening": 0.15}

CutKind = Literal["door", "window", "opening"]


@dataclass(frozen=True)
class Cut:
    """A hole in a wall, measured along it from its first corner. An opening is as high as the room."""

    kind: CutKind
    tag: str  # D1, W2, O1: counted from 1 in the order of the result's lists.
    from_m: float
    to_m: float
    bottom_m: float = 0.0
    top_m: float = np.inf

    @property
    def width_m(self) -> float:
        return self.to_m - self.from_m


@dataclass
class WallRun:
    """An edge that the image shows: a wall, or an opening from corner to corner."""

    index: int
    start_m: Floats
    along: Floats
    length_m: float
    solid: bool
    cuts: list[Cut] = field(default_factory=list)

    @property
    def number(self) -> int:
        return self.index + 1

    @property
    def outward(self) -> Floats:
        return np.array([self.along[1], -self.along[0]])

    def at(self, along_m: float, out_m: float = 0.0) -> Floats:
        return np.asarray(self.start_m + along_m * self.along + out_m * self.outward)

    def strip(self, from_m: float, to_m: float, inner_m: float, outer_m: float) -> Floats:
        """The counter-clockwise corners of a rectangle beside the edge."""
        offsets_m = [[from_m, inner_m], [from_m, outer_m], [to_m, outer_m], [to_m, inner_m]]
        return np.asarray(self.start_m + np.array(offsets_m) @ [self.along, self.outward])


def wall_runs(room: Room, layout: Layout) -> list[WallRun]:
    """The layout's edges in order, without the unseen ones."""
    corners_m = layout.corners
    edges = zip(layout.walls, polygons.edge_vectors(corners_m), polygons.edge_lengths(corners_m), strict=True)
    runs = [
        WallRun(i, corners_m[i], edge / length_m, float(length_m), wall.kind == "wall")
        for i, (wall, edge, length_m) in enumerate(edges)
        if wall.kind != "unseen" and length_m > MIN_LENGTH_M
    ]
    for n, opening in enumerate(room.openings, 1):
        _attach(runs, "opening", f"O{n}", opening)
    count = len(room.openings)
    for run in runs:
        if not run.solid:
            count += not run.cuts
            run.cuts = [Cut("opening", run.cuts[0].tag if run.cuts else f"O{count}", 0.0, run.length_m)]
    for n, door in enumerate(room.doors, 1):
        _attach(runs, "door", f"D{n}", door)
    for n, window in enumerate(room.windows, 1):
        _attach(runs, "window", f"W{n}", window)
    return runs


def _attach(runs: list[WallRun], kind: CutKind, tag: str, span: Opening | Fixture) -> None:
    """Cut the nearest wall that the span lies in, and any others in line with that one."""
    heights_m = (max(span.bottom_m, 0.0), span.top_m) if isinstance(span, Fixture) else (0.0, np.inf)
    if heights_m[1] - heights_m[0] < MIN_CUT_M:
        return
    found = []
    for run in runs:
        offsets_m = np.array(span.ends_m) - run.start_m
        from_m, to_m = np.clip(np.sort(offsets_m @ run.along), 0, run.length_m).tolist()
        gap_m = np.abs(offsets_m @ run.outward).max()
        if gap_m <= REACH_M[kind] and to_m - from_m >= max(MIN_CUT_M, min(span.width_m, run.length_m) / 4):
            found.append((gap_m, run, Cut(kind, tag, from_m, to_m, *heights_m)))
    for gap_m, run, cut in found:
        if gap_m <= min(gap for gap, _, _ in found) + 0.01 and (run.solid or kind == "opening"):
            run.cuts.append(cut)


def footprints(
    layout: Layout, runs: list[WallRun], thickness_m: float = THICKNESS_M
) -> dict[int, BaseGeometry]:
    """Each solid wall's plan shape by its index, uncut: outside the outline, and overlapping no other."""
    floor = shapely.Polygon(layout.corners_m)
    solid = [run for run in runs if run.solid]
    shapes = []
    for run, following in zip(solid, solid[1:] + solid[:1], strict=True):
        ring = list(run.strip(0, run.length_m, 0, thickness_m))
        corner_m = ring[3]
        meets = np.abs(corner_m - following.start_m).max() < 4 * MIN_LENGTH_M
        if meets and polygons.cross(run.along, following.along) > 1e-6:
            # Fill the wedge outside a convex corner; a sharp one is bevelled.
            cosine = float(run.along @ following.along)
            mitre = (run.outward + following.outward) / max(1 + cosine, 0.5)
            ring[3:3] = [corner_m + thickness_m * mitre, corner_m + thickness_m * following.outward]
        shapes.append(shapely.make_valid(shapely.Polygon(ring)))
    tree = shapely.STRtree(shapes)
    result = {}
    for i, (run, shape) in enumerate(zip(solid, shapes, strict=True)):
        earlier = [shapes[j] for j in tree.query(shape) if j < i]
        result[run.index] = without_slivers(shape.difference(shapely.union_all([floor, *earlier])))
    return result


def masonry(layout: Layout, runs: list[WallRun], thickness_m: float = THICKNESS_M) -> BaseGeometry:
    """All the walls in plan, with gaps at doors, windows and openings."""
    bodies = shapely.buffer(list(footprints(layout, runs, thickness_m).values()), 2e-5, join_style="mitre")
    gaps = [
        shapely.Polygon(run.strip(cut.from_m, cut.to_m, -1e-3, thickness_m + 1e-3))
        for run in runs
        for cut in run.cuts
        if run.solid
    ]
    return without_slivers(shapely.union_all(bodies).difference(shapely.union_all(gaps)))


def without_slivers(shape: BaseGeometry) -> BaseGeometry:
    """Drop the hairlines that rounding leaves where two edges should coincide."""
    # Mitring a straight corner raises floating-point flags in GEOS, which NumPy would print as warnings.
    with np.errstate(divide="ignore", invalid="ignore"):
        opened = shape.buffer(-1e-4, join_style="mitre").buffer(1e-4, join_style="mitre", mitre_limit=50)
    return opened.simplify(1e-5)


def rings_of(shape: BaseGeometry) -> list[Floats]:
    """Every outline and hole of a shape, first point not repeated."""
    return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(shapely.get_parts(shape))]
