"""What is built in, and so stays in an empty home. Frames are as in `furniture`."""

from roomshape.synthesis import furniture
from roomshape.synthesis.finishes import Finishes
from roomshape.synthesis.plan import Gap, Side
from roomshape.synthesis.scene import SHEET_M, WALL, Frame, Triple


def rail(f: Finishes, at: Frame, size_m: Triple, furnished: bool) -> None:
    """A closet's shelf and rod."""
    dice, (width_m, depth_m, height_m) = f.dice, size_m
    for z_m in (height_m, height_m - 0.9)[: dice.choice([1, 1, 2])]:
        at.put(f.scene, "box", (0, -0.08, z_m), (width_m, depth_m - 0.16, 0.025), f.trim)
        at.put(f.scene, "box", (0, -depth_m / 2, z_m - 0.09), (width_m, 0.04, 0.09), f.trim)
        at.put(f.scene, "box", (0, 0, z_m - 0.09), (width_m, 0.03, 0.03), f.metal)
        for _ in range(int(width_m * 6) * furnished):
            drop_m = min(dice.uniform(0.6, 1.2), z_m - 0.15)
            at_m = (width_m - 0.1) * dice.uniform(-0.5, 0.5), 0, z_m - 0.1 - drop_m
            at.put(f.scene, "soft", at_m, (0.09, depth_m, drop_m), f.cloth())


def fill_recess(f: Finishes, side: Side, gap: Gap, wall: int, furnished: bool) -> None:
    dice, x_m, z_m = f.dice, (gap.start_m, gap.end_m), (gap.bottom_m, gap.top_m)
    back = wall if gap.kind == "door" else dice.pick({wall: 5, f.wall(feature=True): 3, f.scene.mirror: 1})
    side.frame.slab(f.scene, x_m, (-gap.depth_m - SHEET_M, -gap.depth_m), z_m, back, WALL)
    at = side.frame.moved(sum(x_m) / 2, -gap.depth_m / 2)
    if gap.kind == "door":
        rail(f, at, (gap.width_m, 0.45, 1.7), furnished)
        return
    count = dice.choice([1, round((gap.top_m - gap.bottom_m) / 0.4)])
    for i in range(count):
        level_m = gap.bottom_m + (gap.top_m - gap.bottom_m) * i / count
        at.put(f.scene, "box", (0, 0, level_m), (gap.width_m, gap.depth_m, 0.03 * (i > 0)), f.trim)
        furniture.ornaments(f, at, (gap.width_m, gap.depth_m, level_m + 0.03), 4 * furnished)


def worktop(f: Finishes, at: Frame, size_m: Triple, furnished: bool) -> None:
    width_m, depth_m, height_m = size_m
    furniture.cabinet(f, at, (width_m, depth_m, height_m - 0.04), material=f.units)
    at.put(f.scene, "box", (0, 0.01, height_m - 0.04), (width_m + 0.02, depth_m + 0.03, 0.04), f.worktop)
    furniture.ornaments(f, at, size_m, int(3 * width_m) * furnished)


def wall_units(f: Finishes, back: Frame, width_m: float, top_m: float, ceiling_m: float) -> None:
    """One bay of a kitchen above its worktop, from a frame on the wall."""
    back.put(f.scene, "box", (0, 0, 0.9), (width_m, 0.03, 0.55), f.splashback)
    at = back.moved(0, 0.17)
    if f.dice.chance(0.15):
        at.put(f.scene, "box", (0, 0.07, 1.55), (min(width_m, 0.8), 0.48, 0.1), f.metal)
        at.put(f.scene, "box", (0, 0, 1.65), (0.28, 0.3, ceiling_m - 1.65), f.metal)
    else:
        furniture.cabinet(f, at, (width_m, 0.34, top_m - 1.42), 1.42, f.units)


def bath_surround(f: Finishes, at: Frame, size_m: Triple) -> None:
    dice, (width_m, depth_m, _) = f.dice, size_m
    at.put(f.scene, "box", (0, -depth_m / 2, 0), (width_m, 0.03, dice.uniform(1.6, 2.1)), f.splashback, WALL)
    at.put(f.scene, "box", (0, depth_m / 2, 1.95), (width_m, 0.03, 0.03), f.metal)
    if dice.chance(0.35):
        x_m = -width_m / 2, width_m * dice.uniform(-0.3, 0.5)
        at.slab(f.scene, x_m, (depth_m / 2, depth_m / 2 + 0.1), (0.25, 1.95), f.cloth(), shape="curtain1")


def divider(f: Finishes, at: Frame, size_m: Triple) -> None:
    """A half wall or a screen that stands out from a wall, with the same room on both sides."""
    dice, (width_m, depth_m, height_m) = f.dice, size_m
    material = dice.choice([f.paint, f.wood, f.wall()])
    if height_m > 1.3 and dice.chance(0.6):
        for i in range(count := int(depth_m / 0.13)):
            at.put(f.scene, "box", (0, depth_m * (i / count - 0.45), 0), (0.05, 0.04, height_m), material)
    else:
        at.put(f.scene, "box", (0, 0, 0), size_m, material)
    at.put(f.scene, "box", (0, 0, height_m), (width_m + 0.06, depth_m + 0.04, 0.04), f.trim)
