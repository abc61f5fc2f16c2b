"""What of a room an image holds: which columns, and which of the two boundaries."""

from dataclasses import replace

import numpy as np

from roomshape.errors import RoomshapeError
from roomshape.estimation.evidence import Evidence
from roomshape.estimation.fitting.sweep import Sweep, elevations_at
from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Bools, Floats, rays_from_angles

# A boundary counts as in view where it runs across this share of the image's columns.
MIN_BOUNDARY_SHARE, IN_VIEW_CHANCE = 0.06, 0.05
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
    used = (sweeps["enclosed"].in_view > IN_VIEW_CHANCE).mean(axis=1) >= MIN_BOUNDARY_SHARE
    return restricted(sweeps, used & (len(columns) >= 4))


def restricted(sweeps: dict[str, Sweep], used: Bools) -> dict[str, Sweep]:
    """The sweeps with only these of ceiling and floor in use."""
    if not used.any():
        raise RoomshapeError(
            "no wall is seen to meet the floor or the ceiling, so there is nothing to measure: "
            "step back, or tilt the camera towards the floor"
        )
    return {name: replace(sweep, used=used) for name, sweep in sweeps.items()}


def boundaries_shown(corners: Floats, ratio: float, sweep: Sweep, view: View) -> Bools:
    """Whether a fitted polygon's ceiling and floor boundaries enter the image."""
    elevations_rad = elevations_at(polygons.cast(corners, sweep.azimuths_rad)[0], ratio)
    return np.asarray(view.project(rays_from_angles(sweep.azimuths_rad, elevations_rad))[1].any(axis=1))
