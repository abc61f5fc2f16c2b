"""What a network makes of a whole image before its camera is known."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from roomshape.geometry.sphere import Floats, Pixels


@dataclass(frozen=True)
class Judgement:
    room_photo: float  # These three probabilities sum to 1.
    room_panorama: float
    outdoors: float
    camera_mean: Floats  # Pitch (rad), roll (rad), ln(focal length / image diagonal).
    camera_std: Floats

    @classmethod
    def from_outputs(cls, scene_logits: Floats, camera: Floats) -> Self:
        """From the network's `scene` [3] and `camera` [3, 2] outputs for one image."""
        odds = np.exp(scene_logits - scene_logits.max())
        photo, panorama, outdoors = (odds / odds.sum()).tolist()
        return cls(photo, panorama, outdoors, camera[:, 0].astype(float), np.exp(camera[:, 1].astype(float)))


# Takes the image in its true proportions, and runs the network on `canvas.squashed` of it.
Judge = Callable[[Pixels], Judgement]
