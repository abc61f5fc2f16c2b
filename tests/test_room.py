import json

import numpy as np
import pytest
from rooms import ENCLOSED_M, asymmetric_room

from roomshape import Room, RoomshapeError
from roomshape.files import replacing
from roomshape.geometry.camera import View
from roomshape.room import FIRST_WALL_ID, FLOOR_ID, Layout, Wall


def test_measures(room):
    assert room.enclosed.area_m2 == pytest.approx(17.5)
    assert room.enclosed.perimeter_m == pytest.approx(18.2)
    assert room.openings[0].width_m == pytest.approx(1.5)


def test_clockwise_corners_are_reversed_with_their_walls():
    clockwise_m = ENCLOSED_M[::-1]
    layout = Layout.from_corners(clockwise_m, [Wall(kind="opening" if i == 0 else "wall") for i in range(6)])
    (i,) = (i for i, wall in enumerate(layout.walls) if wall.kind == "opening")
    assert {layout.corners_m[i], layout.corners_m[i + 1]} == {*map(tuple, clockwise_m[:2])}


def test_a_part_of_a_room_claims_no_area():
    layout = Layout.from_corners(ENCLOSED_M, complete=False)
    assert layout.area_m2 is None and layout.perimeter_m is None


def test_a_result_moves_with_its_image_and_keeps_unknown_keys(tmp_path):
    asymmetric_room(image_path=tmp_path / "a" / "in" / "x.jpg").edited(note="mine").save(
        tmp_path / "a/out/x.JSON"
    )
    assert json.loads((tmp_path / "a/out/x.JSON").read_text())["image"]["path"] == "../in/x.jpg"
    loaded = Room.load((tmp_path / "a").rename(tmp_path / "b") / "out/x.JSON")
    assert loaded.image.path == str(tmp_path / "b" / "in" / "x.jpg")
    assert loaded.note == "mine" and loaded.layouts == asymmetric_room().layouts


def test_scaling_changes_lengths_and_not_pixels(room):
    doubled = room.scaled(2, "wall")
    assert doubled.enclosed.area_m2 == pytest.approx(70)
    assert (doubled.camera.height_m, doubled.ceiling_height_m, doubled.doors[0].top_m) == (2.9, 5.2, 4.1)
    np.testing.assert_allclose(doubled.enclosed.floor_px[0], room.enclosed.floor_px[0], atol=0.011)
    assert room.camera.height_source == "given"


def test_homographies_take_pixels_to_metres():
    view = View(640, 480, "perspective", 85, -15, 3)
    planes = {plane.id: np.array(plane.homography) for plane in asymmetric_room(view).planes}
    for plane_id, point_m, expected_m in (
        (FLOOR_ID, [0.4, 2.2, 0], [0.4, 2.2]),
        (FIRST_WALL_ID + 4, [0.2, 2.6, 1.1], [0.8, 1.1]),
    ):
        mapped = planes[plane_id] @ [*view.project(np.subtract(point_m, [0, 0, 1.45]))[0], 1]
        assert mapped[2] > 0
        np.testing.assert_allclose(mapped[:2] / mapped[2], expected_m, atol=1e-9)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:200], "JSON"),
        (lambda text: text.replace('"version":1', '"version":2'), "version"),
        (lambda text: text.replace("[3.0,1.0]", "[-3.0,-9.0]", 1), "simple polygon"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(room, tmp_path, change, cause):
    (tmp_path / "bad.json").write_text(change(room.to_json()))
    with pytest.raises(RoomshapeError, match=f"bad.json.*{cause}"):
        Room.load(tmp_path / "bad.json")


def test_a_file_saved_by_a_windows_editor_reads_the_same(room, tmp_path):
    text = json.dumps(json.loads(room.to_json()), indent=2).replace("\n", "\r\n")
    (tmp_path / "r.json").write_bytes(text.encode("utf-8-sig"))
    assert Room.load(tmp_path / "r.json") == room


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    (tmp_path / "f").write_text("old")
    with pytest.raises(OSError), replacing(tmp_path / "f") as partial:
        partial.write_text("half")
        raise OSError
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("f", "old")]
