"""Refusing images that cannot show a room."""

from pathlib import Path

import cv2
import numpy as np

from roomshape.capture.decode import Picture, naming
from roomshape.errors import RoomshapeError
from roomshape.geometry.sphere import Floats, Pixels

MIN_SIDE_PX = 32
MAX_ASPECT = 20
MIN_DETAIL = 1.0  # Grey levels.
OUTDOORS_PROBABILITY = 0.8


def thumbnail(rgb: Pixels) -> Floats:
    """Brightness at 128×64, whatever the proportions: small enough that sensor noise averages out."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.asarray(cv2.resize(grey, (128, 64), interpolation=cv2.INTER_AREA), np.float32)


def refuse_unusable(picture: Picture) -> None:
    """Raise for a tiny image, a blank frame or unstitched fisheye circles."""
    short_px, long_px = sorted((picture.width, picture.height))
    if short_px < MIN_SIDE_PX or long_px > MAX_ASPECT * short_px:
        raise RoomshapeError(f"{picture.width}×{picture.height} pixels is too small or narrow to show a room")
    small = thumbnail(picture.rgb)
    detail = np.abs(small - cv2.blur(small, (5, 5)))[2:-2, 2:-2]
    if np.percentile(detail, 99.7) < MIN_DETAIL:
        raise RoomshapeError("the image is blank")
    aspect = picture.width / picture.height
    # Video frames keep their circles at the top, with a black band below.
    if 1.7 < aspect < 2.2 and any(_has_circles(small, aspect, 2, at_top) for at_top in (False, True)):
        raise RoomshapeError(
            "this is an unstitched dual fisheye: export it as a 360° panorama with the camera's own app"
        )
    if _has_circles(small, aspect, 1, at_top=False):
        raise RoomshapeError("this is a circular fisheye image, not an ordinary photo or a 360° panorama")


def refuse_outdoors(probability: float, path: Path | None = None) -> None:
    """Raise if the network's probability of `outdoors` leaves little doubt."""
    with naming(path):
        if probability > OUTDOORS_PROBABILITY:
            raise RoomshapeError("this looks like an outdoor scene, not a room")


def _has_circles(small: Floats, aspect: float, count: int, at_top: bool) -> bool:
    """Whether circles side by side are lit and their surround dark, in the same rows.

    A panorama's black poles or a photo's black bars darken whole rows or columns, and so do not pass.
    """
    rows, columns = small.shape
    radius = min(aspect / count, 1) / 2  # In image heights.
    x = ((np.arange(columns) + 0.5) / columns * count % 1 - 0.5) * aspect / count / radius
    y = ((np.arange(rows)[:, None] + 0.5) / rows - (radius if at_top else 0.5)) / radius
    distance = np.hypot(x, y)
    band = (np.abs(y) > 0.5) & (np.abs(y) < 0.85) & (np.abs(x) < 1)
    inside, outside = small[band & (distance < 0.88)], small[band & (distance > 1.08)]
    if not inside.size or not outside.size:
        return False
    dark = min(40.0, 0.35 * float(np.median(inside)))
    return bool((outside < dark).mean() > 0.9 and (inside < dark).mean() < 0.3)
