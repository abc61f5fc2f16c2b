"""Every preset and ablation, at reduced size, learns a few rendered rooms."""

from functools import partial
from itertools import count, islice

import numpy as np
import pytest
import torch
from PIL import Image
from small_networks import DEFAULT, PAPER
from torch.utils.data import default_collate

from roomshape.network.presets import build
from roomshape.synthesis import labelled_panorama, labelled_photo
from roomshape.training.default_loss import default_loss
from roomshape.training.examples import Examples, Item
from roomshape.training.loop import forward
from roomshape.training.paper_losses import bi_layout_loss, ulayout_loss

BI_LAYOUT = [
    {},
    *({"fusion": fusion} for fusion in ("add", "concat", "adain", "film", "standard-qkv")),
    *({"fusion": "none", "separate": part} for part in ("heads", "transformers", "models")),
    {"layout_types": ["extended"]},
    {"layout_types": ["enclosed", "extended", "third"], "width": 64, "ratio": "per-type"},
]
# Settings, and which examples each stage holds.
ULAYOUT = {
    "a": ({}, ["panorama"]),
    "b": ({}, ["panorama view"]),
    "c": ({}, ["panorama", "photo"]),
    "d": ({}, ["panorama photo"]),
    "no shift": ({"canvas": "cut-90"}, ["panorama photo"]),
    "exact": ({"canvas": "cut"}, ["panorama photo"]),
    "photos only": ({"sigmoid": False}, ["photo"]),
}


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    folder, items = tmp_path_factory.mktemp("rendered"), {"panorama": [], "photo": []}
    for kind, render in (
        ("panorama", partial(labelled_panorama, width=128)),
        ("photo", partial(labelled_photo, pixels=6000)),
    ):
        # A photo may show neither boundary, and then there is nothing to learn from it.
        shots = ((rgb, room) for rgb, room in map(render, count()) if room.enclosed.floor_px)
        for number, (rgb, room) in enumerate(islice(shots, 3)):
            room.image.path, room.layouts["third"] = str(folder / f"{kind}{number}.png"), room.enclosed
            Image.fromarray(rgb).save(room.image.path)
            items[kind].append(Item(room, "enclosed"))
    return items | {"view": [item._replace(as_view=True) for item in items["panorama"]]}


def assert_fits(model, loss, items, steps=40, rate=4e-3):
    """Its curves end much nearer the labels than the best answer that ignores the image."""
    batch = default_collate(list(map(Examples(items, model).read, range(len(items)))))
    optimizer = torch.optim.Adam(model.network.parameters(), rate, betas=(0.8, 0.95), fused=True)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = rate * min(1, 2 - 2 * step / steps)
        optimizer.zero_grad()
        outputs = forward(model.network, batch)
        sum(loss(outputs, batch).values()).backward()
        optimizer.step()
    target_rad = batch["curves_rad"].numpy()
    blind_rad = np.nanmedian(target_rad, axis=(0, 3), keepdims=True)
    errors_rad = [
        np.nanmean(abs(c - target_rad)) for c in (outputs["curves_rad"].detach().numpy(), blind_rad)
    ]
    assert errors_rad[0] < 0.5 * errors_rad[1]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("settings", BI_LAYOUT, ids=str)
def test_bi_layout(items, settings):
    assert_fits(build("bi-layout", PAPER | settings), bi_layout_loss, items["panorama"])


@pytest.mark.parametrize(("settings", "stages"), ULAYOUT.values(), ids=ULAYOUT)
def test_ulayout(items, settings, stages):
    model = build("ulayout", PAPER | settings)
    for kinds in stages:
        loss = partial(ulayout_loss, sigmoid=model.network.settings.sigmoid)
        assert_fits(model, loss, [item for kind in kinds.split() for item in items[kind]])


def test_default(items):
    assert_fits(build("default", DEFAULT), default_loss, items["photo"])
