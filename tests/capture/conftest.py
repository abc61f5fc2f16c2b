import io

import cv2
import numpy as np
import pytest
from PIL import Image

LOW_M, HIGH_M = np.array([-1.5, -2.0, -1.45]), np.array([3.0, 2.6, 1.15])


def _shoot(view, yaw_deg=25.0, panel_m=0.7):
    """A box room lined with panels of random colours, off centre so that nothing in it is symmetrical."""
    x, y = (np.arange(2 * side, dtype=np.float32) / 2 - 0.25 for side in (view.width, view.height))
    cos, sin = np.cos(np.radians(yaw_deg)), np.sin(np.radians(yaw_deg))
    rays = view.rays(np.stack(np.meshgrid(x, y), axis=-1)) @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]
    reach = (np.where(rays > 0, HIGH_M, -LOW_M) / (np.abs(rays) + 1e-9)).T
    hit_m = rays * np.minimum(np.minimum(reach[0], reach[1]), reach[2]).T[..., None]
    panel = np.floor(hit_m / panel_m + 0.45).astype(int) @ [1, 37, 401] % 1009
    colours = np.random.default_rng(0).integers(50, 240, (1009, 3), np.uint8)
    return cv2.resize(colours[panel], (view.width, view.height), interpolation=cv2.INTER_AREA)


def _encode(image, kind="JPEG", **options):
    stream = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(stream, kind, **options)
    return stream.getvalue()


@pytest.fixture(scope="session")
def shoot():
    return _shoot


@pytest.fixture(scope="session")
def encode():
    return _encode


@pytest.fixture(scope="session")
def clouds():
    """Detail with no straight line in it."""

    def make(width, height):
        noise = np.random.default_rng(1).integers(0, 255, (height // 12, width // 12, 3), np.uint8)
        return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)

    return make
