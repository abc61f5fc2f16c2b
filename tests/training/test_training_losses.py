import math

import pytest
import torch

from roomshape.training.anchor import completed_curves_rad
from roomshape.training.paper_losses import bi_layout_loss, ulayout_loss

NAN = math.nan


def curves(depth, ratio=0.6):
    return torch.stack([ratio / depth, -1 / depth], dim=-2).atan()


def floats(terms):
    return {name: term.item() for name, term in terms.items()}


def test_bi_layout_weights_depth_for_each_type_and_the_mean_ratio_once():
    depth = torch.full((3, 2, 16), 2.0)
    outputs = {"depth": depth + torch.tensor([[0.5], [0.25]]), "ratio": torch.full((3, 1), 0.8)}
    expected = {"depth": 0.9 * 0.75, "normal": 0, "gradient": 0, "height": 0.1 * 0.2}
    assert floats(bi_layout_loss(outputs, {"curves_rad": curves(depth)})) == pytest.approx(expected, abs=1e-5)
    outputs["ratio"] = torch.tensor([[0.8, 0.4]] * 3)
    assert bi_layout_loss(outputs, {"curves_rad": curves(depth)})["height"] == pytest.approx(0.04, abs=1e-5)


def test_normal_and_gradient_terms_of_a_square_against_a_kite():
    # Four columns look along the diagonals. Doubling one depth turns two edges by atan(1/3).
    square, kite = torch.ones(1, 1, 4), torch.tensor([[[2.0, 1, 1, 1]]])
    terms = floats(
        bi_layout_loss({"depth": kite, "ratio": torch.tensor([[0.6]])}, {"curves_rad": curves(square)})
    )
    cos, sin = 3 / math.sqrt(10), 1 / math.sqrt(10)
    assert terms["normal"] == pytest.approx(0.1 * 2 * (1 - cos) / 4, abs=1e-6)
    assert terms["gradient"] == pytest.approx(0.1 * 2 * (1 - cos + sin) / 4, abs=1e-6)


def test_unlabelled_types_and_zero_length_edges_give_finite_gradients():
    depth, target = torch.zeros(1, 2, 8, requires_grad=True), torch.tensor([[[1.0] * 8, [NAN] * 8]])
    sum(
        bi_layout_loss({"depth": depth, "ratio": torch.ones(1, 1)}, {"curves_rad": curves(target)}).values()
    ).backward()
    assert depth.grad.isfinite().all() and depth.grad[0, 0].all() and not depth.grad[0, 1].any()


def test_ulayout_sums_samples_and_counts_a_photos_boundaries_twice():
    target = torch.tensor([[0.5], [-0.5]]).repeat(3, 1, 1, 16)
    outputs = {"curves_rad": target * 1.2}
    target[2, ..., :6] = target[2, ..., 10:] = NAN
    batch = {"curves_rad": target, "cut_columns": torch.tensor([[0, 16], [0, 16], [6, 10]])}
    depth = 0.1 * 2 * (1 / math.tan(0.5) - 1 / math.tan(0.6))
    expected = {"boundary": 0.2, "depth": depth, "normal": 0, "gradient": 0, "photo": 0.2}
    assert floats(ulayout_loss(outputs, batch)) == pytest.approx(expected, abs=1e-5)
    filled = 2 * (4 * 0.1 + 12 * (math.radians(75) - 0.6)) / 16
    assert ulayout_loss(outputs, batch, sigmoid=False)["photo"] == pytest.approx(filled)
    target[2, 0, 0] = NAN
    assert ulayout_loss(outputs, batch)["photo"] == pytest.approx(0.1)


def test_an_unlabelled_extended_layout_keeps_its_openings_and_otherwise_follows_the_label():
    # Columns: a small error, an opening, a wall seen too near, and perhaps an opening that was missed.
    before = curves(torch.tensor([[[2.1, 2, 1, 4], [2.1, 5, 1, 4]]]))
    labels = curves(torch.tensor([[[2.0] * 4, [NAN] * 4]]))
    expected = curves(torch.tensor([[[2.0] * 4, [2, 5, 2, NAN]]]))
    torch.testing.assert_close(
        completed_curves_rad(labels, before, ("enclosed", "extended")), expected, equal_nan=True
    )
