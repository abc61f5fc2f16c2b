"""Telling images that cannot show a room."""

from roomshape.errors import RoomshapeError

OUTDOORS_PROBABILITY = 0.9


def refuse_outdoors(probability: float, path: object = None) -> None:
    """Raise if the network's probability of `outdoors` leaves little doubt."""
    if probability > OUTDOORS_PROBABILITY:
        raise RoomshapeError(f"{f'{path}: ' if path else ''}this looks like an outdoor scene, not a room")
