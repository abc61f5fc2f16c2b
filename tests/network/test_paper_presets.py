import pytest
import torch
from small_networks import PAPER
from torch.nn import functional

from roomshape.geometry.sphere import SphereGrid
from roomshape.network.attention import SelfAttention
from roomshape.network.compression import stretched
from roomshape.network.guidance import Guidance, swapped_sinusoid
from roomshape.network.presets import build

BASELINE = {"width": 1024, "fusion": "none"}
ONE = {"layout_types": ["extended"]}


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


@pytest.mark.parametrize(
    ("preset", "settings", "published"),
    [
        ("bi-layout", {}, 102_326_614),
        ("bi-layout", {"width": 1024}, 170_795_046),
        ("bi-layout", {"width": 256}, 80_675_310),
        ("bi-layout", ONE, 102_063_187),
        ("bi-layout", BASELINE | ONE, 136_140_579),
        ("bi-layout", BASELINE, 136_142_886),
        ("bi-layout", BASELINE | {"separate": "transformers"}, 203_322_406),
        ("bi-layout", BASELINE | {"separate": "models"}, 272_281_158),
        ("bi-layout", {"layout_types": ["enclosed", "extended", "complete"]}, 102_326_614 + 263_427),
        ("ulayout", {}, 181_858_316),
    ],
)
def test_parameter_counts(preset, settings, published):
    with torch.device("meta"):
        assert count(build(preset, settings).network) == published


def test_the_sinusoid_has_its_axes_swapped():
    table = swapped_sinusoid(256, 512)
    picked = table[[0, 1, 2, 100, 255], [0, 0, 127, 511, 511]]
    assert picked.tolist() == pytest.approx([0.0123, 0.9999, 0.9941, 0.1712, 1.0], abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "reached"),
    [("window", range(8)), ("shifted", [0, 1, 2, 3, 28, 29, 30, 31]), ("global", range(32))],
)
def test_which_tokens_attention_reaches(kind, reached):
    x = torch.randn(1, 32, 8, requires_grad=True)
    SelfAttention(8, 32, 2, 8, kind, biased=True)(x)[0, 1].sum().backward()
    assert x.grad[0].abs().sum(1).nonzero()[:, 0].tolist() == list(reached)


@pytest.mark.parametrize("fusion", ["guided", "standard-qkv", "add", "concat", "adain", "film"])
def test_one_batched_pass_mixes_neither_images_nor_layout_types(fusion):
    torch.manual_seed(0)
    module = Guidance(
        width=8, tokens=16, layers=3, heads=2, hidden=8, layout_types=3, window=4, fusion=fusion
    )
    x = torch.randn(2, 16, 8)
    both = module(x)
    torch.testing.assert_close(module(x[1:]), both[1:], atol=1e-4, rtol=1e-4)
    module.content.data[0] = torch.randn(1, 16, 8)
    changed = (module(x) - both).abs().amax((0, 2, 3)) > 1e-4
    assert changed.tolist() == [True, False, False]


def test_clamped_stretching_is_ordinary_interpolation():
    x = torch.randn(2, 3, 5)
    torch.testing.assert_close(stretched(x, 20, circular=False), functional.interpolate(x, 20, mode="linear"))


def test_ulayout_reads_a_photo_the_same_alone_and_among_panoramas():
    network, image = build("ulayout", PAPER).network.eval(), torch.rand(3, 3, 64, 128)
    whole = SphereGrid(128, 64)
    cuts = torch.tensor([[48, 80], [0, 128], [32, 96]])
    mixed = network(image, torch.tensor([whole.edges_rad] * 3), cut_columns=cuts)["curves_rad"]
    for i, (first, end) in enumerate(cuts.tolist()):
        window = torch.tensor([[*whole.azimuth_at([first - 0.5, end - 0.5]), *whole.edges_rad[2:]]])
        alone = network(image[i : i + 1, ..., first:end], window)["curves_rad"]
        torch.testing.assert_close(alone[0], mixed[i, ..., first:end])
    assert (mixed[:, :, 0] > 0).all() and (mixed[:, :, 1] < 0).all()


def test_frozen_stages_keep_their_batch_statistics():
    backbone = build("ulayout", PAPER).network.backbone
    backbone.freeze(1)
    backbone.train()(torch.rand(2, 3, 64, 64))
    assert [int(layer[0].bn1.num_batches_tracked) for layer in (backbone.layer1, backbone.layer2)] == [0, 1]
    assert [p.weight.requires_grad for p in (backbone.conv1, backbone.layer2[0].conv1)] == [False, True]


def test_a_lone_photo_trains_at_the_smallest_size():
    outputs = build("ulayout", PAPER).network.train()(
        torch.rand(1, 3, 64, 128), None, torch.tensor([[48, 80]])
    )
    assert outputs["curves_rad"].isfinite().all()
