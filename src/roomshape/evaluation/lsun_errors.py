"""The LSUN challenge's pixel and corner error of a photo."""

from dataclasses import replace

import numpy as np

from roomshape.datasets.lsun import read_regions
from roomshape.evaluation.frames import carry_pixels
from roomshape.evaluation.matching import cheapest_matching
from roomshape.geometry.boundaries import elevation_of
from roomshape.geometry.polygons import azimuths_of, cast
from roomshape.geometry.sphere import Floats, Ints, rays_from_angles
from roomshape.geometry.surfaces import Surfaces
from roomshape.room import Room

SAMPLES_PER_SIDE = 192
UNMATCHED_CORNER_COST = 1 / 3
SAME_POINT = 0.005  # Of the diagonal.


def lsun_errors(prediction: Room, predicted: str, label: Room, labelled: str) -> dict[str, float]:
    mask = read_regions(label)
    if mask is None:
        truth = regions(label, labelled)
    else:
        rows, columns = ((np.arange(SAMPLES_PER_SIDE) + 0.5) * n / SAMPLES_PER_SIDE for n in mask.shape)
        truth = mask[np.ix_(rows.astype(int), columns.astype(int))]
    given_px = label.provenance.get("keypoints_px")
    truth_px = np.array(given_px) if given_px else keypoints_px(label, labelled)
    guess_px = carry_pixels(keypoints_px(prediction, predicted), prediction.view, label.view)
    diagonal_px = np.hypot(label.image.width, label.image.height)
    return {
        "lsun_pixel_error": pixel_error(regions(prediction, predicted), truth),
        "lsun_corner_error": corner_error(guess_px / diagonal_px, truth_px / diagonal_px),
    }


def pixel_error(guess: Ints, truth: Ints) -> float:
    """The share of pixels that disagree under the best one-to-one matching of regions."""
    a, b = (np.unique(mask.ravel(), return_inverse=True)[1] for mask in (guess, truth))
    shared = np.bincount(a * (b.max() + 1) + b, minlength=(a.max() + 1) * (b.max() + 1))
    return 1 + cheapest_matching(-shared.reshape(a.max() + 1, -1).astype(float)) / len(a)


def corner_error(guess: Floats, truth: Floats) -> float:
    """Of points [n, 2] in image diagonals."""
    matched = cheapest_matching(np.linalg.norm(guess[:, None] - truth, axis=-1))
    return (matched + UNMATCHED_CORNER_COST * abs(len(guess) - len(truth))) / max(len(guess), len(truth), 1)


def _rises_m(room: Room) -> Floats:
    return np.asarray(np.subtract([0, room.ceiling_height_m or np.inf], room.camera.height_m))


def regions(room: Room, layout: str) -> Ints:
    """Floor, ceiling and each wall, on a square grid of samples over the image."""
    samples = np.stack(np.meshgrid(*[np.arange(SAMPLES_PER_SIDE)] * 2), axis=-1).astype(float)
    grid = replace(room.view, width=SAMPLES_PER_SIDE, height=SAMPLES_PER_SIDE)
    seen = np.array([wall.kind != "unseen" for wall in room.layouts[layout].walls])
    surfaces = Surfaces(room.layouts[layout].corners, seen, *_rises_m(room))
    return surfaces.trace(room.view.rays(carry_pixels(samples, grid, room.view)))[0]


def keypoints_px(room: Room, name: str) -> Floats:
    """The corners in view, and the points where boundaries and wall edges leave the image."""
    layout, view = room.layouts[name], room.view
    points_px = [np.array(line[end]) for line in (*layout.floor_px, *layout.ceiling_px) for end in (0, -1)]
    azimuth_rad, distance_m = azimuths_of(layout.corners), np.linalg.norm(layout.corners, axis=1)
    seen = np.array([wall.kind != "unseen" for wall in layout.walls])
    joins_walls = distance_m > 1e-6
    for side_rad in (-1e-4, 1e-4):
        depth_m, edge = cast(layout.corners, azimuth_rad + side_rad)
        joins_walls &= (edge >= 0) & seen[edge] & (distance_m < depth_m * 1.01)
    for i in np.flatnonzero(joins_walls):
        foot_rad, head_rad = elevation_of(distance_m[i], _rises_m(room))
        edge_px, inside = view.project(
            rays_from_angles(azimuth_rad[i], np.linspace(foot_rad, head_rad, 2048))
        )
        points_px += list(edge_px[inside][[0, -1]]) if inside.any() else []
    distinct: list[Floats] = []
    for point in points_px:
        if all(
            np.hypot(*(point - other)) > SAME_POINT * np.hypot(view.width, view.height) for other in distinct
        ):
            distinct.append(point)
    return np.array(distinct).reshape(-1, 2)
