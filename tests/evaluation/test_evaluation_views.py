import numpy as np
import pytest
from rooms import asymmetric_room

from roomshape.evaluation.views import cut_view, random_for, tilt_panorama
from roomshape.geometry.camera import View
from roomshape.geometry.surfaces import Surfaces


def painted(room):
    """Each surface in its own grey."""
    xy_px = np.stack(np.meshgrid(np.arange(room.view.width), np.arange(room.view.height)), axis=-1)
    surfaces = Surfaces(room.enclosed.corners, np.ones(6, bool), -1.45, 1.15)
    return np.repeat(25 * (surfaces.trace(room.view.rays(xy_px))[0] + 3)[..., None], 3, -1).astype(np.uint8)


@pytest.mark.parametrize("shoot", [cut_view, tilt_panorama])
@pytest.mark.parametrize("index", range(3))
def test_the_new_label_lies_on_the_new_image(shoot, index):
    label = asymmetric_room(View(512, 256, pitch_deg=5 * index, roll_deg=-3 * index))
    rgb, shot = shoot(painted(label), label, random_for("a", index))
    assert np.mean(np.abs(rgb.astype(int) - painted(shot)) > 12) < 0.02
    assert shot.image.path is None
    assert shot.doors[0].width_m == label.doors[0].width_m


def test_views_are_seeded_and_cover_the_stated_cameras(room):
    blank = np.zeros((8, 16, 3), np.uint8)
    views = [cut_view(blank, room, random_for("a", index))[1].view for index in (*range(8), 0)]
    assert views[0] == views[-1] != views[1]
    assert {view.width > view.height for view in views} == {True, False}
    assert all(60 <= v.hfov_deg <= 100 and -25 <= v.pitch_deg <= 10 and abs(v.roll_deg) <= 4 for v in views)
