import io
from dataclasses import replace

import numpy as np
import pytest
from export_rooms import PHOTO, traced, varied_rooms
from PIL import Image
from rooms import asymmetric_room

from roomshape import export
from roomshape.export import sampling
from roomshape.export.overlay import CUTS, OTHER, SHOWN, draw_overlay
from roomshape.geometry.camera import View

ROOMS = varied_rooms()


def opened(room, name, **options):
    return np.array(Image.open(io.BytesIO(export.render(room, name, **options))))


@pytest.mark.parametrize(
    "view",
    [
        View(256, 128),
        View(1001, 500, pitch_deg=12, roll_deg=-9),
        replace(PHOTO, width=333, height=1601, hfov_deg=30),
        View(900, 200, hfov_deg=201, top_deg=10, bottom_deg=-40),
    ],
)
def test_mask_and_depth_agree_with_a_ray_cast_at_every_pixel(view, monkeypatch):
    monkeypatch.setattr(sampling, "BAND_PIXELS", 100_000)
    room = asymmetric_room(view)
    ids, distance_m, _ = traced(room)
    mask, depth_mm = opened(room, "mask"), opened(room, "depth")
    assert mask.dtype == np.uint8 and depth_mm.dtype == np.uint16
    assert (mask != ids).sum() <= 2
    assert np.abs(depth_mm - 1000 * distance_m).max() < 1


def test_a_photos_mask_ids_are_those_of_its_planes():
    room = ROOMS["photo"]
    mask = opened(room, "mask")
    assert set(np.unique(mask)) == {plane.id for plane in room.planes} == {1, 11, 12}
    for plane in room.planes:
        y, x = np.nonzero(mask == plane.id)
        _, v_m, w = np.array(plane.homography) @ [x, y, np.ones_like(x)]
        assert (w > 0).all() and (v_m / w > -1e-3).all()


def test_what_lies_past_an_unseen_edge_has_no_id_and_no_depth():
    mask, depth_mm = (opened(ROOMS["floor only"], name) for name in ("mask", "depth"))
    assert set(np.unique(mask)) == {0, 1} and ((mask == 0) == (depth_mm == 0)).all()


def test_many_walls_keep_their_ids():
    assert opened(ROOMS["curves"], "mask").max() > 255


def test_furniture_is_left_out_along_its_edge_in_the_image():
    room = asymmetric_room(replace(PHOTO, width=800, height=600))
    rgb = np.random.default_rng(0).integers(170, 185, (600, 800, 3), np.uint8)
    furniture = np.zeros((600, 800), bool)
    furniture[300:, 200:520] = True
    furniture[380:460, 300:400] = False
    rgb[furniture] -= 110
    outer = [(193, 306), (514, 294), (526, 599.5), (206, 599.5)]
    room.furniture_px = [outer, [(305, 374), (395, 385), (406, 465), (294, 455)]]
    bare, visible = opened(room, "mask"), opened(room, "visible-mask", image=rgb)
    assert bare.all() and (visible == bare)[visible > 0].all()
    edge_px = 2 * 300 + 320 + 2 * 180
    assert ((visible == 0) != furniture).sum() < edge_px


@pytest.mark.parametrize("view", [View(1024, 512), View(4096, 2048, pitch_deg=10, roll_deg=-6)])
def test_the_overlay_draws_each_thing_where_it_is(view):
    room, blank = asymmetric_room(view), np.zeros((512, 1024, 3), np.uint8)
    drawn = draw_overlay(room, blank)
    assert not blank.any()
    for point_m, colour in (
        ((2, 1, 0), SHOWN),
        ((-1.5, -1, 2.6), SHOWN),
        ((1, 1, 1), SHOWN),
        ((4.8, 0, 0), OTHER),
        ((-0.5, -2, 2.05), CUTS["door"]),
        ((-1.5, 1, 0.9), CUTS["window"]),
    ):
        xy_px, _ = view.project(np.array(point_m) - [0, 0, 1.45])
        x, y = np.round((xy_px + 0.5) * 1024 / view.width - 0.5).astype(int)
        assert np.abs(drawn[y - 1 : y + 2, x - 1 : x + 2].astype(int) - colour).max(axis=-1).min() < 90
    assert drawn.any(axis=-1).mean() < 0.06
