import csv
import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from export_rooms import PANORAMA, fixture, picture, room_of, varied_rooms
from PIL import Image
from rooms import ENCLOSED_M, asymmetric_room

from roomshape import export
from roomshape.errors import RoomshapeError
from roomshape.room import Room

ROOMS = varied_rooms()
GREY = np.full((128, 256, 3), 128, np.uint8)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.parametrize("kind", ROOMS)
def test_every_room_gives_every_format_and_the_same_bytes_again(kind, tmp_path):
    room = ROOMS[kind]
    image = np.zeros((room.image.height, room.image.width, 3), np.uint8)
    written = export.write(room, tmp_path / "v1.2", export.FORMATS, image=image)
    expected = {f"v1.2{suffix}" for each in export.FORMATS.values() for suffix in each.suffixes}
    assert {path.name for path in written} == {path.name for path in tmp_path.iterdir()} == expected
    for name in export.FORMATS if kind == "asymmetric" else ():
        for path, content in export.render_files(room, tmp_path / "v1.2", name, image=image).items():
            assert path.read_bytes() == content, name


def test_the_suffix_picks_the_format(tmp_path):
    room = asymmetric_room(PANORAMA)
    for name, start in (
        ("a.SVG", b"<svg"),
        ("a.pdf", b"%PDF"),
        ("a.glb", b"glTF"),
        ("a.depth.png", b"\x89PNG"),
    ):
        room.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(RoomshapeError, match=r"\.mask\.png"):
        room.save(tmp_path / "a.png")
    with pytest.raises(RoomshapeError, match="choose from"):
        export.write(room, tmp_path / "b", ["svg", "dwg"])
    assert not (tmp_path / "b.svg").exists()


def test_an_overlay_is_never_saved_over_the_image(tmp_path):
    Image.fromarray(GREY).save(path := tmp_path / "room.jpg")
    before = path.read_bytes()
    with pytest.raises(RoomshapeError, match="own image"):
        asymmetric_room(PANORAMA, path).save(path)
    assert path.read_bytes() == before


def test_a_missing_or_swapped_image_is_named(tmp_path):
    room = asymmetric_room(PANORAMA, tmp_path / "moved.jpg")
    with pytest.raises(RoomshapeError, match=r"moved\.jpg"):
        export.render(room, "overlay")
    with pytest.raises(RoomshapeError, match="proportions"):
        export.render(room, "overlay", image=GREY[:, :128])
    with pytest.raises(RoomshapeError, match="needs the room's image"):
        export.render(asymmetric_room(), "overlay")


def test_a_room_predicted_from_bytes_brings_its_image():
    room, stored = asymmetric_room(PANORAMA), io.BytesIO()
    Image.fromarray(picture(room)).save(stored, "PNG")
    expected = export.render(room, "glb", image=picture(room))
    room._source = stored.getvalue()
    assert export.render(room, "glb") == expected
    # Textures come from the original, not from a reduced copy.
    assert export.render(room, "glb", image=GREY[::2, ::2]) == expected


def test_no_output_carries_the_photos_tags_or_folder(tmp_path):
    exif = Image.Exif()
    exif[0x013B] = "private-artist"
    exif.get_ifd(0x8825)[18] = "private-place"
    (folder := tmp_path / "private-folder").mkdir()
    Image.fromarray(GREY).save(folder / "a.jpg", exif=exif, xmp=b"private-xmp", comment="private-comment")
    room = asymmetric_room(PANORAMA, folder / "a.jpg")
    for name in export.FORMATS:
        content = export.render(room, name)
        assert b"private" not in content and b"Exif" not in content, name
    assert len(zipfile.ZipFile(io.BytesIO(export.render(room, "obj"))).namelist()) == 3


def test_a_written_result_finds_its_image(tmp_path):
    (path,) = export.write(asymmetric_room(PANORAMA, tmp_path / "a.jpg"), tmp_path / "out" / "a", ["json"])
    assert Room.load(path).image.path == str(tmp_path.resolve() / "a.jpg")


def test_quantities():
    (row,) = rows_of(export.render(asymmetric_room(), "csv"))
    net_m2 = 18.2 * 2.6 - 0.9 * 2.05 - 1.4 * 1.3 - 1.5 * 2.6
    keys = "floor_area_m2", "perimeter_m", "net_wall_area_m2", "volume_m3"
    assert [float(row[key]) for key in keys] == pytest.approx([17.5, 18.2, net_m2, 45.5], abs=0.006)
    assert row["scale_from"] == "the given camera height of 1.45 m"
    (row,) = rows_of(export.render(asymmetric_room(), "csv", units="imperial"))
    assert (row["floor_area_ft2"], row["perimeter_ft"], row["volume_ft3"]) == ("188.37", "59.71", "1606.82")


def test_overlapping_holes_are_taken_off_once():
    door, window = fixture(ENCLOSED_M, 1, 0, 1 / 3, 0, 3), fixture(ENCLOSED_M, 1, 0.1, 0.2, 1, 2)
    (row,) = rows_of(export.render(room_of(ENCLOSED_M, doors=[door], windows=[window]), "csv"))
    assert float(row["net_wall_area_m2"]) == pytest.approx(17.2 * 2.6)


def test_a_folder_has_a_row_to_a_room_and_names_are_no_formulas():
    names = ['=HYPERLINK("x")', "-1", " @a", "客厅, 2\n\udcff"]
    rows = rows_of(export.render_folder(((name, ROOMS["photo"]) for name in names), "csv"))
    assert [row["name"] for row in rows] == ["'" + name for name in names[:3]] + ["客厅, 2__"]
    assert {row[key] for row in rows for key in row if key.endswith(("_m", "_m2", "_m3"))} == {""}


def test_the_default_outputs_load_no_other_formats_library():
    code = (
        "import sys, roomshape.export.svg, roomshape.export.overlay;"
        "print(*{'ezdxf', 'reportlab', 'ifcopenshell', 'trimesh', 'onnxruntime', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
