"""Edits of corners, walls and openings. `annex` is the index of an opening, or None for the room itself."""

from dataclasses import replace

import numpy as np

from roomshape.app.editing import snapping
from roomshape.app.editing.annexes import TOUCH_M, Annex, Parts, as_ends, lying_on, midpoints
from roomshape.app.editing.following import Move, fitted_to_edge, refitted
from roomshape.app.editing.rings import Ring, directions, nearest_on, outward
from roomshape.app.editing.validity import MIN_GAP_M, RefusedEditError, check_free, check_outline
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats
from roomshape.room import MAX_CORNERS, Layout, Opening, Room, Wall

NEW_OPENING_M, NEW_ANNEX_DEPTH_M = 1.0, 1.5


def move_corner(
    room: Room, corner: int, to_m: Floats, *, annex: int | None = None, snap: bool = True
) -> Room:
    parts, ring = _ring(room, annex)
    axis = snapping.main_axis(Ring.of(parts.base)) if snap else None
    if annex is not None and _is_joint(parts, ring, corner):
        mouth_m = midpoints(ring.corners)[corner if ring.walls[corner].kind == "opening" else corner - 1]
        _, to_m = nearest_on(parts.base.corners, to_m, nearest_on(parts.base.corners, mouth_m)[0])
    return _reshaped(room, parts, annex, snapping.moved_corner(ring, corner, to_m, axis))


def move_wall(room: Room, edge: int, by_m: Floats, *, annex: int | None = None, snap: bool = True) -> Room:
    parts, ring = _ring(room, annex)
    return _reshaped(room, parts, annex, snapping.moved_wall(ring, edge, by_m, snap))


def add_corner(room: Room, edge: int, near_m: Floats, *, annex: int | None = None) -> Room:
    parts, ring = _ring(room, annex)
    _, point_m = nearest_on(ring.corners, near_m, edge)
    if np.linalg.norm(ring.corners - point_m, axis=1).min() < MIN_GAP_M:
        raise RefusedEditError("There is a corner here already.")
    if len(ring) >= MAX_CORNERS // 2:
        raise RefusedEditError("This room has as many corners as it can hold.")
    return _reshaped(room, parts, annex, ring.split(edge, point_m))


def remove_corner(room: Room, corner: int, *, annex: int | None = None) -> Room:
    parts, ring = _ring(room, annex)
    if annex is not None and _is_joint(parts, ring, corner):
        raise RefusedEditError("This corner is the end of an opening. Remove the opening instead.")
    return _reshaped(room, parts, annex, ring.without(corner))


def set_open(room: Room, is_open: bool, opening: int | None = None) -> Room:
    """Open or close one opening, or all of them. Only the layout named "chosen" changes."""
    parts = Parts.of(room)
    annexes = [
        replace(annex, opening=annex.opening.model_copy(update={"open": is_open and bool(annex.beyond)}))
        if opening in (None, number)
        else annex
        for number, annex in enumerate(parts.annexes)
    ]
    return _joined(room, replace(parts, annexes=annexes), reshaped=False)


def add_opening(room: Room, near_m: Floats) -> Room:
    """An open opening in the nearest wall, with the fan that the camera would see through it."""
    parts = Parts.of(room)
    if parts.base_name != "enclosed":
        raise RefusedEditError("Openings belong to the enclosed layout, which this room does not have.")
    corners_m = parts.base.corners
    edge, middle_m = nearest_on(corners_m, near_m)
    along = directions(corners_m)[edge]
    distance_m = float(middle_m @ outward(along))
    ends_m = fitted_to_edge(corners_m, edge, middle_m + np.outer([-0.5, 0.5], along * NEW_OPENING_M))
    far_m = ends_m * min(1 + NEW_ANNEX_DEPTH_M / max(distance_m, TOUCH_M), 3)
    walls = [Wall(kind="opening"), Wall(kind="unseen"), Wall(), Wall(kind="unseen")]
    ring = Ring(np.vstack([ends_m[::-1], far_m]), walls, [])
    annex = refitted(Annex(Opening(ends_m=as_ends(ends_m), open=True), None), parts.base, ring)
    if annex is None or distance_m < MIN_GAP_M:
        raise RefusedEditError("An opening needs a wall that faces the camera.")
    check_free(room, annex.opening)
    return _joined(room, replace(parts, annexes=[*parts.annexes, annex]))


def remove_opening(room: Room, opening: int) -> Room:
    """Wall it up, in the extended layout too."""
    parts = Parts.of(room)
    annexes = [annex for number, annex in enumerate(parts.annexes) if number != opening]
    return _joined(room, replace(parts, annexes=annexes))


def _ring(room: Room, annex: int | None) -> tuple[Parts, Ring]:
    parts = Parts.of(room)
    return parts, _ring_of(parts, annex)


def _ring_of(parts: Parts, annex: int | None) -> Ring:
    layout = parts.base if annex is None else parts.annexes[annex].beyond
    if layout is None:
        raise RefusedEditError("Nothing is known of what lies behind this opening.")
    return Ring.of(layout)


def _is_joint(parts: Parts, ring: Ring, corner: int) -> bool:
    return bool(lying_on(parts.base.corners, ring.corners)[[corner - 1, corner]].any())


def _reshaped(room: Room, parts: Parts, annex: int | None, ring: Ring) -> Room:
    before = _ring_of(parts, annex)
    check_outline(before.corners, ring.corners)
    # A wall that a person has placed is no longer a guess.
    kept = lying_on(before.corners, ring.corners)
    walls = [
        w if same else w.model_copy(update={"confidence": 1.0})
        for w, same in zip(ring.walls, kept, strict=True)
    ]
    if annex is not None:
        changed = refitted(parts.annexes[annex], parts.base, replace(ring, walls=walls))
        if changed is None:
            raise RefusedEditError("The space behind an opening must stay joined to it.")
        annexes = [changed if number == annex else other for number, other in enumerate(parts.annexes)]
        return _joined(room, replace(parts, annexes=annexes))
    base = Layout.from_corners(
        ring.corners, walls, complete=parts.base.complete, **parts.base.model_extra or {}
    )
    move = Move(before.corners, ring)
    annexes = [moved for other in parts.annexes if (moved := move.annex(other, base))]
    doors, windows = ([move.fixture(one, room) for one in group] for group in (room.doors, room.windows))
    return _joined(
        room.model_copy(update={"doors": doors, "windows": windows}), Parts(parts.base_name, base, annexes)
    )


def _joined(room: Room, parts: Parts, *, reshaped: bool = True) -> Room:
    openings = [annex.opening for annex in parts.annexes]
    if len(openings) < len(room.openings):
        parts = replace(parts, base=_walled_up(parts.base, openings))
    return room.edited(layouts=parts.layouts(room, reshaped=reshaped), openings=openings)


def _walled_up(base: Layout, openings: list[Opening]) -> Layout:
    """Edges of the kind "opening" become walls once no opening is left in them."""
    middles_m = np.array([np.mean(opening.ends_m, axis=0) for opening in openings]).reshape(-1, 2)
    held = polygons.edges_under(base.corners, middles_m)[0]
    walls = [
        wall.model_copy(update={"kind": "wall"}) if wall.kind == "opening" and edge not in held else wall
        for edge, wall in enumerate(base.walls)
    ]
    return base.model_copy(update={"walls": walls})
