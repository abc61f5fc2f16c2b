"""The surface behind each pixel, as if the room were empty."""

import cv2
import numpy as np

from roomshape.export.sampling import sample
from roomshape.export.subject import Subject
from roomshape.geometry import surfaces
from roomshape.geometry.sphere import Floats, Ints
from roomshape.room import CEILING_ID, FIRST_WALL_ID, FLOOR_ID

NODES_ACROSS = 768


def encode(subject: Subject) -> bytes:
    return png(surface_ids(subject))


def surface_ids(subject: Subject) -> Ints:
    """Full size; 16-bit only when the walls are too many for 8."""
    view, prism = subject.room.view, prism_of(subject)
    last_id = FIRST_WALL_ID + len(subject.layout.walls) - 1
    # The negative codes of the floor, the ceiling and nothing index from the end.
    id_of = np.arange(FIRST_WALL_ID, last_id + 4)
    id_of[[surfaces.NOTHING, surfaces.FLOOR, surfaces.CEILING]] = 0, FLOOR_ID, CEILING_ID

    def field(xy_px: Floats) -> tuple[Ints, list[Floats]]:
        return id_of[prism.trace(view.rays(xy_px))[0]], []

    ids = np.empty((view.height, view.width), np.min_scalar_type(last_id))
    for rows, regions, _ in sample(field, view.width, view.height, node_step_px(subject)):
        ids[rows] = regions
    return ids


def prism_of(subject: Subject) -> surfaces.Surfaces:
    layout, camera_m, ceiling_m = subject.layout, subject.room.camera.height_m, subject.room.ceiling_height_m
    seen = np.array([wall.kind != "unseen" for wall in layout.walls])
    return surfaces.Surfaces(layout.corners, seen, -camera_m, ceiling_m and ceiling_m - camera_m)


def node_step_px(subject: Subject) -> int:
    return -(-max(subject.room.image.width, subject.room.image.height) // NODES_ACROSS)


def png(values: Ints) -> bytes:
    # The difference from the row above is nearly constant in such maps, which run-length coding takes fast.
    options = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP]
    return cv2.imencode(".png", values, options)[1].tobytes()
