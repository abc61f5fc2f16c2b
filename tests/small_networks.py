"""Settings that shrink the presets to a size that trains in seconds, and plain pictures of rooms."""

import numpy as np
from PIL import Image
from rooms import asymmetric_room

from roomshape.geometry.camera import View
from roomshape.geometry.polygons import azimuths_of, cast
from roomshape.room import Layout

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


DEFAULT = {"width": 32, "context_layers": 0, "guidance_layers": 1, "backbone_width": 16, "backbone_layers": 1}


def painted(room):
    """The enclosed room through its own camera: a red ceiling, green walls and a blue floor."""
    view = room.view
    rays = view.rays(np.stack(np.meshgrid(np.arange(view.width), np.arange(view.height)), axis=-1))
    around_rad = np.linspace(-np.pi, np.pi, 8192)
    distance_m = np.interp(azimuths_of(rays), around_rad, cast(room.enclosed.corners, around_rad)[0])
    height_m = room.camera.height_m + distance_m * rays[..., 2] / np.hypot(rays[..., 0], rays[..., 1])
    surface = np.digitize(height_m, [room.ceiling_height_m, 0])
    return 255 * np.eye(3, dtype=np.uint8)[surface]


def write_rooms(folder, count, view=None, types=("enclosed", "extended")):
    folder.mkdir(parents=True, exist_ok=True)
    for i in range(count):
        room = asymmetric_room(view or View(256, 128), folder / f"room {i}.png")
        stretch = 1 + i / 9, 1 - i / 19
        layouts = {name: Layout.from_corners(room.layouts[name].corners * stretch) for name in types}
        room = room.edited(layouts=layouts)
        Image.fromarray(painted(room)).save(room.image.path)
        room.save(folder / f"room {i}.json")
    return folder
