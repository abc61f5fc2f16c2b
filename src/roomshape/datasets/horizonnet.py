"""HorizonNet's folders, `img/` and `label_cor/`, as PanoContext and Stanford 2D-3D are kept."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from roomshape.datasets.dataset import Entry
from roomshape.datasets.folders import by_name, child, images_in
from roomshape.datasets.labels import USUAL_VIEW, clockwise_from_seam, panorama_label, panorama_view
from roomshape.datasets.text import read_pairs
from roomshape.errors import RoomshapeError
from roomshape.geometry.camera import View
from roomshape.geometry.prisms import ceiling_ratio, on_plane, rays_to
from roomshape.geometry.sphere import Floats, angles_from_rays, wrap_rad
from roomshape.room import Room

# People click a corner's two ends a few pixels apart. Further than this, the lines are out of order.
MAX_LEAN_DEG = 15.0


def recognises(folder: Path) -> bool:
    return child(folder, "label_cor") is not None


def entries(folder: Path, split: str | None) -> Iterator[Entry]:
    images = images_in(child(folder, "img"))
    for name, path in by_name(child(folder, "label_cor"), {".txt", ".csv"}).items():
        yield Entry(name, partial(read_label, path, images.get(name.casefold())))


def read_label(path: Path, image: Path | None = None) -> Room:
    return label_from_pixels(read_pairs(path), image)


def label_from_pixels(points_px: Floats, image: Path | None = None) -> Room:
    ceiling_rays, floor_rays = corner_rays(points_px, image)
    ratio = ceiling_ratio(floor_rays, ceiling_rays)
    return panorama_label({"enclosed": on_plane(floor_rays, -1.0)}, ratio, image)


def corner_rays(points_px: Floats, image: Path | None = None) -> tuple[Floats, Floats]:
    """To each corner's ceiling and floor pixel, counted at the image's size or else at 1024×512."""
    if len(points_px) % 2:
        raise RoomshapeError(f"{len(points_px)} points: each corner needs a ceiling and a floor point")
    pairs_px = points_px.reshape(-1, 2, 2)
    pairs_px = np.take_along_axis(pairs_px, pairs_px[..., 1:].argsort(axis=1), axis=1)
    view = next((view for view in (panorama_view(image), USUAL_VIEW) if _fits(pairs_px, view)), None)
    if view is None:
        raise RoomshapeError("each corner needs a pixel of the image above the horizon and one below it")
    ceiling_rays, floor_rays = view.rays(pairs_px).swapaxes(0, 1)
    lean_rad = np.abs(wrap_rad(angles_from_rays(ceiling_rays)[0] - angles_from_rays(floor_rays)[0]))
    if lean_rad.max() > np.radians(MAX_LEAN_DEG):
        raise RoomshapeError(f"corner {lean_rad.argmax() + 1}'s two points are not in one column")
    return ceiling_rays, floor_rays


def _fits(pairs_px: Floats, view: View) -> bool:
    inside = (pairs_px >= -1) & (pairs_px <= [view.width, view.height])
    horizon_px = (view.height - 1) / 2
    return bool(inside.all() and pairs_px[:, 0, 1].max() < horizon_px < pairs_px[:, 1, 1].min())


def label_text(room: Room, layout: str | None, ratio: float) -> str:
    """A level panorama's label at 1024×512."""
    corners = clockwise_from_seam(room, layout)
    rays = np.stack([rays_to(corners, ratio), rays_to(corners, -1.0)], axis=1).reshape(-1, 3)
    return "".join(f"{x:.6f} {y:.6f}\n" for x, y in USUAL_VIEW.project(rays)[0])
