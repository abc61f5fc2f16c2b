import json
import os
import shutil
import subprocess

import numpy as np
import pytest
import trimesh
from export_rooms import PANORAMA, colour_at, picture, varied_rooms
from rooms import ENCLOSED_M, asymmetric_room

from roomshape import export
from roomshape.export.mesh import BLANK
from roomshape.geometry import polygons

ROOMS = varied_rooms()
VALIDATE = """
const validator = require("gltf-validator"), fs = require("fs");
Promise.all(process.argv.slice(1).map(path => validator.validateBytes(new Uint8Array(fs.readFileSync(path)))))
  .then(reports => console.log(JSON.stringify(reports.map(report => report.issues.messages))));
"""


def plan_frame(points_m):
    return np.asarray(points_m)[..., [0, 2, 1]] * [1, -1, 1]


def loaded(room, name, folder, stem="room"):
    export.write(room, folder / stem, [name], image=picture(room))
    return trimesh.load_scene(folder / f"{stem}.{name}", process=False)


def texture_samples(mesh):
    """Points spread over a mesh, and the colours that it shows there."""
    weights = np.random.default_rng(0).dirichlet([2, 2, 2], 30)
    points_m, uv = (
        (weights @ v[mesh.faces]).reshape(-1, v.shape[1]) for v in (mesh.vertices, mesh.visual.uv)
    )
    material = mesh.visual.material
    texture = material.image if hasattr(material, "image") else material.baseColorTexture
    return plan_frame(points_m), trimesh.visual.uv_to_interpolated_color(uv, texture)[:, :3].astype(int)


@pytest.mark.parametrize("name", ["glb", "obj"])
@pytest.mark.parametrize("kind", ["asymmetric", "tilted"])
def test_the_model_is_the_room_seen_from_inside_with_each_colour_in_its_place(name, kind, tmp_path):
    meshes = list(loaded(ROOMS[kind], name, tmp_path, "salle de séjour 客厅").geometry.values())
    vertices_m = plan_frame(np.vstack([mesh.vertices for mesh in meshes]))
    expected_m = np.array([[x, y, z] for x, y in ENCLOSED_M for z in (0, 2.6)])
    gaps_m = np.linalg.norm(vertices_m[:, None] - expected_m, axis=-1)
    assert gaps_m.min(axis=0).max() < 1e-3 and gaps_m.min(axis=1).max() < 1e-3
    triangles = np.vstack([mesh.triangles for mesh in meshes])
    assert len(triangles) == 20 and np.linalg.det(triangles).sum() / 6 == pytest.approx(-17.5 * 2.6, rel=1e-5)
    for mesh in meshes:
        points_m, colours = texture_samples(mesh)
        assert np.abs(colours - colour_at(points_m)).max() < 10


def test_a_hidden_wall_does_not_take_the_picture_of_the_one_before_it(tmp_path):
    room = ROOMS["comb"]
    seen = polygons.cast(room.layout().corners, np.linspace(-np.pi, np.pi, 3600))[1]
    assert 1 not in seen
    _, colours = texture_samples(loaded(room, "glb", tmp_path).geometry["wall_2"])
    assert np.abs(colours - BLANK["wall"]).max() < 10


def test_a_photos_model_has_only_what_is_in_view(tmp_path):
    scene = loaded(ROOMS["photo"], "glb", tmp_path)
    assert set(scene.geometry) == {"floor", "wall_2", "wall_3"}
    points_m, colours = texture_samples(scene.geometry["wall_2"])
    low = points_m[:, 2] < 1.9
    assert np.abs(colours - colour_at(points_m))[low].max() < 10


def test_glb_passes_the_khronos_validator(tmp_path):
    probe = ["node", "-e", 'require("gltf-validator")']
    if not shutil.which("node") or subprocess.run(probe, capture_output=True).returncode:
        assert not os.environ.get("CI"), "CI must install gltf-validator"
        pytest.skip("needs `npm install gltf-validator`, with NODE_PATH naming its node_modules")
    paths = [export.write(room, tmp_path / kind, ["glb"])[0] for kind, room in ROOMS.items()]
    room = asymmetric_room(PANORAMA)
    paths += export.write(room, tmp_path / "textured", ["glb"], image=picture(room), layout="extended")
    reports = json.loads(subprocess.check_output(["node", "-e", VALIDATE, *paths]))
    # Severity 0 is an error and 1 a warning; the rest are remarks.
    assert [[issue for issue in report if issue["severity"] < 2] for report in reports] == [[]] * len(paths)
