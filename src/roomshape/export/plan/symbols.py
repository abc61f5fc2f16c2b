"""Doors, windows, openings and the camera as polylines in the plan frame."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomshape.export.walls import THICKNESS_M, Cut, CutKind, WallRun
from roomshape.geometry.polygons import points_at
from roomshape.geometry.sphere import Floats
from roomshape.room import Layout, Room

MAX_LEAF_M, LEAF_THICKNESS_M = 1.15, 0.035


def cut_symbols(layout: Layout, walls: list[WallRun]) -> dict[CutKind, list[Floats]]:
    symbols: dict[CutKind, list[Floats]] = {"door": [], "window": [], "opening": []}
    free: BaseGeometry = shapely.Polygon(layout.corners_m).buffer(0.04)
    for wall in walls:
        for cut in wall.cuts:
            if cut.kind == "door":
                lines, swept = _door(wall, cut, free)
                free = free.difference(swept)
            elif cut.kind == "window":
                lines = [_box(wall, cut.from_m, cut.to_m, *shares) for shares in ((0, 0.5), (0.5, 1))]
            else:
                lines = [np.array([wall.at(cut.from_m, d), wall.at(cut.to_m, d)]) for d in (0, THICKNESS_M)]
            symbols[cut.kind] += lines
    return symbols


def openings_within(room: Room, walls: list[WallRun]) -> list[Floats]:
    """Openings that this layout runs on through."""
    in_walls = {cut.tag for wall in walls for cut in wall.cuts}
    return [np.array(each.ends_m) for n, each in enumerate(room.openings, 1) if f"O{n}" not in in_walls]


def unseen_edges(layout: Layout) -> list[Floats]:
    corners_m = layout.corners
    edges_m = np.stack([corners_m, np.roll(corners_m, -1, axis=0)], axis=1)
    return [edge for edge, wall in zip(edges_m, layout.walls, strict=True) if wall.kind == "unseen"]


def circle(centre: Floats, radius: float) -> Floats:
    return np.asarray(centre + points_at(np.linspace(0, 2 * np.pi, 25), radius))


def camera_arrow(radius: float) -> Floats:
    """A pointer, outside a circle of that radius, towards the middle of the image."""
    return np.asarray(radius * np.array([[-0.7, 1.15], [0, 2.3], [0.7, 1.15], [0, 1.35], [-0.7, 1.15]]))


def _box(wall: WallRun, from_m: float, to_m: float, inner_share: float, outer_share: float) -> Floats:
    return wall.strip(from_m, to_m, inner_share * THICKNESS_M, outer_share * THICKNESS_M)[[0, 1, 2, 3, 0]]


def _door(wall: WallRun, cut: Cut, free: BaseGeometry) -> tuple[list[Floats], BaseGeometry]:
    """The symbol and the floor it sweeps. The swing is not measured, so it goes where there is room."""
    hinges = [(cut.from_m, 1), (cut.to_m, -1)]
    if cut.from_m > wall.length_m - cut.to_m:
        hinges.reverse()
    choices = [[hinge] for hinge in hinges] * (cut.width_m <= MAX_LEAF_M) + [hinges] * (
        0.9 < cut.width_m <= 1.7 * MAX_LEAF_M
    )
    turn_rad = np.linspace(0, np.pi / 2, 17)[:, None]
    for choice in choices:
        leaf_m = cut.width_m / len(choice)
        lines, sectors = [], []
        for hinge_m, sign in choice:
            arc = wall.at(hinge_m) + leaf_m * (
                sign * np.cos(turn_rad) * wall.along - np.sin(turn_rad) * wall.outward
            )
            leaf = wall.strip(hinge_m, hinge_m + sign * LEAF_THICKNESS_M, -leaf_m, 0)
            lines += [arc, leaf[[0, 1, 2, 3, 0]]]
            sectors.append(shapely.Polygon([wall.at(hinge_m), *arc]))
        if shapely.covers(free, sectors).all():
            return lines, shapely.union_all(sectors)
    middle_m, lap_m = (cut.from_m + cut.to_m) / 2, cut.width_m / 20
    sliding = [
        _box(wall, cut.from_m, middle_m + lap_m, 0.15, 0.5),
        _box(wall, middle_m - lap_m, cut.to_m, 0.5, 0.85),
    ]
    return sliding, shapely.Polygon()
