"""Pieces of furniture. Each stands centred on its frame, with its back towards -y."""

import math
from collections.abc import Callable

from roomshape.synthesis import shading
from roomshape.synthesis.finishes import Finishes, dimmed
from roomshape.synthesis.joinery import surround
from roomshape.synthesis.scene import Frame, Triple
from roomshape.synthesis.shapes import VARIANTS

Maker = Callable[[Finishes, Frame, Triple], None]


def model(
    f: Finishes, use: str, at: Frame, size_m: Triple, z_m: float = 0.0, main: int | None = None
) -> bool:
    """Place a library mesh, with `main` on its largest part. False when the library has none."""
    scene, names = f.scene, f.scene.library.mesh_uses.get(use)
    if not names:
        return False
    name = f.dice.choice(names)
    mesh, first = scene.library.meshes[name], len(scene.materials)
    for part, (red, green, blue) in enumerate(mesh.part_colours):
        if main is not None and (part == 0 or f.dice.chance(0.6)):
            scene.materials.append(scene.materials[main if part == 0 or f.dice.chance(0.4) else f.wood])
        else:
            scene.material(dimmed((red, green, blue), 0.8))
    if use in ("thing", "clutter", "plant"):
        scale_m = min(limit / share for limit, share in zip(size_m, mesh.proportions, strict=True))
        size_m = mesh.proportions[0] * scale_m, mesh.proportions[1] * scale_m, scale_m
    at.put(scene, name, (0, 0, z_m), size_m, first)
    return True


def _legs(f: Finishes, at: Frame, size_m: Triple, thickness_m: float, material: int) -> None:
    x, y = size_m[0] / 2 - thickness_m, size_m[1] / 2 - thickness_m
    for at_m in ((x, y, 0), (-x, y, 0), (x, -y, 0), (-x, -y, 0)):
        at.put(f.scene, "box", at_m, (thickness_m, thickness_m, size_m[2]), material)


def railing(f: Finishes, at: Frame, length_m: float, material: int) -> None:
    at.slab(f.scene, (0, length_m), (-0.025, 0.025), (0.95, 1.0), material)
    count = min(int(length_m / 0.16) + 1, 24)
    for i in range(count):
        at.put(f.scene, "box", (length_m * (i + 0.5) / count, 0, 0), (0.028, 0.028, 0.95), material)


def lamp(f: Finishes, at: Frame, z_m: float, height_m: float) -> None:
    dice, width_m = f.dice, f.dice.uniform(0.25, 0.45)
    foot = ("vase", 0.18) if height_m < 1 and dice.chance(0.6) else ("box", 0.03)
    at.put(
        f.scene,
        foot[0],
        (0, 0, z_m),
        (foot[1], foot[1], height_m - 0.26),
        dice.choice([f.metal, f.anything()]),
    )
    at.put(
        f.scene,
        dice.choice(["shade", "cylinder"]),
        (0, 0, z_m + height_m - 0.26),
        (width_m, width_m, 0.26),
        f.shade,
    )
    if f.lamps_on and len(f.scene.lights) < 22:
        colour, focus = (
            dimmed(f.lamplight, dice.spread(0.1, 0.7)),
            dice.choice([shading.BULB, shading.SHADED]),
        )
        f.scene.light((at.x_m, at.y_m, z_m + height_m - 0.12), colour, 0.12, (0, 0, 1), focus)


def plant(f: Finishes, at: Frame, size_m: Triple, z_m: float = 0.0) -> None:
    dice, (width_m, _, height_m) = f.dice, size_m
    if z_m == 0 and dice.chance(0.4) and model(f, "plant", at, (width_m * 1.6, width_m * 1.6, height_m)):
        return
    at.put(
        f.scene,
        dice.choice(["pot", "vase"]),
        (0, 0, z_m),
        (width_m / 2, width_m / 2, height_m * 0.35),
        f.anything(),
    )
    green = dimmed((dice.uniform(0.3, 0.7), 1, dice.uniform(0.1, 0.3)), dice.spread(0.04, 0.17))
    leaves = f.plain(f.colour() if z_m and dice.chance(0.4) else green)
    crown_m = width_m * 1.5, width_m * 1.5, height_m * 0.75
    at.put(f.scene, f"foliage{dice.randrange(VARIANTS)}", (0, 0, z_m + height_m * 0.25), crown_m, leaves)


def ornaments(f: Finishes, at: Frame, size_m: Triple, most: int = 3) -> None:
    """Small things on top of a piece."""
    dice, z_m = f.dice, size_m[2]
    for _ in range(dice.randint(0, most)):
        spot = at.moved(
            size_m[0] * dice.uniform(-0.4, 0.4), size_m[1] * dice.uniform(-0.25, 0.25), dice.gauss(0, 0.4)
        )
        kind, tall_m = dice.random(), dice.spread(0.12, 0.45)
        if kind < 0.2:
            plant(f, spot, (tall_m * 0.7, 0, tall_m * 1.4), z_m)
        elif kind > 0.55 or not model(f, "thing", spot, (0.4, 0.4, tall_m), z_m):
            shape = dice.choice(["vase", "box", "box", "cylinder", "pot"])
            spot.put(
                f.scene,
                shape,
                (0, 0, z_m),
                (dice.spread(0.07, 0.3), dice.spread(0.07, 0.2), tall_m * 0.7),
                f.anything(),
            )


def _cushions(
    f: Finishes, at: Frame, width_m: float, y_m: float, z_m: float, size_m: Triple, count: int
) -> None:
    material = f.dice.choice([f.paint, f.cloth(), f.cloth()])
    for i in range(count):
        spot = at.moved(width_m * ((i + 0.5) / count - 0.5), y_m, f.dice.gauss(0, 0.15))
        spot.put(f.scene, "pillow", (0, 0, z_m), size_m, material)


def _canopy(f: Finishes, at: Frame, width_m: float, depth_m: float) -> None:
    """Four posts that carry an upper bunk, or rails and drapes."""
    _legs(f, at, (width_m + 0.1, depth_m + 0.1, 2.05), 0.07, f.wood)
    if width_m < 1.2:
        at.put(f.scene, "box", (0, 0, 1.3), (width_m, depth_m, 0.15), f.wood)
        at.put(f.scene, "soft", (0, 0, 1.43), (width_m, depth_m, 0.18), f.cloth())
        return
    for sign in (-1, 1) * f.dice.chance(0.7):
        at.put(f.scene, "box", (sign * width_m / 2, 0, 2), (0.06, depth_m, 0.1), f.wood)
        at.put(f.scene, "box", (0, sign * depth_m / 2, 2), (width_m, 0.06, 0.1), f.wood)
        at.put(f.scene, "curtain2", (sign * width_m * 0.4, 0.1 - depth_m / 2, 0), (0.5, 0.15, 2), f.drapes)


def bed(f: Finishes, at: Frame, size_m: Triple) -> None:
    dice, scene, (width_m, depth_m, _) = f.dice, f.scene, size_m
    cover = f.paint if dice.chance(0.35) else f.cloth()
    if dice.chance(0.25) and model(f, "bed", at, (width_m, depth_m, dice.uniform(0.8, 1.15)), main=cover):
        return
    top_m, hem_m = dice.uniform(0.45, 0.7), dice.uniform(0.02, 0.3)
    frame = dice.choice([f.wood, f.wood, f.cloth()])
    at.put(scene, "box", (0, 0, dice.choice([0, 0.12])), (width_m - 0.08, depth_m - 0.08, 0.28), frame)
    at.put(scene, f"cover{dice.randrange(VARIANTS)}", (0, 0, hem_m), (width_m, depth_m, top_m - hem_m), cover)
    if dice.chance(0.5):
        strip_m = width_m + 0.03, dice.uniform(0.4, 1.1), top_m - hem_m - 0.06
        at.put(scene, "cover0", (0, depth_m * 0.2, hem_m + 0.08), strip_m, f.cloth())
    head_m = width_m + dice.choice([0.05, 0.05, 0.9]), 0.08, dice.uniform(0.85, 1.45)
    at.put(scene, dice.choice(["box", "soft"]), (0, 0.04 - depth_m / 2, 0), head_m, frame)
    if dice.chance(0.22):
        at.put(scene, "box", (0, depth_m / 2, 0.1), (width_m, 0.06, dice.uniform(0.5, 0.8)), frame)
    if dice.chance(0.07):
        _canopy(f, at, width_m, depth_m)
    count = 1 + (width_m > 1.25)
    _cushions(f, at, width_m, 0.28 - depth_m / 2, top_m - 0.04, (0.68, 0.32, dice.uniform(0.18, 0.42)), count)
    _cushions(
        f, at, width_m * 0.7, 0.5 - depth_m / 2, top_m - 0.03, (0.42, 0.18, 0.36), count * dice.chance(0.5)
    )


def sofa(f: Finishes, at: Frame, size_m: Triple) -> None:
    dice, scene, (width_m, depth_m, height_m) = f.dice, f.scene, size_m
    cloth = f.upholstery if dice.chance(0.8) else f.cloth()
    if dice.chance(0.5) and model(f, "sofa" if width_m > 1.2 else "armchair", at, size_m, main=cloth):
        return
    arm_m, lift_m, seats = (
        dice.uniform(0.08, 0.24),
        dice.choice([0.02, 0.1, 0.18]),
        max(1, round(width_m / 0.8)),
    )
    _legs(f, at, (width_m, depth_m, lift_m + 0.02), 0.05, f.wood)
    at.put(scene, "box", (0, 0, lift_m), (width_m - 0.04, depth_m - 0.06, 0.31 - lift_m), cloth)
    at.put(scene, "soft", (0, 0.1 - depth_m / 2, lift_m), (width_m, 0.2, height_m - 0.08 - lift_m), cloth)
    arms, arm_top_m = cloth if dice.chance(0.8) else f.wood, dice.uniform(0.5, 0.68)
    for sign in (-1, 1):
        at.put(
            scene,
            "soft",
            (sign * (width_m - arm_m) / 2, 0, lift_m),
            (arm_m, depth_m, arm_top_m - lift_m),
            arms,
        )
    seat_m = (width_m - 2 * arm_m) / seats
    for i in range(seats):
        x_m = seat_m * (i + 0.5 - seats / 2)
        at.put(scene, "soft", (x_m, 0.08, 0.29), (seat_m, depth_m - 0.16, 0.17), cloth)
        at.put(scene, "soft", (x_m, 0.27 - depth_m / 2, 0.43), (seat_m, 0.2, height_m - 0.43), cloth)
    _cushions(
        f, at, width_m - arm_m, 0.43 - depth_m / 2, 0.44, (0.42, 0.16, 0.38), dice.randint(0, seats + 1)
    )


def chairs(f: Finishes, spots: list[Frame]) -> None:
    """A matching set."""
    dice, scene = f.dice, f.scene
    size_m, seat = (0.46, 0.5, dice.uniform(0.8, 1.05)), dice.choice([f.wood, f.upholstery, f.cloth()])
    from_library, back_m, state = dice.chance(0.65), dice.uniform(0.12, 0.5), dice.getstate()
    for at in spots:
        dice.setstate(state)
        if not (from_library and model(f, "chair", at, size_m, main=seat)):
            _legs(f, at, (0.5, 0.5, 0.42), 0.04, f.wood)
            at.put(scene, "box", (0, 0, 0.42), (0.46, 0.46, 0.06), seat)
            at.put(scene, "box", (0, -0.22, size_m[2] - back_m), (0.44, 0.04, back_m), seat)
            _legs(f, at.moved(0, -0.22), (0.5, 0.081, size_m[2]), 0.04, f.wood)


def table(f: Finishes, at: Frame, size_m: Triple) -> None:
    dice, scene, (width_m, depth_m, height_m) = f.dice, f.scene, size_m
    material, kind = f.carcass(), dice.random()
    if kind < 0.12 and height_m > 0.6:
        at.put(
            scene,
            f"cover{dice.randrange(VARIANTS)}",
            (0, 0, 0.35),
            (width_m, depth_m, height_m - 0.35),
            f.cloth(),
        )
        _legs(f, at, (width_m * 0.9, depth_m * 0.9, 0.4), 0.05, material)
    elif kind < 0.3 and width_m < 1.6 * depth_m:
        at.put(scene, "cylinder", (0, 0, height_m - 0.04), (width_m, depth_m, 0.04), material)
        at.put(scene, "shade", (0, 0, 0), (depth_m * 0.25, depth_m * 0.25, height_m - 0.04), material)
    elif kind > 0.55 or not model(f, "table", at, size_m, main=material):
        top_m = dice.uniform(0.03, 0.12)
        at.put(scene, "box", (0, 0, height_m - top_m), (width_m, depth_m, top_m), material)
        _legs(f, at, (width_m, depth_m, height_m - top_m), dice.uniform(0.035, 0.08), material)
    ornaments(f, at, size_m, 2 + int(4 * width_m * depth_m))


def cabinet(f: Finishes, at: Frame, size_m: Triple, z_m: float = 0.0, material: int | None = None) -> None:
    """A carcass with doors or drawers."""
    dice, scene, (width_m, depth_m, height_m) = f.dice, f.scene, size_m
    material = f.carcass() if material is None else material
    lift_m = dice.choice([0, 0, 0.07, 0.16]) * (z_m == 0)
    if lift_m:
        _legs(f, at, (width_m, depth_m, lift_m), 0.05, material)
    z_m, height_m = z_m + lift_m, height_m - lift_m
    at.put(scene, "box", (0, 0, z_m), (width_m, depth_m - 0.04, height_m), material)
    at.put(scene, "box", (0, depth_m / 2 - 0.02, z_m + 0.03), (width_m - 0.05, 0.01, height_m - 0.06), f.dark)
    columns = min(max(1, round(width_m / dice.uniform(0.42, 0.7))), 7)
    rows = dice.choice([1, 2, 3]) if height_m < 1.3 and columns < 4 else 1
    step_x, step_z = (width_m - 0.03) / columns, (height_m - 0.04) / rows
    mirrored = height_m > 1.6 and dice.chance(0.18)
    glazed = f.textured("books", None, contrast=0.7) if height_m > 0.6 and dice.chance(0.18) else material
    inset = rows == 1 and (glazed != material or dice.chance(0.45))
    for i in range(columns * rows):
        x_m, low_m = step_x * (i % columns + 0.5 - columns / 2), z_m + 0.02 + step_z * (i // columns)
        front = scene.mirror if mirrored and i % 2 == columns % 2 else material
        at.put(scene, "box", (x_m, depth_m / 2 - 0.01, low_m), (step_x - 0.012, 0.02, step_z - 0.012), front)
        if inset and front == material:
            panel_m = step_x - 0.14, 0.03, step_z - 0.16
            panel = glazed if glazed != material else f.shaded(material)
            at.put(scene, "box", (x_m, depth_m / 2 - 0.01, low_m + 0.08), panel_m, panel)
        handle_m = (0.12, 0.03, 0.025) if rows > 1 else (0.025, 0.03, 0.13)
        offset_m = (rows == 1) * step_x * (0.38 if i % 2 == 0 else -0.38)
        at.put(scene, "box", (x_m + offset_m, depth_m / 2 + 0.01, low_m + step_z / 2), handle_m, f.metal)


def shelves(f: Finishes, at: Frame, size_m: Triple) -> None:
    dice, scene, (width_m, depth_m, height_m) = f.dice, f.scene, size_m
    material, count = f.carcass(), max(2, round(height_m / 0.38))
    surround(f, at, (-width_m / 2, width_m / 2), (-depth_m / 2, depth_m / 2), (0, height_m), -0.035, material)
    at.put(scene, "box", (0, 0.01 - depth_m / 2, 0), (width_m, 0.02, height_m), material)
    for i in range(count):
        z_m, filled_m = height_m * i / count, width_m * min(dice.uniform(0.1, 1.3), 0.94)
        at.put(scene, "box", (0, 0, z_m), (width_m - 0.01, depth_m - 0.01, 0.03), material)
        if dice.chance(0.7):
            at_m = (width_m - filled_m) * dice.uniform(-0.45, 0.45), 0, z_m + 0.03
            at.put(
                scene,
                "box",
                at_m,
                (filled_m, depth_m * 0.7, height_m / count * 0.72),
                f.textured("books", None),
            )
        else:
            ornaments(f, at, (width_m, depth_m, z_m + 0.03), 2)


def television(f: Finishes, at: Frame, width_m: float, z_m: float) -> None:
    depth_m = f.dice.choice([0.06, 0.06, 0.4]) if width_m < 0.85 else 0.06
    at.put(f.scene, "box", (0, 0, z_m), (0.3, 0.16, 0.08), f.dark)
    at.put(
        f.scene,
        "box",
        (0, 0, z_m + 0.06),
        (width_m, depth_m, width_m * 0.62),
        f.dice.choice([f.dark, f.metal]),
    )
    screen = f.picture() if f.dice.chance(0.15) else f.dark
    at.put(
        f.scene, "box", (0, depth_m / 2, z_m + 0.11), (width_m - 0.08, 0.01, width_m * 0.62 - 0.09), screen
    )


def fireplace(f: Finishes, at: Frame, size_m: Triple) -> None:
    width_m, depth_m, height_m = size_m
    material = f.dice.choice([f.paint, f.wood, f.textured("brick", 1.2), f.textured("stone", 1)])
    at.put(f.scene, "box", (0, -0.1, 0), (width_m * 0.7, depth_m - 0.2, height_m - 0.1), f.dark)
    x_m, y_m = (-width_m / 2, width_m / 2), (-depth_m / 2, depth_m / 2 - 0.05)
    surround(f, at, x_m, y_m, (0, height_m), -width_m / 4.5, material, sill=False)
    at.put(f.scene, "box", (0, 0, height_m), (width_m + 0.12, depth_m + 0.05, 0.06), f.trim)
    at.put(f.scene, "box", (0, 0.2, 0), (width_m, depth_m + 0.3, 0.05), material)
    ornaments(f, at, (width_m, depth_m, height_m + 0.06), 5)


def stairs(f: Finishes, at: Frame, size_m: Triple) -> None:
    width_m, depth_m, height_m = size_m
    at, count = at.moved(0, 0, f.dice.choice([0, math.pi])), round(height_m / 0.19)
    solid, going_m, rise_m = f.dice.chance(0.6), width_m / count, height_m / count
    for i in range(count):
        x_m, z_m = going_m * (i + 0.5) - width_m / 2, rise_m * (i + 1)
        at.put(f.scene, "box", (x_m, 0, z_m - 0.04), (going_m + 0.03, depth_m, 0.04), f.wood)
        at.put(f.scene, "box", (x_m, 0, 0), (going_m, depth_m - 0.02, (z_m - 0.04) * solid), f.paint)
        for y_m in (-depth_m / 2, depth_m / 2):
            at.put(f.scene, "box", (x_m, y_m, z_m), (0.03, 0.03, min(0.9, height_m - z_m)), f.trim)


def hang(f: Finishes, at: Frame, kind: str, width_m: float, z_m: tuple[float, float]) -> None:
    """Something on a wall, centred on the frame."""
    dice, scene, x_m = f.dice, f.scene, (-width_m / 2, width_m / 2)
    if kind in ("picture", "mirror"):
        shape = "ball" if width_m < 1 and dice.chance(0.1) else "box"
        edge_m = min(dice.spread(0.005, 0.1), width_m / 6)
        layers = [dice.choice([f.wood, f.dark, f.metal, f.paint])]
        layers += [scene.mirror] if kind == "mirror" else [f.paint] * dice.chance(0.4) + [f.picture()]
        for i, material in enumerate(layers):
            inset_m = i * edge_m
            across_m, up_m = (x_m[0] + inset_m, x_m[1] - inset_m), (z_m[0] + inset_m, z_m[1] - inset_m)
            at.slab(scene, across_m, (0.01 * i, 0.025 + 0.005 * i), up_m, material, shape=shape)
    elif kind == "sconce":
        at.slab(scene, x_m, (0.03, 0.19), z_m, f.shade, shape=dice.choice(["shade", "pot", "ball"]))
        if f.lamps_on and len(scene.lights) < 22:
            colour, focus = (
                dimmed(f.lamplight, dice.spread(0.06, 0.4)),
                dice.choice([shading.BULB, shading.SHADED]),
            )
            scene.light((*at.point(0, 0.2), z_m[1]), colour, 0.08, (0, 0, 1), focus)
    elif kind == "shelf":
        at.slab(scene, x_m, (0, 0.24), (z_m[0], z_m[0] + 0.035), f.carcass())
        ornaments(f, at.moved(0, 0.12), (width_m, 0.1, z_m[0] + 0.035), 4)
    elif kind == "panel":
        at.slab(scene, x_m, (0, 0.035), z_m, dice.choice([f.wood, f.cloth(), f.wall(feature=True)]))
    elif kind == "cupboard":
        cabinet(f, at.moved(0, 0.17), (width_m, 0.34, z_m[1] - z_m[0]), z_m[0])
    elif kind == "cloth":
        at.slab(scene, x_m, (0.01, 0.06), z_m, f.cloth(), shape=dice.choice(["box", "curtain3"]))
    elif kind == "screen":
        at.slab(scene, x_m, (0.03, 0.09), z_m, f.dark if dice.chance(0.8) else f.picture())
    elif kind == "cooler":
        at.slab(scene, x_m, (0, 0.2), z_m, f.paint, shape="soft")
    elif kind == "radiator":
        at.slab(scene, x_m, (0.03, 0.11), z_m, f.textured("slats", 0.4, f.white(), turn_rad=math.pi / 2))
    else:
        at.slab(scene, x_m, (0, 0.015), z_m, f.textured("slats", 0.25) if kind == "vent" else f.paint)
