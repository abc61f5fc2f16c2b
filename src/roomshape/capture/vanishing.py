"""Fitting a camera so that line segments point at a room's three vanishing points.

Each segment runs along one of the room's axes, with a heavy-tailed error in its direction, or is clutter.
The posterior has many peaks: the best of many guesses are climbed, and each peak is weighed by its mass.
"""

from collections.abc import Callable
from dataclasses import astuple, dataclass

import numpy as np

from roomshape.capture.segments import Segments
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Bools, Floats

# From parameters [guesses, count] to the sines of the segments' aiming errors [guesses, 3 axes, segments].
Aim = Callable[[Floats], Floats]

# Segments come in bundles that err together, so each counts for less than one observation.
INDEPENDENCE = 0.4
# Extra error allowed at each step of a climb: far peaks are felt first, and sharp ones last.
SLACK_RAD = (0.05, 0.035, 0.025, 0.015, 0.008, 0.0, 0.0, 0.0)
_STRIDE = 1.4  # Reweighted least squares falls short of the peak, so it is safe to step further.
_NUDGE = 2e-3
_SAME_PEAK = 0.01


@dataclass(frozen=True)
class Peaks:
    """Distinct peaks of the posterior, the heaviest first. Parameters leave out the room's yaw."""

    params: Floats  # [peaks, count]
    yaws_rad: Floats
    variances: Floats  # [peaks, count]
    log_mass: Floats  # Against all segments being clutter, so it compares between priors and projections.

    @property
    def weights(self) -> Floats:
        odds = np.exp(self.log_mass - self.log_mass[0])
        return np.asarray(odds / odds.sum())

    @property
    def mean(self) -> Floats:
        return self.weights @ self.params

    @property
    def std(self) -> Floats:
        return np.sqrt(self.weights @ (self.variances + (self.params - self.mean) ** 2))

    @property
    def support(self) -> float:
        return float(self.log_mass[0])

    def joined(self, other: "Peaks", log_odds: Floats) -> "Peaks":
        """With the peaks of a rival model, which has these prior odds."""
        log_mass = np.append(self.log_mass, other.log_mass + log_odds)
        order = np.argsort(-log_mass)
        parts = zip(astuple(self)[:-1], astuple(other)[:-1], strict=True)
        params, yaws_rad, variances = (np.concatenate(pair)[order] for pair in parts)
        return Peaks(params, yaws_rad, variances, log_mass[order])


@dataclass(frozen=True)
class Solved:
    view: View
    support: float  # How well the image's lines agree with it, as a log-likelihood ratio.


def room_axes(pitch_rad: Floats, roll_rad: Floats, yaw_rad: Floats) -> Floats:
    """The two level axes and the vertical [guesses, 3 axes, 3], as (right, forward, up) camera rays."""
    cos_p, cos_r, cos_y = np.cos([pitch_rad, roll_rad, yaw_rad])
    sin_p, sin_r, sin_y = np.sin([pitch_rad, roll_rad, yaw_rad])
    right = np.array([cos_r, 0 * cos_r, sin_r])
    forward = np.array([sin_p * sin_r, cos_p, -sin_p * cos_r])
    up = np.array([-cos_p * sin_r, sin_p, cos_p * cos_r])
    axes = [cos_y * right - sin_y * forward, sin_y * right + cos_y * forward, up]
    return np.ascontiguousarray(np.transpose(axes, (2, 0, 1)), np.float32)


def aiming_errors(vanishing: Floats, along: Floats, pole: Floats) -> Floats:
    """Sines of the angles, at each segment's middle, between it and the way to each vanishing point."""
    aside, ahead = vanishing @ pole, vanishing @ along
    return np.asarray(aside / np.copysign(np.sqrt(aside * aside + ahead * ahead + 1e-20), ahead))


def _noise(segments: Segments) -> tuple[Floats, Floats]:
    """The variance of each segment's direction, and its odds [3, segments] of following each axis.

    The constants were fitted to views of real furnished rooms.
    """
    length_px, scatter_px = segments.length_px, segments.scatter_px
    variance = 0.0064**2 + 12 * (0.46 + 6.2 * scatter_px) ** 2 / length_px**3
    odds = (length_px / 20) ** 1.5 * (10 * scatter_px + 0.3) ** -1.3 * (segments.contrast / 5) ** -0.75
    # Furniture at any angle gives nearly flat segments, so those are the likeliest to be clutter.
    steepness = segments.bearings()[0][2] ** 2
    odds = odds / (1 + 1 / (0.1 + steepness))
    return variance.astype(np.float32), np.outer([1.2, 1.2, 3.3], odds).astype(np.float32)


def fit_peaks(aim: Aim, segments: Segments, mean: Floats, std: Floats, guesses: int, climbs: int) -> Peaks:
    """Fit parameters with this Gaussian prior. `aim` takes one more, the room's yaw, which has none."""
    variance, odds = _noise(segments)
    centre, precision = np.append(mean, 0), np.append(1 / std**2, 0)

    def weigh(params: Floats, errors: Floats, slack_rad: float) -> tuple[Floats, Floats]:
        """The log posterior, and each error's weight in a least-squares step."""
        width = 3 * (variance + np.float32(slack_rad**2))  # Student's t with 3 degrees of freedom.
        closeness = 1 / (width + errors * errors)
        ratios = (2 * odds * width**1.5) * closeness * closeness
        # Only the closer level axis counts, or a long lens, which makes the two alike, would score twice.
        first = ratios[:, 0] > ratios[:, 1]
        ratios[:, 0] *= first
        ratios[:, 1] *= ~first
        total = 1 + ratios.sum(axis=1)
        log_posterior = INDEPENDENCE * np.log(total).sum(axis=1) - 0.5 * (params - centre) ** 2 @ precision
        return log_posterior, ratios * closeness * (4 * INDEPENDENCE / total)[:, None]

    params = _guesses(mean, std, guesses)
    params = params[np.argsort(-weigh(params, aim(params), SLACK_RAD[0])[0], kind="stable")[:climbs]]
    count = len(centre)
    nudges = np.vstack([np.zeros(count), _NUDGE * np.eye(count)])
    for slack_rad in SLACK_RAD:
        nudged = aim((params[:, None] + nudges).reshape(-1, count))
        nudged = nudged.reshape(len(params), count + 1, 3 * len(segments))
        errors = nudged[:, :1]
        slopes = (nudged[:, 1:] - errors) / np.float32(_NUDGE)
        weights = weigh(params, errors.reshape(len(params), 3, len(segments)), slack_rad)[1]
        weighted = slopes * weights.reshape(errors.shape)
        curvature = weighted @ slopes.mT + np.diag(precision + 1)
        pull = weighted @ errors.mT + ((params - centre) * precision)[..., None]
        params = params - _STRIDE * np.linalg.solve(curvature, pull)[..., 0]
        distinct = _first_of_each(params)
        params, curvature = params[distinct], curvature[distinct]
    log_volume = -0.5 * np.linalg.slogdet(curvature)[1] - np.log(std).sum()
    log_mass = (
        weigh(params, aim(params), 0.0)[0] + log_volume - INDEPENDENCE * np.log1p(odds.sum(axis=0)).sum()
    )
    order = np.argsort(-log_mass)
    variances = np.linalg.inv(curvature[order]).diagonal(axis1=1, axis2=2)
    return Peaks(params[order, :-1], params[order, -1], variances[:, :-1], log_mass[order])


def _first_of_each(params: Floats) -> Bools:
    """Which guesses have not met an earlier one. A quarter turn of yaw is the same room."""
    apart = params[:, None] - params
    apart[..., -1] = (apart[..., -1] + np.pi / 4) % (np.pi / 2) - np.pi / 4
    return np.asarray(~np.tril(np.abs(apart).max(axis=-1) < _SAME_PEAK, -1).any(axis=1))


def _guesses(mean: Floats, std: Floats, count: int) -> Floats:
    """The same evenly spread draws from the prior every time, each with a yaw."""
    steps = np.sqrt([2, 3, 5, 7, 11, 13])[: len(mean) + 1]
    even = np.clip((np.arange(count)[:, None] * steps + 0.5) % 1, 0.005, 0.995)
    bell = np.log(even / (1 - even))[:, :-1] / 1.7  # Close to the normal distribution's quantiles.
    return np.column_stack([mean + std * bell, even[:, -1] * np.pi / 2])
