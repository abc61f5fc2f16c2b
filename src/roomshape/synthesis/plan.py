"""A home's floor plan: the camera's room, its neighbours, and the gaps in their walls."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import shapely

from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats
from roomshape.synthesis.dice import Dice
from roomshape.synthesis.outlines import room_outline
from roomshape.synthesis.scene import Frame

USES = {
    "bedroom": 29, "living": 34, "kitchen": 7, "dining": 5, "office": 3,
    "bathroom": 7, "closet": 3, "corridor": 5, "hall": 5, "garage": 2,
}  # fmt: skip
SMALL_USES = ("bathroom", "closet", "corridor")
CEILINGS = {
    "flat": 38, "tray": 14, "beams": 6, "coffers": 2, "soffit": 10, "girder": 11, "drop": 10,
    "vault": 4, "slope": 2, "barrel": 1, "hip": 2,
}  # fmt: skip
PITCHED = ("vault", "slope", "barrel", "hip")
DOOR_WIDTHS_M = {
    "closet": (1.1, 2.6), "reach-in": (1.0, 2.2), "balcony": (1.4, 3.6), "glazed": (0.85, 1.9),
    "double": (1.3, 1.8), "garage": (2.3, 4.9),
}  # fmt: skip


@dataclass
class Gap:
    """A hole in a wall, between two distances along it and two heights."""

    kind: Literal["opening", "door", "window", "niche"]
    style: str
    start_m: float
    end_m: float
    bottom_m: float
    top_m: float
    depth_m: float
    far_side: bool = False  # The same gap, as the room beyond sees it.

    @property
    def width_m(self) -> float:
        return self.end_m - self.start_m


@dataclass
class Side:
    frame: Frame
    length_m: float
    gaps: list[Gap] = field(default_factory=list)

    def is_free(self, start_m: float, end_m: float, margin_m: float) -> bool:
        return all(end_m + margin_m < gap.start_m or gap.end_m + margin_m < start_m for gap in self.gaps)


@dataclass
class Space:
    use: str
    corners_m: Floats
    height_m: float
    ceiling: str = "flat"
    open_to_camera: bool = True  # Reached through openings alone.

    @cached_property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.corners_m)

    @cached_property
    def sides(self) -> list[Side]:
        edges = zip(self.corners_m.tolist(), polygons.edge_vectors(self.corners_m).tolist(), strict=True)
        return [Side(Frame(x, y, math.atan2(dy, dx)), math.hypot(dx, dy)) for (x, y), (dx, dy) in edges]

    def hides_gap(self, footprint: shapely.Geometry) -> bool:
        gaps = [side.frame.rectangle(g.start_m, g.end_m, 0, 0.1) for side in self.sides for g in side.gaps]
        return any(shapely.intersects(footprint, shapely.Polygon(gap)) for gap in gaps)


@dataclass
class Plan:
    spaces: list[Space]  # The camera's room comes first.
    eye_m: tuple[float, float, float]
    furnished: bool

    def is_clear(self, corners_m: list[tuple[float, float]], margin_m: float) -> bool:
        others = [space.polygon for space in self.spaces]
        return not shapely.dwithin(shapely.Polygon(corners_m), others, margin_m).any()


def _spot(
    dice: Dice, space: Space, width_m: float, at_end: float, margin_m: float
) -> tuple[Side, float] | None:
    """A free stretch of wall, in a corner with the given probability."""
    for side in dice.choices(space.sides, [side.length_m for side in space.sides], k=5):
        slack_m = side.length_m - width_m - 2 * margin_m
        start_m = margin_m + slack_m * (dice.randrange(2) if dice.chance(at_end) else dice.random())
        if slack_m >= 0 and side.is_free(start_m, start_m + width_m, 0.22):
            return side, start_m
    return None


def _attach(
    dice: Dice, plan: Plan, parent: Space, side: Side, gap: Gap, use: str, wings_m: tuple[float, float]
) -> Space | None:
    """Put a room behind a gap, reaching `wings_m` past its two ends."""
    length_m = {"corridor": dice.spread(1.2, 5.5), "balcony": dice.uniform(1.1, 3.2)}.get(use)
    length_m = length_m or dice.spread(1.4 if gap.kind == "door" else 1.9, 5.5)
    if use == "corridor" and sum(wings_m) > 0:
        length_m = dice.uniform(1.0, 1.7)
    narrower_m = [] if gap.style in ("beam", "widens") else [(wings_m[0], 0), (0, wings_m[1])]
    for before_m, after_m in (wings_m, *narrower_m):
        x_m = gap.start_m - before_m, gap.end_m + after_m
        corners_m = side.frame.rectangle(*x_m, -gap.depth_m - length_m, -gap.depth_m)
        if plan.is_clear(corners_m, 0.07):
            dropped = use in ("corridor", "kitchen") and gap.top_m < parent.height_m and dice.chance(0.7)
            height_m = max(gap.top_m, 2.15) if dropped else parent.height_m
            space = Space(use, np.array(corners_m), height_m)
            space.open_to_camera = parent.open_to_camera and gap.kind == "opening"
            heights_m = gap.bottom_m, gap.top_m, gap.depth_m
            space.sides[2].gaps.append(
                Gap(gap.kind, gap.style, after_m, after_m + gap.width_m, *heights_m, True)
            )
            side.gaps.append(gap)
            plan.spaces.append(space)
            return space
    return None


def _add_opening(dice: Dice, plan: Plan, space: Space) -> Space | None:
    """Every style has something that marks it: a narrowing, a beam, wall stubs or a half wall."""
    style = dice.pick(
        {"passage": 40, "doorway": 17, "arch": 8, "beam": 8, "narrows": 13, "counter": 8, "widens": 3}
    )
    if space.use == "corridor" and dice.chance(0.5):
        style = "widens"
    header_m = min(dice.uniform(2.05, 2.5), space.height_m - 0.12)
    top_m, bottom_m, depth_m = header_m, 0.0, dice.spread(0.1, 0.35)
    wings_m: tuple[float, float] = dice.choice([0, dice.uniform(0.1, 2.5)]), dice.uniform(0.2, 2.5)
    wings_m = dice.choice([wings_m, wings_m[::-1]])
    use = dice.pick({"living": 4, "dining": 3, "kitchen": 3, "bedroom": 2, "corridor": 1})
    if style in ("beam", "widens"):
        side = min(dice.choices(space.sides, k=3), key=lambda side: (side.length_m < 0.9, side.length_m))
        stubs_m = [dice.choice([0, dice.uniform(0.25, 0.8)]) * (style == "beam") for _ in range(2)]
        start_m, width_m = stubs_m[0], side.length_m - sum(stubs_m)
        if side.gaps or width_m < (1.5 if style == "beam" else 0.9):
            return None
        top_m = max(header_m, space.height_m - dice.uniform(0.18, 0.5))
        if style == "widens":
            top_m, wings_m = space.height_m, (dice.uniform(0.6, 1.5) * width_m + 0.5, dice.uniform(0.5, 3))
        else:
            # A beam between two walls that both run straight on is only part of the ceiling.
            wider_m = dice.uniform(1, 3) * (sum(stubs_m) < 0.7 or dice.chance(0.4))
            wings_m = stubs_m[0] + wider_m, stubs_m[1] + dice.choice([0, wings_m[1]])
    else:
        width_m = dice.uniform(*{"passage": (0.9, 1.7), "narrows": (1.6, 3.4)}.get(style, (1.2, 3.0)))
        flush = style in ("passage", "narrows", "counter")
        if not (spot := _spot(dice, space, width_m, 0.7 if flush else 0.1, 0 if flush else 0.15)):
            return None
        side, start_m = spot
        if flush and width_m < 0.52 * side.length_m and dice.chance(0.5):
            top_m = space.height_m
        if style == "passage":
            use, wings_m = "corridor", wings_m if dice.chance(0.2) else (0, 0)
        elif style == "narrows" and dice.chance(0.6):
            wings_m = 0, 0
        elif style == "counter":
            use, bottom_m = "kitchen", dice.uniform(0.85, 1.15)
    gap = Gap("opening", style, start_m, start_m + width_m, bottom_m, top_m, depth_m)
    return _attach(dice, plan, space, side, gap, use, wings_m)


def _cut(plan: Plan, side: Side, gap: Gap) -> None:
    """Add a gap that leads to no room, unless a room lies in its way."""
    if plan.is_clear(side.frame.rectangle(gap.start_m, gap.end_m, -gap.depth_m - 0.05, -0.01), 0):
        side.gaps.append(gap)


def _add_niche(dice: Dice, plan: Plan, space: Space) -> None:
    """A recess too shallow to stand in, which is part of neither layout."""
    width_m, bottom_m = dice.spread(0.5, 2.2), dice.choice([0, dice.uniform(0.4, 1.1)])
    top_m = min(dice.uniform(1.8, 2.4), space.height_m - 0.15)
    if spot := _spot(dice, space, width_m, 0.3, dice.uniform(0.1, 0.4)):
        side, start_m = spot
        style = dice.pick({"square": 3, "arch": 1})
        _cut(
            plan,
            side,
            Gap("niche", style, start_m, start_m + width_m, bottom_m, top_m, dice.spread(0.12, 0.5)),
        )


def _add_door(dice: Dice, plan: Plan, space: Space, style: str) -> None:
    width_m = dice.uniform(*DOOR_WIDTHS_M.get(style, (0.62, 0.98)))
    if not (
        spot := _spot(dice, space, width_m, 0.1 if style == "balcony" else 0.45, dice.uniform(0.09, 0.3))
    ):
        return
    side, start_m = spot
    tall = dice.chance(0.4 if style in ("closet", "balcony") else 0.08)
    top_m = min(dice.uniform(2.1, 2.6) if tall else dice.gauss(2.05, 0.035), space.height_m - 0.08)
    gap = Gap("door", style, start_m, start_m + width_m, 0, top_m, dice.spread(0.1, 0.25))
    if style in ("shut", "closet", "reach-in", "double", "garage"):
        gap.depth_m += 0.55 * (style == "reach-in")
        _cut(plan, side, gap)
    else:
        beyond = dice.pick({"corridor": 3, "bathroom": 3, "bedroom": 2, "living": 2})
        wings_m = dice.spread(0.15, 2), dice.spread(0.15, 2)
        _attach(dice, plan, space, side, gap, "balcony" if style == "balcony" else beyond, wings_m)


def _add_windows(dice: Dice, plan: Plan, space: Space, count: int) -> None:
    """Windows of one design, as a house has."""
    style = dice.pick({"plain": 75, "wide": 15, "front": 10})
    width_m = dice.uniform(*{"plain": (0.7, 1.9), "wide": (1.9, 3.4), "front": (1.5, 5)}[style])
    width_m = min(width_m, 1.2) if space.use in SMALL_USES else width_m
    bottom_m = dice.uniform(0.06, 0.5) if style == "front" else dice.around(0.88, 0.2, 0.4, 1.4)
    top_m = min(max(dice.gauss(2.15, 0.12), space.height_m - dice.uniform(0.25, 1.1)), space.height_m - 0.08)
    depth_m = dice.spread(0.07, 0.4)
    for _ in range(count):
        if spot := _spot(dice, space, width_m, 0.05, dice.uniform(0.1, 0.5)):
            side, start_m = spot
            _cut(plan, side, Gap("window", style, start_m, start_m + width_m, bottom_m, top_m, depth_m))


def _add_gaps(dice: Dice, plan: Plan, space: Space, openings: int) -> None:
    is_main, small = space is plan.spaces[0], space.use in SMALL_USES
    beyond: list[Space] = []
    for _ in range(4 * openings):
        if len(beyond) < openings and (neighbour := _add_opening(dice, plan, space)):
            beyond.append(neighbour)
    if space.use == "garage":
        _add_door(dice, plan, space, "garage")
    elif not small and dice.chance(0.27 if is_main else 0.15):
        _add_door(dice, plan, space, "balcony")
    if dice.chance(0.25 if small else 0.88):
        _add_windows(dice, plan, space, dice.randint(1, 1 + min(int(space.polygon.length / 7), 5)))
    styles = {"shut": 36, "open": 40 * is_main, "frame": 7 * is_main, "closet": 11, "glazed": 5, "double": 4}
    styles["reach-in"] = 5
    for _ in range(dice.randint(1, 4) if space.use == "corridor" else dice.pick({0: 1, 1: 5, 2: 4, 3: 1.5})):
        _add_door(dice, plan, space, dice.pick(styles))
    if is_main and dice.chance(0.14):
        _add_niche(dice, plan, space)
    for neighbour in beyond:
        _add_gaps(dice, plan, neighbour, int(is_main and dice.chance(0.2)))


def _camera_spot(dice: Dice, space: Space) -> tuple[float, float]:
    """Mostly near the middle, as photographers stand, and sometimes by a wall."""
    x0, y0, x1, y1 = space.polygon.bounds
    sharpness = dice.pick({0.8: 2.5, 2.5: 4, 6.0: 3.5})
    margin_m = dice.pick({0.15: 2, 0.35: 3, 0.7: 7})
    wall = space.polygon.exterior
    while True:
        x = x0 + (x1 - x0) * dice.betavariate(sharpness, sharpness)
        y = y0 + (y1 - y0) * dice.betavariate(sharpness, sharpness)
        if shapely.contains_xy(space.polygon, x, y) and wall.distance(shapely.Point(x, y)) > margin_m:
            return x, y
        margin_m *= 0.97


def make_plan(seed: int | str) -> Plan:
    dice = Dice(f"plan {seed}")
    use = dice.pick(USES)
    height_m = dice.spread(2.7, 6) if use == "hall" else dice.around(2.55, 0.17, 2.15, 3)
    if use not in SMALL_USES and use != "hall" and dice.chance(0.25):
        height_m = dice.spread(2.7, 3.9)
    room = Space(use, room_outline(dice, use), height_m, "flat" if use in SMALL_USES else dice.pick(CEILINGS))
    eye_m = dice.around(1.41, 0.17, 1, 1.85) if dice.chance(0.72) else dice.uniform(0.75, 1.8)
    plan = Plan([room], (*_camera_spot(dice, room), eye_m), dice.chance(0.82))
    none = {"bathroom": 30, "closet": 60, "garage": 20, "bedroom": 5.5}.get(use, 2.5)
    _add_gaps(dice, plan, room, dice.pick({0: none, 1: 4.5, 2: 1.4, 3: 0.3}))
    return plan


def plan_around(seed: int | str, corners_m: Floats, ceiling_height_m: float, camera_height_m: float) -> Plan:
    """A furnished room of a given shape, with the camera at its origin and no openings."""
    dice = Dice(f"plan {seed}")
    room = Space(dice.choice(["bedroom", "living"]), corners_m, ceiling_height_m, dice.pick(CEILINGS))
    plan = Plan([room], (0, 0, camera_height_m), furnished=True)
    _add_gaps(dice, plan, room, 0)
    return plan
