"""Ceilings and their lights. A room's labelled height is where its walls end, whatever rises above."""

import math

import numpy as np
import shapely

from roomshape.geometry import polygons
from roomshape.synthesis.finishes import Finishes, dimmed
from roomshape.synthesis.plan import Space
from roomshape.synthesis.scene import CEILING, WALL, Frame


def _tray(f: Finishes, space: Space, material: int) -> float:
    dice, ring, z_m = f.dice, space.polygon, space.height_m
    for _ in range(dice.choice([1, 1, 2])):
        inner = ring.buffer(-dice.spread(0.25, 1.3), join_style="mitre")
        if inner.area < 1 or not isinstance(inner, shapely.Polygon):
            break
        f.scene.sheet(ring.difference(inner), z_m, material, CEILING)
        rise_m = dice.uniform(0.1, 0.4)
        face = dice.pick({material: 6, f.trim: 1.5, f.plain(f.lamplight, glow=dice.spread(0.4, 2)): 2.5})
        for side in Space("", polygons.outline(inner), 0).sides:
            side.frame.slab(f.scene, (0, side.length_m), (-0.002, 0), (z_m, z_m + rise_m), face, CEILING)
        ring, z_m = inner, z_m + rise_m
    f.scene.sheet(ring, z_m, material if dice.chance(0.8) else f.wall(feature=True), CEILING)
    return z_m


def _pitched(f: Finishes, space: Space, material: int) -> float:
    x0, y0, x1, y1 = space.polygon.bounds
    size_m, centre_m = np.array([x1 - x0, y1 - y0, 0]), np.array([(x0 + x1) / 2, (y0 + y1) / 2, 0])
    across = int(size_m[0] > size_m[1])
    run, ridge = np.eye(3)[across] * size_m, np.eye(3)[1 - across] * size_m
    rise_m = min(size_m[across] * f.dice.uniform(0.12, 0.4), 2.2)
    rafter, rafters = f.carcass(), f.dice.chance(0.55) * int(size_m[1 - across] / f.dice.uniform(0.6, 1.4))
    for half in (-0.5, 0.5) if space.ceiling == "vault" else (1,):
        slope = tuple(run * half + [0, 0, rise_m])
        base_m = centre_m - run * half / 2 * (half != 1) + [0, 0, space.height_m + rise_m / 2]
        f.scene.place("box", tuple(base_m), (slope, tuple(ridge), (0, 0, 0.01)), material, CEILING)
        for i in range(rafters):
            at_m = base_m + ridge * ((i + 0.5) / rafters - 0.5) - [0, 0, 0.14]
            axes_m = slope, tuple(np.eye(3)[1 - across] * 0.1), (0, 0, 0.15)
            f.scene.place("box", tuple(at_m), axes_m, rafter, CEILING)
    return float(space.height_m + rise_m)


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
    """Girders on shallow piers, or a lowered end: they cross the room without dividing it."""
    dice, (x0, y0, x1, y1) = f.dice, space.polygon.bounds
    lengthwise = (x1 - x0 > y1 - y0) == dice.chance(0.85)
    at = Frame(x0, y0) if lengthwise else Frame(x1, y0, math.pi / 2)
    length_m, width_m = (x1 - x0, y1 - y0) if lengthwise else (y1 - y0, x1 - x0)
    z_m = max(space.height_m - dice.uniform(0.12, 0.42), 2.08), space.height_m
    if space.ceiling == "drop":
        reach_m = length_m * dice.uniform(0.15, 0.45)
        spans_m = [dice.choice([(0, reach_m), (length_m - reach_m, length_m)])]
    else:
        count, thickness_m = dice.choice([1, 1, 2]), dice.spread(0.15, 0.7)
        starts_m = [length_m * (i + dice.uniform(0.7, 1.2)) / (count + 1) for i in range(count)]
        spans_m = [(start_m, start_m + thickness_m) for start_m in starts_m]
    face, pier_m = dice.pick({material: 6, wall: 3, f.trim: 1}), dice.uniform(0.04, 0.25) * dice.chance(0.5)
    for span_m in spans_m:
        a, b, c, d = space.polygon.intersection(shapely.Polygon(at.rectangle(*span_m, 0, width_m))).bounds
        Frame().slab(f.scene, (a, c), (b, d), z_m, face, CEILING)
        for y_m in ((0, pier_m), (width_m - pier_m, width_m)) if space.ceiling == "girder" else ():
            pier = shapely.Polygon(at.rectangle(*span_m, *y_m)).buffer(-0.01)
            if dice.chance(0.8) and space.polygon.contains(pier) and not space.hides_gap(pier):
                at.slab(f.scene, span_m, y_m, (0, z_m[0]), wall, WALL)


def build_ceiling(f: Finishes, space: Space, material: int, wall: int) -> float:
    """Returns the ceiling's highest point, up to which the walls must be drawn."""
    if space.ceiling == "tray":
        _tray(f, space, material)
        return space.height_m
    if space.ceiling in ("vault", "slope"):
        return _pitched(f, space, material)
    f.scene.sheet(space.polygon, space.height_m, material, CEILING)
    if space.ceiling == "soffit":
        for side in f.dice.sample(space.sides, f.dice.choice([1, 1, 2])):
            z_m = max(space.height_m - f.dice.uniform(0.15, 0.45), 2.08), space.height_m
            side.frame.slab(f.scene, (0, side.length_m), (0, f.dice.spread(0.2, 0.9)), z_m, material, CEILING)
    elif space.ceiling in ("girder", "drop"):
        _across(f, space, material, wall)
    elif space.ceiling != "flat":
        _beams(f, space, material)
    return space.height_m


def light_ceiling(f: Finishes, space: Space) -> None:
    dice, scene, z_m = f.dice, f.scene, space.height_m
    x0, y0, x1, y1 = space.polygon.bounds
    style = dice.pick(
        {"flush": 25, "pendant": 16, "chandelier": 14, "fan": 8, "spots": 22, "panels": 3, "none": 14}
    )
    if space.ceiling in ("vault", "slope") and style in ("flush", "spots", "panels"):
        style = "pendant"
    spacing_m = max(
        dice.uniform(1.3, 2.4) if style in ("spots", "panels") else 4.5, space.polygon.length / 16
    )
    columns, rows = max(1, round((x1 - x0) / spacing_m)), max(1, round((y1 - y0) / spacing_m))
    power = space.polygon.area / (columns * rows) * dice.spread(0.02, 0.16) * f.lamps_on
    size_m, drop_m = dice.uniform(0.25, 0.65), min(dice.uniform(0.35, 1.0), z_m - 1.95)
    bulb = f.plain(f.lamplight, glow=12) if f.lamps_on else f.paint
    for i in range(columns * rows):
        at = Frame(
            x0 + (x1 - x0) * (i % columns + 0.5) / columns, y0 + (y1 - y0) * (i // columns + 0.5) / rows
        )
        if style == "none" or not shapely.contains_xy(space.polygon, at.x_m, at.y_m):
            continue
        if style in ("spots", "panels"):
            shape, width_m = ("cylinder", 0.1) if style == "spots" else ("box", 0.6)
            at.put(scene, shape, (0, 0, z_m - 0.01), (width_m, width_m, 0.01), bulb)
        elif style == "flush":
            at.put(scene, "ball", (0, 0, z_m - 0.12), (size_m, size_m, 0.22), f.shade)
        else:
            at.put(scene, "box", (0, 0, z_m - drop_m + 0.1), (0.02, 0.02, drop_m + 0.4), f.metal)
            width_m = size_m if style == "pendant" else 0.2
            shape = dice.choice(["shade", "ball", "cylinder"])
            at.put(scene, shape, (0, 0, z_m - drop_m), (width_m, width_m, 0.6 * width_m), f.shade)
            for k in range(0 if style == "pendant" else 5):
                arm = at.moved(0, 0, k * math.tau / 5 + size_m * 9)
                if style == "fan":
                    arm.put(scene, "box", (0.4, 0, z_m - drop_m + 0.16), (0.55, 0.13, 0.01), f.wood)
                else:
                    arm.put(scene, "box", (0.16, 0, z_m - drop_m + 0.08), (0.32, 0.02, 0.025), f.metal)
                    arm.put(scene, "vase", (0.32, 0, z_m - drop_m + 0.1), (0.1, 0.1, 0.16), bulb)
        if power and style in ("spots", "panels"):
            focus = 2 if style == "spots" else 1
            scene.light((at.x_m, at.y_m, z_m - 0.05), dimmed(f.lamplight, power), 0.1, (0, 0, -1), focus)
        elif power:
            below_m = 0.3 if style == "flush" else drop_m + 0.05
            scene.light((at.x_m, at.y_m, z_m - below_m), dimmed(f.lamplight, power), 0.3)
    for _ in range(dice.randrange(3) * (space.ceiling == "flat")):
        x, y = dice.uniform(x0, x1), dice.uniform(y0, y1)
        if shapely.contains_xy(space.polygon, x, y):
            size = dice.spread(0.1, 0.6), dice.spread(0.1, 0.4), 0.02
            Frame(x, y).put(scene, "box", (0, 0, z_m - 0.02), size, f.textured("slats", 0.2))
