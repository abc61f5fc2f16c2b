"""Furniture models from files: simplified, split into coloured parts, and turned to face +y."""

from pathlib import Path
from typing import Any

import numpy as np

from roomshape.errors import RoomshapeError
from roomshape.geometry.sphere import Floats

MESH_SUFFIXES = {".obj", ".glb"}
MAX_TRIANGLES = 4000
MAX_PARTS = 6
# The first use whose words are in the file's name wins.
MESH_USES = {
    "fan": "ceilingfan",
    "thing": "plantsmall|littleplant|orchid|cactus|books$|book_set|radio|laptop|speaker|teddy|desklamp|lamp2"
    "|blender|coffeem|coffeeb|kitchenaid|microwave|toaster|tablefan|handbag|frame_standing|computerscreen"
    "|flacon|beerglass|yogurtbottle|cosmeticspot|lantern$|woodtoy|knifestand|briefcase|headphones|book_single",
    "nightstand": "bedside|cabinetbed|sidetable$|cabinet_small",
    "bed": "^bed",
    "armchair": "armchair|loungechair$|loungedesignchair",
    "sofa": "sofa(?!ottoman)|couch",
    "chair": "^(?!relax|deck|folding).*chair|silla|thonet|stool",
    "table": "^table(?!_foot)|oaktable|pooltable",
    "desk": "desk$",
    "wardrobe": "wardrobe|cupboard|bookcase(closed|open|$)|highcabinet|verticalshelves|televisioncabinet"
    "|glassdoorcabinet",
    "dresser": "cabinettelevision|cabinet_medium|drawerscabinet|sidetabledrawers|^shelves|vanity",
    "fridge": "fridge|refrigerator|washerdryer",
    "appliance": "stove(electric)?$|washer$|dryer$|lowercabinet|kitchensink|sinkcabinet",
    "plant": "plant$|augalas",
    "radiator": "radiator",
    "toilet": "^toilet(square|sunit)?$|bidet",
    "basin": "washbasin|bathroomsink",
    "bath": "bathtub",
    "shower": "showerstall|showerround",
    "stairs": "staircase",
    "clutter": "box(closed|open)?$|crate|barrel|trashcan|dustbin|guitar|caballito"
    "|coatrackstanding|bench|piano|rockingbed|riggedfan|ottoman|foldingchair|relaxchair|televisionvintage",
}


def _part(mesh: Any, budget: int) -> tuple[Floats, Floats]:
    """One material's triangles and mean display colour."""
    import trimesh

    material = getattr(mesh.visual, "material", None)
    if material is not None and hasattr(material, "to_simple"):
        material = material.to_simple()
    colour = np.array(material.main_color if material is not None else mesh.visual.main_color)[:3]
    picture = getattr(material, "image", None)
    if picture is not None and min(picture.size) > 2:
        colour = np.array(picture.convert("RGB").reduce(max(1, min(picture.size) // 8))).mean(axis=(0, 1))
    welded: Any = trimesh.Trimesh(mesh.vertices, mesh.faces)
    if len(welded.faces) > budget:
        welded = welded.simplify_quadric_decimation(face_count=budget)
    return np.array(welded.triangles), colour / 255


def read_furniture(path: Path, use: str) -> tuple[Floats, Floats, list[list[float]]]:
    """Triangles [n, 3, 3] with z up, each one's part, and the parts' linear colours."""
    import trimesh

    try:
        loaded: Any = trimesh.load_scene(path).dump()
    except (OSError, ValueError, IndexError) as error:
        raise RoomshapeError(f"{path}: not a readable mesh ({error})") from error
    pieces = sorted((m for m in loaded if len(getattr(m, "faces", ()))), key=lambda mesh: -mesh.area)
    if not pieces:
        raise RoomshapeError(f"{path}: holds no faces")
    share = MAX_TRIANGLES / sum(len(mesh.faces) for mesh in pieces)
    parts = [_part(mesh, max(200, round(len(mesh.faces) * share))) for mesh in pieces]
    # Files have y up and their front towards +z.
    corners = np.concatenate([triangles for triangles, _ in parts])[..., [0, 2, 1]]
    index = np.repeat(np.minimum(np.arange(len(parts)), MAX_PARTS - 1), [len(t) for t, _ in parts])
    centres = (corners.mean(axis=1) - corners.min(axis=(0, 1))) / (np.ptp(corners, axis=(0, 1)) + 1e-9) - 0.5
    if use in ("bed", "armchair", "sofa", "chair", "toilet", "basin"):
        top = centres[centres[:, 2] >= np.quantile(centres[:, 2], 0.85)]
        back_x, back_y = top[:, :2].mean(axis=0)
        if abs(back_x) > max(2 * abs(back_y), 0.2):
            corners, back_y = corners[..., [1, 0, 2]], back_x
    else:
        back_y = -centres[:, 1].mean()  # Handles and panels put most triangles at the front.
    corners[..., 1] *= -1 if back_y > 0 else 1
    return corners, index.astype(float), [(colour**2.2).tolist() for _, colour in parts[:MAX_PARTS]]
