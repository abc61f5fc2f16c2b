"""Building a label from what other formats store."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from pydantic import ValidationError

from roomshape.capture import image_size
from roomshape.errors import RoomshapeError
from roomshape.geometry.camera import View
from roomshape.geometry.polygons import edge_lengths
from roomshape.geometry.sphere import Floats
from roomshape.room import ASSUMED_CAMERA_HEIGHT_M, Camera, ImageInfo, Layout, Room

# The size at which other formats count pixels, and that of a label without an image.
USUAL_VIEW = View(1024, 512)


@contextmanager
def reading_label() -> Iterator[None]:
    """Turn whatever a malformed file raises into one line."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"][:1])
        raise RoomshapeError(where + first["msg"].removeprefix("Value error, ")) from error
    except KeyError as error:
        raise RoomshapeError(f"the field {error} is missing") from error
    except OSError as error:
        raise RoomshapeError(error.strerror or str(error)) from error
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError, BadZipFile) as error:
        raise RoomshapeError(f"malformed label ({error})") from error


def panorama_view(image: Path | None) -> View:
    """The level view of a whole panorama, from the image's header."""
    if image is None:
        return USUAL_VIEW
    try:
        return View(*image_size(image))
    except RoomshapeError:
        return USUAL_VIEW  # The label is sound; the image fails, by name, where it is used.


def panorama_label(
    polygons: Mapping[str, Floats],
    ratio: float,
    image: Path | None,
    camera_height_m: float | None = None,
    **fields: Any,
) -> Room:
    """A level panorama's label, without pixel boundaries. Polygons and `ratio` are in camera heights."""
    if not ratio > 0:
        raise RoomshapeError("the ceiling is not above the camera")
    height_m = camera_height_m or ASSUMED_CAMERA_HEIGHT_M
    view = panorama_view(image)
    return Room(
        image=ImageInfo(path=image and str(image.absolute()), width=view.width, height=view.height),
        camera=Camera(height_m=height_m, height_source="given" if camera_height_m else "assumed"),
        ceiling_height_m=height_m * (1 + ratio),
        layouts={name: layout_through(corners * height_m) for name, corners in polygons.items()},
        **fields,
    )


def layout_through(corners_m: Floats, **fields: Any) -> Layout:
    """A layout without repeated points, such as the first one written again to close the ring."""
    if not np.isfinite(corners_m).all():
        raise RoomshapeError("a corner is not a finite number")
    distinct_m = corners_m[edge_lengths(corners_m) > 1e-9]
    if len(distinct_m) < 3:
        raise RoomshapeError(f"a room needs three corners or more, not {len(distinct_m)}")
    return Layout.from_corners(distinct_m, **fields)


def clockwise_from_seam(room: Room, layout: str | None) -> Floats:
    """Corners in camera heights, ordered as other formats do: rightwards, from the leftmost."""
    corners = room.layout(layout).corners[::-1] / room.camera.height_m
    return np.roll(corners, -int(np.arctan2(*corners.T).argmin()), axis=0)
