"""A plan into a lit scene: floors, walls and trim, with ceilings, joinery and furniture called in."""

import math

import cv2
import numpy as np
import shapely

from roomshape.geometry.sphere import Floats
from roomshape.synthesis import patterns, shading
from roomshape.synthesis.assets import Library
from roomshape.synthesis.ceilings import build_ceiling, light_ceiling
from roomshape.synthesis.dice import Dice
from roomshape.synthesis.finishes import Finishes, dimmed
from roomshape.synthesis.furnishing import furnish
from roomshape.synthesis.furniture import railing
from roomshape.synthesis.joinery import dress_window, fill_gap
from roomshape.synthesis.plan import Plan, Side, Space
from roomshape.synthesis.scene import CEILING, FLOOR, OTHER, SHEET_M, WALL, Scene


def _band(
    f: Finishes,
    side: Side,
    z_m: tuple[float, float],
    out_m: float,
    material: int,
    surface: int = OTHER,
    shape: str = "box",
) -> None:
    """Cover a wall between two heights, leaving its gaps open."""
    y_m, start_m = (0, out_m) if out_m else (-SHEET_M, 0), 0.0
    for gap in sorted(side.gaps, key=lambda gap: gap.start_m):
        if gap.bottom_m < z_m[1] and gap.top_m > z_m[0]:
            x_m = gap.start_m, gap.end_m
            side.frame.slab(f.scene, (start_m, gap.start_m), y_m, z_m, material, surface, shape)
            side.frame.slab(f.scene, x_m, y_m, (z_m[0], gap.bottom_m), material, surface, shape)
            side.frame.slab(f.scene, x_m, y_m, (gap.top_m, z_m[1]), material, surface, shape)
            start_m = gap.end_m
    side.frame.slab(f.scene, (start_m, side.length_m), y_m, z_m, material, surface, shape)


def _balcony(f: Finishes, space: Space) -> None:
    dice, scene = f.dice, f.scene
    scene.sheet(space.polygon, 0, f.floor(), FLOOR)
    scene.sheet(space.polygon, space.height_m, f.paint if dice.chance(0.5) else scene.outside, OTHER)
    solid, material = dice.chance(0.35), dice.choice([f.paint, f.metal])
    for side in space.sides:
        _band(f, side, (0, space.height_m), 0, f.paint if side.gaps or dice.chance(0.15) else scene.outside)
        if solid and not side.gaps:
            _band(f, side, (0, 1), 0.1, f.paint)
        elif not side.gaps:
            railing(f, side.frame.moved(0, 0.05), side.length_m, material)
    x_m, y_m = space.corners_m.mean(axis=0)
    scene.light((x_m, y_m, space.height_m - 0.2), dimmed(f.daylight, 2.5), 0.8, (0, 0, -1), 1)


def _room(f: Finishes, plan: Plan, space: Space, wall: int, floor: int, ceiling: int) -> None:
    dice, scene, height_m = f.dice, f.scene, space.height_m
    scene.sheet(space.polygon, 0, floor, FLOOR)
    if dice.chance(0.1):
        # A change of flooring, which ends no room.
        x_m, y_m = space.corners_m[dice.randrange(len(space.corners_m))]
        half_m = dice.uniform(1.2, 3.5), dice.choice([20, dice.uniform(1.2, 3)])
        zone = shapely.box(x_m - half_m[0], y_m - half_m[1], x_m + half_m[0], y_m + half_m[1])
        scene.sheet(space.polygon.intersection(zone), 0.002, f.floor(), FLOOR)
    top_m = build_ceiling(f, space, ceiling, wall)
    light_ceiling(f, space)
    feature = f.wall(feature=True) if dice.chance(0.25) else wall
    skirting_m = dice.uniform(0.05, 0.17) * dice.chance(0.75)
    skirting = f.trim if dice.chance(0.8) else floor
    cornice_m = dice.spread(0.05, 0.24) * dice.chance(0.42)
    cornice = dice.pick({ceiling: 4, f.paint: 4, f.trim: 2})
    dado_m = dice.uniform(0.75, 1.4) * dice.chance(0.5 if space.use == "bathroom" else 0.13)
    dado = dice.choice([wall, f.trim, f.wall(feature=True), f.textured("tiles", 1)])
    frieze_m = (height_m - dice.uniform(0.2, 0.55)) * dice.chance(0.07)
    for side in space.sides:
        _band(f, side, (0, top_m), 0, feature if dice.chance(0.3) else wall, WALL)
        if skirting_m:
            _band(f, side, (0, skirting_m), 0.016, skirting)
        if cornice_m:
            _band(f, side, (height_m - cornice_m, height_m), cornice_m * 0.8, cornice, shape="cove")
        if dado_m:
            _band(f, side, (0, dado_m), 0.008, dado, WALL)
            _band(f, side, (dado_m, dado_m + 0.05), 0.025, f.trim)
        if frieze_m:
            _band(f, side, (frieze_m, frieze_m + 0.05), 0.025, f.trim)
            _band(f, side, (frieze_m, height_m), 0.004, ceiling if dado == wall else dado, WALL)
        for gap in side.gaps:
            if gap.far_side:
                continue
            fill_gap(f, side, gap, wall, height_m)
            through = shapely.Polygon(side.frame.rectangle(gap.start_m, gap.end_m, -gap.depth_m, 0))
            if gap.bottom_m == 0:
                scene.sheet(through, 0, floor, FLOOR)
            if gap.top_m >= height_m:
                scene.sheet(through, height_m, ceiling, CEILING)
            if gap.kind == "window" or gap.style == "balcony":
                dress_window(f, side, gap, height_m, plan.furnished)


def _outside(dice: Dice, library: Library) -> Floats:
    if len(library.outdoors) and dice.chance(0.6):
        small = cv2.resize(library.outdoors[dice.randrange(len(library.outdoors))], (512, 256))
        return np.asarray(np.square(small.astype(np.float32) / 190))
    return patterns.landscape(np.random.default_rng(dice.getrandbits(32)), 256)


def build_scene(plan: Plan, library: Library, seed: int | str) -> Scene:
    dice = Dice(f"scene {seed}")
    scene = Scene(library, _outside(dice, library))
    f = Finishes(scene, dice)
    wall, floor = f.wall(), f.floor()
    boarded = f.textured(
        dice.pick({"boards": 3, "tiles": 1, "plaster": 1}), dice.spread(1.2, 3), contrast=0.7
    )
    is_flat = plan.spaces[0].ceiling not in ("beams", "coffers", "vault", "slope")
    ceiling = dice.pick({f.paint: 62, f.plain(f.pale()): 15, wall: 18, boarded: 4 if is_flat else 45})
    for space in plan.spaces:
        is_main = space is plan.spaces[0]
        if space.use == "balcony":
            _balcony(f, space)
        else:
            alike = is_main or dice.chance(0.75 if space.open_to_camera else 0.4)
            own_floor = floor if is_main or dice.chance(0.65) else f.floor()
            _room(f, plan, space, wall if alike else f.wall(), own_floor, ceiling)
        furnish(f, plan, space)

    environment = scene.environment
    environment[shading.AMBIENT] = dimmed(
        f.lamplight if dice.chance(0.4) else (1, 1, 1), dice.spread(0.08, 0.45)
    )
    environment[shading.AMBIENT_SLOPE] = dice.gauss(0, 0.08), dice.gauss(0, 0.08), dice.gauss(0.06, 0.12)
    environment[shading.SKY_GAIN] = dimmed(f.daylight, dice.spread(0.6, 2))
    environment[shading.SOFTNESS] = dice.spread(0.6, 1.6), dice.uniform(0.4, 1.0), dice.random()
    if f.daylight[1] > 1 and dice.chance(0.15):
        bearing, rise = dice.uniform(0, math.tau), dice.uniform(0.3, 1)
        level = math.cos(rise)
        environment[shading.SUN_DIRECTION] = (
            level * math.cos(bearing),
            level * math.sin(bearing),
            math.sin(rise),
        )
        environment[shading.SUN_COLOUR] = dimmed((1, 0.95, 0.85), dice.spread(2, 9))
    return scene
