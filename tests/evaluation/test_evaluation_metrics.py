from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rooms import asymmetric_room
from scipy.optimize import linear_sum_assignment
from scipy.stats import spearmanr

from roomshape.errors import RoomshapeError
from roomshape.evaluation import lsun_errors
from roomshape.evaluation.frames import Prism, prism_of
from roomshape.evaluation.iou import iou_2d, ious, through_horizon_depths
from roomshape.evaluation.matching import cheapest_matching
from roomshape.evaluation.panorama_metrics import corner_error, depth_errors, pixel_error
from roomshape.evaluation.scoring import score
from roomshape.evaluation.statistics import describe, rank_correlation
from roomshape.geometry.camera import View
from roomshape.geometry.polygons import points_at
from roomshape.geometry.prisms import on_plane, rays_to
from roomshape.room import Fixture, Layout, Room

SQUARE = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
CIRCLE = points_at(-np.linspace(0, 2 * np.pi, 720, endpoint=False))
PHOTO = View(640, 480, "perspective", 90, -10, 2)


def test_iou_of_concentric_prisms_and_of_nothing():
    assert ious(SQUARE, 1.5, 2 * SQUARE, 2) == pytest.approx((0.25, 0.1875))
    assert iou_2d(SQUARE[:1], SQUARE) == iou_2d(SQUARE + 5, SQUARE) == 0


def test_visible_iou_leaves_out_what_the_label_hides(room):
    hooked = np.array([[-1.0, -1], [1, -1], [1, 0.5], [2, 0.5], [2, -3], [3, -3], [3, 1], [-1, 1]])
    label, guess = (
        room.edited(layouts={"enclosed": Layout.from_corners(corners)})
        for corners in (hooked, through_horizon_depths(hooked))
    )
    metrics = score(guess, label).layouts["enclosed"]
    assert metrics["visible_iou_2d"] == pytest.approx(1)
    assert metrics["iou_2d"] == pytest.approx(4.25 / 8.5, abs=0.01)


def test_depth_and_pixel_errors_of_round_rooms():
    near, far = Prism(CIRCLE, 1.0), Prism(CIRCLE * np.sqrt(3), 1.0)  # Boundaries at 45° and at 30°.
    assert pixel_error(near, far) == pytest.approx(30 / 180, abs=0.003)
    # Depths differ by a quarter or more where the far room's floor is beyond 1.25 times the near wall.
    assert depth_errors(near, far)["delta_1"] == pytest.approx(1 - np.arctan(0.8) / (np.pi / 2), abs=0.01)
    latitude = (np.arange(128) + 0.5) / 128 * np.pi - np.pi / 2
    a, b = (1.6 * np.minimum(r / np.cos(latitude), 1 / np.abs(np.sin(latitude))) for r in (1, np.sqrt(3)))
    assert depth_errors(near, far)["rmse_m"] == pytest.approx(np.sqrt(np.mean((a - b) ** 2)), rel=1e-3)


def test_corner_error_of_a_turned_cuboid():
    turned = points_at(np.radians([45, -45, -135, 135]) + 2 * np.pi * 10 / 1024, np.sqrt(2))
    assert corner_error(Prism(turned, 0.7), Prism(SQUARE, 0.7)) == pytest.approx(10 / np.hypot(1024, 512))


def test_scale_and_image_size_do_not_count(room):
    guess = asymmetric_room(View(4096, 2048)).scaled(1.1, "estimated")
    result = score(guess, room)
    assert result.layouts["enclosed"]["iou_3d"] == pytest.approx(1)
    assert result.layouts["extended"]["iou_3d"] == pytest.approx(1)
    assert result.camera["height_error"] == pytest.approx(0.1)
    assert result.camera["fixed_height_error"] == pytest.approx(1.6 / 1.45 - 1)
    assert "height_error" not in score(guess, room.scaled(1, "assumed")).camera


@given(st.floats(-8, 8), st.floats(-8, 8))
def test_a_levelled_prediction_meets_a_label_that_takes_the_image_as_level(pitch_deg, roll_deg):
    guess, level = asymmetric_room(View(1024, 512, pitch_deg=pitch_deg, roll_deg=roll_deg)), View(1024, 512)
    clicked_px = guess.view.project(rays_to(guess.enclosed.corners, -1.45))[0]
    carried = prism_of(guess, "enclosed", level)
    np.testing.assert_allclose(carried.corners, on_plane(level.rays(clicked_px), -1), atol=1e-9)


def test_the_oracle_takes_the_better_layout(room):
    label = room.edited(layouts={"enclosed": room.extended})
    rows = score(room, label).layouts
    assert list(rows) == ["enclosed", "extended_vs_enclosed", "oracle"]
    assert rows["enclosed"]["iou_2d"] == pytest.approx(room.enclosed.area_m2 / room.extended.area_m2)
    assert rows["oracle"]["iou_3d"] == pytest.approx(1)
    chosen = room.edited(layouts={**room.layouts, "chosen": room.extended})
    assert list(score(chosen, chosen).layouts) == ["enclosed", "extended", "oracle"]


def test_columns_of_doors_windows_and_openings(room):
    half_door = Fixture(ends_m=((-1.0, -2.0), (-0.5, -2.0)), bottom_m=0, top_m=2)
    columns = score(room.edited(doors=[half_door], windows=[]), room).columns
    per_rad = 1024 / (2 * np.pi)
    half, whole = (per_rad * (np.arctan(0.5) - np.arctan(x / 2)) for x in (0.5, 0.1))
    assert columns["doors"] == pytest.approx((half, half, whole), abs=1)
    assert columns["windows"][:2] == (0, 0)
    assert columns["openings"] == pytest.approx([per_rad * (np.arctan(1 / 3) + np.arctan(1 / 6))] * 3, abs=1)


def test_a_small_step_is_an_opening_in_a_label_and_not_in_a_prediction(room):
    stepped = room.edited(
        layouts={"enclosed": Layout.from_corners(2 * SQUARE), "extended": Layout.from_corners(2.15 * SQUARE)}
    )
    assert score(stepped, stepped).columns["openings"] == (0, 0, 1024)


def round_photo(elevation_deg, view=PHOTO):
    layout = Layout.from_corners(CIRCLE[::10] * 1.6 / np.tan(np.radians(elevation_deg)))
    return Room.for_view(view, {"enclosed": layout})


def test_photo_iou_is_that_of_the_fans_in_top_view():
    level = replace(PHOTO, height=900, pitch_deg=0, roll_deg=0)
    metrics = score(round_photo(32, level), round_photo(30, level)).layouts["enclosed"]
    assert metrics["floor_iou"] == pytest.approx(0.85369, abs=0.002)
    assert "ceiling_iou" not in metrics


def test_a_photo_scores_its_camera_and_a_failure_scores_nothing():
    label = asymmetric_room(replace(PHOTO, height=900))
    perfect = score(label, label).layouts["enclosed"]
    assert [perfect[name] for name in ("floor_iou", "ceiling_iou", "lsun_pixel_error")] == pytest.approx(
        [1, 1, 0]
    )
    off = score(asymmetric_room(replace(label.view, pitch_deg=-7, hfov_deg=85)), label)
    assert off.camera["pitch_error_deg"] == 3
    assert off.camera["hfov_error_deg"] == 5
    assert off.layouts["enclosed"]["floor_iou"] < 0.9
    assert score(RoomshapeError("no"), label).headline == 0
    bare_wall = score(RoomshapeError("no"), asymmetric_room(replace(PHOTO, hfov_deg=20, pitch_deg=0)))
    assert (bare_wall.headline, bare_wall.error, bare_wall.camera) == (None, None, {})


def test_lsun_errors_match_regions_and_charge_for_missing_corners():
    assert lsun_errors.pixel_error(np.array([5, 5, 5, 9, 2]), np.array([1, 1, 2, 2, 2])) == pytest.approx(0.4)
    truth = np.array([[0.0, 0], [0.5, 0.5]])
    assert lsun_errors.corner_error(np.array([[0.5, 0.6]]), truth) == pytest.approx((0.1 + 1 / 3) / 2)
    assert lsun_errors.corner_error(truth[:0], truth) == pytest.approx(1 / 3)


def test_three_walls_with_floor_and_ceiling_have_eight_keypoints():
    box = {"enclosed": Layout.from_corners(SQUARE * [1.5, 4])}
    assert len(lsun_errors.keypoints_px(Room.for_view(PHOTO, box, ceiling_height_m=2.5), "enclosed")) == 8


@given(arrays(float, st.tuples(st.integers(0, 7), st.integers(0, 7)), elements=st.integers(-9, 9)))
def test_matching_agrees_with_scipy(cost):
    assert cheapest_matching(cost) == cost[linear_sum_assignment(cost)].sum()


def test_rank_correlation_with_ties():
    a, b = np.random.default_rng(0).integers(5, size=(2, 40)).tolist()
    assert rank_correlation(a, b) == pytest.approx(spearmanr(a, b).statistic)
    assert rank_correlation([1, 1], [1, 2]) is None


def test_the_interval_does_not_shrink_with_more_views_of_one_scene():
    values, scenes = np.random.default_rng(0).normal(size=400), list(map(str, range(400)))
    once = describe(values, scenes)
    assert once["high"] - once["low"] == pytest.approx(2 * 1.96 / 20, rel=0.15)
    assert describe([*values] * 4, scenes * 4)["low"] == pytest.approx(once["low"])
