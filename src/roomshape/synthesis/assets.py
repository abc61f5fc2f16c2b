"""The renderer's library: built-in shapes and patterns, plus any folder of textures and meshes.

A file's use is read from words in its path. Files that match no use are left out.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from roomshape.capture import read_image
from roomshape.errors import RoomshapeError
from roomshape.files import cache_folder, replacing
from roomshape.geometry.sphere import Floats, Pixels
from roomshape.synthesis import bvh, patterns, shapes
from roomshape.synthesis.meshes import MESH_SUFFIXES, MESH_USES, read_furniture
from roomshape.synthesis.shading import TEXTURE_PX

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png"}
TEXTURE_USES = {
    "picture": "painting|picture",
    "boards": "woodfloor|planks|parquet|siding|bamboo",
    "wood": "wood|cork",
    "tiles": "tile|terracotta|officeceiling",
    "carpet": "carpet|tatami",
    "fabric": "fabric|leather",
    "stone": "marble|granite|onyx|travertine|terrazzo",
    "brick": "brick",
    "plaster": "plaster|concrete|wallpaper",
    "ground": "grass|rock|ground",
}
PANORAMA_WIDTH_PX = 1024


@dataclass(frozen=True)
class Mesh:
    root: int
    proportions: list[float]
    part_colours: list[list[float]]  # Linear RGB, largest part first.


@dataclass(frozen=True)
class Library:
    nodes: bvh.Table
    triangles: bvh.Table
    textures: Pixels  # [textures, texels of all levels from the largest down, 3]
    outdoors: Pixels  # Level panoramas, for the view from windows and as examples of what is not a room.
    indoors: Pixels  # Level panoramas without labels, from which only the camera is learnt.
    meshes: dict[str, Mesh]
    mesh_uses: dict[str, list[str]]
    texture_uses: dict[str, list[int]]

    def mean_colour(self, texture: int) -> tuple[float, float, float]:
        red, green, blue = self.textures[texture, -1].tolist()
        return (red / 255) ** 2, (green / 255) ** 2, (blue / 255) ** 2


def _use_of(text: str, uses: dict[str, str]) -> str | None:
    return next((use for use, words in uses.items() if re.search(words, text.lower())), None)


def _levels(rgb: Pixels) -> Pixels:
    sides = [TEXTURE_PX >> level for level in range(TEXTURE_PX.bit_length())]
    levels = [cv2.resize(rgb, (side, side), interpolation=cv2.INTER_AREA).reshape(-1, 3) for side in sides]
    return np.concatenate(levels, dtype=np.uint8)


def _panoramas(files: list[Path], folder: Path, word: str) -> Pixels:
    size = PANORAMA_WIDTH_PX, PANORAMA_WIDTH_PX // 2
    chosen = [
        f for f in files if f.suffix.lower() in PICTURE_SUFFIXES and word in f.relative_to(folder).parts
    ]
    resized = [cv2.resize(read_image(file), size, interpolation=cv2.INTER_AREA) for file in chosen]
    return np.array(resized, np.uint8).reshape(-1, size[1], size[0], 3)


def _all_textures(files: list[Path], folder: Path) -> Iterator[tuple[str, Pixels]]:
    for pattern_use, rgb in patterns.built_in_textures():
        yield pattern_use, (rgb * 255).astype(np.uint8)
    # Pictures beside a mesh are its own skins and icons.
    taken = {file.parent for file in files if file.suffix.lower() in MESH_SUFFIXES}
    for file in files:
        path = file.relative_to(folder)
        if file.suffix.lower() in PICTURE_SUFFIXES and file.parent not in taken:
            use = _use_of(path.as_posix(), TEXTURE_USES)
            if {"indoors", "outdoors"} & set(path.parts):
                # Framed photographs, which must be told from windows and mirrors.
                whole = read_image(file, PANORAMA_WIDTH_PX)
                crops = np.array_split(whole[len(whole) // 3 : -len(whole) // 3], 6, axis=1)
                yield from (("picture", crop) for crop in crops[:: 1 if "outdoors" in path.parts else 3])
            elif use:
                yield use, read_image(file, 4 * TEXTURE_PX)


def _all_meshes(files: list[Path]) -> Iterator[tuple[str, str, Floats, Floats, list[list[float]]]]:
    for name, corners in shapes.built_in_shapes():
        yield name, "part", corners, np.zeros(len(corners)), []
    for i, file in enumerate(files):
        if file.suffix.lower() in MESH_SUFFIXES and (use := _use_of(file.stem, MESH_USES)):
            yield f"{file.stem} {i}", use, *read_furniture(file, use)


def _build(files: list[Path], folder: Path, target: Path) -> None:
    meshes: dict[str, object] = {}
    mesh_uses: dict[str, list[str]] = {}
    all_nodes: list[bvh.Table] = []
    all_triangles: list[bvh.Table] = []
    for name, use, corners, parts, colours in _all_meshes(files):
        low, size = corners.min(axis=(0, 1)), np.maximum(np.ptp(corners, axis=(0, 1)), 1e-6)
        corners = ((corners - low) / size - [0.5, 0.5, -1e-3]).astype(np.float32)
        nodes, order = bvh.build_tree(np.hstack([corners.min(axis=1), corners.max(axis=1)]), 4)
        root = sum(map(len, all_nodes))
        nodes[:, 6] += np.where(nodes[:, 7] > 0, sum(map(len, all_triangles)), root)
        a, b, c = corners.transpose(1, 0, 2)
        all_nodes.append(nodes)
        all_triangles.append(np.column_stack([a, b - a, c - a, parts])[order].astype(np.float32))
        meshes[name] = root, (size / size[2]).tolist(), colours
        # A detailed model is worth several plain ones.
        mesh_uses.setdefault(use, []).extend([name] * (4 if len(corners) > 1500 else 1))
    texture_uses: dict[str, list[int]] = {}
    textures: list[Pixels] = []
    for use, rgb in _all_textures(files, folder):
        texture_uses.setdefault(use, []).append(len(textures))
        textures.append(_levels(rgb))
    with replacing(target) as partial, partial.open("wb") as stream:
        np.savez(
            stream,
            nodes=np.concatenate(all_nodes),
            triangles=np.concatenate(all_triangles),
            textures=np.array(textures),
            outdoors=_panoramas(files, folder, "outdoors"),
            indoors=_panoramas(files, folder, "indoors"),
            index=json.dumps([meshes, mesh_uses, texture_uses]),
        )


@cache
def load_library(folder: Path | None = None) -> Library:
    """The built-in library with a folder's files added. It is prepared once and then kept in the cache."""
    if folder is not None and not folder.is_dir():
        raise RoomshapeError(f"{folder}: no such folder of textures and meshes")
    files = sorted(file for file in folder.rglob("*") if file.is_file()) if folder else []
    sources = [Path(__file__).with_name(f"{name}.py") for name in ("assets", "meshes", "patterns", "shapes")]
    stamps = [(str(file.absolute()), file.stat().st_size) for file in files + sources]
    target = cache_folder() / f"library-{hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]}.npz"
    if not target.exists():
        _build(files, folder or Path(), target)
    with np.load(target) as stored:
        meshes, mesh_uses, texture_uses = json.loads(str(stored["index"]))
        tables = {name: stored[name] for name in stored.files if name != "index"}
    meshes = {name: Mesh(*fields) for name, fields in meshes.items()}
    return Library(**tables, meshes=meshes, mesh_uses=mesh_uses, texture_uses=texture_uses)
