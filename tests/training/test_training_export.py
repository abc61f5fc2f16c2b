"""ONNX files agree with PyTorch, and training can go on from them."""

import json

import numpy as np
import pytest
import torch
from rooms import asymmetric_room
from small_networks import DEFAULT, PAPER, painted, write_rooms

from roomshape.capture import read_image
from roomshape.capture.canvas import canvas_for
from roomshape.cli import main
from roomshape.estimation.runtime import SHIPPED_MODEL, Network
from roomshape.geometry.camera import View
from roomshape.network.presets import build
from roomshape.training.models import load_model
from roomshape.training.onnx_export import export_onnx

PHOTO = View(120, 90, "perspective", 80, pitch_deg=-8)


def both_outputs(path, rgb, view):
    """From ONNX Runtime, and from the network rebuilt out of that same file."""
    session, model = Network(path, "cpu", 1), load_model(path)
    canvas = canvas_for(rgb, view, session.info.canvas)
    image = torch.from_numpy(canvas.rgb).permute(2, 0, 1)[None] / 255
    with torch.no_grad():
        outputs = model.network(image, torch.tensor([canvas.grid.edges_rad]))
    return session.run(canvas.rgb, canvas.grid.edges_rad), {
        key: value[0].numpy() for key, value in outputs.items()
    }


def test_the_shipped_model_loads_back_for_training_and_agrees(request):
    rgb = read_image(request.config.rootpath / "examples" / "hotel-room.jpg", 1024)
    onnx, rebuilt = both_outputs(SHIPPED_MODEL, rgb, View(1024, 512))
    apart_deg = np.degrees(abs(onnx["curves_rad"] - rebuilt["curves_rad"]))
    assert np.median(apart_deg) < 0.2 and apart_deg.mean() < 0.6
    assert (onnx["surfaces"].argmax(0) == rebuilt["surfaces"].argmax(0)).mean() > 0.97
    assert SHIPPED_MODEL.stat().st_size < 40e6


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    torch.manual_seed(0)
    model, path = build("default", DEFAULT), tmp_path_factory.mktemp("export") / "small.onnx"
    export_onnx(model, path)
    return model, path


def test_only_the_backbones_matrices_lose_precision(exported):
    model, path = exported
    rebuilt, rounded = load_model(path).network.state_dict(), []
    for name, value in model.network.state_dict().items():
        if not torch.equal(value, rebuilt[name]):
            rounded.append(name)
            assert ((value - rebuilt[name]).abs() <= value.abs().amax(1, keepdim=True) / 253).all()
    assert rounded == [f"backbone.blocks.0.{layer}.weight" for layer in ("qkv", "out", "fc1", "fc2")]
    assert b"site-packages" not in path.read_bytes()


@pytest.mark.parametrize("view", [View(256, 128), PHOTO], ids=["panorama", "photo"])
def test_one_graph_gives_every_output_for_both_canvases(exported, view):
    onnx, rebuilt = both_outputs(exported[1], painted(asymmetric_room(view)), view)
    assert set(onnx) == {"curves_rad", "row_logits", "surfaces", "fixtures", "scene", "log_height", "camera"}
    for name, value in onnx.items():
        np.testing.assert_allclose(value, rebuilt[name], atol=0.03)


def test_one_ulayout_graph_picks_each_domains_own_weights(tmp_path):
    model = build("ulayout", PAPER | {"layers": 1, "canvas": "cut"})
    model.network.photo_compression.chains[0][3][1].bias.data += 1
    export_onnx(model, tmp_path / "model.onnx")
    for view in (View(256, 128), PHOTO, View(90, 120, "perspective", 50)):
        onnx, rebuilt = both_outputs(tmp_path / "model.onnx", painted(asymmetric_room(view)), view)
        np.testing.assert_allclose(onnx["curves_rad"], rebuilt["curves_rad"], atol=1e-5)


def test_fine_tuning_on_one_layout_type_of_panoramas_and_photos(exported, tmp_path, capsys):
    write_rooms(tmp_path / "mine" / "panoramas", 6, types=["enclosed"])
    write_rooms(tmp_path / "mine" / "photos", 2, PHOTO, types=["enclosed"])
    settings = (
        "steps=40",
        "batch_size=2",
        "learning_rate=4e-3",
        "warmup_steps=0",
        "cached_copies=1",
        "precision=32",
        "start_share=0",
    )
    command = ["train", tmp_path / "mine", "--from", exported[1], "-o", tmp_path / "run", "--held-out", "3"]
    with pytest.raises(SystemExit) as ending:
        main([*map(str, command), *(f"--set={setting}" for setting in settings)])
    assert ending.value.code == 0
    assert "enclosed 3D IoU" in capsys.readouterr().out
    report = json.loads((tmp_path / "run" / "report.json").read_text())
    assert (len(report["trained_on"]), len(report["held_out"])) == (5, 3)
    before, after = (report[key]["layouts"]["enclosed"]["iou_3d"]["mean"] for key in ("before", "after"))
    assert after > before + 0.1
    old, new = (load_model(path).network for path in (exported[1], tmp_path / "run"))
    torch.testing.assert_close(old.backbone.state_dict(), new.backbone.state_dict())
    assert not (tmp_path / "run" / "fine-tune" / "features").exists()
