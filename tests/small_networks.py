"""Settings that shrink the presets to a size that trains in seconds, and plain pictures of rooms."""

import numpy as np

from roomshape.geometry.polygons import azimuths_of, cast

PAPER = {
    "width": 32,
    "layers": 2,
    "heads": 2,
    "hidden": 32,
    "window": 8,
    "canvas_height": 64,
    "backbone_width": 4,
    "backbone_blocks": (1, 1, 1, 1),
    "backbone_weights": "",
}


def painted(room):
    """The enclosed room through its own camera: a red ceiling, green walls and a blue floor."""
    view = room.view
    rays = view.rays(np.stack(np.meshgrid(np.arange(view.width), np.arange(view.height)), axis=-1))
    around_rad = np.linspace(-np.pi, np.pi, 8192)
    distance_m = np.interp(azimuths_of(rays), around_rad, cast(room.enclosed.corners, around_rad)[0])
    height_m = room.camera.height_m + distance_m * rays[..., 2] / np.hypot(rays[..., 0], rays[..., 1])
    surface = np.digitize(height_m, [room.ceiling_height_m, 0])
    return 255 * np.eye(3, dtype=np.uint8)[surface]
