"""Exact labels for a plan seen through a view."""

import numpy as np
import shapely

from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Floats
from roomshape.room import Fixture, Layout, Opening, Room, Wall
from roomshape.synthesis.plan import Gap, Plan, Side


def _layouts_m(plan: Plan) -> tuple[Floats, Floats]:
    """Enclosed and extended corners, with the camera at the origin."""
    room, eye_m = plan.spaces[0], np.array(plan.eye_m[:2])
    joined = [space for space in plan.spaces if space.open_to_camera]
    enclosed_m = room.corners_m - eye_m
    if len(joined) == 1:
        return enclosed_m, enclosed_m
    pieces = [space.corners_m for space in joined] + [
        np.array(side.frame.rectangle(gap.start_m, gap.end_m, -gap.depth_m - 1e-3, 1e-3))
        for space in joined
        for side in space.sides
        for gap in side.gaps
        if gap.kind == "opening" and not gap.far_side
    ]
    floor = shapely.union_all([shapely.Polygon(piece - eye_m) for piece in pieces], grid_size=1e-5)
    visible = shapely.Polygon(polygons.visible_polygon(polygons.outline(floor, 1e-4)))
    both = shapely.union(visible, shapely.Polygon(enclosed_m), grid_size=1e-5)
    # Shrinking and growing again removes the slivers that rounding leaves along sight lines.
    both = both.buffer(-1e-3, join_style="mitre").buffer(1e-3, join_style="mitre")
    return enclosed_m, polygons.outline(both, 2e-3)


def label(plan: Plan, view: View, heading_rad: float) -> Room:
    """The whole room, whatever part of it the view shows."""
    cos, sin = np.cos(heading_rad), np.sin(heading_rad)
    turn = np.array([[cos, -sin], [sin, cos]])
    room = plan.spaces[0]
    enclosed_m, extended_m = (corners_m @ turn for corners_m in _layouts_m(plan))

    def ends_m(side: Side, gap: Gap) -> list[list[float]]:
        ends = np.array([side.frame.point(gap.start_m, 0), side.frame.point(gap.end_m, 0)])
        return list(((ends - plan.eye_m[:2]) @ turn).round(5).tolist())

    def spans(kind: str) -> list[dict[str, object]]:
        return [
            {"ends_m": ends_m(side, gap), "bottom_m": gap.bottom_m, "top_m": gap.top_m}
            for side in room.sides
            for gap in side.gaps
            if gap.kind == kind
        ]

    whole = [any(gap.width_m > side.length_m - 1e-3 for gap in side.gaps) for side in room.sides]
    edges_m = polygons.edge_vectors(extended_m)
    sight_lines = np.abs(polygons.cross(extended_m, edges_m)) < 0.02 * polygons.edge_lengths(extended_m)
    layouts = {
        "enclosed": Layout.from_corners(enclosed_m, [Wall(kind="opening" if w else "wall") for w in whole]),
        "extended": Layout.from_corners(
            extended_m, [Wall(kind="unseen" if s else "wall") for s in sight_lines]
        ),
    }
    return Room.for_view(
        view,
        layouts,
        camera_height_m=plan.eye_m[2],
        height_source="given",
        ceiling_height_m=room.height_m,
        openings=[Opening.model_validate(span) for span in spans("opening")],
        doors=[Fixture.model_validate(span) for span in spans("door")],
        windows=[Fixture.model_validate(span) for span in spans("window")],
        provenance={"use": room.use, "ceiling": room.ceiling, "furnished": plan.furnished},
    )
