"""The authors' files are not at hand, so these tests build one to their layout, at reduced size."""

import itertools
import re
import zipfile

import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import torch
from small_networks import PAPER, painted
from torch.nn import functional

from roomshape.cli.common import load_estimator
from roomshape.errors import RoomshapeError
from roomshape.network.authors import renamed
from roomshape.network.guidance import swapped_sinusoid
from roomshape.network.presets import build
from roomshape.training import models, sources

ENCODER = "feature_extractor.feature_extractor.encoder."
CHAINS = "feature_extractor.reduce_height_module.ghc_lst."
SMALL = PAPER | {"layers": 8}


def their_shapes(width, tokens, hidden, heads, window, stem, blocks, rows_left):
    shapes = {f"query_{t}_{k}.weight": (tokens, width) for t in ("embed", "pos") for k in ("origin", "new")}

    def layer(name, *shape, bias=True):
        shapes.update({f"{name}.weight": shape} | ({f"{name}.bias": shape[:1]} if bias else {}))

    def normed(conv, norm, *shape, bias=False):
        layer(conv, *shape, bias=bias)
        shapes.update({f"{norm}.{p}": shape[:1] for p in ("weight", "bias", "running_mean", "running_var")})
        shapes[f"{norm}.num_batches_tracked"] = ()

    normed(ENCODER + "conv1.1", ENCODER + "bn1", stem, 3, 7, 7)
    before = stem
    for stage, count in enumerate(blocks):
        inner = stem * 2**stage
        for block in range(count):
            at = f"{ENCODER}layer{stage + 1}.{block}."
            normed(at + "conv1", at + "bn1", inner, before, 1, 1)
            normed(at + "conv2.1", at + "bn2", inner, inner, 3, 3)
            normed(at + "conv3", at + "bn3", 4 * inner, inner, 1, 1)
            if block == 0:
                normed(at + "downsample.0", at + "downsample.1", 4 * inner, before, 1, 1)
            before = 4 * inner
        sizes = before, before // 2, before // 2, before // 4, width // 4 // rows_left[stage]
        for block, (inputs, outputs) in enumerate(itertools.pairwise(sizes)):
            at = f"{CHAINS}{stage}.layer.{block}.layers."
            normed(at + "0.1", at + "1", outputs, inputs, 3, 3, bias=True)
    for i in range(8):
        at = f"transformer.layers.{i}."
        shapes[at + "0.multihead_attn.in_proj_weight"] = 3 * width, width
        shapes[at + "0.multihead_attn.in_proj_bias"] = (3 * width,)
        layer(at + "0.multihead_attn.out_proj", width, width)
        attend = at + ("1.fn." if i % 2 else "1.fn.attend.")
        shapes[attend + "relative_pos_embed.rpe_table"] = tokens // 2 + 1 if i % 2 else 2 * window - 1, heads
        layer(attend + "to_qkv", 3 * width, width, bias=False)
        layer(attend + "to_out.0", width, width)
        layer(at + "2.fn.net.0", hidden, width)
        layer(at + "2.fn.net.3", width, hidden)
        for step in range(3):
            layer(f"{at}{step}.norm", width)
    for suffix in ("", "_2"):
        for name, inputs in (("depth_output", width), ("ratio", width), ("ratio_output", tokens)):
            layer(f"linear_{name}{suffix}", 1, inputs)
    return shapes


@pytest.fixture(scope="module")
def state():
    torch.manual_seed(0)
    state = {}
    for name, shape in their_shapes(32, 32, 32, 2, 8, 4, (1, 1, 1, 1), (1, 1, 1, 1)).items():
        scale = 1 if "query" in name else np.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0.1
        is_gain = len(shape) == 1 and name.endswith(("weight", "running_var"))
        state[name] = torch.randn(shape) * scale * (0.1 if "rpe" in name else 1) + is_gain
    for suffix, depth in (("", 2.5), ("_2", 1.5)):  # So that the outputs make a room.
        state[f"linear_depth_output{suffix}.weight"] *= 0.02
        state[f"linear_depth_output{suffix}.bias"] += depth
        state[f"linear_ratio_output{suffix}.weight"] *= 0.02
        state[f"linear_ratio_output{suffix}.bias"] += 0.7
    return state


@pytest.fixture(autouse=True)
def small_and_offline(monkeypatch, tmp_path):
    monkeypatch.setattr(models, "AUTHORS_INFO", models.AUTHORS_INFO.model_copy(update={"network": SMALL}))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for function in ("list_repo_files", "hf_hub_download", "try_to_load_from_cache"):
        monkeypatch.setattr(huggingface_hub, function, lambda *_: None)


def save_as_they_do(path, state, **others):
    """With NumPy 1's name for its scalars, and tensors tagged for CUDA."""
    scores = {"accuracy": np.float64(0.82), "acc_d": {"full_3d": np.float32(0.82)}}
    torch.save(
        {"net": state, "optimizer": {"state": {}}, "epoch": 7, **scores, **others}, path.with_suffix(".new")
    )
    with zipfile.ZipFile(path.with_suffix(".new")) as new, zipfile.ZipFile(path, "w") as old:
        for name in new.namelist():
            content = new.read(name)
            if name.endswith("data.pkl"):
                content = content.replace(b"numpy._core.", b"numpy.core.")
                content = content.replace(b"X\x03\x00\x00\x00cpu", b"X\x06\x00\x00\x00cuda:0")
            if "/." not in name:  # Records that PyTorch 1.12 did not write.
                old.writestr(name, content)
    return path


def their_outputs(state, image):
    """The paper's network step by step, on its own tensor names: extended, then enclosed."""

    def conv(x, name, norm, stride=1):
        weight = state[name + ".weight"]
        reach = weight.shape[-1] // 2
        x = functional.pad(functional.pad(x, (reach, reach, 0, 0), "circular"), (0, 0, reach, reach))
        x = functional.conv2d(x, weight, state.get(name + ".bias"), stride)
        return functional.batch_norm(
            x, *(state[f"{norm}.{part}"] for part in ("running_mean", "running_var", "weight", "bias"))
        )

    def linear(x, name):
        return functional.linear(x, state[name + ".weight"], state.get(name + ".bias"))

    def norm(x, name):
        return functional.layer_norm(x, (32,), state[name + ".norm.weight"], state[name + ".norm.bias"])

    x = (image - torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)) / torch.tensor(
        [0.229, 0.224, 0.225]
    ).view(3, 1, 1)
    x, parts = functional.max_pool2d(conv(x, ENCODER + "conv1.1", ENCODER + "bn1", 2).relu(), 3, 2, 1), []
    for stage in range(4):
        at, stride = f"{ENCODER}layer{stage + 1}.0.", 2 if stage else 1
        y = conv(conv(x, at + "conv1", at + "bn1").relu(), at + "conv2.1", at + "bn2", stride).relu()
        x = y = (
            conv(y, at + "conv3", at + "bn3") + conv(x, at + "downsample.0", at + "downsample.1", stride)
        ).relu()
        for block in range(4):
            at = f"{CHAINS}{stage}.layer.{block}.layers."
            y = conv(y, at + "0.1", at + "1", (2, 1)).relu()
        parts.append(functional.interpolate(y.flatten(1, 2).repeat(1, 1, 3), 96, mode="linear")[0, :, 32:64])
    depths, ratios = [], []
    for table, suffix in (("origin", ""), ("new", "_2")):
        x, content = torch.cat(parts).T, state[f"query_embed_{table}.weight"]
        for i in range(8):
            at, cross = f"transformer.layers.{i}.", torch.nn.MultiheadAttention(32, 2)
            cross.load_state_dict({key: state[f"{at}0.multihead_attn.{key}"] for key in cross.state_dict()})
            keys = content + state[f"query_pos_{table}.weight"]
            x = x + cross(norm(x, at + "0") + swapped_sinusoid(32, 32), keys, content)[0]
            attend = at + ("1.fn." if i % 2 else "1.fn.attend.")
            q, k, v = linear(norm(x, at + "1"), attend + "to_qkv").view(32, 3, 2, 16).permute(1, 2, 0, 3)
            place = (torch.arange(32) + (4 if i in (2, 4) else 0)) % 32
            ahead = place - place[:, None]
            together = (place // 8 == place[:, None] // 8) | bool(i % 2)
            index = torch.minimum(ahead.abs(), 32 - ahead.abs()) if i % 2 else (ahead + 7) * together
            weights = (q @ k.mT / 4).masked_fill(~together, -torch.inf).softmax(-1)
            weights = (
                weights + state[attend + "relative_pos_embed.rpe_table"][index].permute(2, 0, 1) * together
            )
            x = x + linear((weights @ v).transpose(0, 1).flatten(1), attend + "to_out.0")
            x = x + linear(functional.gelu(linear(norm(x, at + "2"), at + "2.fn.net.0")), at + "2.fn.net.3")
        depths.append(linear(x, "linear_depth_output" + suffix)[:, 0])
        ratios.append(linear(linear(x, "linear_ratio" + suffix)[:, 0], "linear_ratio_output" + suffix))
    return torch.stack(depths), sum(ratios) / 2


def test_their_590_full_size_tensors_fill_the_preset_exactly():
    shapes = their_shapes(512, 256, 2048, 8, 16, 64, (3, 4, 6, 3), (8, 4, 2, 1))
    with torch.device("meta"):
        ours = build("bi-layout", {}).network.state_dict()
        theirs = renamed({name: torch.empty(shape) for name, shape in shapes.items()})
    assert len(shapes) == 590
    assert {name: value.shape for name, value in theirs.items()} == {
        name: v.shape for name, v in ours.items()
    }


def test_a_checkpoint_gives_the_published_networks_outputs(state, tmp_path):
    model, image = models.load_model(save_as_they_do(tmp_path / "best.pkl", state)), torch.rand(1, 3, 64, 128)
    outputs, (depths, ratio) = model.network(image, None), their_outputs(state, image)
    assert model.info.layout_types == ("enclosed", "extended")
    torch.testing.assert_close(outputs["depth"][0], depths.flip(0))
    torch.testing.assert_close(outputs["ratio"][0], ratio)


def test_a_hub_name_runs_through_the_product_and_is_converted_once(state, tmp_path, monkeypatch, room):
    models.AUTHORS_INFO.network = PAPER  # Two layers convert sooner.
    shallow = {
        name: value for name, value in state.items() if not re.match(r"transformer.layers.[2-7]", name)
    }
    path = save_as_they_do(tmp_path / "best.pkl", shallow)
    files = {"ckpt/mp3d_best_model.pkl": path, "ckpt/zind_all_best_model.pkl": None, "README.md": None}
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda _: list(files))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, name: files[name])
    with pytest.raises(RoomshapeError, match=r"name one of.*mp3d.*zind_all"):
        sources.locate("Owner/Models")
    for name in (
        "Owner/Models/mp3d_best_model.pkl",
        "https://huggingface.co/Owner/Models/blob/main/ckpt/mp3d_best_model.pkl",
    ):
        assert sources.locate(name) == path
    estimator, rgb = load_estimator("Owner/Models/mp3d", "cpu"), painted(room)
    capture = estimator.capture(rgb)
    raw, fitted = estimator.raw_room(capture), estimator.measure(capture)
    image = functional.avg_pool2d(torch.tensor(rgb).permute(2, 0, 1)[None] / 255, 8)
    depths = models.load_model(path).network(image, None)["depth"][0].detach()
    areas = np.pi * depths.square().mean(1).numpy()
    assert raw.enclosed.area_m2 / raw.extended.area_m2 == pytest.approx(areas[0] / areas[1], rel=0.05)
    # Walls through an untrained network's noise fit loosely, but depths in the wrong unit would be 2.56× off.
    assert fitted.enclosed.area_m2 / fitted.camera.height_m**2 == pytest.approx(areas[0], rel=0.35)
    monkeypatch.delattr(models, "load_model")
    assert sources.onnx_for(str(path)).parent == tmp_path / "cache" / "roomshape"


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_other_pickled_objects_are_refused_without_running(state, tmp_path):
    with pytest.raises(RoomshapeError, match="Python objects"):
        models.load_model(save_as_they_do(tmp_path / "best.pkl", state, args=Trap(tmp_path / "ran")))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stray.weight": torch.zeros(1)}, "1 unexpected"),
        ({"linear_ratio.bias": torch.zeros(2)}, "another shape"),
        ({"linear_ratio.bias": None}, "1 missing"),
    ],
)
def test_loading_is_strict(state, tmp_path, change, message):
    changed = {name: value for name, value in (state | change).items() if value is not None}
    with pytest.raises(RoomshapeError, match=message):
        models.load_model(save_as_they_do(tmp_path / "best.pkl", changed))


@pytest.mark.parametrize("name", ["cut.pkl", "cut.onnx", "cut.safetensors"])
@pytest.mark.parametrize("kept_bytes", [0, 3000])
def test_a_cut_off_file_is_named(state, tmp_path, name, kept_bytes):
    (tmp_path / name).write_bytes(save_as_they_do(tmp_path / "best.pkl", state).read_bytes()[:kept_bytes])
    with pytest.raises(RoomshapeError, match=f"{name}: not a whole"):
        models.load_model(tmp_path / name)


@pytest.mark.parametrize("name", ["best.pkl", "models/best.pkl", "runs/typo", "./a/b"])
def test_a_mistyped_path_is_not_looked_up_on_the_hub(name, tmp_path, monkeypatch):
    (tmp_path / "runs").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RoomshapeError, match=r"no such file or folder$"):
        sources.locate(name)


def test_backbone_weights_come_by_name_without_their_classifier(tmp_path, monkeypatch):
    trained = build("ulayout", PAPER).network.backbone.state_dict()
    safetensors.torch.save_file({**trained, "fc.weight": torch.zeros(3)}, tmp_path / "model.safetensors")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, name: tmp_path / name)
    backbone = build(
        "bi-layout", PAPER | {"backbone_weights": "owner/resnet", "separate": "models"}
    ).network.backbone
    backbone.load_pretrained()
    torch.testing.assert_close(backbone[1].state_dict(), trained)
