"""Bi-Layout's semi-automatic relabelling: from an extended label to an enclosed one.

`propose` ranks ways to close the room, `apply_choice` makes one of them the enclosed layout, and `chosen_by`
tells who did. The original stays as the extended layout, so a room can be relabelled again.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely

from roomshape.datasets.cuts import Cut, find_cuts
from roomshape.geometry import polygons
from roomshape.geometry.occlusion import occluding_corners
from roomshape.geometry.sphere import Floats
from roomshape.room import Layout, Opening, Point, Room, Wall

MAX_PROPOSALS = 6
BEAM_WIDTH, MAX_CUTS = 48, 32
SAME_IOU = 0.95  # Proposals this alike are one proposal.
Chooser = Literal["person", "automatic"]


@dataclass(frozen=True, eq=False)
class Proposal:
    """A simple polygon that holds the camera. Without `cuts_m` it is the original: "no cut"."""

    corners_m: Floats
    cuts_m: tuple[tuple[Point, Point], ...]
    score: float  # Log-odds against "no cut".


def original_layout(room: Room) -> Layout:
    """The extended layout, or the only one."""
    return room.layouts.get("extended") or room.layout()


def propose(room: Room, count: int = MAX_PROPOSALS) -> list[Proposal]:
    """Up to `count` proposals, best first, always with "no cut"; none for a label without an occlusion."""
    layout, unit_m = original_layout(room), room.camera.height_m
    corners = layout.corners / unit_m
    if not (layout.complete and polygons.holds_camera(corners) and occluding_corners(corners).any()):
        return []
    whole = shapely.Polygon(corners)
    proposals = [Proposal(layout.corners, (), 0.0)]
    shapes: list[shapely.Polygon] = []
    for score, cuts in combinations_of(find_cuts(corners)[:MAX_CUTS]):
        if len(proposals) >= count:
            break
        # The margin leaves no hairline between a removed piece and the outline that it shares.
        removed = shapely.union_all([cut.removed for cut in cuts]).buffer(1e-7, join_style="mitre")
        kept = polygons.outline(whole.difference(removed), 1e-5)
        shape = shapely.Polygon(kept)
        if not (shape.is_valid and polygons.holds_camera(kept)):
            continue
        if all(shape.intersection(other).area < SAME_IOU * shape.union(other).area for other in shapes):
            shapes.append(shape)
            cuts_m = tuple(
                ((a, b), (c, d)) for (a, b), (c, d) in ((cut.ends * unit_m).tolist() for cut in cuts)
            )
            proposals.append(Proposal(kept * unit_m, cuts_m, score))
    return sorted(proposals, key=lambda proposal: -proposal.score)


def combinations_of(cuts: list[Cut]) -> list[tuple[float, list[Cut]]]:
    """The likeliest sets of cuts that remove separate pieces, by beam search."""
    pieces = np.array([cut.removed for cut in cuts], object)
    clash = shapely.area(shapely.intersection(pieces[:, None], pieces)) > 1e-4
    beam: list[tuple[float, list[int]]] = [(0.0, [])]
    for i, cut in enumerate(cuts):
        longer = [(score + cut.log_odds, [*taken, i]) for score, taken in beam if not clash[i, taken].any()]
        beam = [beam[0], *sorted(beam[1:] + longer, reverse=True)[:BEAM_WIDTH]]
    return [(score, [cuts[i] for i in taken]) for score, taken in beam[1:]]


def apply_choice(room: Room, proposal: Proposal, *, automatic: bool = False) -> Room:
    """The room with the proposal as its enclosed layout, its cuts as openings, and the chooser on record."""
    original, corners_m = original_layout(room), proposal.corners_m
    source, gap_m = polygons.edges_under(original.corners, corners_m + polygons.edge_vectors(corners_m) / 2)
    walls = [
        Wall(kind=original.walls[i].kind if gap < 1e-3 else "wall")
        for i, gap in zip(source, gap_m, strict=True)
    ]
    others = {name: layout for name, layout in room.layouts.items() if name not in ("enclosed", "chosen")}
    chooser: Chooser = "automatic" if automatic else "person"
    return room.edited(
        layouts={"enclosed": Layout.from_corners(corners_m, walls), **others, "extended": original},
        openings=[Opening(ends_m=ends_m) for ends_m in proposal.cuts_m],
        provenance={**room.provenance, "relabel": {"chosen_by": chooser}},
    )


def with_both_layouts(room: Room) -> Room:
    """For a label with nothing to cut: its one layout serves as both."""
    original = original_layout(room)
    return room.edited(layouts={"enclosed": original, "extended": original, **room.layouts})


def chosen_by(room: Room) -> Chooser | None:
    """Who picked the enclosed layout; None where it did not come from a proposal."""
    chooser: Chooser | None = room.provenance.get("relabel", {}).get("chosen_by")
    return chooser
