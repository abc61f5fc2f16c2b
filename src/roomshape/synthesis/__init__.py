"""Procedural homes and their renderer. Needs the `train` extra."""

from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Pixels
from roomshape.room import Room
from roomshape.synthesis.homes import Home

__all__ = ["Home", "labelled_panorama", "labelled_photo", "labelled_room"]


def labelled_room(seed: int) -> Room:
    """The label of `labelled_panorama(seed)`, without drawing it."""
    return Home(str(seed)).label(View(1024, 512))


def labelled_panorama(seed: int, width: int = 1024) -> tuple[Pixels, Room]:
    picture = Home(str(seed)).panorama(View(width, width // 2))
    return picture.rgb, picture.room


def labelled_photo(seed: int, pixels: int = 640 * 480) -> tuple[Pixels, Room]:
    picture = Home(str(seed)).photo(pixels)
    return picture.rgb, picture.room
