"""Reduced copies of pictures for the browser: upright, in a format it shows, and without their metadata."""

from functools import lru_cache
from pathlib import Path

import cv2

from roomshape.capture import read_image
from roomshape.geometry.sphere import Pixels

VIEW_SIDE_PX, THUMBNAIL_SIDE_PX = 2560, 192


def view_pixels(path: Path) -> Pixels:
    return _view_pixels(path, path.stat().st_mtime_ns)


def view_jpeg(path: Path) -> bytes:
    return _jpeg(view_pixels(path))


def thumbnail_jpeg(path: Path) -> bytes:
    return _thumbnail_jpeg(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=3)
def _view_pixels(path: Path, _modified_ns: int) -> Pixels:
    """Kept, because the 3D view is textured anew after every edit."""
    return read_image(path, VIEW_SIDE_PX)


@lru_cache(maxsize=1024)
def _thumbnail_jpeg(path: Path, _modified_ns: int) -> bytes:
    return _jpeg(read_image(path, THUMBNAIL_SIDE_PX))


def _jpeg(rgb: Pixels) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])[
        1
    ].tobytes()
