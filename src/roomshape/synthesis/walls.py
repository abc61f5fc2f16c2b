"""A room's walls, with their trim and panelling."""

from roomshape.synthesis.finishes import Finishes
from roomshape.synthesis.joinery import surround
from roomshape.synthesis.plan import Side, Space
from roomshape.synthesis.scene import OTHER, SHEET_M, WALL


def band(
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


def _panel(f: Finishes, side: Side, z_m: tuple[float, float], step_m: float, material: int) -> None:
    count = min(round(side.length_m / step_m), 10)
    for i in range(count):
        x_m = side.length_m * i / count + 0.07, side.length_m * (i + 1) / count - 0.07
        if side.is_free(*x_m, 0.1):
            surround(f, side.frame, x_m, (0, 0.022), z_m, -0.035, material)


def build_walls(f: Finishes, space: Space, top_m: float, wall: int, floor: int, ceiling: int) -> None:
    dice, height_m = f.dice, space.height_m
    feature = f.wall(feature=True) if dice.chance(0.3) else wall
    skirting_m = dice.spread(0.05, 0.22) * dice.chance(0.78)
    skirting = dice.pick({f.trim: 7, floor: 2, f.wood: 1, f.dark: 0.5})
    profile = dice.pick({"cove": 5, "steps": 2.5, "box": 1.5, "curve": 1})
    cornice_m = dice.spread(0.05, 0.24) * dice.chance(0.45) * {"curve": 2, "steps": 1.3}.get(profile, 1)
    cornice_out_m = cornice_m * (dice.uniform(0.1, 0.6) if profile == "box" else dice.uniform(0.6, 1.3))
    cornice = dice.pick({ceiling: 4, f.paint: 4, f.trim: 2})
    dado_m = dice.uniform(0.75, 1.4) * dice.chance(0.5 if space.use == "bathroom" else 0.14)
    dado = dice.choice([wall, f.trim, f.wall(feature=True), f.textured("tiles", 1)])
    frieze_m = (height_m - dice.uniform(0.15, 0.6)) * dice.chance(0.1)
    panel_m, moulding = dice.spread(0.6, 1.5) * dice.chance(0.1), dice.choice([wall, f.trim, f.paint])
    for side in space.sides:
        band(f, side, (0, top_m), 0, feature if dice.chance(0.3) else wall, WALL)
        if skirting_m:
            band(f, side, (0, skirting_m), 0.016, skirting)
        if cornice_m:
            band(f, side, (height_m - cornice_m, height_m), cornice_out_m, cornice, shape=profile)
        if dado_m:
            band(f, side, (0, dado_m), 0.008, dado, WALL)
            band(f, side, (dado_m, dado_m + 0.05), 0.025, f.trim)
        if frieze_m:
            band(f, side, (frieze_m, frieze_m + 0.05), 0.025, f.trim)
            band(f, side, (frieze_m, height_m), 0.004, ceiling if dado == wall else dado, WALL)
        if panel_m:
            _panel(f, side, (dado_m + 0.25, (frieze_m or height_m) - 0.3), panel_m, moulding)
        if panel_m and dado_m:
            _panel(f, side, (0.25, dado_m - 0.1), panel_m, moulding)
