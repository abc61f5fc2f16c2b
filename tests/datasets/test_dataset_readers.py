import zipfile

import numpy as np
import pytest
from label_files import (
    CORNERS,
    assert_same_room,
    corner_pixels,
    corner_text,
    horizonnet_folder,
    matterport_record,
    write,
    write_image,
)
from rooms import asymmetric_room

from roomshape.datasets import open_dataset, splits_of
from roomshape.errors import RoomshapeError
from roomshape.geometry.camera import View


def test_horizonnet_label_is_unmirrored_and_has_its_image(tmp_path):
    name, room = open_dataset(horizonnet_folder(tmp_path))[0]
    assert (name, room.image.path) == ("a", str(tmp_path / "img" / "a.jpg"))
    assert_same_room(room, "enclosed")
    assert room.enclosed.floor_px


@pytest.mark.parametrize("label_width", [1024, 2048])
def test_pixels_count_at_the_image_size_or_the_usual_one(tmp_path, label_width):
    write(tmp_path / "label_cor" / "a.txt", corner_text(width=label_width))
    write_image(tmp_path / "IMG" / "A.PNG", (2048, 1024))
    room = open_dataset(tmp_path)[0].room
    assert_same_room(room)
    assert room.image.width == 2048


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").strip(),
        lambda text: text.replace(" ", ","),
        lambda text: text.replace(" ", ", "),
        lambda text: text.replace(" ", ",,"),
        lambda text: text.replace(" ", "\t").replace("\n", "\t\n\t\n"),
        lambda text: text.replace(" ", ";").replace(".", ","),
        lambda text: text.replace(".", ","),
        lambda text: "Room 12\n\ncolumn,row\n" + text.replace(" ", ",") + ",\n",
        lambda text: "# corners\n" + "".join(f'"{x}","{y}"\n' for x, y in corner_pixels()),
        lambda text: "".join(f"{x:e} {y:e}\n" for x, y in corner_pixels()[::-1]),
        lambda text: text + "".join(text.splitlines(keepends=True)[:2]),
    ],
)
def test_a_label_typed_another_way_reads_the_same(tmp_path, retype):
    write(tmp_path / "label_cor" / "a.txt", retype(corner_text()))
    assert_same_room(open_dataset(tmp_path)[0].room)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "no points"),
        (corner_text() + "5 5\n", "13 points"),
        ("1O 200\n" + corner_text(), "line 1"),
        ("n/a,200.5\n" + corner_text(), "line 1"),
        (corner_text() + "#N/A,200\n", "line 13"),
        (corner_text() + "oops\n", "line 13"),
        (corner_text().encode("utf-16"), "UTF-8"),
        (corner_text(CORNERS[[0, 2, 1, 3, 4, 5]]), "simple polygon"),
        (corner_text(CORNERS[:2]), "three corners"),
        (corner_text(ratio=-0.2), "above the horizon"),
        ("10 100\n500 400\n" * 4, "one column"),
        ("1,001 100\n1,001 400\n" * 4, "thousands"),
    ],
)
def test_a_bad_label_is_named_and_skipped(tmp_path, content, reason):
    write(horizonnet_folder(tmp_path) / "label_cor" / "bad.txt", content)
    dataset = open_dataset(tmp_path)
    ((name, said),) = dataset.skipped
    assert (dataset.names, name) == (["a"], "bad")
    assert reason in said


def test_halves_alternate_and_a_skipped_label_keeps_its_place(tmp_path):
    write(horizonnet_folder(tmp_path, "abcde") / "label_cor" / "b.txt", "")
    assert open_dataset(tmp_path, subset="study").names == ["a", "c", "e"]
    assert open_dataset(tmp_path, subset="confirm").names == ["d"]
    assert open_dataset(tmp_path, subset=str(write(tmp_path / "names", "C.jpg\r\n\r\ne\n"))).names == [
        "c",
        "e",
    ]


def test_split_folders_and_the_two_sets_kept_in_them(tmp_path):
    horizonnet_folder(tmp_path / "train", ["pano_1", "camera_1"])
    horizonnet_folder(tmp_path / "valid", ["pano_2"])
    assert splits_of(tmp_path) == ["train", "val"]
    assert open_dataset(tmp_path, "Validation").names == ["pano_2"]
    assert open_dataset(tmp_path, "train", "stanford").names == ["camera_1"]
    assert open_dataset(tmp_path, subset="panocontext").names == ["train/pano_1", "valid/pano_2"]
    with pytest.raises(RoomshapeError, match="it has train, val"):
        open_dataset(tmp_path, "test")


def test_a_folder_without_labels_is_refused(tmp_path):
    with pytest.raises(RoomshapeError, match="no such folder"):
        open_dataset(tmp_path / "absent")
    with pytest.raises(RoomshapeError, match="found no labels"):
        open_dataset(tmp_path)


def test_our_own_format_redraws_boundaries_and_skips_other_json(tmp_path, room):
    room.save(tmp_path / "flat" / "kitchen.json")
    write(tmp_path / "settings.json", {"a": 1})
    write(tmp_path / ".hidden" / "x.json", "")
    dataset = open_dataset(tmp_path)
    assert dataset[0] == ("flat/kitchen", room)
    assert not dataset.outlines[0].room.enclosed.floor_px
    assert [skipped.name for skipped in dataset.skipped] == ["settings"]


def test_subsets_by_property(tmp_path, room):
    room.save(tmp_path / "square.json")
    room.edited(corrected=True).save(tmp_path / "mended.json")
    asymmetric_room(View(640, 480, "perspective", 80)).save(tmp_path / "photo.json")
    slanted = type(room.enclosed).from_corners(np.delete(room.enclosed.corners, 3, axis=0))
    room.edited(layouts={"enclosed": slanted}).save(tmp_path / "slanted.json")
    for subset, name in {"angled": "slanted", "corrected,panoramas": "mended", "photos": "photo"}.items():
        assert open_dataset(tmp_path, subset=subset).names == [name]


def test_matterport_as_released_in_a_zip_with_split_lists(tmp_path):
    label = write(tmp_path / "loose", matterport_record())
    with zipfile.ZipFile(tmp_path / "label_data.zip", "w") as archive:
        for name in ("Scene_one", "Scene_two"):
            archive.write(label, f"label_data/{name}_label.json")
    write(tmp_path / "mp3d_test.txt", "Scene two\r\nScene lost\r\n")
    dataset = open_dataset(tmp_path, "test")
    assert (dataset.names, dataset.reference) == (["Scene_two"], "extended")
    assert "no label" in dataset.skipped[0].reason
    assert_same_room(dataset[0].room, "extended")


def test_matterport_with_relabelled_floor_corners(tmp_path):
    smaller = np.array([[-1.0, -1.2], [2, -1.2], [2, 0.6], [-1, 0.6]])
    uv = (corner_pixels(smaller)[1::2] + 0.5) / [1024, 512]
    write(tmp_path / "label" / "s_p.json", matterport_record())
    write(tmp_path / "all_mix_labels_in_uv_v2" / "s_p.txt", "".join(f"{u} {v}\n" for u, v in uv))
    write(tmp_path / "label" / "s_q.json", {"cameraHeight": 1.6})
    write_image(tmp_path / "image" / "s_p.png")
    dataset = open_dataset(tmp_path)
    assert_same_room(dataset[0].room, "extended")
    assert_same_room(dataset[0].room, "enclosed", smaller)
    assert dataset.skipped == [("s_q", "the field 'layoutPoints' is missing")]


def test_structured3d_splits_by_scene_number(tmp_path):
    for scene in ("scene_00001", "scene_03300"):
        panorama = tmp_path / scene / "2D_rendering" / "485" / "panorama"
        write(panorama / "layout.txt", corner_text())
        write_image(panorama / "full" / "rgb_rawlight.png")
    ((name, room),) = open_dataset(tmp_path, "test")
    assert (name, splits_of(tmp_path)) == ("scene_03300_485", ["train", "test"])
    assert room.image.path.endswith("rgb_rawlight.png")
    assert_same_room(room)


def zind_home(folder, scale=3.5):
    vertices = (CORNERS * [-1, 1]).tolist()
    door = [[0.7, -2 / 1.45], [0.1, -2 / 1.45], [-1, 0.4]]
    simple = {
        "image_path": "panos/one.jpg",
        "camera_height": 1,
        "ceiling_height": 2.6 / 1.45,
        "floor_plan_transformation": {"scale": 0.4},
        "layout_raw": {"vertices": vertices, "doors": door, "windows": [], "openings": []},
        "layout_visible": {"vertices": vertices[::-1]},
    }
    hook = [[-1, -1], [1, -1], [1, 0.5], [4, 0.5], [4, -3], [5, -3], [5, 1], [-1, 1]]
    panoramas = {
        "pano_1": simple,
        "pano_2": {**simple, "layout_raw": {"vertices": hook}},
        "pano_3": {**simple, "layout_visible": None},
        "pano_4": {**simple, "layout_raw": {"vertices": np.add(vertices, 9).tolist()}},
    }
    merger = {"floor_01": {"complete_room_01": {"partial_room_01": panoramas}}}
    write(folder / "zind_data.json", {"merger": merger, "scale_meters_per_coordinate": {"floor_01": scale}})


def test_zind_has_both_layouts_true_scale_and_doors(tmp_path):
    zind_home(tmp_path / "0007")
    dataset = open_dataset(tmp_path)
    room = dataset[0].room
    assert dataset.names == ["0007_pano_1", "0007_pano_2"]
    assert [reason for _, reason in dataset.skipped] == [
        "it has no layout_visible",
        "the camera is not inside its layout_raw",
    ]
    assert_same_room(room, "enclosed")
    assert_same_room(room, "extended")
    assert (room.camera.height_m, room.camera.height_source) == (pytest.approx(1.4), "given")
    (door,) = room.doors
    assert [door.ends_m[0][0], door.bottom_m, door.top_m] == pytest.approx([-0.7 * 1.4, 0, 1.4 * 1.4])
    assert open_dataset(tmp_path, subset="simple").names == ["0007_pano_1"]


def test_zind_partition_simplicity_file_and_missing_scale(tmp_path):
    zind_home(tmp_path / "0007", scale=None)
    write(tmp_path / "0008" / "zind_data.json", "{")
    write(tmp_path / "zind_partition.json", {"train": ["0008"], "test": ["0007"]})
    key = "0007_floor_01_complete_room_01_partial_room_01_pano_"
    write(tmp_path / "room_shape_simplicity_labels.json", {f"{key}1": False, f"{key}2": True})
    ((name, room),) = open_dataset(tmp_path, "test", "simple")
    assert (name, room.camera.height_source) == ("0007_pano_2", "assumed")
    assert "not valid JSON" in dict(open_dataset(tmp_path).skipped)["0008"]
