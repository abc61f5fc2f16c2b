import numpy as np
import pytest

from roomshape.estimation.second_look import both_looks, merged


def test_the_second_look_is_put_back_where_the_first_is():
    rgb = np.random.default_rng(0).integers(0, 256, (8, 640, 3), np.uint8)
    looks = both_looks(rgb)
    cells = looks.reshape(2, 8, 160, 4, 3).mean(axis=3).transpose(0, 3, 1, 2)
    assert not np.allclose(cells[0], cells[1])
    assert merged({"surfaces": cells})["surfaces"] == pytest.approx(cells[0])


def test_looks_that_disagree_keep_both_boundaries():
    logits = np.full((2, 1, 2, 10, 160), -20, np.float32)
    logits[0, :, :, 2] = logits[1, :, :, 7] = 0
    outputs = merged({"row_logits": logits, "log_height": np.array([[0.2, -2], [0.4, -3]])})
    assert np.exp(outputs["row_logits"])[0, 1, :, 5] == pytest.approx(np.eye(10)[[2, 7]].mean(0), abs=1e-5)
    assert outputs["log_height"] == pytest.approx([0.3, -2.5])
