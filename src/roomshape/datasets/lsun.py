"""LSUN's room layouts: photos with corner points and no camera.

A label keeps its boundaries as drawn. Its polygon stands on a camera fitted to those points, which makes
wall edges upright and neighbouring walls square.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from roomshape.datasets.dataset import Entry
from roomshape.datasets.folders import by_name, child, images_in
from roomshape.datasets.labels import layout_through
from roomshape.errors import RoomshapeError
from roomshape.geometry.camera import View
from roomshape.geometry.polygons import azimuths_of, cross
from roomshape.geometry.prisms import on_plane
from roomshape.geometry.sphere import Floats, Ints
from roomshape.room import ASSUMED_CAMERA_HEIGHT_M, Camera, ImageInfo, Point, Room, Wall

SPLIT_FILES = {"train": "training.mat", "val": "validation.mat"}
# For each room type: the ceiling and floor polylines and the wall-wall edges, by point numbers from 1.
ROOM_TYPES: dict[int, tuple[list[int], list[int], list[tuple[int, int]]]] = {
    0: ([2, 1, 7, 8], [4, 3, 5, 6], [(1, 3), (7, 5)]),
    1: ([], [3, 1, 4, 6], [(2, 1), (5, 4)]),
    2: ([2, 1, 4, 5], [], [(1, 3), (4, 6)]),
    3: ([2, 1, 4], [], [(1, 3)]),
    4: ([], [2, 1, 4], [(3, 1)]),
    5: ([2, 1, 3], [5, 4, 6], [(1, 4)]),
    6: ([1, 2], [3, 4], []),
    8: ([1, 2], [], []),
    9: ([], [1, 2], []),
}
ASSUMED_RATIO = 0.6  # Gives a ceiling-only label a size; no score depends on it.
USUAL_CAMERA_DEG, CAMERA_SPREAD_DEG = np.array([65.0, 0.0, 0.0]), np.array([20.0, 15.0, 3.0])
CLICK_ERROR_RAD = 0.01


def splits(folder: Path) -> list[str]:
    return [split for split, name in SPLIT_FILES.items() if child(folder, name)]


def recognises(folder: Path) -> bool:
    return bool(splits(folder))


def _read_matlab(path: Path, variable: str) -> Any:
    try:
        from scipy.io import loadmat
        from scipy.io.matlab import MatReadError
    except ModuleNotFoundError as error:
        raise RoomshapeError("LSUN's .mat files need SciPy; install it with: pip install scipy") from error
    try:
        return loadmat(path, simplify_cells=True)[variable]
    except (MatReadError, NotImplementedError, OSError, ValueError, IndexError, KeyError) as error:
        raise RoomshapeError(f"{path}: not a MATLAB 5 file holding {variable!r}") from error


def read_regions(label: Room) -> Ints | None:
    """The label's own mask of numbered regions, where it came with one."""
    path = label.provenance.get("regions_path")
    return np.asarray(_read_matlab(Path(path), "layout"), int) if path and Path(path).is_file() else None


def entries(folder: Path, split: str | None) -> Iterator[Entry]:
    images = images_in(child(folder, "images"))
    masks = by_name(child(folder, "layout_seg"), {".mat"})
    for name in [SPLIT_FILES[split]] if split else SPLIT_FILES.values():
        if path := child(folder, name):
            records = _read_matlab(path, Path(name).stem)
            for record in [records] if isinstance(records, dict) else records:
                stem = str(record["image"])
                yield Entry(stem, partial(_label, record, images.get(stem.casefold()), masks.get(stem)))


def _label(record: Any, image: Path | None, mask: Path | None) -> Room:
    kind = int(record["type"])
    if kind not in ROOM_TYPES:
        raise RoomshapeError(f"room type {kind} shows no floor or ceiling boundary")
    points_px = np.array(record["point"], float).reshape(-1, 2) - 1
    if kind == 1 and points_px[1, 1] > points_px[2, 1]:
        points_px[[1, 2]] = points_px[[2, 1]]  # A known slip: the wall edge's top and the floor's end.
    ceiling, floor, edges = (np.array(numbers, int) - 1 for numbers in ROOM_TYPES[kind])
    height, width = map(int, record["resolution"])
    view = _fit_camera(width, height, points_px, ceiling, floor, edges.reshape(-1, 2))

    rays = view.rays(points_px)
    below, above = on_plane(rays[floor], -1.0), on_plane(rays[ceiling], 1.0)
    both = len(below) and len(above)
    ratio = float(np.mean(_wall_distances(below) / _wall_distances(above))) if both else ASSUMED_RATIO
    corners = np.vstack([below if len(below) else above * ratio, [0, 0]])
    walls = [Wall(kind="wall" if i < len(corners) - 2 else "unseen") for i in range(len(corners))]
    layout = layout_through(
        corners * ASSUMED_CAMERA_HEIGHT_M,
        walls=walls,
        complete=False,
        floor_px=_dense(points_px[floor]),
        ceiling_px=_dense(points_px[ceiling]),
    )
    path = image and str(image.absolute())
    return Room(
        image=ImageInfo(path=path, width=width, height=height, projection="perspective"),
        camera=Camera(hfov_deg=view.hfov_deg, pitch_deg=view.pitch_deg, roll_deg=view.roll_deg),
        ceiling_height_m=ASSUMED_CAMERA_HEIGHT_M * (1 + ratio) if len(above) else None,
        layouts={"enclosed": layout},
        provenance={"keypoints_px": points_px.tolist(), "regions_path": mask and str(mask.absolute())},
    )


def _wall_distances(line: Floats) -> Floats:
    return np.asarray(np.abs(cross(line[:-1], line[1:])) / np.linalg.norm(np.diff(line, axis=0), axis=1))


def _dense(line_px: Floats, steps: int = 32) -> list[list[Point]]:
    if not len(line_px):
        return []
    pieces = [np.linspace(start, end, steps, endpoint=False) for start, end in pairwise(line_px)]
    return [[(x, y) for x, y in np.vstack([*pieces, line_px[-1:]]).round(2).tolist()]]


def _fit_camera(width: int, height: int, points_px: Floats, ceiling: Ints, floor: Ints, edges: Ints) -> View:
    from scipy.optimize import least_squares

    def view_of(angles_deg: Floats) -> View:
        return View(width, height, "perspective", *angles_deg.tolist())

    def misfit(angles_deg: Floats) -> Floats:
        rays = view_of(angles_deg).rays(points_px)
        # A level line's heading is that of the plane through it and the camera.
        above, below = (azimuths_of(np.cross(rays[n[:-1]], rays[n[1:]])) for n in (ceiling, floor))
        errors_rad: list[Floats] = [
            np.diff(azimuths_of(rays[edges]), axis=1).ravel(),
            np.cos(np.diff(above)) / 3,
            np.cos(np.diff(below)) / 3,
            np.sin(above - below) / 3 if len(above) == len(below) else np.empty(0),
            np.minimum(rays[ceiling, 2] - 0.05, 0),
            np.maximum(rays[floor, 2] + 0.05, 0),
        ]
        prior = (angles_deg - USUAL_CAMERA_DEG) / CAMERA_SPREAD_DEG
        return np.concatenate([np.concatenate(errors_rad) / CLICK_ERROR_RAD, prior])

    return view_of(
        least_squares(misfit, USUAL_CAMERA_DEG, bounds=([15, -60, -30], [140, 60, 30]), ftol=1e-3).x
    )
