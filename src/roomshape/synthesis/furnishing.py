"""Choosing furniture for a room and finding places for it."""

import math

import shapely

from roomshape.synthesis import fittings, furniture
from roomshape.synthesis.contents import BUILT_IN, CONTENTS, FREE_STANDING, HANGINGS, SIZES, TRIES
from roomshape.synthesis.finishes import Finishes
from roomshape.synthesis.plan import SMALL_USES, Plan, Side, Space
from roomshape.synthesis.scene import WALL, Frame, Triple

Bounds = tuple[float, float, float, float]


def _bounds(corners_m: list[tuple[float, float]]) -> Bounds:
    xs, ys = zip(*corners_m, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _overlap(a: Bounds, b: Bounds) -> bool:
    return a[0] < b[2] - 0.01 and b[0] < a[2] - 0.01 and a[1] < b[3] - 0.01 and b[1] < a[3] - 0.01


class _Room:
    def __init__(self, f: Finishes, plan: Plan, space: Space) -> None:
        self.f, self.dice, self.space, self.plan = f, f.dice, space, plan
        self.inside = space.polygon.buffer(0.01)
        shapely.prepare(self.inside)
        # Footprints, each with the height above which it refuses a newcomer.
        self.taken: list[tuple[Bounds, float]] = []
        self.tall: list[tuple[Bounds, float]] = []
        x, y, z = plan.eye_m
        self.taken += [((x - 0.2, y - 0.2, x + 0.2, y + 0.2), min(0.8, z - 0.35) * f.dice.chance(0.35))]
        self.taken += [((x - 0.4, y - 0.4, x + 0.4, y + 0.4), z - 0.35)]
        for side in space.sides:
            for gap in side.gaps:
                reach_m = 0.3 if gap.kind in ("window", "niche") or gap.style == "balcony" else 0.7
                allowed_m = 1.1 if reach_m == 0.3 or gap.bottom_m or gap.width_m > 2.5 else 0
                self.taken.append(
                    (_bounds(side.frame.rectangle(gap.start_m, gap.end_m, 0, reach_m)), allowed_m)
                )

    def claim(self, at: Frame, size_m: Triple, margin_m: float = 0.0) -> bool:
        x_m, y_m = size_m[0] / 2 + margin_m, size_m[1] / 2 + margin_m
        corners_m = at.rectangle(-x_m, x_m, -y_m, y_m)
        bounds = _bounds(corners_m)
        if any(size_m[2] > allowed_m and _overlap(bounds, other) for other, allowed_m in self.taken):
            return False
        if not self.inside.contains(shapely.polygons(corners_m)):
            return False
        self.taken.append((bounds, 0))
        self.tall.append((bounds, size_m[2]))
        return True

    def side(self) -> Side:
        return self.dice.choices(self.space.sides, [side.length_m for side in self.space.sides])[0]

    def add(self, kind: str, at: Frame | None = None) -> None:
        dice, (x0, y0, x1, y1) = self.dice, self.space.polygon.bounds
        for _ in range(1 if at else TRIES.get(kind, 5)):
            width_m, depth_m, height_m = (dice.uniform(*limits) for limits in SIZES[kind])
            if kind == "units" and dice.chance(0.35):
                height_m = dice.uniform(1.8, 2.5)
            if kind in ("pillar", "pilaster", "stairs") or (kind == "wardrobe" and dice.chance(0.15)):
                height_m = self.space.height_m
            size_m, spot = (width_m, depth_m, min(height_m, self.space.height_m)), at
            if spot is None and dice.chance(FREE_STANDING.get(kind, 0)):
                turn_rad = dice.randrange(4) * math.pi / 2 + (kind in ("armchair", "clutter")) * dice.gauss(
                    0, 0.5
                )
                spot = Frame(dice.uniform(x0 + 0.7, x1 - 0.7), dice.uniform(y0 + 0.7, y1 - 0.7), turn_rad)
            elif spot is None:
                side = self.side()
                cornered = dice.chance(
                    {"bed": 0.05, "sofa": 0.15, "counter": 0.9, "plant": 0.7}.get(kind, 0.35)
                )
                share = dice.randrange(2) if cornered else dice.betavariate(2, 2)
                askew_rad = dice.gauss(0, 0.4) * (kind in ("armchair", "chair"))
                out_m = depth_m / 2 + dice.uniform(0.02, 0.1) + 0.4 * abs(askew_rad)
                out_m = depth_m / 2 if kind in (*BUILT_IN, "pilaster") else out_m
                spot = side.frame.moved(width_m / 2 + (side.length_m - width_m) * share, out_m, askew_rad)
            if self.claim(spot, size_m, 0.3 * (kind in ("dining", "island", "pillar"))):
                self.make(kind, spot, size_m)
                return
        if kind == "bed":
            self.add("single")

    def make(self, kind: str, at: Frame, size_m: Triple) -> None:
        f, dice, height_m = self.f, self.dice, size_m[2]
        makers: dict[str, furniture.Maker] = {
            "bed": furniture.bed, "single": furniture.bed, "sofa": furniture.sofa, "armchair": furniture.sofa,
            "chaise": furniture.sofa,
            "shelves": furniture.shelves, "fireplace": furniture.fireplace, "stairs": furniture.stairs,
            "plant": furniture.plant, "dining": furniture.table, "coffee": furniture.table,
            "desk": furniture.table, "divider": fittings.divider,
        }  # fmt: skip
        if kind in makers:
            makers[kind](f, at, size_m)
        elif kind in ("wardrobe", "dresser", "media", "nightstand"):
            use = "dresser" if kind == "media" else kind
            if kind == "nightstand" and dice.chance(0.35):
                furniture.table(f, at, size_m)
            elif not (dice.chance(0.3) and furniture.model(f, use, at, size_m, main=f.carcass())):
                furniture.cabinet(f, at, size_m)
        elif kind == "units":
            maker = dice.pick({furniture.cabinet: 3, furniture.shelves: 2, furniture.table: height_m < 1})
            maker(f, at, size_m)
        elif kind == "bench":
            at.put(f.scene, "soft", (0, 0, 0.05), size_m, f.cloth())
        elif kind in ("counter", "island", "vanity"):
            fittings.worktop(f, at, size_m, self.plan.furnished)
        elif kind == "larder":
            furniture.cabinet(f, at, size_m, material=f.units)
        elif kind == "rail":
            fittings.rail(f, at, size_m, self.plan.furnished)
        elif kind in ("pillar", "pilaster"):
            shape = "cylinder" if kind == "pillar" and dice.chance(0.4) else "box"
            at.put(f.scene, shape, (0, 0, 0), size_m, dice.choice([f.paint, f.wall()]), WALL)
        elif kind == "lamp":
            furniture.lamp(f, at, 0, height_m)
        elif kind == "chair":
            furniture.chairs(f, [at])
        elif not furniture.model(f, kind, at, size_m):
            at.put(f.scene, "soft", (0, 0, 0), size_m, f.cloth() if kind == "clutter" else f.paint)
        self.accompany(kind, at, size_m)

    def accompany(self, kind: str, at: Frame, size_m: Triple) -> None:
        """What usually stands on, beside or above a piece."""
        f, dice, (width_m, depth_m, height_m) = self.f, self.dice, size_m
        if kind == "counter":
            self.kitchen(at, size_m)
        elif kind == "island" and self.plan.furnished and dice.chance(0.6):
            furniture.chairs(f, [at.moved(width_m * share, -depth_m / 2 - 0.15) for share in (-0.3, 0, 0.3)])
        elif kind == "bath":
            fittings.bath_surround(f, at, size_m)
        elif kind == "vanity":
            self.above(at, (width_m * 1.3, depth_m, height_m - 0.1), "mirror")
        elif kind in ("wardrobe", "shelves") and height_m < self.space.height_m - 0.4:
            furniture.ornaments(f, at, size_m)
        if kind == "bed" and dice.chance(0.2):
            self.add("bench", at.moved(0, depth_m / 2 + 0.3))
        if kind == "single" and dice.chance(0.6):
            self.add("single", at.moved(dice.choice([-1, 1]) * (width_m + dice.uniform(0.2, 0.8)), 0.08))
        if kind in ("bed", "single", "sofa"):
            for sign in (-1, 1):
                if dice.chance(0.45 if kind == "sofa" else 0.85):
                    self.add("nightstand", at.moved(sign * (width_m / 2 + 0.32), 0.26 - depth_m / 2))
            hung = dice.pick({"picture": 5, "panel": 1.2 if kind == "sofa" else 2.5, "mirror": 0.5, "": 2})
            self.above(at, (width_m, depth_m, max(height_m, 1.05)), hung)
        if kind == "sofa":
            self.seating_group(at, size_m)
        elif kind in ("dining", "desk"):
            count = 1 if kind == "desk" else max(1, int(width_m / 0.6))
            xs_m = [width_m * ((i + 0.5) / count - 0.5) for i in range(count)]
            spots = [at.moved(x_m, depth_m / 2 + 0.08, math.pi + dice.gauss(0, 0.15)) for x_m in xs_m]
            spots += [at.moved(x_m, -depth_m / 2 - 0.08) for x_m in xs_m if kind == "dining"]
            furniture.chairs(f, [s for s in spots if math.dist((s.x_m, s.y_m), self.plan.eye_m[:2]) > 0.45])
        elif kind == "media" or (kind == "units" and height_m < 1 and dice.chance(0.6)):
            furniture.television(f, at, min(dice.uniform(0.55, 1.35), width_m), height_m)
            self.tall[-1] = self.tall[-1][0], height_m + 0.7
        if kind in ("nightstand", "desk", "dresser") and dice.chance(0.7 if kind == "nightstand" else 0.3):
            furniture.lamp(
                f, at.moved((width_m / 2 - 0.22) * dice.choice([-1, 1])), height_m, dice.uniform(0.45, 0.8)
            )
        if kind in ("dresser", "media", "nightstand", "units"):
            furniture.ornaments(f, at, size_m, 1 + int(2 * width_m))
        if kind in ("dresser", "desk", "fireplace", "basin"):
            self.above(at, size_m, dice.pick({"mirror": 30 if kind == "basin" else 5, "picture": 3, "": 3}))

    def seating_group(self, at: Frame, size_m: Triple) -> None:
        dice, front_m = self.dice, size_m[1] / 2
        if size_m[0] > 2 and dice.chance(0.3):
            sign = dice.choice([-1, 1])
            self.add("chaise", at.moved(sign * (size_m[0] / 2 - 0.43), front_m + 0.62, sign * math.pi / 2))
        if dice.chance(0.8):
            self.add("coffee", at.moved(0, front_m + dice.uniform(0.65, 0.9)))
        if dice.chance(0.4):
            self.rug(at.moved(0, front_m + 0.8), size_m[0] + dice.uniform(-0.2, 1), dice.uniform(1.3, 2.4))
        for sign in (-1, 1):
            beside = at.moved(sign * (size_m[0] / 2 + 0.45), front_m + 0.95, sign * math.pi / 2)
            kind = dice.pick({"armchair": 4, "sofa": 1.5, "": 4})
            if kind and len(self.taken) < 40:
                self.add(kind, beside)

    def kitchen(self, at: Frame, size_m: Triple) -> None:
        f, dice, (width_m, depth_m, _), ceiling_m = self.f, self.dice, size_m, self.space.height_m
        if dice.chance(0.6):
            furniture.model(
                f, "appliance", at.moved(width_m * dice.uniform(-0.3, 0.3), 0.03), (0.6, 0.62, 0.93)
            )
        bays, top_m = round(width_m / 0.9), min(dice.uniform(2.05, 2.5), ceiling_m)
        for i in range(bays):
            back = at.moved(width_m * ((i + 0.5) / bays - 0.5), -depth_m / 2)
            if self.wall_is_free(back, width_m / bays, 1.4):
                fittings.wall_units(f, back, width_m / bays, top_m, ceiling_m)
        if dice.chance(0.3):
            at.put(
                f.scene, "box", (0, 0.19 - depth_m / 2, top_m), (width_m, 0.38, ceiling_m - top_m), f.paint
            )
        for sign in (-1, 1):
            if dice.chance(0.4):
                self.add(dice.choice(["fridge", "larder"]), at.moved(sign * (width_m / 2 + 0.48), 0.07))

    def wall_is_free(self, on_wall: Frame, width_m: float, bottom_m: float) -> bool:
        """Whether something can hang here; if so the place is taken."""
        bounds = _bounds(on_wall.rectangle(-width_m / 2, width_m / 2, 0, 0.15))
        if any(height_m > bottom_m + 0.05 and _overlap(bounds, other) for other, height_m in self.tall):
            return False
        for side in self.space.sides:
            for gap in side.gaps:
                near = _bounds(side.frame.rectangle(gap.start_m - 0.15, gap.end_m + 0.15, -0.1, 0.1))
                if _overlap(bounds, near) and (bottom_m > 0.3 or gap.bottom_m < 0.75):
                    return False
        self.tall.append((bounds, 9.0 if bottom_m > 0.3 else 0.8))
        return True

    def above(self, at: Frame, size_m: Triple, kind: str) -> None:
        dice, back = self.dice, at.moved(0, -size_m[1] / 2)
        off_m = self.inside.boundary.distance(shapely.Point(back.x_m, back.y_m)) - 0.01
        width_m = size_m[0] * (dice.uniform(1, 1.4) if kind == "panel" else dice.uniform(0.35, 0.85))
        bottom_m = size_m[2] + dice.uniform(0.12, 0.4)
        z_m = bottom_m, min(bottom_m + dice.uniform(0.45, 1.1), self.space.height_m - 0.15)
        if kind and off_m < 0.11 and self.wall_is_free(back := back.moved(0, -off_m), width_m, bottom_m):
            if kind == "panel":
                z_m = 0, min(dice.uniform(1.3, 3.2), self.space.height_m)
            furniture.hang(self.f, back, kind, width_m, z_m)

    def hang(self, kind: str) -> None:
        dice, side = self.dice, self.side()
        width_m, height_m, middle_m = (dice.spread(*limits) for limits in HANGINGS[kind])
        middle_m = min(max(middle_m, height_m / 2), self.space.height_m - height_m / 2 - 0.03)
        count = dice.pick({1: 5, 2: 2, 3: 1.5}) if kind == "picture" and width_m < 0.7 else 1
        span_m = count * (width_m + 0.12)
        at = side.frame.moved(dice.uniform(span_m / 2, side.length_m - span_m / 2))
        if side.length_m > span_m and self.wall_is_free(at, span_m, middle_m - height_m / 2):
            for i in range(count):
                z_m = middle_m - height_m / 2, middle_m + height_m / 2
                spot = at.moved(span_m * ((i + 0.5) / count - 0.5))
                furniture.hang(self.f, spot, kind.removeprefix("large "), width_m, z_m)

    def rug(self, at: Frame, width_m: float, depth_m: float) -> None:
        f, dice = self.f, self.dice
        if self.inside.contains(
            shapely.polygons(at.rectangle(-width_m / 2, width_m / 2, -depth_m / 2, depth_m / 2))
        ):
            material = f.textured("rug", None) if dice.chance(0.6) else f.cloth()
            shape = "cylinder" if dice.chance(0.1) else "box"
            at.put(f.scene, shape, (0, 0, 0), (width_m, depth_m, dice.uniform(0.006, 0.02)), material)


def furnish(f: Finishes, plan: Plan, space: Space) -> None:
    dice, room, area_m2 = f.dice, _Room(f, plan, space), space.polygon.area
    first, fillers = CONTENTS[space.use]
    # Rooms that only show through a gap need less.
    effort = 1.0 if space is plan.spaces[0] else 0.7
    if space.use not in (*SMALL_USES, "balcony"):
        for kind, probability in (("pillar", 0.3 if space.use == "hall" else 0.05), ("pilaster", 0.1)):
            for _ in range(dice.randint(1, 3) * dice.chance(probability)):
                room.add(kind)
    for kind, probability in first.items():
        if (plan.furnished or kind in BUILT_IN) and dice.chance(probability):
            room.add(kind)
    for _ in range(min(round(area_m2 * dice.uniform(0.35, 1.7) * effort), 55)):
        kind = dice.pick(fillers)
        if plan.furnished or kind in ("counter", "rail"):
            room.add(kind)
    if space.use == "balcony":
        return
    hung = {"switch": 5, "vent": 1, "radiator": 1.3, "cooler": 0.6, "sconce": 1.6, "large mirror": 0.15}
    if plan.furnished:
        hung |= {"picture": 11, "mirror": 2.2, "shelf": 0.9, "screen": 0.8, "cloth": 0.6, "cupboard": 0.4}
        hung |= {"large mirror": 1.1, "large picture": 1, "large panel": 0.8}
    for _ in range(round(space.polygon.length * dice.uniform(0.2, 1.0) * effort)):
        room.hang(dice.pick(hung))
    if plan.furnished and dice.chance(0.42):
        x0, y0, x1, y1 = space.polygon.bounds
        centre = Frame((x0 + x1) / 2 + dice.gauss(0, 0.3), (y0 + y1) / 2 + dice.gauss(0, 0.3))
        room.rug(centre, (x1 - x0) * dice.uniform(0.3, 0.8), (y1 - y0) * dice.uniform(0.3, 0.8))
