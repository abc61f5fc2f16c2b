"""The shapes of rooms."""

import numpy as np
import shapely
from shapely import affinity

from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats
from roomshape.synthesis.dice import Dice

# The shorter side in metres, and the longest that the other may be as a multiple of it.
SIZES = {
    "bedroom": (2.7, 5.2, 1.7), "living": (3.3, 6.8, 2.6), "kitchen": (2.3, 4.6, 1.9),
    "dining": (2.9, 5.0, 1.8), "office": (2.5, 5.5, 1.8), "bathroom": (1.4, 2.9, 1.9),
    "closet": (1.0, 2.1, 2.0), "corridor": (1.0, 2.0, 6.0), "hall": (5.5, 11.0, 2.2),
    "garage": (3.2, 6.5, 1.9),
}  # fmt: skip


def _feature(dice: Dice, kind: str, width_m: float, depth_m: float) -> tuple[shapely.Polygon, bool]:
    """A piece by the wall y = 0, and whether it is added to the room rather than cut from it."""
    span_m = dice.uniform(0.25, 0.55) * width_m
    start_m = dice.uniform(0.15, 0.85) * (width_m - span_m)
    if kind == "corner":
        # What is left is a wide arm of the same room. A narrower one would be an opening.
        reach_m = dice.uniform(0.12, 0.38) * width_m, dice.uniform(0.12, 0.42) * depth_m
        return shapely.box(-1, -1, *reach_m), False
    if kind == "shaft":
        return shapely.box(-1, -1, dice.uniform(0.25, 0.7), dice.uniform(0.25, 0.6)), False
    if kind == "chimney":
        return shapely.box(start_m, -1, start_m + min(span_m, 1.8), dice.uniform(0.25, 0.55)), False
    if kind == "alcove":
        return shapely.box(start_m, -dice.uniform(0.3, 0.75), start_m + span_m, 0.01), True
    if kind == "nook":
        # Where a door stands back beside a closet.
        return shapely.box(0, -dice.uniform(0.4, 0.85), min(dice.uniform(0.9, 1.4), width_m / 2), 0.01), True
    if kind == "bay":
        out_m = min(dice.uniform(0.5, 0.9), span_m / 3)
        x_m = start_m + np.array([0, out_m, span_m - out_m, span_m, span_m / 2])
        return shapely.Polygon(np.column_stack([x_m, [0, -out_m, -out_m, 0, 0.01]])), True
    cut_m = dice.uniform(0.22, 0.5) * min(width_m, depth_m)
    if kind == "chamfer":
        return shapely.Polygon(
            [(0, 0), (cut_m * dice.choice([1, dice.uniform(0.6, 1.6)]), 0), (0, cut_m)]
        ), False
    return shapely.Polygon(
        [(0, 0), (width_m, 0), (0, min(dice.uniform(0.15, 0.5) * width_m, depth_m / 2))]
    ), False


def room_outline(dice: Dice, use: str) -> Floats:
    low_m, high_m, longest = SIZES[use]
    width_m = dice.spread(low_m, high_m)
    depth_m = width_m * (dice.spread(2, longest) if use == "corridor" else longest ** (dice.random() ** 1.3))
    room: shapely.Geometry = shapely.box(0, 0, width_m, depth_m)
    square = {"corner": 5, "shaft": 2, "chimney": 1.5, "alcove": 1.2, "nook": 1}
    kinds = [dice.pick(square) for _ in range(dice.pick({0: 58, 1: 25, 2: 13, 3: 4}))]
    if dice.chance(0.12):
        kinds.append(dice.pick({"chamfer": 4, "bay": 2, "slant": 3}))
    for kind in kinds:
        swapped = dice.chance(0.5)
        piece, added = _feature(dice, kind, *(width_m, depth_m)[:: -1 if swapped else 1])
        if swapped:
            piece = affinity.affine_transform(piece, [0, 1, 1, 0, 0, 0])
        flips = dice.choice([1, -1]), dice.choice([1, -1])
        piece = affinity.scale(piece, *flips, origin=(width_m / 2, depth_m / 2))
        changed = (shapely.union if added else shapely.difference)(room, piece, grid_size=1e-5)
        if isinstance(changed, shapely.Polygon) and changed.simplify(1e-3).minimum_clearance > 0.24:
            room = changed
    return polygons.outline(room, 1e-3)
