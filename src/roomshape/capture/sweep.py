"""The angle, horizon and tilt of a partial panorama that has no tags, such as a phone's sweep."""

from dataclasses import dataclass, replace

import numpy as np

from roomshape.capture.decode import Picture
from roomshape.capture.segments import Segments, find_segments, frames, grey_copy
from roomshape.capture.vanishing import Aim, Peaks, Solved, aiming_errors, fit_peaks, room_axes
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Floats, rays_from_angles

AREA_PX = 768 * 384
MAX_SEGMENTS = 250
GUESSES, CLIMBS = 500, 12
USUAL_HEIGHT_RAD = 1.2  # A cylinder's height over its radius, for a phone held upright.
TILT_STD_RAD, HORIZON_STD_RAD, SPAN_STD = 0.05, 0.15, 0.3
MAX_SPAN_DOUBT = 0.08
MIN_SUPPORT = 30.0
# Phones stitch on a cylinder. Full circles mostly come from sphere stitchers.
LOG_ODDS_OF_USUAL_SURFACE = 4.0


@dataclass(frozen=True)
class Sweep(Solved):
    certain: bool  # Whether the angle across is known well enough to measure with.


def solve_sweep(picture: Picture, hfov_deg: float | None) -> Sweep:
    """Tries both surfaces that panoramas are stitched on."""
    aspect = picture.width / picture.height
    span_rad = np.radians(hfov_deg) if hfov_deg else min(USUAL_HEIGHT_RAD * aspect, 2 * np.pi)
    # Pitch, roll, ln(angle across), and the height of the middle row above the camera's equator.
    mean = np.array([0, 0, np.log(span_rad), 0])
    std = np.array([TILT_STD_RAD, TILT_STD_RAD, 1e-3 if hfov_deg else SPAN_STD, HORIZON_STD_RAD])
    usually_cylinder = hfov_deg != 360
    grey = grey_copy(picture.rgb, AREA_PX)

    def fit(guess: View, surfaces: set[bool]) -> tuple[View, Peaks]:
        segments = find_segments(grey, guess).longest(MAX_SEGMENTS)
        fits = {
            cylindrical: fit_peaks(_aim(segments, guess, cylindrical), segments, mean, std, GUESSES, CLIMBS)
            for cylindrical in surfaces
        }
        best = max(fits, key=lambda c: fits[c].support + LOG_ODDS_OF_USUAL_SURFACE * (c == usually_cylinder))
        return _view(picture, fits[best].params[0], hfov_deg, best), fits[best]

    # Under a wrong guess long lines look bent and fall apart, so the first answer is the second guess.
    view, _ = fit(_view(picture, mean, hfov_deg, usually_cylinder), {usually_cylinder})
    view, peaks = fit(view, {False, True})
    possible = peaks.params[0, 2] < np.log(2 * np.pi) + MAX_SPAN_DOUBT
    solved = possible and peaks.std[2] < MAX_SPAN_DOUBT and peaks.support > MIN_SUPPORT
    return Sweep(view, peaks.support, hfov_deg is not None or bool(solved))


def _elevation_rad(height: Floats, cylindrical: bool) -> Floats:
    return np.arctan(height) if cylindrical else np.clip(height, -np.pi / 2, np.pi / 2)


def _view(picture: Picture, params: Floats, hfov_deg: float | None, cylindrical: bool) -> View:
    pitch_rad, roll_rad, log_span, middle = params
    span_rad = np.radians(hfov_deg) if hfov_deg else min(np.exp(log_span), 2 * np.pi)
    half_height = span_rad * picture.height / picture.width / 2
    edges_rad = _elevation_rad(middle + np.array([half_height, -half_height]), cylindrical)
    angles_deg = np.degrees([span_rad, pitch_rad, roll_rad, *edges_rad]).round(3).tolist()
    view = View(picture.width, picture.height, "equirectangular", *angles_deg)
    return replace(view, cylindrical=cylindrical)


def _aim(segments: Segments, found_in: View, cylindrical: bool) -> Aim:
    centre_px = (np.array([found_in.width, found_in.height]) - 1) / 2
    ends = ((found_in.project(segments.ends)[0] - centre_px) / found_in.width).astype(np.float32)

    def aim(params: Floats) -> Floats:
        pitch_rad, roll_rad, log_span, middle, yaw_rad = params.T.astype(np.float32)
        span_rad = np.exp(np.clip(log_span, -2, 3))[:, None, None]
        height = middle[:, None, None] - span_rad * ends[..., 1]
        rays = rays_from_angles(span_rad * ends[..., 0], _elevation_rad(height, cylindrical))
        _, along, pole = frames(rays[:, 0], rays[:, 1])
        return aiming_errors(room_axes(pitch_rad, roll_rad, yaw_rad), along.mT, pole.mT)

    return aim
