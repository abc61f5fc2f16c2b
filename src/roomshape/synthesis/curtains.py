"""The daylight at a window, and what hangs in front of it."""

import math

from roomshape.synthesis import shading
from roomshape.synthesis.finishes import Finishes, dimmed
from roomshape.synthesis.joinery import Range
from roomshape.synthesis.plan import Gap, Side
from roomshape.synthesis.scene import Frame
from roomshape.synthesis.shapes import VARIANTS


def _daylight(f: Finishes, at: Frame, gap: Gap, share: float) -> None:
    height_m, (x, y) = gap.top_m - gap.bottom_m, at.point((gap.start_m + gap.end_m) / 2, 0.3)
    colour = dimmed(f.daylight, share * 0.22 * min(gap.width_m * height_m, 5))
    facing = -math.sin(at.turn_rad), math.cos(at.turn_rad), 0
    f.scene.light(
        (x, y, gap.bottom_m + 0.6 * height_m), colour, min(gap.width_m, height_m) / 2, facing, shading.PANEL
    )


def dress_window(f: Finishes, side: Side, gap: Gap, ceiling_m: float, furnished: bool) -> None:
    dice, at, scene = f.dice, side.frame, f.scene
    style = dice.pick({"none": 18, "drapes": 62 * furnished, "blind": 20})
    sheer = style == "drapes" and dice.chance(0.5)
    shut = style == "drapes" and f.lamps_on and dice.chance(0.14)
    _daylight(f, at, gap, 0.08 if shut else 0.6 if sheer else 1)
    x_m, glow = (gap.start_m, gap.end_m), f.daylight[1] * dice.spread(0.1, 0.5)
    if style == "blind":
        bottom_m = gap.top_m - (gap.top_m - gap.bottom_m) * min(dice.uniform(0.2, 1.4), 1)
        turn_rad = dice.choice([0, 0, math.pi / 2])
        slats = f.textured("slats", dice.spread(0.35, 1), f.pale(), glow=glow, turn_rad=turn_rad)
        blind = slats if dice.chance(0.75) else f.cloth(glow)
        at.slab(scene, x_m, (-0.005, 0.03), (bottom_m, gap.top_m), blind)
    if style != "drapes":
        return
    top_m = ceiling_m - 0.01 if dice.chance(0.45) else min(gap.top_m + dice.uniform(0.08, 0.3), ceiling_m)
    bottom_m = 0.02 if dice.chance(0.8) else max(gap.bottom_m - 0.15, 0.02)
    past_m = dice.uniform(0.12, 0.5) if dice.chance(0.65) or len(side.gaps) > 1 else 3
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
    tied = not shut and dice.chance(0.3)
    for x, turn, reach_m in ((x0, 0, gap.start_m - x0), (x1, math.pi, x1 - gap.end_m)):
        width_m = max(reach_m + gap.width_m * (0.5 if shut else dice.spread(0.05, 0.42)), 0.25)
        if tied:
            shape = f"tied{dice.randrange(VARIANTS)}"
            at.moved(x, 0.14, turn).slab(
                scene, (0, width_m), (-0.05, 0.05), (bottom_m, top_m), f.drapes, shape=shape
            )
        else:
            hang(*((x - width_m, x) if turn else (x, x + width_m)), (0.08, 0.2), f.drapes)
    z_m = top_m - dice.uniform(0.1, 0.45), top_m
    if dice.chance(0.15):
        count, shape = round((x1 - x0) / 0.8) + 1, dice.choice(["swag", "curtain0"])
        for i in range(count):
            span_m = x0 + (x1 - x0) * i / count, x0 + (x1 - x0) * (i + 1) / count
            at.slab(scene, span_m, (0.19, 0.26), z_m, f.drapes, shape=shape)
    elif dice.chance(0.33):
        at.slab(scene, (x0, x1), (0, 0.22), z_m, dice.choice([f.drapes, f.drapes, f.trim, f.wood]))
    else:
        at.slab(scene, (x0 - 0.06, x1 + 0.06), (0.12, 0.15), (top_m - 0.03, top_m), f.metal)
