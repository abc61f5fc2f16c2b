"""Targets must lie on the colour edges of the very canvas that the network is shown."""

import numpy as np
import pytest
import torch
from PIL import Image
from rooms import asymmetric_room
from small_networks import PAPER, painted

from roomshape.errors import RoomshapeError
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import SphereGrid
from roomshape.network.presets import build
from roomshape.training.augment import Augmentation, Change
from roomshape.training.examples import Examples, Item

VIEWS = {
    "level": View(1024, 512),
    "tilted": View(1024, 512, pitch_deg=7, roll_deg=-4),
    "photo": View(480, 400, "perspective", 95, pitch_deg=-6, roll_deg=3),
    "partial": View(600, 400, hfov_deg=150, top_deg=50, bottom_deg=-50),
}


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("painted")
    rooms = {name: asymmetric_room(view, folder / f"{name}.png") for name, view in VIEWS.items()}
    for room in rooms.values():
        Image.fromarray(painted(room)).save(room.image.path, compress_level=1)
    return rooms


def full_canvas(preset, canvas=None):
    model = build(preset, PAPER | {"canvas_height": 512})
    if canvas:
        model.info.canvas = canvas
    return model


def misplacement_px(example):
    """How far each labelled target is from where the wall's green begins or ends."""
    green = example["image"][1].numpy() / 255
    grid = SphereGrid(*green.shape[::-1], *example["window_rad"].tolist())
    curves_rad = example["curves_rad"][0].numpy()
    green = green.reshape(grid.height, curves_rad.shape[1], -1).mean(2)
    errors = []
    for side, rows in zip((1, -1), grid.row_at(curves_rad), strict=True):
        for column in np.flatnonzero((rows > 5) & (rows < grid.height - 6)):
            row = round(rows[column])
            edge = row + side * (4.5 - green[row - 4 : row + 5, column].sum())
            errors.append(edge - rows[column])
    return np.abs(errors)


@pytest.mark.parametrize(
    ("preset", "canvas", "name"),
    [
        ("bi-layout", None, "level"),
        ("bi-layout", None, "photo"),
        ("ulayout", None, "tilted"),
        ("ulayout", None, "partial"),
        *(("ulayout", canvas, "photo") for canvas in ("cut", "cut-90", "cut-90-shifted")),
        *(("bi-layout", "default", name) for name in ("tilted", "photo", "partial")),
    ],
)
def test_labels_stay_exact_under_augmentation(rooms, preset, canvas, name):
    examples = Examples([Item(rooms[name], "enclosed")], full_canvas(preset, canvas))
    whole = {"stretch": (1.7, 0.6), "turn": 37 / 128} if rooms[name].view.wraps else {}
    for change in (Change(), Change(mirror=True, **whole)):
        errors_px = misplacement_px(examples.read(0, change))
        assert len(errors_px) > 40 and np.median(errors_px) < 0.35 and np.quantile(errors_px, 0.9) < 1


def test_a_masked_view_shows_and_labels_only_its_patch(rooms):
    torch.manual_seed(1)
    example = Examples([Item(rooms["level"], "enclosed", as_view=True)], full_canvas("ulayout"))[0]
    assert example["cut_columns"].tolist() == [384, 640]
    for shown in (example["image"].any(0).any(0), example["curves_rad"][0].isfinite().any(0)):
        assert shown[400:624].all() and not shown[:384].any() and not shown[640:].any()


def test_draws_cover_the_papers_ranges_and_ulayout_limits_the_stretch(room):
    random = np.random.default_rng(0)
    draws = [Change.draw(Augmentation(), room, 1024, random) for _ in range(200)]
    factors = np.array([[*draw.stretch, draw.gamma] for draw in draws])
    assert (factors.min(0) >= 0.5).all() and (factors.min(0) < 0.55).all() and (factors.max(0) > 1.9).all()
    assert all((draw.turn * 1024).is_integer() for draw in draws) and 70 < sum(d.mirror for d in draws) < 130
    low = room.edited(ceiling_height_m=1.5)  # Scaled to 3 m high, its farthest side is 6 m away.
    limited = [Change.draw(Augmentation(limit_stretch=True), low, 1024, random) for _ in range(200)]
    assert max(draw.stretch[0] for draw in limited) == pytest.approx(10 / 6)


def test_gamma_is_a_power_of_the_pixel_value():
    assert Change(gamma=2).on_pixels(np.full((2, 4, 3), 51, np.uint8)).max() == round(255 * 0.2**2)


def test_a_damaged_image_is_named_once_and_passed_over(rooms, tmp_path, capsys):
    (tmp_path / "bad.jpg").write_bytes(b"text")
    bad, model = Item(asymmetric_room(image_path=tmp_path / "bad.jpg"), "enclosed"), build("bi-layout", PAPER)
    examples = Examples([bad, Item(rooms["level"], "enclosed")], model)
    assert all(torch.equal(examples[0]["image"], examples[1]["image"]) for _ in range(2))
    assert capsys.readouterr().err.count("bad.jpg") == 1
    with pytest.raises(RoomshapeError, match="none of the images"):
        Examples([bad], model)[0]
