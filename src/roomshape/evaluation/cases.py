"""The images that an evaluation shows to a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from roomshape.capture import read_image
from roomshape.datasets import Example
from roomshape.errors import RoomshapeError
from roomshape.evaluation.views import cut_view, random_for, tilt_panorama
from roomshape.geometry.sphere import Pixels
from roomshape.room import Room

MAX_SOURCE_SIDE_PX = 4096


@dataclass(frozen=True)
class Case:
    name: str
    label: Room
    image: Path | Pixels | RoomshapeError  # Pixels carry no metadata. An error says why there is no image.

    @property
    def source(self) -> Path | Pixels:
        if isinstance(self.image, RoomshapeError):
            raise self.image
        return self.image


def cases_of(example: Example, views: int = 0, tilt_deg: float = 0.0, seed: int = 0) -> Iterator[Case]:
    """The example's own image; or, of a whole panorama, `views` photos or one tilted copy."""
    name, label = example
    case = Case(
        name, label, Path(label.image.path) if label.image.path else RoomshapeError("it has no image")
    )
    if not (views or tilt_deg) or not label.view.wraps:
        yield case
        return
    failure = None
    try:
        rgb = read_image(case.source, MAX_SOURCE_SIDE_PX)
    except RoomshapeError as error:
        # Each view still counts, so its label is worked out on a blank panorama.
        failure, rgb = error, np.zeros((32, 64, 3), np.uint8)
    for index in range(max(views, 1)):
        random = random_for(name, index, seed)
        pixels, shot = cut_view(rgb, label, random) if views else tilt_panorama(rgb, label, random, tilt_deg)
        yield Case(f"{name}#{index}" if views else name, shot, failure or pixels)
