"""The room as a few flat faces that look inwards, with one texture rectified from the image."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from roomshape.export.mask import prism_of
from roomshape.export.sampling import sample
from roomshape.export.subject import Subject
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats, Ints, Pixels
from roomshape.geometry.surfaces import Surfaces

ATLAS_SIDE_PX = 4096  # The most that every phone and browser loads.
MARGIN_PX = 4  # Keeps neighbours in the atlas from bleeding into each other.
NODE_STEP_PX = 8
MAX_SOURCE_SIDE_PX = 16384
# For what the camera did not see.
BLANK = {"floor": (176, 166, 152), "ceiling": (236, 236, 234), "wall": (212, 210, 204)}


@dataclass(frozen=True)
class Face:
    """With y up: (x, z, −y) of the plan frame."""

    name: str
    vertices_m: Floats
    normal: Floats
    uv: Floats  # From the atlas's top left corner.
    triangles: Ints  # Counter-clockwise from inside the room.


@dataclass(frozen=True)
class Mesh:
    faces: list[Face]
    texture_jpeg: bytes


@dataclass(frozen=True)
class _Patch:
    """A flat outline. `axes` are its right and up as seen from inside, in the plan frame."""

    name: str
    kind: str
    origin_m: Floats
    axes: Floats
    outline_m: Floats  # Along the axes, from 0 upwards.

    @property
    def size_m(self) -> Floats:
        return np.asarray(self.outline_m.max(axis=0))


def textured_mesh(subject: Subject) -> Mesh:
    patches, view = _patches(subject), subject.room.view
    camera_m = np.array([0, 0, subject.room.camera.height_m])
    px_per_rad = view.focal_px if view.projection == "perspective" else view.width / np.radians(view.hfov_deg)
    # About a texel for each of the image's pixels, so near faces get more than far ones.
    wanted_px = np.array([patch.size_m * px_per_rad / _distance_m(patch, camera_m) for patch in patches])
    shrink, sizes_px, corners_px = _packed(wanted_px if subject.has_image else np.ones_like(wanted_px))
    width, height = (corners_px + sizes_px + MARGIN_PX).max(axis=0)
    atlas = np.zeros((height, width, 3), np.uint8)

    rgb = None
    if subject.has_image:
        # JPEG decodes at a half or a quarter for free; any other size would cost a resize.
        halvings = max(
            0,
            np.floor(np.log2(1.2 / shrink)),
            np.ceil(np.log2(max(view.width, view.height) / MAX_SOURCE_SIDE_PX)),
        )
        rgb = subject.pixels(int(max(view.width, view.height) / 2**halvings) or 1, sharpest=True)
    prism, faces = prism_of(subject), []
    for patch, size_px, corner_px in zip(patches, sizes_px, corners_px, strict=True):
        (left, top), (right, bottom) = corner_px - MARGIN_PX, corner_px + size_px + MARGIN_PX
        if rgb is None:
            atlas[top:bottom, left:right] = BLANK[patch.kind]
        else:
            _rectify(patch, size_px, subject, prism, rgb, atlas[top:bottom, left:right])
        share = patch.outline_m / patch.size_m * [1, -1] + [0, 1]
        faces.append(_face(patch, (corner_px + share * size_px) / [width, height]))
    cv2.cvtColor(atlas, cv2.COLOR_RGB2BGR, atlas)
    return Mesh(faces, cv2.imencode(".jpg", atlas, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes())


def _patches(subject: Subject) -> list[_Patch]:
    z, height_m, corners_m = np.array([0.0, 0, 1]), subject.wall_height_m, subject.layout.corners
    corners_m = corners_m[polygons.edge_lengths(corners_m) > 0]
    # Squared to the longest edge, the floor wastes least of the atlas.
    longest = polygons.edge_vectors(corners_m)[polygons.edge_lengths(corners_m).argmax()]
    along = np.append(longest / np.linalg.norm(longest), 0)

    def level(kind: str, z_m: float, facing: int) -> _Patch:
        axes = np.array([along, facing * np.cross(z, along)])
        flat_m = corners_m @ axes[:, :2].T
        low_m = flat_m.min(axis=0)
        return _Patch(kind, kind, low_m @ axes + z_m * z, axes, flat_m - low_m)

    patches = [level("floor", 0, 1)]
    if subject.room.ceiling_height_m is not None:
        patches.append(level("ceiling", height_m, -1))
    for wall in subject.walls:
        name = f"{'wall' if wall.solid else 'opening'}_{wall.number}"
        outline_m = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [wall.length_m, height_m]
        axes = np.array([np.append(-wall.along, 0), z])
        patches.append(_Patch(name, "wall", np.append(wall.at(wall.length_m), 0), axes, outline_m))
    return patches


def _distance_m(patch: _Patch, camera_m: Floats) -> float:
    nearest_m = np.clip((camera_m - patch.origin_m) @ patch.axes.T, 0, patch.size_m)
    between_m = patch.origin_m + (nearest_m + patch.size_m / 2) / 2 @ patch.axes
    return float(max(np.linalg.norm(between_m - camera_m), np.sqrt(patch.size_m.prod()) / 3))


def _packed(wanted_px: Floats) -> tuple[float, Ints, Ints]:
    """Shelve rectangles in the atlas, tallest first, shrinking all until they fit: factor, sizes, corners."""
    shrink = min(1.0, ATLAS_SIDE_PX / np.sqrt(wanted_px.prod(axis=1).sum()))
    while True:
        sizes_px = np.clip(np.ceil(wanted_px * shrink), 2, ATLAS_SIDE_PX - 2 * MARGIN_PX).astype(int)
        padded_px = sizes_px + 2 * MARGIN_PX
        width = min(ATLAS_SIDE_PX, max(padded_px[:, 0].max(), 1.4 * np.sqrt(padded_px.prod(axis=1).sum())))
        corners_px = np.zeros_like(sizes_px)
        x = shelf = bottom = 0
        for i in np.argsort(-padded_px[:, 1], kind="stable"):
            if x + padded_px[i, 0] > width:
                x, shelf = 0, bottom
            corners_px[i] = x + MARGIN_PX, shelf + MARGIN_PX
            x, bottom = x + padded_px[i, 0], max(bottom, shelf + padded_px[i, 1])
        if bottom <= ATLAS_SIDE_PX:
            return shrink, sizes_px, corners_px
        shrink *= 0.95


def _rectify(
    patch: _Patch, size_px: Ints, subject: Subject, prism: Surfaces, rgb: Pixels, tile: Pixels
) -> None:
    view = subject.room.view
    zoom = np.array([rgb.shape[1] / view.width, rgb.shape[0] / view.height])
    from_camera_m = patch.origin_m - [0, 0, subject.room.camera.height_m]

    def field(texels: Floats) -> tuple[Ints, list[Floats]]:
        share = (texels + 0.5 - MARGIN_PX) / size_px * [1, -1] + [0, 1]
        rays = from_camera_m + share * patch.size_m @ patch.axes
        xy_px, seen = view.project(rays)
        # Past the outline, and so in the margin, the picture carries on. Behind a wall it would be wrong.
        if patch.kind == "wall":
            inner = from_camera_m + np.clip(share, 1e-3, 1 - 1e-3) * patch.size_m @ patch.axes
            seen &= prism.trace(inner * [1, 1, 0])[1] < 1.001
        else:
            seen &= prism.trace(rays * [1, 1, 0])[1] < 1.03
        x, y = np.moveaxis((xy_px + 0.5) * zoom - 0.5, -1, 0)
        # The image's two halves are two regions, so that nothing is interpolated across a panorama's seam.
        regions = seen * (1 + (view.wraps & (x > rgb.shape[1] / 2)))
        return regions, [np.where(seen, x, 0), np.where(seen, y, 0)]

    seen = np.empty(tile.shape[:2], np.uint8)
    for rows, regions, (x, y) in sample(field, tile.shape[1], tile.shape[0], NODE_STEP_PX):
        cv2.remap(rgb, x, y, cv2.INTER_LINEAR, tile[rows], cv2.BORDER_REPLICATE)
        seen[rows] = regions
    sparse = np.s_[::NODE_STEP_PX, ::NODE_STEP_PX]
    shown = tile[sparse][seen[sparse] > 0]
    colour = np.median(shown, axis=0) if len(shown) > seen[sparse].size / 10 else BLANK[patch.kind]
    hidden = (seen == 0).view(np.uint8)
    cv2.bitwise_xor(tile, tile, tile, hidden)
    cv2.add(tile, (*map(float, colour), 0.0), tile, hidden)


def _face(patch: _Patch, uv: Floats) -> Face:
    pieces = shapely.get_parts(shapely.constrained_delaunay_triangles(shapely.Polygon(patch.outline_m)))
    index = {tuple(point): i for i, point in enumerate(patch.outline_m.tolist())}
    rings = (polygons.counter_clockwise(shapely.get_coordinates(piece)[:3]) for piece in pieces)
    triangles = np.array([[index[tuple(point)] for point in ring.tolist()] for ring in rings])
    y_up = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    vertices_m = patch.origin_m + patch.outline_m @ patch.axes
    return Face(patch.name, vertices_m @ y_up, np.cross(*patch.axes) @ y_up, uv, triangles)
