"""What sits in and round a wall's gaps: doors, windows, curtains and frames."""

import math

from roomshape.synthesis.finishes import Finishes, dimmed
from roomshape.synthesis.plan import Gap, Side
from roomshape.synthesis.scene import SHEET_M, WALL, Frame
from roomshape.synthesis.shapes import VARIANTS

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
        # Panels a shade off stand in for mouldings, whose shadows are finer than the light's grid.
        row = f.scene.materials[material]
        f.scene.materials.append((*dimmed((row[0], row[1], row[2]), f.dice.uniform(0.6, 0.88)), *row[3:]))
        columns = 2 if panels > 2 else 1
        for i in range(panels):
            step_x, step_z = (width_m - 0.12) / columns, (height_m - 0.2) / (panels // columns)
            at_m = 0.06 + step_x * (i % columns + 0.5), 0, 0.18 + step_z * (i // columns)
            hinge.put(f.scene, "box", at_m, (step_x - 0.11, 0.05, step_z - 0.13), len(f.scene.materials) - 1)


def _daylight(f: Finishes, at: Frame, gap: Gap, share: float) -> None:
    height_m, (x, y) = gap.top_m - gap.bottom_m, at.point((gap.start_m + gap.end_m) / 2, 0.3)
    colour = dimmed(f.daylight, share * 0.22 * min(gap.width_m * height_m, 5))
    facing = -math.sin(at.turn_rad), math.cos(at.turn_rad), 0
    f.scene.light((x, y, gap.bottom_m + 0.6 * height_m), colour, min(gap.width_m, height_m) / 2, facing, 1)


def dress_window(f: Finishes, side: Side, gap: Gap, ceiling_m: float, furnished: bool) -> None:
    dice, at, scene = f.dice, side.frame, f.scene
    style = dice.pick({"none": 18, "drapes": 62 * furnished, "blind": 16})
    sheer = style == "drapes" and dice.chance(0.5)
    _daylight(f, at, gap, 0.6 if sheer else 1)
    x_m, glow = (gap.start_m, gap.end_m), f.daylight[1] * dice.spread(0.1, 0.5)
    if style == "blind":
        bottom_m = gap.top_m - (gap.top_m - gap.bottom_m) * min(dice.uniform(0.2, 1.4), 1)
        blind = f.textured("slats", 0.5, f.pale(), glow=glow, turn_rad=dice.choice([0, 0, math.pi / 2]))
        at.slab(scene, x_m, (-0.005, 0.03), (bottom_m, gap.top_m), blind)
    if style != "drapes":
        return
    top_m = ceiling_m - 0.01 if dice.chance(0.45) else min(gap.top_m + dice.uniform(0.08, 0.3), ceiling_m)
    bottom_m = 0.02 if dice.chance(0.8) else max(gap.bottom_m - 0.15, 0.02)
    past_m = dice.uniform(0.12, 0.5) if dice.chance(0.75) or len(side.gaps) > 1 else 2
    x0, x1 = max(gap.start_m - past_m, 0.02), min(gap.end_m + past_m, side.length_m - 0.02)

    def hang(start_m: float, end_m: float, y_m: Range, material: int) -> None:
        count = max(1, round((end_m - start_m) / 0.8))
        for i in range(count):
            span_m = start_m + (end_m - start_m) * i / count, start_m + (end_m - start_m) * (i + 1) / count
            at.slab(
                scene, span_m, y_m, (bottom_m, top_m), material, shape=f"curtain{dice.randrange(VARIANTS)}"
            )

    if sheer:
        lit = f.textured("slats", dice.spread(0.6, 1.4), f.white(), glow=glow, turn_rad=math.pi / 2)
        hang(
            gap.start_m, gap.end_m - gap.width_m * dice.choice([0, 0, dice.random() * 0.7]), (0.03, 0.08), lit
        )
    tied = dice.chance(0.3)
    for x, turn, reach_m in ((x0, 0, gap.start_m - x0), (x1, math.pi, x1 - gap.end_m)):
        width_m = max(reach_m + gap.width_m * dice.spread(0.05, 0.42), 0.25)
        if tied:
            shape = f"tied{dice.randrange(VARIANTS)}"
            at.moved(x, 0.14, turn).slab(
                scene, (0, width_m), (-0.05, 0.05), (bottom_m, top_m), f.drapes, shape=shape
            )
        else:
            hang(*((x - width_m, x) if turn else (x, x + width_m)), (0.08, 0.2), f.drapes)
    if dice.chance(0.4):
        pelmet = dice.choice([f.drapes, f.drapes, f.trim])
        at.slab(scene, (x0, x1), (0, 0.22), (top_m - dice.uniform(0.1, 0.4), top_m), pelmet)
    else:
        at.slab(scene, (x0 - 0.06, x1 + 0.06), (0.12, 0.15), (top_m - 0.03, top_m), f.metal)


def _door(f: Finishes, side: Side, gap: Gap) -> None:
    dice, at = f.dice, side.frame
    material = f.trim if dice.chance(0.7) else f.carcass()
    y_m = -dice.uniform(0.02, min(gap.depth_m, 0.12))
    panels = dice.pick({0: 4, 1: 1, 2: 3, 4: 1, 6: 1.5})
    if gap.style in ("balcony", "glazed"):
        _glazing(f, at, gap, -gap.depth_m * 0.7, dice.choice([f.trim, f.paint, f.metal]))
    elif gap.style == "open":
        outward = dice.chance(0.55)
        swing_rad = dice.uniform(0.6, 1.75) * (-1 if outward else 1)
        x_m, turn_rad = dice.choice([(gap.start_m, swing_rad), (gap.end_m, math.pi - swing_rad)])
        _leaf(f, at.moved(x_m, -gap.depth_m * outward, turn_rad), gap.width_m, gap.top_m, material, panels)
    elif gap.style != "frame":
        leaves = {"shut": 1, "double": 2}.get(gap.style) or max(2, round(gap.width_m / dice.uniform(0.5, 1)))
        if gap.style == "closet" and dice.chance(0.25):
            material, panels = f.scene.mirror, 0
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
        _glazing(f, at, gap, -gap.depth_m, f.trim if dice.chance(0.6) else f.paint)
    elif gap.kind == "door":
        _door(f, side, gap)
    elif gap.style == "arch":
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
