"""The Zillow Indoor Dataset: `layout_raw` is enclosed and `layout_visible` is extended."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from roomshape.datasets.dataset import Entry
from roomshape.datasets.folders import SPLIT_SPELLINGS, child, children
from roomshape.datasets.labels import panorama_label, reading_label
from roomshape.datasets.text import read_json
from roomshape.errors import RoomshapeError
from roomshape.geometry.occlusion import visible_corners
from roomshape.geometry.sphere import Floats
from roomshape.room import ASSUMED_CAMERA_HEIGHT_M, Fixture, Opening, Room

DATA_FILE = "zind_data.json"
LAYOUT_KEYS = {"enclosed": "layout_raw", "extended": "layout_visible"}
CAMERA_MARGIN = 0.01 / ASSUMED_CAMERA_HEIGHT_M  # Bi-Layout's filter, in camera heights.


def _homes(folder: Path) -> Iterator[tuple[str, Path]]:
    for home in (folder, *children(folder)):
        if data := child(home, DATA_FILE):
            yield home.absolute().name, data


def recognises(folder: Path) -> bool:
    return next(_homes(folder), None) is not None


def _partition(folder: Path) -> dict[str, set[str]]:
    path = child(folder, "zind_partition.json")
    record = read_json(path) if path else {}
    return {
        split: {str(home).zfill(4) for home in record[split]} for split in SPLIT_SPELLINGS if split in record
    }


def splits(folder: Path) -> list[str]:
    return list(_partition(folder))


def _simplicity(folder: Path) -> dict[str, bool]:
    path = child(folder, "room_shape_simplicity_labels.json")
    keys = ((key.split("_"), simple) for key, simple in (read_json(path) if path else {}).items())
    return {"_".join([parts[0], *parts[-2:]]): bool(simple) for parts, simple in keys}


def entries(folder: Path, split: str | None) -> Iterator[Entry]:
    wanted, simplicity = _partition(folder)[split] if split else None, _simplicity(folder)
    for home, data in _homes(folder):
        if wanted is not None and home.zfill(4) not in wanted:
            continue
        try:
            with reading_label():
                panoramas = list(_panoramas(read_json(data)))
        except RoomshapeError as error:
            yield Entry.unreadable(home, str(error))
            continue
        for key, record, metres_per_plan_unit in panoramas:
            name = f"{home}_{key}"
            yield Entry(
                name, partial(_label, record, data.parent, metres_per_plan_unit, simplicity.get(name))
            )


def _panoramas(home: Any) -> Iterator[tuple[str, Any, float | None]]:
    scales = home.get("scale_meters_per_coordinate") or {}
    for floor, complete_rooms in home["merger"].items():
        for partial_rooms in complete_rooms.values():
            for panoramas in partial_rooms.values():
                yield from ((key, record, scales.get(floor)) for key, record in panoramas.items())


def _label(record: Any, home: Path, metres_per_plan_unit: float | None, simple: bool | None) -> Room:
    unit = float(record["camera_height"])
    ratio = float(record["ceiling_height"]) / unit - 1
    polygons = {}
    for name, key in LAYOUT_KEYS.items():
        if not record.get(key):
            raise RoomshapeError(f"it has no {key}")
        polygons[name] = _to_plan(record[key]["vertices"], unit)
        shape, camera = shapely.Polygon(polygons[name]), shapely.Point(0, 0)
        if shape.is_valid and not (
            shape.contains(camera) and shape.exterior.distance(camera) > CAMERA_MARGIN
        ):
            raise RoomshapeError(f"the camera is not inside its {key}")
    true_height_m = None
    if metres_per_plan_unit:
        true_height_m = (
            unit * float(record["floor_plan_transformation"]["scale"]) * float(metres_per_plan_unit)
        )
    height_m = true_height_m or ASSUMED_CAMERA_HEIGHT_M

    def spans(key: str) -> list[dict[str, Any]]:
        triples = np.array(record["layout_raw"].get(key) or [], float).reshape(-1, 3, 2)
        return [
            {
                "ends_m": (_to_plan(triple[:2], unit) * height_m).tolist(),
                "bottom_m": max(0.0, (1 + triple[2, 0] / unit) * height_m),
                "top_m": (1 + triple[2, 1] / unit) * height_m,
            }
            for triple in triples
        ]

    if simple is None:
        hidden = ~visible_corners(polygons["enclosed"])
        simple = not (hidden & np.roll(hidden, 1)).any()
    return panorama_label(
        polygons,
        ratio,
        home / record["image_path"],
        true_height_m,
        doors=[Fixture(**span) for span in spans("doors")],
        windows=[Fixture(**span) for span in spans("windows")],
        openings=[Opening(ends_m=span["ends_m"]) for span in spans("openings")],
        provenance={"simple": simple},
    )


def _to_plan(vertices: Any, camera_height: float) -> Floats:
    return np.asarray(np.array(vertices, float) * [-1, 1] / camera_height)
