"""Small data sets in other people's formats, written from their descriptions and not by our writers."""

import json

import numpy as np
from PIL import Image
from rooms import ENCLOSED_M

CAMERA_M, CEILING_M = 1.45, 2.6
RATIO = CEILING_M / CAMERA_M - 1
CORNERS = ENCLOSED_M / CAMERA_M


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps(content) if isinstance(content, dict) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_image(path, size=(1024, 512)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, (120, 110, 100)).save(path)
    return path


def corner_pixels(corners=CORNERS, ratio=RATIO, width=1024):
    """Ceiling then floor pixel of each corner, clockwise."""
    rows = []
    for x, y in corners[::-1]:
        column = width * (np.arctan2(x, y) / (2 * np.pi) + 0.5) - 0.5
        for drop in (-ratio, 1):
            rows.append((column, width / 2 * (np.arctan(drop / np.hypot(x, y)) / np.pi + 0.5) - 0.5))
    return np.array(rows)


def corner_text(corners=CORNERS, ratio=RATIO, width=1024):
    return "".join(f"{x:.4f} {y:.4f}\n" for x, y in corner_pixels(corners, ratio, width))


def horizonnet_folder(folder, names=("a",), corners=CORNERS):
    for name in names:
        write(folder / "label_cor" / f"{name}.txt", corner_text(corners))
        write_image(folder / "img" / f"{name}.jpg")
    return folder


def matterport_record(corners=CORNERS, ratio=RATIO):
    points = [{"xyz": [1.6 * x, 0.3, -1.6 * y], "id": 0} for x, y in corners[::-1]]
    walls = [{"pointsIdx": [i, (i + 1) % len(points)]} for i in range(len(points))]
    return {
        "cameraHeight": 1.6,
        "layoutHeight": 1.6 * (1 + ratio),
        "layoutPoints": {"num": len(points), "points": points},
        "layoutWalls": {"num": len(walls), "walls": walls},
    }


def assert_same_room(room, layout=None, corners=CORNERS, ratio=RATIO, tolerance=1e-4):
    read = room.layout(layout).corners / room.camera.height_m
    start = np.linalg.norm(read - corners[0], axis=1).argmin()
    np.testing.assert_allclose(np.roll(read, -start, axis=0), corners, atol=tolerance)
    np.testing.assert_allclose(room.ceiling_height_m / room.camera.height_m - 1, ratio, atol=tolerance)
