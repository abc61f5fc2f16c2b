"""What sits in and round a wall's gaps: doors, windows and frames."""

import math

from roomshape.synthesis.finishes import Finishes
from roomshape.synthesis.plan import Gap, Side
from roomshape.synthesis.scene import SHEET_M, WALL, Frame

Range = tuple[float, float]


def surround(
    f: Finishes,
    at: Frame,
    x_m: Range,
    y_m: Range,
    z_m: Range,
    width_m: float,
    material: int,
    sill: bool = True,
) -> None:
    """A frame that lies outside the given ranges, or inside them when its width is negative."""
    (x0, x1), (z0, z1) = x_m, z_m
    if width_m < 0:
        width_m = -width_m
        x0, x1, z0, z1 = x0 + width_m, x1 - width_m, z0 + width_m * sill, z1 - width_m
    at.slab(f.scene, (x0 - width_m, x0), y_m, (z0, z1), material)
    at.slab(f.scene, (x1, x1 + width_m), y_m, (z0, z1), material)
    at.slab(f.scene, (x0 - width_m, x1 + width_m), y_m, (z1, z1 + width_m), material)
    if sill:
        at.slab(f.scene, (x0 - width_m, x1 + width_m), y_m, (z0 - width_m, z0), material)


def _glazing(f: Finishes, at: Frame, gap: Gap, y_m: float, material: int) -> None:
    dice, x_m, z_m = f.dice, (gap.start_m, gap.end_m), (gap.bottom_m, gap.top_m)
    bar_m = dice.uniform(0.04, 0.1)
    surround(f, at, x_m, (y_m, y_m + 0.045), z_m, -bar_m, material)
    leaves = max(1, round(gap.width_m / dice.uniform(0.55, 1.3)))
    small = dice.pick({1: 7, 2: 2, 3: 1})
    for i in range(1, leaves * small):
        thickness_m = bar_m * 1.3 if i % small == 0 else 0.022
        x = gap.start_m + gap.width_m * i / (leaves * small)
        at.put(f.scene, "box", (x, y_m + 0.02, z_m[0]), (thickness_m, 0.04, z_m[1] - z_m[0]), material)
    rows = round((z_m[1] - z_m[0]) / 0.35) if small > 1 else dice.choice([1, 1, 2])
    for i in range(1, rows):
        z = z_m[0] + (z_m[1] - z_m[0]) * (i / rows if small > 1 else dice.choice([0.5, 0.75]))
        at.slab(f.scene, x_m, (y_m, y_m + 0.035), (z, z + (0.022 if small > 1 else bar_m)), material)


def _leaf(f: Finishes, hinge: Frame, width_m: float, height_m: float, material: int, panels: int) -> None:
    hinge.slab(f.scene, (0.004, width_m - 0.004), (-0.02, 0.02), (0.01, height_m - 0.005), material)
    if material != f.scene.mirror:
        hinge.put(f.scene, "box", (width_m - 0.11, 0, 0.98), (0.12, 0.12, 0.035), f.metal)
    if panels:
        panel, columns = f.shaded(material), 2 if panels > 2 else 1
        for i in range(panels):
            step_x, step_z = (width_m - 0.12) / columns, (height_m - 0.2) / (panels // columns)
            at_m = 0.06 + step_x * (i % columns + 0.5), 0, 0.18 + step_z * (i // columns)
            hinge.put(f.scene, "box", at_m, (step_x - 0.11, 0.05, step_z - 0.13), panel)


def _door(f: Finishes, side: Side, gap: Gap) -> None:
    dice, at = f.dice, side.frame
    material = f.trim if dice.chance(0.7) else f.carcass()
    y_m = -dice.uniform(0.02, min(gap.depth_m, 0.12))
    panels = dice.pick({0: 4, 1: 1, 2: 3, 4: 1, 6: 1.5})
    if gap.style in ("balcony", "glazed"):
        _glazing(f, at, gap, -gap.depth_m * 0.7, material := dice.choice([f.trim, f.paint, f.metal]))
        kick_m = dice.choice([0, 0.2, dice.uniform(0.2, 0.9)]) * (gap.style == "glazed" or gap.width_m < 2)
        at.slab(f.scene, (gap.start_m, gap.end_m), (-gap.depth_m, -gap.depth_m * 0.6), (0, kick_m), material)
    elif gap.style == "garage":
        slats = f.textured("slats", 4.2, f.white())
        at.slab(f.scene, (gap.start_m, gap.end_m), (y_m - 0.03, y_m), (0, gap.top_m), slats)
    elif gap.style == "reach-in":
        _leaf(f, at.moved(gap.start_m, y_m), gap.width_m * dice.choice([0.06, 0.5]), gap.top_m, material, 0)
    elif gap.style == "open":
        outward = dice.chance(0.55)
        swing_rad = dice.uniform(0.6, 1.75) * (-1 if outward else 1)
        x_m, turn_rad = dice.choice([(gap.start_m, swing_rad), (gap.end_m, math.pi - swing_rad)])
        _leaf(f, at.moved(x_m, -gap.depth_m * outward, turn_rad), gap.width_m, gap.top_m, material, panels)
    elif gap.style != "frame":
        leaves = {"shut": 1, "double": 2}.get(gap.style) or max(2, round(gap.width_m / dice.uniform(0.5, 1)))
        if gap.style == "closet" and dice.chance(0.25):
            material, panels = f.scene.mirror, 0
        elif gap.style == "closet" and dice.chance(0.2):
            material = f.textured("slats", 0.5, dice.choice([f.white(), f.timber_colour()]))
        at.slab(f.scene, (gap.start_m, gap.end_m), (y_m - 0.03, y_m - 0.025), (0, gap.top_m), f.dark)
        width_m = gap.width_m / leaves
        for i in range(leaves):
            flipped = (i + (leaves == 1 and dice.chance(0.5))) % 2
            hinge = at.moved(gap.start_m + width_m * (i + flipped), y_m, math.pi * flipped)
            _leaf(f, hinge, width_m, gap.top_m, material, panels)


def fill_gap(f: Finishes, side: Side, gap: Gap, wall: int, ceiling_m: float) -> None:
    dice, at, scene = f.dice, side.frame, f.scene
    x_m, z_m = (gap.start_m, gap.end_m), (gap.bottom_m, gap.top_m)
    chances = {"door": 0.4 if gap.style == "balcony" else 0.92, "window": 0.45}
    if dice.chance(chances.get(gap.kind, 0.45 * (gap.style == "doorway"))):
        surround(f, at, x_m, (0, 0.02), z_m, dice.uniform(0.05, 0.11), f.trim, gap.bottom_m > 0)
        wall = f.trim
    if gap.kind == "window":
        at.slab(scene, x_m, (-gap.depth_m - SHEET_M, -gap.depth_m), z_m, scene.outside)
        _glazing(f, at, gap, -gap.depth_m, dice.pick({f.trim: 5, f.paint: 3, f.metal: 1, f.dark: 1}))
    elif gap.kind == "door":
        _door(f, side, gap)
    if gap.style == "arch" or (gap.kind == "window" and gap.style == "plain" and dice.chance(0.05)):
        rise_m = min(gap.width_m / 2, dice.uniform(0.25, 0.7))
        at.slab(scene, x_m, (-gap.depth_m, 0), (gap.top_m - rise_m, gap.top_m), wall, WALL, "spandrel")
    through_m = -gap.depth_m, 0.0
    at.slab(scene, (gap.start_m - SHEET_M, gap.start_m), through_m, z_m, wall, WALL)
    at.slab(scene, (gap.end_m, gap.end_m + SHEET_M), through_m, z_m, wall, WALL)
    if gap.top_m < ceiling_m:
        at.slab(scene, x_m, through_m, (gap.top_m, gap.top_m + SHEET_M), wall, WALL)
    if gap.bottom_m > 0:
        out_m = dice.uniform(0.05, 0.3) if gap.kind == "opening" else dice.uniform(0.01, 0.08)
        ledge_m = gap.bottom_m - 0.035, gap.bottom_m + 0.003
        at.slab(scene, x_m, (-gap.depth_m, out_m), ledge_m, f.carcass() if gap.kind == "opening" else f.trim)
