"""A room with no symmetry, so that a mirrored or shifted result cannot pass."""

import numpy as np
import shapely

from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.room import Fixture, Layout, Opening, Room, Wall

ENCLOSED_M = np.array([[-1.5, -2], [3, -2], [3, 1], [1, 1], [1, 2.6], [-1.5, 2.6]])
OPENING_M = ((3.0, -1.0), (3.0, 0.5))


def asymmetric_room(view=None, image_path=None):
    beyond = shapely.Polygon([OPENING_M[0], (4.8, -1.6), (4.8, 0.8), OPENING_M[1]])
    extended_m = polygons.outline(shapely.Polygon(ENCLOSED_M).union(beyond))
    rays = np.abs(polygons.cross(extended_m, polygons.edge_vectors(extended_m))) < 1e-6
    walls = [Wall(kind="unseen" if along_ray else "wall") for along_ray in rays]
    return Room.for_view(
        view or View(1024, 512),
        {"enclosed": Layout.from_corners(ENCLOSED_M), "extended": Layout.from_corners(extended_m, walls)},
        image_path=image_path,
        camera_height_m=1.45,
        height_source="given",
        ceiling_height_m=2.6,
        openings=[Opening(ends_m=OPENING_M)],
        doors=[Fixture(ends_m=((-1.0, -2.0), (-0.1, -2.0)), bottom_m=0, top_m=2.05)],
        windows=[Fixture(ends_m=((-1.5, 1.8), (-1.5, 0.4)), bottom_m=0.9, top_m=2.2)],
    )
