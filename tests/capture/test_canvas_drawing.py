from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roomshape.capture.bend import Bend
from roomshape.capture.canvas import PAPER_GRID, canvas_for
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import angles_from_rays

PHOTO = View(320, 240, "perspective", 80, -18, 4)
photos = st.builds(
    replace,
    st.just(PHOTO),
    hfov_deg=st.floats(40, 110),
    pitch_deg=st.floats(-60, 60),
    roll_deg=st.floats(-30, 30),
)


@pytest.fixture(scope="module")
def level(shoot):
    return shoot(View(1024, 512))


@pytest.mark.parametrize("kind", ["default", "whole", "cut", "cut-90", "cut-90-shifted"])
@pytest.mark.parametrize(
    "view",
    [PHOTO, View(512, 256, pitch_deg=10, roll_deg=-7), View(300, 150, "equirectangular", 140, 0, 0, 30, -40)],
)
def test_canvas_shows_what_a_level_panorama_shows(kind, view, shoot, level):
    canvas = canvas_for(shoot(view), view, kind)
    grid = canvas.grid
    azimuth_rad, elevation_rad = canvas.true_angles(*np.meshgrid(grid.azimuths_rad, grid.elevations_rad))
    x, y = PAPER_GRID.column_at(azimuth_rad), PAPER_GRID.row_at(elevation_rad)
    expected = cv2.remap(level, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)
    assert np.abs(canvas.rgb.astype(int) - expected)[canvas.seen].mean() < 3
    assert not canvas.rgb[~canvas.seen].any()


@given(photos)
def test_cut_keeps_every_column_with_content(view):
    small = PAPER_GRID.resized(256, 32)
    white = np.full((24, 32, 3), 255, np.uint8)
    whole, cut = (canvas_for(white, view, kind, small) for kind in ("whole", "cut"))
    assert cut.grid.width % 32 == 0
    assert cut.seen.sum() == pytest.approx(whole.seen.sum(), abs=1)


@given(photos)
def test_bend_and_its_inverse(view):
    bend = Bend.for_photo(view, np.pi / 512)
    angles = angles_from_rays(view.rays(np.array([[100.0, 90], [160, 120], [220, 170]])))
    assert np.allclose(angles_from_rays(bend.true_rays(*bend.drawn_angles(*angles))), angles)


def test_approximate_canvas_is_the_papers():
    white = np.full((240, 320, 3), 255, np.uint8)
    plain, shifted = (canvas_for(white, PHOTO, kind) for kind in ("cut-90", "cut-90-shifted"))
    assert PAPER_GRID.column_at(plain.grid.azimuths_rad[[0, -1]]) == pytest.approx([384, 639])
    azimuth_rad, _ = plain.drawn_angles(np.full(2, 0.4), np.array([-0.6, 0.1]))
    assert azimuth_rad[0] == pytest.approx(azimuth_rad[1])  # Verticals stand upright.
    assert abs(shifted.drawn_angles(np.zeros(1), np.zeros(1))[1]) < np.pi / 512
    rows = round(-shifted.bend.shift_rad * 512 / np.pi)
    assert rows > 0
    assert np.array_equal(np.roll(plain.seen, rows, axis=0), shifted.seen)
