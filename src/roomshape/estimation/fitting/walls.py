"""The steps of a fit, in order."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from roomshape.estimation.fitting import joining
from roomshape.estimation.fitting.directions import wall_normals
from roomshape.estimation.fitting.refinement import PHOTO_SKEW_RAD, Fit, refine
from roomshape.estimation.fitting.sweep import DEPTHS, Sweep, belief, ceiling_ratio
from roomshape.estimation.fitting.tracing import Stretch, trace
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats

# No column may veto a wall: the network is sometimes sure and wrong.
LIKELIHOOD_FLOOR = 0.02
SURFACE_WEIGHTS = (0.5, 0.5)
# The weight of the floor area that a depth is expected to get wrong, which is what IoU counts.
AREA_WEIGHT = 0.5
# A column seen through an opening stands for more floor than one of the room, so it buys more corners.
BEYOND_WEIGHT, BEYOND_AREA_WEIGHT = 3.0, 4.0
PRICED_STEP_RAD = 2 * np.pi / 160
_AREA_GAPS = np.abs(DEPTHS[:, None] ** 2 - DEPTHS**2)


@dataclass(frozen=True)
class Outline:
    """A fitted polygon, counter-clockwise."""

    corners: Floats
    yaw_rad: float
    ratio: float


def fit_outline(sweep: Sweep, ratio: float | None = None) -> Outline:
    """A polygon round the camera if the sweep is closed, else the fan from it. `ratio` fixes the ceiling."""
    first_ratio = ratio or ceiling_ratio(sweep)
    costs = depth_costs(sweep, first_ratio, AREA_WEIGHT)
    normals_rad = wall_normals(sweep, costs)
    traced = joining.merged(trace(sweep, costs, normals_rad), sweep.closed)
    skew_rad = 0.0 if sweep.closed else PHOTO_SKEW_RAD
    fit = refine(sweep, Fit(traced, float(normals_rad[0]), first_ratio), skew_rad=skew_rad)
    chain = joining.visible_chain(joining.merged(fit.stretches, sweep.closed), sweep.closed)
    corners = joining.enclosure(chain) if sweep.closed else joining.fan(chain)
    if not (joining.encloses_camera(corners) if sweep.closed else polygons.is_simple(corners)):
        corners = _unfitted(sweep, costs)
    return Outline(joining.tidy(shapely.Polygon(corners)), fit.yaw_rad, ratio or fit.ratio)


def fit_beyond(sweep: Sweep, room: Outline, nearest: Floats, edges_rad: tuple[float, float]) -> Floats:
    """The fan to the walls seen through an opening: square with the room, and no nearer than `nearest`."""
    costs = BEYOND_WEIGHT * depth_costs(sweep, room.ratio, BEYOND_AREA_WEIGHT) + 10 * (
        nearest[:, None] > DEPTHS
    )
    traced = joining.merged(trace(sweep, costs, wall_normals(sweep, costs, room.yaw_rad)), False)
    chain: list[Stretch] = refine(sweep, Fit(traced, room.yaw_rad, room.ratio), shared=False).stretches
    chain[0] = replace(chain[0], start_rad=edges_rad[0])
    chain[-1] = replace(chain[-1], end_rad=edges_rad[1])
    return joining.fan(joining.visible_chain(chain, False))


def depth_costs(sweep: Sweep, ratio: float, area_weight: float) -> Floats:
    """[columns, depths]: what it costs to put the nearest wall at each depth."""
    likelihoods = sweep.likelihoods(ratio)
    weights = np.array(SURFACE_WEIGHTS, np.float32) * sweep.used
    surprise = -np.tensordot(weights / weights.sum(), np.log(likelihoods + np.float32(LIKELIHOOD_FLOOR)), 1)
    chances = belief(sweep, likelihoods, ratio)
    usual_area = np.mean(DEPTHS[chances.argmax(axis=1)] ** 2)
    lost = chances @ np.minimum(_AREA_GAPS / usual_area, 4)
    costs = surprise + area_weight * lost * sweep.in_view.max(axis=0)[:, None]
    return np.asarray(costs * (sweep.step_rad / PRICED_STEP_RAD) ** 0.5, np.float32)


def _unfitted(sweep: Sweep, costs: Floats) -> Floats:
    """The best depth of each column, simplified: valid whatever the evidence."""
    depths = DEPTHS[costs.argmin(axis=1)].astype(float)
    if not sweep.closed:
        azimuths_rad = np.linspace(*sweep.edges_rad, len(sweep) + 1)
        return np.vstack([np.zeros(2), polygons.points_at(azimuths_rad, np.append(depths, depths[-1]))])
    star = shapely.Polygon(polygons.points_at(sweep.azimuths_rad, depths))
    return polygons.outline(star, float(depths.min()) / 4)
