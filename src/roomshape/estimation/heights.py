"""The camera and ceiling heights that turn a fit, which is in camera heights, into metres."""

from collections.abc import Sequence
from dataclasses import dataclass

from roomshape.errors import RoomshapeError
from roomshape.estimation import scale
from roomshape.estimation.contract import CEILING, FLOOR
from roomshape.geometry.sphere import Bools
from roomshape.room import ASSUMED_CAMERA_HEIGHT_M


@dataclass(frozen=True)
class Known:
    """What the user measured: at most one of the two."""

    camera_m: float | None = None
    ceiling_m: float | None = None

    def __post_init__(self) -> None:
        if self.camera_m is not None and self.ceiling_m is not None:
            raise RoomshapeError("give the camera height or the ceiling height, not both")
        for length_m, what in (self.camera_m, "camera height"), (self.ceiling_m, "ceiling height"):
            if length_m is not None:
                scale.checked(length_m, what)

    def ratio(self, used: Bools) -> float | None:
        """The ceiling ratio to assume where the image cannot show it."""
        if used.all():
            return None
        camera_m, ceiling_m = scale.completed_heights(self.camera_m, self.ceiling_m)
        return ceiling_m / camera_m - 1

    def camera(
        self, used: Bools, ratio: float, door_heads: Sequence[float], log_height: tuple[float, float] | None
    ) -> tuple[float, str, float | None]:
        """The camera's height in metres, its source, and the spread of an estimate."""
        if not used[FLOOR]:
            return scale.completed_heights(self.camera_m, self.ceiling_m)[0], "assumed_ceiling", None
        if self.camera_m is not None:
            return self.camera_m, "given", None
        if self.ceiling_m is not None and used[CEILING]:
            return self.ceiling_m / (1 + ratio), "ceiling", None
        if log_height is None and not door_heads and not used[CEILING]:
            return ASSUMED_CAMERA_HEIGHT_M, "assumed", None
        height_m, spread = scale.estimated_camera(ratio if used[CEILING] else None, door_heads, log_height)
        return height_m, "estimated", spread
