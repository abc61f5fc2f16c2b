"""MatterportLayout's JSON labels, with Bi-Layout's enclosed labels beside them."""

import json
import zipfile
from collections.abc import Iterator
from functools import partial
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import numpy as np

from roomshape.datasets.dataset import Entry
from roomshape.datasets.folders import by_name, child, children, images_in, is_clutter, walk
from roomshape.datasets.labels import clockwise_from_seam, panorama_label
from roomshape.datasets.text import read_json, read_pairs
from roomshape.errors import RoomshapeError
from roomshape.geometry.camera import View
from roomshape.geometry.polygons import edge_lengths, edge_vectors
from roomshape.geometry.prisms import on_plane, rays_to
from roomshape.geometry.sphere import Floats
from roomshape.room import ASSUMED_CAMERA_HEIGHT_M, Room

RELABELLED_FOLDER = "all_mix_labels_in_uv_v2"
_UNIT_VIEW = View(1, 1)  # Its pixels are (u, v) less one half.


def recognises(folder: Path) -> bool:
    if child(folder, "label_data", "label_data.zip"):
        return True
    first = next(walk(child(folder, "label"), {".json"}), None)
    loose = any(path.name.casefold().endswith("_label.json") for path in children(folder))
    return loose or (first is not None and (child(folder, "split", "image") is not None or _is_label(first)))


def _is_label(path: Path) -> bool:
    try:
        return "layoutPoints" in read_json(path)
    except (RoomshapeError, TypeError):
        return False


def entries(folder: Path, split: str | None) -> Iterator[Entry]:
    images = images_in(child(folder, "image", "img", "images") or folder)
    relabelled = {n.casefold(): p for n, p in by_name(child(folder, RELABELLED_FOLDER), {".txt"}).items()}
    for stem, path in _label_files(child(folder, "label", "label_data", "label_data.zip") or folder):
        name = stem[: -len("_label")] if stem.casefold().endswith("_label") else stem
        key = name.casefold()
        yield Entry(name, partial(read_label, path, images.get(key), relabelled.get(key)))


def _label_files(source: Path) -> Iterator[tuple[str, Traversable]]:
    if source.is_dir():
        yield from by_name(source, {".json"}).items()
        return
    with zipfile.ZipFile(source) as archive:
        for member in map(Path, archive.namelist()):
            if member.suffix.lower() == ".json" and not any(map(is_clutter, member.parts)):
                yield member.stem, zipfile.Path(archive, member.as_posix())


def read_label(path: Traversable, image: Path | None = None, relabelled: Path | None = None) -> Room:
    return label_from_record(read_json(path), image, _read_floor_uv(relabelled) if relabelled else None)


def label_from_record(record: Any, image: Path | None = None, enclosed: Floats | None = None) -> Room:
    """Also reads LGT-Net's output. `cameraHeight` is a normalisation there, so the scale is assumed."""
    camera_height = float(record["cameraHeight"])
    if not camera_height > 0:
        raise RoomshapeError("cameraHeight is not positive")
    xyz = np.array([point["xyz"] for point in record["layoutPoints"]["points"]], float)
    order = [int(wall["pointsIdx"][0]) for wall in record.get("layoutWalls", {}).get("walls", [])]
    corners = (xyz[order] if order else xyz)[:, [0, 2]] * [1, -1] / camera_height
    polygons = {record.get("layoutType", "extended"): corners}
    if enclosed is not None:
        polygons = {"enclosed": enclosed, "extended": corners}
    return panorama_label(polygons, float(record["layoutHeight"]) / camera_height - 1, image)


def _read_floor_uv(path: Path) -> Floats:
    uv = read_pairs(path)
    if not ((uv >= [0, 0.5]) & (uv <= 1)).all():
        raise RoomshapeError(f"{path.name}: floor points need u from 0 to 1 and v from 0.5 to 1")
    return on_plane(_UNIT_VIEW.rays(uv - 0.5), -1.0)


def _floor_uv(corners: Floats) -> Floats:
    return _UNIT_VIEW.project(rays_to(corners, -1.0))[0] + 0.5


def floor_uv_text(room: Room, layout: str) -> str:
    return "".join(f"{u:.10f} {v:.10f}\n" for u, v in _floor_uv(clockwise_from_seam(room, layout)))


def label_text(room: Room, layout: str, ratio: float) -> str:
    corners = clockwise_from_seam(room, layout)
    xz = corners * [1, -1] * ASSUMED_CAMERA_HEIGHT_M
    widths = edge_lengths(xz)
    normals = edge_vectors(xz)[:, ::-1] * [1, -1] / np.maximum(widths, 1e-12)[:, None]
    points = [
        {"coords": [u, 0.5], "id": i, "xyz": [x, 0.0, z]}
        for i, ((x, z), (u, _)) in enumerate(zip(xz.tolist(), _floor_uv(corners).tolist(), strict=True))
    ]
    walls = [
        {
            "id": i,
            "normal": [a, 0.0, c],
            "planeEquation": [a, 0.0, c, -float(xz[i] @ [a, c])],
            "pointsIdx": [i, (i + 1) % len(xz)],
            "width": float(widths[i]),
        }
        for i, (a, c) in enumerate(normals.tolist())
    ]
    record = {
        "cameraHeight": ASSUMED_CAMERA_HEIGHT_M,
        "layoutHeight": ASSUMED_CAMERA_HEIGHT_M * (1 + ratio),
        "layoutObj2ds": {"num": 0, "obj2ds": []},
        "layoutPoints": {"num": len(points), "points": points},
        "layoutWalls": {"num": len(walls), "walls": walls},
        "panoId": "nothing",
        # Our own key, which other readers ignore: without it the label would read back as extended.
        **({} if layout == "extended" else {"layoutType": layout}),
    }
    return json.dumps(record, indent=4) + "\n"
