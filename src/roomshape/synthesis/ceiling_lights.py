"""What hangs from a ceiling or is set into it."""

import math

import shapely

from roomshape.synthesis import shading
from roomshape.synthesis.finishes import Finishes, dimmed
from roomshape.synthesis.plan import PITCHED, Space
from roomshape.synthesis.scene import Frame


def _wash_walls(f: Finishes, space: Space) -> None:
    """Spots close to a wall draw arcs on it that are brighter than its real edges."""
    dice, z_m = f.dice, space.height_m
    out_m, power, bulb = dice.uniform(0.15, 0.5), dice.spread(0.15, 0.7), f.plain(f.lamplight, glow=12)
    for side in dice.sample(space.sides, 2):
        count = min(round(side.length_m / 1.3), 4)
        for i in range(count):
            at = side.frame.moved(side.length_m * (i + 0.5) / count, out_m)
            at.put(f.scene, "cylinder", (0, 0, z_m - 0.01), (0.09, 0.09, 0.01), bulb)
            colour = dimmed(f.lamplight, power)
            f.scene.light((at.x_m, at.y_m, z_m - 0.05), colour, 0.05, (0, 0, -1), shading.SPOT)


def light_ceiling(f: Finishes, space: Space) -> None:
    dice, scene, z_m = f.dice, f.scene, space.height_m
    x0, y0, x1, y1 = space.polygon.bounds
    style = dice.pick(
        {"flush": 25, "pendant": 16, "chandelier": 14, "fan": 8, "spots": 22, "panels": 3, "none": 14}
    )
    if space.ceiling in PITCHED and style in ("flush", "spots", "panels"):
        style = "pendant"
    spacing_m = max(
        dice.uniform(1.3, 2.4) if style in ("spots", "panels") else 4.5, space.polygon.length / 16
    )
    columns, rows = max(1, round((x1 - x0) / spacing_m)), max(1, round((y1 - y0) / spacing_m))
    power = space.polygon.area / (columns * rows) * dice.spread(0.02, 0.25) * f.lamps_on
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
            if style == "chandelier" and dice.chance(0.5):
                crystal = f.plain(f.lamplight, glow=dice.spread(0.2, 3) * f.lamps_on)
                at.put(scene, "foliage0", (0, 0, z_m - drop_m), (size_m * 1.6, size_m * 1.6, drop_m), crystal)
            for k in range(0 if style == "pendant" else 5):
                arm = at.moved(0, 0, k * math.tau / 5 + size_m * 9)
                if style == "fan":
                    arm.put(scene, "box", (0.4, 0, z_m - drop_m + 0.16), (0.55, 0.13, 0.01), f.wood)
                else:
                    arm.put(scene, "box", (0.16, 0, z_m - drop_m + 0.08), (0.32, 0.02, 0.025), f.metal)
                    arm.put(scene, "vase", (0.32, 0, z_m - drop_m + 0.1), (0.1, 0.1, 0.16), bulb)
        if power and style in ("spots", "panels"):
            focus = shading.SPOT if style == "spots" else shading.PANEL
            scene.light((at.x_m, at.y_m, z_m - 0.05), dimmed(f.lamplight, power), 0.1, (0, 0, -1), focus)
        elif power:
            below_m = 0.3 if style == "flush" else drop_m + 0.05
            scene.light((at.x_m, at.y_m, z_m - below_m), dimmed(f.lamplight, power), 0.3)
    if f.lamps_on and space.ceiling not in PITCHED and len(scene.lights) < 12 and dice.chance(0.16):
        _wash_walls(f, space)
    for _ in range(dice.randrange(3) * (space.ceiling == "flat")):
        x, y = dice.uniform(x0, x1), dice.uniform(y0, y1)
        if shapely.contains_xy(space.polygon, x, y):
            size = dice.spread(0.1, 0.6), dice.spread(0.1, 0.4), 0.02
            Frame(x, y).put(scene, "box", (0, 0, z_m - 0.02), size, f.textured("slats", 0.2))
