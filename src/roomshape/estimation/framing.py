"""What of a room an image holds: which columns, and which of the two boundaries."""

from dataclasses import replace

import numpy as np

from roomshape.errors import RoomshapeError
from roomshape.estimation.evidence import Evidence
from roomshape.estimation.fitting.sweep import Sweep
from roomshape.geometry.camera import View

# A boundary counts as in view where it runs across this share of the image's columns.
MIN_BOUNDARY_SHARE = 0.06
# A tilted panorama touches every column near a pole, but shows no walls there.
MAX_WALL_ELEVATION_RAD = np.radians(70)


def sweeps_in_view(evidence: Evidence, view: View) -> dict[str, Sweep]:
    """Each layout's evidence, cut to the image. Refuses an image in which no boundary is in view."""
    sweeps = {name: Sweep.of(evidence, name, view.wraps) for name in evidence.layout_names}
    columns = np.flatnonzero(
        evidence.seen[np.abs(evidence.grid.elevations_rad) < MAX_WALL_ELEVATION_RAD].any(0)
    )
    if not view.wraps and len(columns):
        columns = np.arange(max(columns[0], columns[-1] - evidence.grid.width + 2), columns[-1] + 1)
        sweeps = {name: sweep.part(columns) for name, sweep in sweeps.items()}
    used = (sweeps["enclosed"].in_view > 0.5).mean(axis=1) >= MIN_BOUNDARY_SHARE
    if len(columns) < 4 or not used.any():
        raise RoomshapeError(
            "no wall is seen to meet the floor or the ceiling, so there is nothing to measure: "
            "step back, or tilt the camera towards the floor"
        )
    return {name: replace(sweep, used=used) for name, sweep in sweeps.items()}
