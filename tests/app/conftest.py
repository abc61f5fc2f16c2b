import io

import numpy as np
import pytest
from label_evidence import blank_canvas, label_outputs, write_model
from PIL import Image
from rooms import asymmetric_room

from roomshape.geometry.camera import View


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    """A model that sees the asymmetric room in every panorama."""
    room = asymmetric_room()
    outputs = label_outputs(room, blank_canvas(room.view))
    return write_model(tmp_path_factory.mktemp("model") / "fixed.onnx", outputs)


@pytest.fixture(scope="session")
def panorama():
    """JPEG bytes that differ by seed."""

    def make(seed=0):
        shades = np.random.default_rng(seed).integers(40, 220, (4, 8, 3), np.uint8)
        shades[:, -1] = shades[:, 0]
        shades[0], shades[-1] = 200, 90
        content = io.BytesIO()
        Image.fromarray(shades).resize((512, 256), Image.Resampling.BICUBIC).save(content, "JPEG")
        return content.getvalue()

    return make


@pytest.fixture(scope="session")
def save_room(panorama):
    """Put the asymmetric room in a folder, with a picture beside it or at `picture`."""

    def save(path, picture=None, **changes):
        picture = picture or path.with_suffix(".jpg")
        picture.parent.mkdir(parents=True, exist_ok=True)
        picture.write_bytes(panorama())
        asymmetric_room(View(512, 256), picture).edited(**changes).save(path)
        return path

    return save
