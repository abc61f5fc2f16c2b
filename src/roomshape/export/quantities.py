"""What a builder orders from: areas and volume."""

from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from roomshape.export.subject import Subject


@dataclass(frozen=True)
class Quantities:
    """None where the image does not show it: everything for part of a room, walls with no ceiling in view."""

    floor_area_m2: float | None = None
    perimeter_m: float | None = None
    ceiling_height_m: float | None = None
    gross_wall_area_m2: float | None = None
    door_area_m2: float | None = None
    window_area_m2: float | None = None
    opening_area_m2: float | None = None
    net_wall_area_m2: float | None = None
    volume_m3: float | None = None


def quantities(subject: Subject) -> Quantities:
    layout, height_m = subject.layout, subject.room.ceiling_height_m
    if layout.area_m2 is None or height_m is None:
        return Quantities(layout.area_m2, layout.perimeter_m, height_m)
    cut_m2 = {"opening": 0.0, "door": 0.0, "window": 0.0}
    for wall in subject.walls:
        # Holes may overlap, as a window in a door does; each part of the wall is taken off once.
        left: BaseGeometry = shapely.box(0, 0, wall.length_m, height_m)
        for cut in wall.cuts:
            before_m2 = left.area
            left = left.difference(shapely.box(cut.from_m, cut.bottom_m, cut.to_m, min(cut.top_m, 1e6)))
            cut_m2[cut.kind] += before_m2 - left.area
    gross_m2 = height_m * sum(wall.length_m for wall in subject.walls)
    return Quantities(
        floor_area_m2=layout.area_m2,
        perimeter_m=layout.perimeter_m,
        ceiling_height_m=height_m,
        gross_wall_area_m2=gross_m2,
        door_area_m2=cut_m2["door"],
        window_area_m2=cut_m2["window"],
        opening_area_m2=cut_m2["opening"],
        net_wall_area_m2=max(0.0, gross_m2 - sum(cut_m2.values())),
        volume_m3=layout.area_m2 * height_m,
    )
