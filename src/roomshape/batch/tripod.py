"""One camera height for all the panoramas of a shoot."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from roomshape.estimation.scale import MEASURED, pooled_camera_height, with_camera_height
from roomshape.room import Room

# The fields of a camera that fix a room's scale, and say how sure it is.
Height = dict[str, Any]


def height_of(room: Room) -> Height:
    return room.camera.model_dump(include={"height_m", "height_source", "height_spread"})


def with_height(room: Room, height: Height) -> Room:
    room = with_camera_height(room, height["height_m"], height["height_source"])
    return room.model_copy(update={"camera": room.camera.model_copy(update=height)})


def is_on_tripod(room: Room) -> bool:
    """Photos are taken by hand, and keep their own scale."""
    return room.image.projection == "equirectangular"


def tripod_height(rooms: Iterable[Room]) -> Height | None:
    """From the measured panoramas if there are any, else from every estimate. None without a panorama."""
    heights: list[Height] = []

    def noted(room: Room) -> Room:
        heights.append(height_of(room))
        return room

    panoramas = map(noted, filter(is_on_tripod, rooms))
    if (first := next(panoramas, None)) is None:
        return None
    height_m = round(pooled_camera_height(chain([first], panoramas)), 5)
    sources = {height["height_source"] for height in heights}
    source = next((s for s in MEASURED if s in sources), "assumed" if sources == {"assumed"} else "pooled")
    # Estimates of one home err together, so pooling them claims no more than the surest one does.
    spreads = [height["height_spread"] for height in heights if "height_spread" in height]
    doubt = {"height_spread": min(spreads)} if source == "pooled" and spreads else {}
    return {"height_m": height_m, "height_source": source, **doubt}
