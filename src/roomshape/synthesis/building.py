"""A plan into a lit scene: floors, with walls, ceilings, joinery and furniture called in."""

import math

import cv2
import numpy as np
import shapely

from roomshape.geometry.sphere import Floats
from roomshape.synthesis import patterns, shading
from roomshape.synthesis.assets import Library
from roomshape.synthesis.ceiling_lights import light_ceiling
from roomshape.synthesis.ceilings import build_ceiling
from roomshape.synthesis.curtains import dress_window
from roomshape.synthesis.dice import Dice
from roomshape.synthesis.finishes import Finishes, dimmed
from roomshape.synthesis.fittings import fill_recess
from roomshape.synthesis.furnishing import furnish
from roomshape.synthesis.furniture import railing
from roomshape.synthesis.joinery import fill_gap
from roomshape.synthesis.plan import PITCHED, Plan, Space
from roomshape.synthesis.scene import CEILING, FLOOR, OTHER, Scene
from roomshape.synthesis.walls import band, build_walls


def _balcony(f: Finishes, space: Space) -> None:
    dice, scene = f.dice, f.scene
    scene.sheet(space.polygon, 0, f.floor(), FLOOR)
    scene.sheet(space.polygon, space.height_m, f.paint if dice.chance(0.5) else scene.outside, OTHER)
    solid, material = dice.chance(0.35), dice.choice([f.paint, f.metal])
    for side in space.sides:
        band(f, side, (0, space.height_m), 0, f.paint if side.gaps or dice.chance(0.15) else scene.outside)
        if solid and not side.gaps:
            band(f, side, (0, 1), 0.1, f.paint)
        elif not side.gaps:
            railing(f, side.frame.moved(0, 0.05), side.length_m, material)
    x_m, y_m = space.corners_m.mean(axis=0)
    scene.light((x_m, y_m, space.height_m - 0.2), dimmed(f.daylight, 2.5), 0.8, (0, 0, -1), shading.PANEL)


def _room(f: Finishes, plan: Plan, space: Space, wall: int, floor: int, ceiling: int) -> None:
    dice, scene, height_m = f.dice, f.scene, space.height_m
    scene.sheet(space.polygon, 0, floor, FLOOR)
    if dice.chance(0.1):
        # A change of flooring, which ends no room.
        x_m, y_m = space.corners_m[dice.randrange(len(space.corners_m))]
        half_m = dice.uniform(1.2, 3.5), dice.choice([20, dice.uniform(1.2, 3)])
        zone = shapely.box(x_m - half_m[0], y_m - half_m[1], x_m + half_m[0], y_m + half_m[1])
        scene.sheet(space.polygon.intersection(zone), 0.002, f.floor(), FLOOR)
    elif (
        dice.chance(0.07) and (inner := space.polygon.buffer(-dice.spread(0.2, 0.9), join_style="mitre")).area
    ):
        # An inlay or a carpet whose edge follows the walls.
        scene.sheet(inner, 0.002, f.floor(), FLOOR)
    top_m = build_ceiling(f, space, ceiling, wall)
    light_ceiling(f, space)
    build_walls(f, space, top_m, wall, floor, ceiling)
    for side in space.sides:
        for gap in side.gaps:
            if gap.far_side:
                continue
            fill_gap(f, side, gap, wall, height_m)
            if gap.kind == "niche" or gap.style == "reach-in":
                fill_recess(f, side, gap, wall, plan.furnished)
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
        return np.asarray(np.square(small[:, :: dice.choice([1, -1])].astype(np.float32) / 190))
    return patterns.landscape(np.random.default_rng(dice.getrandbits(32)), 256)


def build_scene(plan: Plan, library: Library, seed: int | str) -> Scene:
    dice = Dice(f"scene {seed}")
    scene = Scene(library, _outside(dice, library))
    f = Finishes(scene, dice)
    wall, floor = f.wall(), f.floor()
    boarded = f.textured(
        dice.pick({"boards": 3, "tiles": 1, "plaster": 1}), dice.spread(1.2, 3), contrast=0.7
    )
    is_flat = plan.spaces[0].ceiling not in ("beams", "coffers", *PITCHED)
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
        f.lamplight if dice.chance(0.4) else (1, 1, 1), dice.spread(0.03, 0.35)
    )
    environment[shading.AMBIENT_SLOPE] = dice.gauss(0, 0.08), dice.gauss(0, 0.08), dice.gauss(0.06, 0.12)
    environment[shading.SKY_GAIN] = dimmed(f.daylight, dice.spread(0.6, 2))
    environment[shading.SOFTNESS] = dice.spread(0.6, 1.6), dice.uniform(0.2, 0.8), dice.random()
    if f.daylight[1] > 1 and dice.chance(0.22):
        bearing, rise = dice.uniform(0, math.tau), dice.uniform(0.3, 1)
        level = math.cos(rise)
        environment[shading.SUN_DIRECTION] = (
            level * math.cos(bearing),
            level * math.sin(bearing),
            math.sin(rise),
        )
        environment[shading.SUN_COLOUR] = dimmed((1, 0.95, 0.85), dice.spread(2, 9))
    return scene
