"""Ceilings. A room's labelled height is where its walls end, whatever rises above."""

import itertools
import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomshape.geometry import polygons
from roomshape.synthesis.finishes import Finishes, dimmed
from roomshape.synthesis.plan import PITCHED, Space
from roomshape.synthesis.scene import CEILING, WALL, Frame


def _rim(f: Finishes, region: shapely.Polygon, z_m: tuple[float, float], in_m: float, material: int) -> None:
    for side in Space("", polygons.outline(region), 0).sides:
        side.frame.slab(f.scene, (0, side.length_m), (0, in_m), z_m, material, CEILING)


def _tray(f: Finishes, space: Space, material: int) -> None:
    dice, z_m = f.dice, space.height_m
    ring: BaseGeometry = space.polygon
    first_m = dice.spread(0.25, 1.3)
    for inset_m in (first_m, *[dice.spread(0.08, 0.5)] * dice.pick({0: 5, 1: 3, 2: 2})):
        inner: BaseGeometry = ring.buffer(-inset_m, join_style="mitre")
        if inset_m == first_m and inner.area > 9 and dice.chance(0.3):
            x0, y0, x1, y1 = inner.bounds
            x, y = x0 + (x1 - x0) * dice.uniform(0.35, 0.65), y0 + (y1 - y0) * dice.uniform(0.35, 0.65)
            bar = shapely.LineString([(x, y0), (x, y1)] if x1 - x0 > y1 - y0 else [(x0, y), (x1, y)])
            inner = inner.difference(bar.buffer(dice.spread(0.15, 0.6), cap_style="square"))
        if inner.area < 1:
            break
        f.scene.sheet(ring.difference(inner), z_m, material, CEILING)
        rise_m = dice.uniform(0.08, 0.4 if inset_m == first_m else 0.2)
        face = dice.pick({material: 6, f.trim: 2, f.plain(f.lamplight, glow=dice.spread(0.4, 2)): 2.5})
        for part in shapely.get_parts(inner):
            _rim(f, part, (z_m, z_m + rise_m), 0.002, face)
        ring, z_m = inner, z_m + rise_m
    lit = f.textured("tiles", dice.spread(2, 5), f.white(), glow=dice.spread(0.3, 1.5))
    f.scene.sheet(ring, z_m, dice.pick({material: 8, f.wall(feature=True): 1.5, lit: 0.7}), CEILING)


def _pitched(f: Finishes, space: Space, material: int) -> float:
    dice, (x0, y0, x1, y1) = f.dice, space.polygon.bounds
    size_m, corner_m = np.array([x1 - x0, y1 - y0, 0]), np.array([x0, y0, space.height_m])
    across = int((size_m[0] > size_m[1]) == dice.chance(0.8))
    run, ridge = np.eye(3)[across] * size_m, np.eye(3)[1 - across] * size_m
    rise_m, knee = min(size_m[across] * dice.uniform(0.1, 0.45), 2.4), dice.uniform(0.12, 0.33)
    arc = [((1 - math.cos(a)) / 2, math.sin(a) * 0.7) for a in np.linspace(0, math.pi, 9)]
    # Shares of the room's width and of the rise.
    profiles: dict[str, list[list[tuple[float, float]]]] = {
        "slope": [[(0, 0), (1, 1)], [(0, 0), (2 * knee, 0.6), (1, 0.6)]],
        "vault": [[(0, 0), (0.5, 1), (1, 0)], [(0, 0), (knee, 0.5), (1 - knee, 0.5), (1, 0)]],
        "barrel": [arc],
    }
    profile = dice.choice(profiles[space.ceiling])
    rafter, rafters = f.carcass(), dice.chance(0.55) * int(size_m[1 - across] / dice.uniform(0.5, 1.4))
    points_m = [corner_m + run * share + [0, 0, rise_m * risen] for share, risen in profile]
    for start_m, end_m in itertools.pairwise(points_m):
        slope, middle_m = tuple(end_m - start_m), (start_m + end_m + ridge) / 2
        f.scene.place("box", tuple(middle_m), (slope, tuple(ridge), (0, 0, 0.01)), material, CEILING)
        for i in range(rafters):
            at_m = middle_m + ridge * ((i + 0.5) / rafters - 0.5) - [0, 0, 0.14]
            axes_m = slope, tuple(np.eye(3)[1 - across] * 0.1), (0, 0, 0.15)
            f.scene.place("box", tuple(at_m), axes_m, rafter, CEILING)
    if dice.chance(0.3):
        _beams(f, space, rafter)
    return float(space.height_m + rise_m)


def _hipped(f: Finishes, space: Space, material: int) -> float:
    """Slopes from all four sides, to a ridge or to a flat middle."""
    dice, (x0, y0, x1, y1) = f.dice, space.polygon.bounds
    run_m = min(x1 - x0, y1 - y0) * dice.choice([0.49, dice.uniform(0.08, 0.3)])
    top_m = space.height_m + run_m * dice.uniform(0.35, 1)
    flat = shapely.box(x0 + run_m, y0 + run_m, x1 - run_m, y1 - run_m)
    f.scene.sheet(flat, top_m, material, CEILING)
    low, high = (
        np.insert(shapely.get_coordinates(ring), 2, z_m, axis=1)
        for ring, z_m in ((shapely.box(x0, y0, x1, y1), space.height_m), (flat, top_m))
    )
    rafter, rafters = f.carcass(), dice.chance(0.5) * dice.randint(3, 9)
    for i in range(4):
        for corners_m in ([low[i], low[i + 1], high[i]], [low[i + 1], high[i + 1], high[i]]):
            f.scene.triangle(np.array(corners_m), material, CEILING)
        along = low[i + 1] - low[i]
        for share in np.arange(rafters) / max(rafters, 1):
            foot_m, head_m = low[i] + along * share, high[i] + (high[i + 1] - high[i]) * share
            axes_m = tuple(head_m - foot_m), tuple(along * 0.08 / np.linalg.norm(along)), (0, 0, 0.1)
            f.scene.place("box", tuple((foot_m + head_m) / 2 - [0, 0, 0.09]), axes_m, rafter, CEILING)
    return float(top_m)


def _beams(f: Finishes, space: Space, material: int) -> None:
    dice, (x0, y0, x1, y1) = f.dice, space.polygon.bounds
    material = dice.choice([material, f.new_wood(), f.trim])
    spacing_m = dice.spread(0.9 if space.ceiling == "coffers" else 0.45, 2.6)
    width_m, drop_m = min(dice.uniform(0.1, 0.3), spacing_m / 3), dice.uniform(0.07, 0.24)
    for along_x in (True, False) if space.ceiling == "coffers" else (x1 - x0 < y1 - y0,):
        low_m, high_m = (y0, y1) if along_x else (x0, x1)
        for at_m in np.linspace(low_m, high_m, max(round((high_m - low_m) / spacing_m), 2) + 1)[1:-1]:
            line = shapely.LineString([(x0, at_m), (x1, at_m)] if along_x else [(at_m, y0), (at_m, y1)])
            a, b, c, d = line.intersection(space.polygon).bounds
            base_m = (a + c) / 2, (b + d) / 2, space.height_m - drop_m - 0.004 * along_x
            Frame().put(
                f.scene, "box", base_m, (c - a or width_m, d - b or width_m, drop_m), material, CEILING
            )


def _across(f: Finishes, space: Space, material: int, wall: int) -> None:
    """Girders on piers, or a lowered end: they cross the room without dividing it."""
    dice, (x0, y0, x1, y1) = f.dice, space.polygon.bounds
    lengthwise = (x1 - x0 > y1 - y0) == dice.chance(0.85)
    at = Frame(x0, y0) if lengthwise else Frame(x1, y0, math.pi / 2)
    length_m, width_m = (x1 - x0, y1 - y0) if lengthwise else (y1 - y0, x1 - x0)
    z_m = max(space.height_m - dice.uniform(0.12, 0.5), 2.08), space.height_m
    # Builders start both at an inner corner where the room has one.
    corners_m = space.corners_m[:, 0] - x0 if lengthwise else space.corners_m[:, 1] - y0
    inner_m = [float(m) for m in corners_m if 0.12 < m / length_m < 0.88 and dice.chance(0.6)]
    if space.ceiling == "drop":
        edge_m = dice.choice(inner_m or [length_m * dice.uniform(0.15, 0.85)])
        spans_m: list[tuple[float, float]] = [(0, edge_m) if edge_m < length_m / 2 else (edge_m, length_m)]
    else:
        count, thickness_m = dice.choice([1, 1, 2]), dice.spread(0.15, 0.7)
        starts_m = inner_m[:1] or [
            length_m * (i + dice.uniform(0.7, 1.2)) / (count + 1) for i in range(count)
        ]
        spans_m = [(start_m, start_m + thickness_m) for start_m in starts_m]
    face = dice.pick({material: 6, wall: 3, f.trim: 1.5})
    pier_m = dice.uniform(0.04, 0.32) * dice.chance(0.55)
    for span_m in spans_m:
        a, b, c, d = space.polygon.intersection(shapely.Polygon(at.rectangle(*span_m, 0, width_m))).bounds
        Frame().slab(f.scene, (a, c), (b, d), z_m, face, CEILING)
        for y_m in ((0, pier_m), (width_m - pier_m, width_m)) if space.ceiling == "girder" else ():
            pier = shapely.Polygon(at.rectangle(*span_m, *y_m)).buffer(-0.01)
            if dice.chance(0.8) and space.polygon.contains(pier) and not space.hides_gap(pier):
                at.slab(f.scene, span_m, y_m, (0, z_m[0]), wall, WALL)


def _soffits(f: Finishes, space: Space, material: int) -> None:
    """Boxes along walls, or the slope of a roof that cuts into the room."""
    dice, sloped = f.dice, f.dice.chance(0.25)
    for side in dice.sample(space.sides, dice.choice([1, 1, 2])):
        lowest_m = max([1.9 if sloped else 2.08] + [gap.top_m for gap in side.gaps])
        z_m = max(space.height_m - dice.uniform(0.15, 1.1 if sloped else 0.45), lowest_m), space.height_m
        out_m = (z_m[1] - z_m[0]) * dice.uniform(0.9, 2) if sloped else dice.spread(0.08, 0.9)
        shape = "wedge" if sloped else "box"
        side.frame.slab(f.scene, (0, side.length_m), (0, out_m), z_m, material, CEILING, shape)


def _ornament(f: Finishes, space: Space, material: int) -> None:
    """Lines on a flat ceiling that run beside its edge and are not it."""
    dice, z_m = f.dice, space.height_m
    inner = space.polygon.buffer(-dice.spread(0.2, 1.2), join_style="mitre")
    if not isinstance(inner, shapely.Polygon) or inner.area < 1:
        return
    x0, y0, x1, y1 = inner.bounds
    kind = dice.pick({"moulding": 4, "raft": 3, "skylight": 1.5, "duct": 1.5})
    if kind == "moulding":
        face = dice.choice([material, f.trim, f.dark])
        _rim(f, inner, (z_m - dice.spread(0.02, 0.08), z_m), dice.spread(0.03, 0.15), face)
    elif kind == "duct":
        y_m, size_m = dice.uniform(y0, y1), dice.spread(0.06, 0.35)
        z_range_m = max(z_m - size_m - 0.05, 2), z_m - 0.03
        Frame().slab(
            f.scene, (x0 - 1, x1 + 1), (y_m, y_m + size_m), z_range_m, dice.choice([f.paint, f.metal])
        )
    else:
        share, drop_m = (dice.uniform(0.5, 1), min(0.2, z_m - 2)) if kind == "raft" else (0.35, 0.01)
        face = dice.choice([material, f.wood]) if kind == "raft" else f.plain(dimmed(f.daylight, 0.5), glow=1)
        size = (x1 - x0) * share, (y1 - y0) * share, drop_m / 2
        shape = dice.choice(["box", "box", "cylinder"])
        Frame((x0 + x1) / 2, (y0 + y1) / 2).put(f.scene, shape, (0, 0, z_m - drop_m), size, face, CEILING)


def build_ceiling(f: Finishes, space: Space, material: int, wall: int) -> float:
    """Returns the ceiling's highest point, up to which the walls must be drawn."""
    if space.ceiling == "tray":
        _tray(f, space, material)
        return space.height_m
    if space.ceiling in PITCHED:
        return (_hipped if space.ceiling == "hip" else _pitched)(f, space, material)
    f.scene.sheet(space.polygon, space.height_m, material, CEILING)
    if space.ceiling in ("girder", "drop"):
        _across(f, space, material, wall)
    elif space.ceiling in ("beams", "coffers"):
        _beams(f, space, material)
    if space.ceiling == "soffit" or (space.ceiling != "flat" and f.dice.chance(0.15)):
        _soffits(f, space, f.dice.pick({material: 3, wall: 1}))
    if f.dice.chance(0.14):
        _ornament(f, space, material)
    return space.height_m
