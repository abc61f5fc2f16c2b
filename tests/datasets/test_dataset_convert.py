import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from label_files import assert_same_room, horizonnet_folder, write, write_image
from PIL import Image
from rooms import asymmetric_room

from roomshape.cli import main
from roomshape.datasets import horizonnet, matterport, open_dataset
from roomshape.datasets.labels import panorama_label
from roomshape.geometry.camera import View
from roomshape.geometry.polygons import points_at

TARGETS = ["roomshape", "horizonnet", "matterport"]


def convert(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(["convert", *map(str, arguments)])
    return exit.value.code


@given(st.lists(st.floats(0.3, 12), min_size=3, max_size=14), st.floats(0, 6.2), st.floats(0.2, 3.5))
def test_any_room_survives_both_foreign_formats(distances, turn_rad, ratio):
    corners = points_at(
        turn_rad - np.arange(len(distances)) * 2 * np.pi / len(distances), np.array(distances)
    )
    room = panorama_label({"enclosed": corners}, ratio, None)
    points_px = np.loadtxt(horizonnet.label_text(room, None, ratio).splitlines())
    record = json.loads(matterport.label_text(room, "enclosed", ratio))
    for read in (horizonnet.label_from_pixels(points_px), matterport.label_from_record(record)):
        assert_same_room(read, "enclosed", corners, ratio)
    for wall in record["layoutWalls"]["walls"]:
        ends = [[*record["layoutPoints"]["points"][i]["xyz"], 1] for i in wall["pointsIdx"]]
        assert np.dot(ends, wall["planeEquation"]) == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize("first", TARGETS)
@pytest.mark.parametrize("second", TARGETS)
def test_labels_images_and_splits_pass_through_any_two_formats(tmp_path, first, second):
    horizonnet_folder(tmp_path / "in" / "train", ["s_1"])
    horizonnet_folder(tmp_path / "in" / "valid", ["s_2"])
    assert convert(tmp_path / "in", tmp_path / "a", "--to", first) == 0
    assert convert(tmp_path / "a", tmp_path / "b", "--to", second) == 0
    ((name, room),) = open_dataset(tmp_path / "b", "val")
    assert name.endswith("s_2")
    assert Path(room.image.path).is_file()
    assert_same_room(room, "enclosed")


def test_matterport_keeps_both_layouts_and_refuses_a_photo(tmp_path, room, capsys):
    room.save(tmp_path / "in" / "room.json")
    asymmetric_room(View(640, 480, "perspective", 80)).save(tmp_path / "in" / "photo.json")
    assert convert(tmp_path / "in", tmp_path / "out", "--to", "matterport") == 1
    assert "skipped photo: this format holds only whole panoramas" in capsys.readouterr().err
    for layout in room.layouts:
        assert_same_room(open_dataset(tmp_path / "out")[0].room, layout, room.layout(layout).corners / 1.45)


def test_a_tilted_panorama_is_written_level_under_its_label(tmp_path):
    view = View(2048, 1024, pitch_deg=12, roll_deg=-7)
    room = asymmetric_room(view, write_image(tmp_path / "in" / "a.png", (2048, 1024)))
    corner = np.append(room.enclosed.corners[2], -1.45)
    x, y = view.project(corner)[0].round().astype(int)
    with Image.open(room.image.path) as image:
        image.paste("red", (x - 6, y - 6, x + 7, y + 7))
        image.save(room.image.path)
    room.save(tmp_path / "in" / "a.json")
    assert convert(tmp_path / "in", tmp_path / "out", "--to", "horizonnet") == 0
    with Image.open(tmp_path / "out" / "img" / "a.png") as level:
        assert level.getpixel(tuple(View(1024, 512).project(corner)[0].round()))[0] > 240
    assert_same_room(open_dataset(tmp_path / "out")[0].room)


def test_nothing_is_overwritten(tmp_path, capsys):
    kept = write(tmp_path / "out" / "a.json", "mine")
    assert convert(horizonnet_folder(tmp_path / "in"), tmp_path / "out", "--to", "roomshape") == 1
    assert "new or empty folder" in capsys.readouterr().err
    assert kept.read_text() == "mine"
