"""One indoor panorama or photo in, a measured room out."""

from roomshape.errors import RoomshapeError
from roomshape.room import Room

__all__ = ["Room", "RoomshapeError"]
