from dataclasses import replace

import pytest
from PIL import Image

from roomshape.evaluation.frames import prism_of
from roomshape.geometry.camera import View
from roomshape.room import Layout, Room
from roomshape.synthesis.frozen import frozen_homes
from roomshape.training.relevelling import relevelled


def test_a_label_that_took_a_leaning_panorama_as_level_gets_its_true_walls_back(tmp_path):
    leaning = View(768, 384, pitch_deg=2.0, roll_deg=-1.5)
    picture = frozen_homes()[0].panorama(leaning)
    Image.fromarray(picture.rgb).save(path := tmp_path / "room.png")
    level = replace(leaning, pitch_deg=0.0, roll_deg=0.0)
    truth, skewed = prism_of(picture.room), prism_of(picture.room, None, level)
    layouts = {"enclosed": Layout.from_corners(skewed.corners)}
    label = Room.for_view(level, layouts, image_path=path, camera_height_m=1, ceiling_height_m=skewed.height)
    assert skewed.corners != pytest.approx(truth.corners, abs=0.15)

    moved = relevelled(label)
    assert moved.enclosed.corners == pytest.approx(truth.corners, abs=0.06)
    assert moved.ceiling_height_m == pytest.approx(truth.height, rel=0.03)
    assert relevelled(moved) is moved
