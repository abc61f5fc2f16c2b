import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from label_evidence import blank_canvas, label_curves, label_outputs, write_model
from PIL import Image
from rooms import ENCLOSED_M, asymmetric_room

import roomshape
from roomshape.capture import Capture
from roomshape.estimation import runtime
from roomshape.geometry import polygons
from roomshape.geometry.camera import View


@pytest.fixture(scope="module")
def outputs():
    room = asymmetric_room()
    return label_outputs(room, blank_canvas(room.view))


@pytest.fixture(scope="module")
def estimator(outputs, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    write_model(run / "model.onnx", outputs)
    return roomshape.Estimator(run, threads=1)


@pytest.fixture
def image(tmp_path):
    blotches = np.random.default_rng(0).integers(0, 255, (8, 16, 3), np.uint8)
    Image.fromarray(blotches).resize((512, 256), Image.Resampling.BICUBIC).save(tmp_path / "room.png")
    return tmp_path / "room.png"


def test_every_kind_of_source_gives_the_same_room_from_any_thread(estimator, image):
    sources = [image, str(image), image.read_bytes(), Image.open(image), np.array(Image.open(image))]

    def predict(source):
        return estimator.predict(source, camera_height="145 cm", projection="equirectangular")

    with ThreadPoolExecutor(4) as pool:
        rooms = list(pool.map(predict, sources))
    assert [room.image.path for room in rooms] == [str(image)] * 2 + [None] * 3
    for room in rooms:
        assert room.enclosed == rooms[0].enclosed
        assert polygons.edges_under(ENCLOSED_M, room.enclosed.corners)[1].max() < 0.01
        assert room.provenance["model"] == estimator.model_id
        assert room.image.path or room._source is not None


def test_a_ceiling_height_sets_the_scale(estimator, image):
    room = estimator.predict(image, ceiling_height="5,2 m", projection="equirectangular")
    assert (room.ceiling_height_m, room.camera.height_source) == (pytest.approx(5.2), "ceiling")
    assert room.camera.height_m == pytest.approx(2.9, abs=0.02)


def test_an_outdoor_panorama_is_refused_by_name(outputs, image, tmp_path):
    model = write_model(tmp_path / "outdoors.onnx", outputs | {"scene": np.array([0, 0, 12])})
    with pytest.raises(roomshape.RoomshapeError, match=r"room\.png: .*outdoor"):
        roomshape.Estimator(model).predict(image, projection="equirectangular")


@pytest.mark.parametrize("kind", ["whole", "cut", "cut-90", "cut-90-shifted"])
def test_the_papers_canvases_give_true_walls(kind, tmp_path):
    view = View(800, 600, "perspective", 100, -8, 0)
    canvas, dense_rad = blank_canvas(view, kind), np.linspace(-1.2, 1.2, 999)
    curves_rad = label_curves(asymmetric_room(), dense_rad, ["enclosed"])[0]
    drawn = [np.interp(canvas.grid.azimuths_rad, *canvas.drawn_angles(dense_rad, c)) for c in curves_rad]
    model = write_model(tmp_path / "paper.onnx", {"curves_rad": [drawn]}, ("enclosed",), kind)
    capture = Capture(np.zeros((60, 80, 3), np.uint8), view)
    corners_m = roomshape.Estimator(model).measure(capture, camera_height=1.45).enclosed.corners
    assert np.linalg.norm(corners_m - [1, 2.6], axis=1).min() < 0.03
    assert np.linalg.norm(corners_m - [-1.5, 2.6], axis=1).min() < 0.03


def test_unusable_models_and_devices_get_one_line(estimator, tmp_path):
    (tmp_path / "text.onnx").write_text("not a model")
    for message, arguments in {
        "no such model": (tmp_path / "absent.onnx",),
        "not a usable ONNX model": (tmp_path / "text.onnx",),
        "unknown device": (estimator._network.path, "tpu"),
    }.items():
        with pytest.raises(roomshape.RoomshapeError, match=message) as caught:
            roomshape.Estimator(*arguments)
        assert "\n" not in str(caught.value)


def test_a_gpu_is_used_where_installed_and_explained_where_not():
    cpu, cuda = runtime.CPU_PROVIDER, runtime.CUDA_PROVIDER
    assert runtime._providers("auto", ["AzureExecutionProvider", cuda, cpu]) == [cuda, cpu]
    assert runtime._providers("cpu", [cuda, cpu]) == [cpu]
    assert runtime._providers("cuda:1", [cuda, cpu]) == [(cuda, {"device_id": 1}), cpu]
    with pytest.raises(roomshape.RoomshapeError, match="onnxruntime-gpu"):
        runtime._providers("cuda", [cpu])


def test_importing_the_package_loads_nothing_heavy():
    code = "import roomshape, sys; sys.exit(bool({'numpy', 'onnxruntime', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
