"""What a good network would say about a labelled room, and an ONNX model that says it."""

import cv2
import numpy as np

from roomshape.capture.canvas import canvas_for
from roomshape.estimation.contract import METADATA_KEY, ModelInfo
from roomshape.estimation.evidence import Evidence
from roomshape.geometry import polygons

TYPES = ("enclosed", "extended")


def blank_canvas(view, kind="default"):
    return canvas_for(np.zeros((32, 64, 3), np.uint8), view, kind)


def label_curves(room, azimuths_rad, types=TYPES):
    rises_m = np.array([[room.ceiling_height_m], [0]]) - room.camera.height_m
    layouts = [room.layouts.get(name, room.layout()) for name in types]
    return np.array([np.arctan2(rises_m, polygons.cast(one.corners, azimuths_rad)[0]) for one in layouts])


def label_outputs(room, canvas, noise_rad=0.0, seed=0, types=TYPES):
    grid = canvas.grid.resized(*((160, 160) if canvas.grid.wraps else (64, 128)))
    curves_rad = label_curves(room, grid.azimuths_rad, types)
    noise = cv2.blur(np.random.default_rng(seed).normal(size=(2, grid.width)), (5, 1)) * 5**0.5
    curves_rad = np.clip(curves_rad + noise_rad * noise, -1.57, 1.57)
    misses = (grid.elevations_rad[:, None] - curves_rad[:, :, None]) / np.hypot(0.012, noise_rad)
    shares = np.clip([_covered(room, fixtures, grid) for fixtures in (room.doors, room.windows)], 1e-3, 0.999)
    outputs = {
        "curves_rad": curves_rad,
        "row_logits": -0.5 * misses**2,
        "fixtures": np.log(shares / (1 - shares)),
    }
    return {name: value.astype(np.float32) for name, value in outputs.items()}


def label_evidence(room, view=None, noise_rad=0.0, seed=0, types=TYPES, **outputs):
    canvas = blank_canvas(view or room.view)
    return Evidence.from_outputs(label_outputs(room, canvas, noise_rad, seed, types) | outputs, canvas, types)


def write_model(path, outputs, types=TYPES, canvas="default"):
    """An ONNX file under the contract that gives the same outputs for any image."""
    import onnx
    from onnx import TensorProto, helper, numpy_helper

    def tensor(name):
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)

    nodes = [
        helper.make_node("Constant", [], [name], value=numpy_helper.from_array(np.float32([value])))
        for name, value in outputs.items()
    ]
    graph = helper.make_graph(
        nodes, "fixed", [tensor("image"), tensor("window_rad")], [*map(tensor, outputs)]
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    info = ModelInfo(preset="fixed", layout_types=types, canvas=canvas)
    helper.set_model_props(model, {METADATA_KEY: info.model_dump_json()})
    onnx.save(model, path)
    return path


def _covered(room, fixtures, grid):
    fine = grid.resized(4 * grid.width, 4 * grid.height)
    mask = np.zeros((fine.height, fine.width), np.float32)
    for fixture in fixtures:
        depths_m = polygons.ray_crossings(np.array(fixture.ends_m), fine.azimuths_rad)[:, 0]
        heights_m = room.camera.height_m + np.minimum(depths_m, 1e9) * np.tan(fine.elevations_rad)[:, None]
        mask[(heights_m > fixture.bottom_m) & (heights_m < fixture.top_m)] = 1
    return cv2.resize(mask, (grid.width, grid.height), interpolation=cv2.INTER_AREA)
