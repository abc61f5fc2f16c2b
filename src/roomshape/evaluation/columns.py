"""Which of a whole panorama's 1024 columns hold a door, a window or an opening."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roomshape.evaluation.frames import carry_rays, prism_of
from roomshape.evaluation.iou import METRIC_GRID
from roomshape.evaluation.panorama_metrics import boundary_rows
from roomshape.geometry.camera import View
from roomshape.geometry.polygons import azimuths_of, cast, points_at, ray_crossings
from roomshape.geometry.prisms import rays_to
from roomshape.geometry.sphere import Bools
from roomshape.room import Fixture, Room

# Bi-Layout's rule: rows, of 512, by which the two floor boundaries must differ.
LABEL_AMBIGUITY_ROWS, PREDICTED_AMBIGUITY_ROWS = 2, 10
BEHIND_WALL_M = 0.4  # A door or window this far behind the nearest wall is hidden by it.


class Counts(NamedTuple):
    agreed: int
    predicted: int
    labelled: int


def column_counts(prediction: Room | None, label: Room) -> dict[str, Counts]:
    view, nothing = label.view, np.zeros(METRIC_GRID.width, bool)
    masks = {
        kind: (
            fixture_columns(prediction, getattr(prediction, kind), view) if prediction else nothing,
            fixture_columns(label, getattr(label, kind), view),
        )
        for kind in ("doors", "windows")
    }
    if _has_both(label):
        guess = nothing
        if prediction and _has_both(prediction):
            guess = ambiguous_columns(prediction, view, PREDICTED_AMBIGUITY_ROWS)
        masks["openings"] = guess, ambiguous_columns(label, view, LABEL_AMBIGUITY_ROWS)
    return {kind: Counts(int((a & b).sum()), int(a.sum()), int(b.sum())) for kind, (a, b) in masks.items()}


def _has_both(room: Room) -> bool:
    return {"enclosed", "extended"} <= room.layouts.keys()


def ambiguous_columns(room: Room, view: View, rows: int) -> Bools:
    near, far = (boundary_rows(prism_of(room, name, view))[1] for name in ("enclosed", "extended"))
    return np.asarray(np.abs(near - far) > rows)


def fixture_columns(room: Room, fixtures: Sequence[Fixture], view: View) -> Bools:
    """In the level frame of `view`, whose horizon is carried into the room's own frame."""
    columns = np.zeros(METRIC_GRID.width, bool)
    if fixtures:
        horizon = rays_to(points_at(METRIC_GRID.azimuths_rad), 0.0)
        azimuth_rad = azimuths_of(carry_rays(horizon, view, room.view))
        wall_m, _ = cast(room.layouts.get("enclosed", room.layout()).corners, azimuth_rad)
        for fixture in fixtures:
            columns |= ray_crossings(np.array(fixture.ends_m), azimuth_rad)[:, 0] < wall_m + BEHIND_WALL_M
    return columns
