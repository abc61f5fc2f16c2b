"""The weights in the package, through the whole product."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import roomshape
from roomshape.capture import read_image
from roomshape.evaluation.iou import iou_2d
from roomshape.evaluation.scoring import score
from roomshape.evaluation.views import reshoot
from roomshape.geometry.camera import View
from roomshape.synthesis.frozen import frozen_homes

EXAMPLE = Path(__file__).parents[2] / "examples" / "hotel-room.jpg"


@pytest.fixture(scope="module")
def example():
    return roomshape.predict(EXAMPLE, camera_height=1.3)


def test_the_readme_command_needs_no_pytorch(tmp_path):
    code = "import runpy, sys; sys.modules['torch'] = None; runpy.run_module('roomshape')"
    ended = subprocess.run(
        [sys.executable, "-c", code, "predict", EXAMPLE, "-o", tmp_path], capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    assert all(word in ended.stdout for word in ("Area", "Walls", "Ceiling", "Openings"))
    written = {path.name for path in tmp_path.glob("hotel-room.*")}
    assert written == {"hotel-room.json", "hotel-room.overlay.jpg", "hotel-room.svg"}
    room = roomshape.Room.load(tmp_path / "hotel-room.json")
    assert 9 < room.enclosed.area_m2 < 20 and 2.3 < room.ceiling_height_m < 3.1
    assert room.openings and room.windows and room.extended.area_m2 > room.enclosed.area_m2


def test_rendered_rooms_that_training_never_saw():
    pictures = [home.panorama(View(640, 320)) for home in frozen_homes()[:24]]
    scores = [score(roomshape.predict(picture.rgb), picture.room) for picture in pictures]
    for layout in ("enclosed", "extended"):
        assert np.mean([one.layouts[layout]["iou_3d"] for one in scores]) > 0.83


def test_a_mirrored_panorama_gives_the_mirrored_room(example):
    mirrored = roomshape.predict(read_image(EXAMPLE)[:, ::-1], camera_height=1.3).enclosed.corners
    assert iou_2d((mirrored * [-1, 1])[::-1], example.enclosed.corners) > 0.8
    assert iou_2d(mirrored, example.enclosed.corners) < 0.7


def test_a_tilted_panorama_gives_the_same_room(example):
    rgb, label = reshoot(read_image(EXAMPLE), example, View(1024, 512, pitch_deg=12, roll_deg=-9))
    result = score(roomshape.predict(rgb), label)
    assert result.camera["tilt_error_deg"] < 1 and result.headline > 0.85


def test_a_photo_of_the_bed_agrees_with_its_panorama_and_claims_no_room(example):
    rgb, label = reshoot(read_image(EXAMPLE), example, View(640, 480, "perspective", 90, -6, 2), 120)
    room = roomshape.predict(rgb)
    result = score(room, label)
    assert result.camera["pitch_error_deg"] < 2 and result.camera["hfov_error_deg"] < 6
    assert result.headline > 0.7 and not room.enclosed.complete and room.enclosed.area_m2 is None
