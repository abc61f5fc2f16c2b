import io
import os
import subprocess
import sys

import ezdxf
import ifcopenshell
import ifcopenshell.geom
import ifcopenshell.util.element
import ifcopenshell.validate
import numpy as np
import pytest
import shapely
from export_rooms import assert_same_ring, varied_rooms
from rooms import ENCLOSED_M, asymmetric_room

from roomshape import export
from roomshape.errors import RoomshapeError

ROOMS = varied_rooms()
NAME = "客厅 'a' \\X2\\ %%d ^J\n0\nEOF"


def dxf_of(room, **options):
    return ezdxf.read(io.StringIO(export.render(room, "dxf", **options).decode()))


def ifc_of(room, **options):
    return ifcopenshell.file.from_string(export.render(room, "ifc", **options).decode())


def solid_of(product):
    settings = ifcopenshell.geom.settings()
    settings.set("use-world-coords", True)
    shape = ifcopenshell.geom.create_shape(settings, product)
    vertices_m = np.reshape(shape.geometry.verts, (-1, 3))
    return vertices_m, np.linalg.det(vertices_m[np.reshape(shape.geometry.faces, (-1, 3))]).sum() / 6


def test_dxf_holds_the_corners_for_a_reader_of_bare_tags():
    lines = export.render(asymmetric_room(), "dxf").decode().splitlines()
    tags = list(zip(map(int, lines[::2]), lines[1::2], strict=True))
    assert tags[tags.index((9, "$INSUNITS")) + 1] == (70, "6")
    entity = tags[tags.index((0, "LWPOLYLINE"), tags.index((2, "ENTITIES"))) + 1 :]
    entity = entity[: [code for code, _ in entity].index(0)]
    assert (8, "OUTLINE") in entity and (70, "1") in entity
    assert_same_ring(
        np.reshape([float(value) for code, value in entity if code in (10, 20)], (-1, 2)), ENCLOSED_M
    )


@pytest.mark.parametrize("kind", ["asymmetric", "angled", "hall", "photo"])
def test_dxf_passes_its_audit_and_has_a_true_dimension_on_each_wall(kind):
    document, layout = dxf_of(ROOMS[kind]), ROOMS[kind].layout()
    audit = document.audit()
    assert not audit.errors and not audit.fixes
    measured_m = [each.get_measurement() for each in document.modelspace().query("DIMENSION")]
    assert measured_m == pytest.approx([w.length_m for w in layout.walls if w.kind != "unseen"], abs=1e-3)
    assert all(entity.dxf.layer in document.layers for entity in document.modelspace())
    notes = " ".join(text.plain_text() for text in document.modelspace().query("TEXT"))
    assert "Scale from" in notes and ("m²" in notes) == layout.complete


def test_dxf_is_the_same_from_any_process(tmp_path):
    asymmetric_room().save(path := tmp_path / "a.json")
    code = "import sys; from roomshape.room import Room; Room.load(sys.argv[1]).save(sys.argv[2])"
    for seed in "14":
        command = [sys.executable, "-c", code, path, tmp_path / f"{seed}.dxf"]
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": seed}, check=True)
    assert (tmp_path / "1.dxf").read_bytes() == (tmp_path / "4.dxf").read_bytes()


def test_names_stay_text():
    plain = NAME.replace("\n", "_")
    texts = [text.dxf.text for text in dxf_of(asymmetric_room(), title=NAME).modelspace().query("TEXT")]
    assert plain.replace("%", "%%%").replace("^", "^ ") in texts
    assert ifc_of(asymmetric_room(), title=NAME).by_type("IfcSpace")[0].Name == plain


@pytest.mark.parametrize(
    "kind", ["asymmetric", "angled", "comb", "closet", "repeated corner", "photo", "floor only"]
)
def test_ifc_passes_its_validator(kind):
    log = ifcopenshell.validate.json_logger()
    # The schema's own rules take seconds to load and run, so only the room with everything gets them.
    ifcopenshell.validate.validate(ifc_of(ROOMS[kind]), log, express_rules=kind == "asymmetric")
    assert log.statements == []


def test_ifc_solids_are_where_the_result_says():
    model = ifc_of(asymmetric_room())
    counts = {"IfcSpace": 1, "IfcWall": 6, "IfcSlab": 2, "IfcOpeningElement": 3, "IfcDoor": 1, "IfcWindow": 1}
    assert model.schema == "IFC4" and {kind: len(model.by_type(kind)) for kind in counts} == counts
    (space,) = model.by_type("IfcSpace")
    vertices_m, volume_m3 = solid_of(space)
    assert np.linalg.norm(vertices_m[:, None, :2] - ENCLOSED_M, axis=-1).min(axis=0).max() < 1e-3
    assert volume_m3 == pytest.approx(17.5 * 2.6)
    assert ifcopenshell.util.element.get_psets(space)["Qto_SpaceBaseQuantities"]["NetFloorArea"] == 17.5

    walls = [solid_of(wall) for wall in model.by_type("IfcWall")]
    holes_m2 = 0.9 * 2.05 + 1.4 * 1.3 + 1.5 * 2.6
    assert sum(volume for _, volume in walls) == pytest.approx(
        0.12 * ((18.2 + 0.48) * 2.6 - holes_m2), rel=1e-3
    )
    inside = shapely.Polygon(ENCLOSED_M).buffer(-1e-3)
    assert not any(shapely.contains_xy(inside, *points_m[:, :2].T).any() for points_m, _ in walls)
    window_m, _ = solid_of(model.by_type("IfcWindow")[0])
    assert [*window_m.min(axis=0)[1:], *window_m.max(axis=0)[1:]] == pytest.approx([0.4, 0.9, 1.8, 2.2])


def test_ifc_of_a_photo_has_only_what_is_in_view():
    model = ifc_of(ROOMS["photo"])
    assert [each.Name for each in model.by_type("IfcBuildingElement")] == ["Floor", "Wall 2", "Wall 3"]
    assert not model.by_type("IfcElementQuantity")


def test_ifc_without_its_extra_gives_the_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "ifcopenshell", None)
    monkeypatch.delitem(sys.modules, "roomshape.export.ifc", raising=False)
    with pytest.raises(RoomshapeError, match=r"pip install .roomshape\[bim\]"):
        export.check_formats(["ifc"])
