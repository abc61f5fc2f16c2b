"""A room in a few lines of text."""

from roomshape.estimation.scale import ceiling_tolerance, relative_tolerance, wall_tolerance
from roomshape.lengths import Units, describe_scale, format_area, format_length
from roomshape.room import Room

WALLS_PER_LINE = 4


def summary(room: Room, layout_name: str | None, units: Units) -> list[str]:
    layout, tolerance = room.layout(layout_name), relative_tolerance(room)

    def length(length_m: float, share: float | None = tolerance) -> str:
        return format_length(length_m, units, share)

    area = "not known: only part of the room is in view"
    if layout.area_m2 is not None:
        area = format_area(layout.area_m2, units, tolerance)
        for name, other in room.layouts.items():
            if other.area_m2 is not None and abs(other.area_m2 / layout.area_m2 - 1) > 0.01:
                area += f" ({name}: {format_area(other.area_m2, units, tolerance)})"
    walls = [
        f"{i + 1}: {length(wall.length_m, wall_tolerance(room, layout, i))}"
        + " (opening)" * (wall.kind == "opening")
        for i, wall in enumerate(layout.walls)
        if wall.kind != "unseen"
    ]
    wall_lines = ["   ".join(walls[i : i + WALLS_PER_LINE]) for i in range(0, len(walls), WALLS_PER_LINE)]
    ceiling_m = room.ceiling_height_m
    rows = {
        "Area": [area],
        "Walls" if layout.complete else "Walls seen": wall_lines or ["none"],
        "Ceiling": [length(ceiling_m, ceiling_tolerance(room)) if ceiling_m else "not in view"],
        **{
            label: [", ".join(f"{length(span.width_m)} wide" for span in spans) or "none"]
            for label, spans in (
                ("Openings", room.openings),
                ("Doors", room.doors),
                ("Windows", room.windows),
            )
        },
        "Scale": [f"from {describe_scale(room.camera.height_m, room.camera.height_source, units)}"],
        "Confidence": ["corrected by a person" if room.corrected else f"{room.confidence:.2f}"],
    }
    return [
        f"  {'' if i else label:<12}{line}" for label, lines in rows.items() for i, line in enumerate(lines)
    ]
