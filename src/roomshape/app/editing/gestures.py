"""What it means to drag or delete a part of the room, in the plan or in the picture."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from roomshape.app.editing import fixtures, outline
from roomshape.app.editing.annexes import Parts
from roomshape.app.editing.following import MIN_FIXTURE_M
from roomshape.app.editing.rings import nearest_on, slid_onto
from roomshape.app.editing.validity import RefusedEditError
from roomshape.geometry import polygons
from roomshape.geometry.boundaries import horizon_depth
from roomshape.geometry.sphere import Floats, angles_from_rays
from roomshape.room import Layout, Room

Tool = Literal["corner", "doors", "windows", "opening"]


@dataclass(frozen=True)
class Handle:
    """Something that can be taken hold of."""

    kind: Literal["corner", "wall", "ceiling", "doors", "windows", "opening"]
    index: int
    annex: int | None = None  # For a corner or a wall behind an opening: that opening's index.
    upper: bool = False  # Held at its top, in the picture.
    end: int | None = None  # For a door or a window held at one end.

    @property
    def whole(self) -> "Handle":
        return Handle("wall" if self.kind == "ceiling" else self.kind, self.index, self.annex)


def rings_shown(room: Room, parts: Parts | None = None) -> dict[int | None, Layout]:
    """The polygons whose corners can be moved: the room's, and those behind its open openings."""
    parts = parts or Parts.of(room)
    return {None: parts.base} | {
        i: a.beyond for i, a in enumerate(parts.annexes) if a.beyond and a.opening.open
    }


def place_of(room: Room, handle: Handle) -> Floats:
    """The two ends of a part in the plan; a corner's are one point."""
    if handle.kind in ("doors", "windows", "opening"):
        spans = room.openings if handle.kind == "opening" else getattr(room, handle.kind)
        return np.array(spans[handle.index].ends_m)
    corners_m = rings_shown(room)[handle.annex].corners
    return corners_m[[handle.index, (handle.index + (handle.kind != "corner")) % len(corners_m)]]


def wall_near(room: Room, point_m: Floats) -> Handle:
    gaps_m = {}
    for annex, ring in rings_shown(room).items():
        for edge, wall in enumerate(ring.walls):
            if wall.kind == "wall" or (annex is None and wall.kind == "opening"):
                gaps_m[Handle("wall", edge, annex)] = np.linalg.norm(
                    nearest_on(ring.corners, point_m, edge)[1] - point_m
                )
    return min(gaps_m, key=lambda handle: gaps_m[handle], default=Handle("wall", 0))


def wall_point_seen_at(room: Room, xy_px: Floats) -> Floats:
    """Where in the plan the wall is that stands in a pixel's direction."""
    azimuth_rad = polygons.azimuths_of(room.view.rays(xy_px[None]))
    distance_m, edge = polygons.cast(room.layout().corners, azimuth_rad)
    if edge[0] < 0:
        raise RefusedEditError("There is no wall in that direction.")
    return np.asarray(polygons.points_at(azimuth_rad, distance_m)[0])


def dragged_in_plan(room: Room, handle: Handle, from_m: Floats, to_m: Floats, snap: bool) -> Room:
    match handle.kind:
        case "corner":
            return outline.move_corner(room, handle.index, to_m, annex=handle.annex, snap=snap)
        case "wall":
            return outline.move_wall(room, handle.index, to_m - from_m, annex=handle.annex, snap=snap)
        case "doors" | "windows" if handle.end is None:
            return fixtures.move_fixture(room, handle.kind, handle.index, to_m - from_m)
        case "doors" | "windows" if handle.end is not None:
            return fixtures.resize_fixture(room, handle.kind, handle.index, end=(handle.end, to_m))
    raise RefusedEditError("Open the opening, and drag its corners.")


def dragged_in_picture(room: Room, handle: Handle, from_px: Floats, to_px: Floats, snap: bool) -> Room:
    """Corners and walls slide on the floor or the ceiling; all else slides on its wall."""
    azimuth_rad, elevation_rad = angles_from_rays(room.view.rays(np.array([from_px, to_px])))
    eye_m = room.camera.height_m
    if handle.kind in ("corner", "wall", "opening"):
        rise_m = ((room.ceiling_height_m or 0.0) if handle.upper else 0.0) - eye_m
        from_m, to_m = polygons.points_at(azimuth_rad, horizon_depth(elevation_rad, rise_m))
        return dragged_in_plan(room, handle, from_m, to_m, snap)
    wall_m, headings = place_of(room, handle), polygons.points_at(azimuth_rad)
    from_m, to_m = (slid_onto(wall_m, 0, np.zeros(2), heading) for heading in headings)
    if handle.kind == "ceiling":
        return fixtures.set_ceiling(room, eye_m + np.linalg.norm(from_m) * np.tan(elevation_rad[1]))
    if handle.end is None:
        return dragged_in_plan(room, handle, from_m, wall_point_seen_at(room, to_px), snap)
    if to_m @ headings[1] <= 0:
        raise RefusedEditError("That is not on the same wall.")
    height_m = float(eye_m + np.linalg.norm(to_m) * np.tan(elevation_rad[1]))
    top_m, bottom_m = (height_m, None) if handle.upper else (None, height_m * (height_m > MIN_FIXTURE_M))
    end = handle.end, to_m
    return fixtures.resize_fixture(room, handle.kind, handle.index, end=end, bottom_m=bottom_m, top_m=top_m)


def added(room: Room, tool: Tool, near_m: Floats) -> tuple[Room, Handle | None]:
    """The room with a new part on the nearest wall, and that part."""
    if tool == "opening":
        return outline.add_opening(room, near_m), None
    if tool == "corner":
        wall = wall_near(room, near_m)
        return outline.add_corner(room, wall.index, near_m, annex=wall.annex), Handle(
            tool, wall.index + 1, wall.annex
        )
    return fixtures.add_fixture(room, tool, near_m), Handle(tool, len(getattr(room, tool)))


def removed(room: Room, handle: Handle) -> Room:
    match handle.kind:
        case "corner":
            return outline.remove_corner(room, handle.index, annex=handle.annex)
        case "doors" | "windows":
            return fixtures.remove_fixture(room, handle.kind, handle.index)
        case "opening":
            return outline.remove_opening(room, handle.index)
    raise RefusedEditError("To remove a wall, remove one of its corners.")


def same_parts(before: Room, after: Room) -> bool:
    """Whether a handle of one room means the same part of the other."""

    def counts(room: Room) -> object:
        rings = {annex: len(ring.walls) for annex, ring in rings_shown(room).items()}
        return rings, len(room.doors), len(room.windows), len(room.openings)

    return counts(before) == counts(after)
