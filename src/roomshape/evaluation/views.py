"""Seeded photos and tilted copies cut from labelled panoramas, each with its exact label."""

import zlib
from dataclasses import replace

import cv2
import numpy as np

from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Floats, Pixels
from roomshape.room import Fixture, Layout, Opening, Room

HFOV_DEG, PITCH_DEG, ROLL_DEG = (60.0, 100.0), (-25.0, 10.0), (-4.0, 4.0)
LANDSCAPE_PX, PORTRAIT_PX = (640, 480), (480, 640)
PORTRAIT_SHARE = 1 / 3


def random_for(name: str, index: int = 0, seed: int = 0) -> np.random.Generator:
    """Seeded by the example's name, so that it gets the same views in every subset."""
    return np.random.default_rng([seed, index, zlib.crc32(name.encode(errors="replace"))])


def cut_view(rgb: Pixels, label: Room, random: np.random.Generator) -> tuple[Pixels, Room]:
    """A photo and its label, whose `view` is the true camera. The field of view is across the width."""
    yaw_deg, hfov_deg, pitch_deg, roll_deg = (
        float(random.uniform(*span)) for span in ((-180, 180), HFOV_DEG, PITCH_DEG, ROLL_DEG)
    )
    size = PORTRAIT_PX if random.random() < PORTRAIT_SHARE else LANDSCAPE_PX
    return reshoot(rgb, label, View(*size, "perspective", hfov_deg, pitch_deg, roll_deg), yaw_deg)


def tilt_panorama(
    rgb: Pixels, label: Room, random: np.random.Generator, max_deg: float = 15.0
) -> tuple[Pixels, Room]:
    """The panorama from a camera pitched and rolled by up to `max_deg` each, and its label."""
    pitch_deg, roll_deg = random.uniform(-max_deg, max_deg, 2).tolist()
    view = View(rgb.shape[1], rgb.shape[0], pitch_deg=pitch_deg, roll_deg=roll_deg)
    return reshoot(rgb, label, view)


def reshoot(rgb: Pixels, label: Room, view: View, yaw_deg: float = 0.0) -> tuple[Pixels, Room]:
    """What another camera at the same place sees, turned `yaw_deg` to the right."""
    cos, sin = np.cos(np.radians(yaw_deg)), np.sin(np.radians(yaw_deg))
    old_from_new = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    drawn = look_along(rgb, label.view, view.rays(view.pixel_grid()) @ old_from_new.T)
    return drawn, _turned(label, view, old_from_new[:2, :2])


def look_along(rgb: Pixels, panorama: View, rays: Floats) -> Pixels:
    """What a whole panorama shows along a grid of rays."""
    source_px, _ = replace(panorama, width=rgb.shape[1], height=rgb.shape[0]).project(rays.astype(np.float32))
    wrapped = np.concatenate([rgb[:, -2:], rgb, rgb[:, :2]], axis=1)
    source_px = np.add(source_px, [2, 0]).astype(np.float32)
    drawn = cv2.remap(wrapped, source_px, np.empty(0), cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(drawn, np.uint8)


def _turned(label: Room, view: View, old_from_new: Floats) -> Room:
    def span(item: Opening | Fixture) -> Opening | Fixture:
        ends_m = (np.array(item.ends_m) @ old_from_new).tolist()
        return type(item)(**{**item.model_dump(), "ends_m": ends_m})

    return Room.for_view(
        view,
        {
            name: Layout.from_corners(layout.corners @ old_from_new, layout.walls, complete=layout.complete)
            for name, layout in label.layouts.items()
        },
        camera_height_m=label.camera.height_m,
        height_source=label.camera.height_source,
        ceiling_height_m=label.ceiling_height_m,
        openings=[span(item) for item in label.openings],
        doors=[span(item) for item in label.doors],
        windows=[span(item) for item in label.windows],
    )
