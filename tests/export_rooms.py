"""Rooms of every kind that an export must handle, and a picture of one drawn without the exporters' code."""

import numpy as np
import shapely
from rooms import ENCLOSED_M, asymmetric_room

from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.room import Fixture, Layout, Room, Wall

PANORAMA = View(256, 128)
PHOTO = View(240, 180, "perspective", 72, -15, 3)
FAN_M = [[0, 0], [2.2, 3], [0.3, 4.6], [-1.8, 2.5]]
ANGLED_M = np.array([[-2, -2], [3, -2], [4, -0.5], [4, 1], [3, 2], [0, 2], [-0.5, 2.6], [-1.5, 2.6], [-2, 2]])
# Two partitions thinner than a drawn wall, and a slot narrower than two.
COMB_M = [
    *[[-3, -2], [-1, -2], [-1, -0.6], [-0.92, -0.6], [-0.92, -2], [4, -2], [4, 0.3], [2, 0.3], [2, 0.5]],
    *[[4, 0.5], [4, 2], [1.2, 2], [1.2, 3.4], [0.3, 3.4], [0.3, 2], [-2.7, 2], [-2.7, 1.7], [-3, 1.7]],
]


def turned(points_m, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points_m) @ [[cos, sin], [-sin, cos]]


def room_of(corners_m, kinds=(), *, view=PANORAMA, complete=True, name="enclosed", **fields):
    layout = Layout.from_corners(np.array(corners_m, float), [Wall(kind=k) for k in kinds], complete=complete)
    return Room.for_view(view, {name: layout}, **{"ceiling_height_m": 2.6, **fields})


def fixture(corners_m, edge, from_share, to_share, bottom_m, top_m):
    start, end = np.array(corners_m)[[edge, (edge + 1) % len(corners_m)]]
    ends_m = [tuple(start + share * (end - start)) for share in (from_share, to_share)]
    return Fixture(ends_m=ends_m, bottom_m=bottom_m, top_m=top_m)


def varied_rooms():
    angled_m, closet_m = turned(ANGLED_M, 31), [[-0.4, -0.35], [0.5, -0.35], [0.5, 0.4], [-0.4, 0.4]]
    fan = {"kinds": ["unseen", "wall", "wall", "unseen"], "complete": False}
    return {
        "asymmetric": asymmetric_room(PANORAMA),
        "tilted": asymmetric_room(View(256, 128, pitch_deg=12, roll_deg=-9)),
        "angled": room_of(
            angled_m,
            ["wall"] * 4 + ["opening"] + ["wall"] * 4,
            doors=[fixture(angled_m, 0, 0.1, 0.42, 0, 2.1), fixture(angled_m, 0, 0.5, 1, 0, 2.9)],
            windows=[fixture(angled_m, edge, 0.15, 0.85, 0.8, 2.1) for edge in (5, 6, 7)],
        ),
        "comb": room_of(turned(COMB_M, -17), name="extended"),
        "closet": room_of(closet_m, doors=[fixture(closet_m, 0, 0, 1, 0, 2)]),
        "hall": room_of(ENCLOSED_M * [14, 5], ceiling_height_m=9),
        "curves": room_of(polygons.points_at(np.linspace(6.2, 0, 256), 4 + np.sin(np.arange(256) / 9))),
        "camera outside": room_of(ENCLOSED_M + 4),
        "repeated corner": room_of(ENCLOSED_M[[0, 1, 1, 2, 3, 4, 5]]),
        "photo": room_of(FAN_M, **fan, view=PHOTO, ceiling_height_m=None),
        "sweep": room_of(FAN_M, **fan, view=View(240, 180, hfov_deg=72, top_deg=25, bottom_deg=-29)),
        "floor only": room_of(FAN_M, ["unseen"] * 4, complete=False, view=PHOTO, ceiling_height_m=None),
    }


def traced(room):
    """Per pixel: the mask's id, the distance in metres and the point in the plan frame, by brute force."""
    view, camera_m = room.view, room.camera.height_m
    rays = view.rays(np.stack(np.meshgrid(np.arange(view.width), np.arange(view.height)), -1).astype(float))
    level_m, edge = polygons.cast(room.layout().corners, polygons.azimuths_of(rays).ravel())
    wall_m = level_m.reshape(rays.shape[:2]) / np.linalg.norm(rays[..., :2], axis=-1)
    rise_m = np.where(rays[..., 2] < 0, -camera_m, (room.ceiling_height_m or np.inf) - camera_m)
    flat_m = rise_m / rays[..., 2]
    ids = np.where(wall_m < flat_m, 10 + edge.reshape(wall_m.shape), np.where(rays[..., 2] < 0, 1, 2))
    distance_m = np.minimum(wall_m, flat_m)
    return ids, distance_m, rays * distance_m[..., None] + [0, 0, camera_m]


def colour_at(points_m):
    """A colour that tells where in the room a point is."""
    return np.clip(np.nan_to_num(128 + np.asarray(points_m) * [35, 35, 40]), 0, 255).astype(np.uint8)


def picture(room):
    return colour_at(traced(room)[2])


def assert_same_ring(found_m, expected_m):
    """Every corner to a millimetre, and the same turning sense."""
    gaps_m = np.linalg.norm(np.asarray(found_m)[:, None] - expected_m, axis=-1)
    assert gaps_m.min(axis=0).max() < 1e-3 and gaps_m.min(axis=1).max() < 1e-3
    assert shapely.LinearRing(found_m).is_ccw
