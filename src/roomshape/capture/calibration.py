"""A photo's pitch, roll and focal length, from its straight lines and a prior."""

import numpy as np

from roomshape.capture.decode import Picture
from roomshape.capture.judgement import Judgement
from roomshape.capture.segments import Segments, find_segments, grey_copy
from roomshape.capture.vanishing import Aim, Peaks, Solved, aiming_errors, fit_peaks, room_axes
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Floats

AREA_PX = 480 * 360
MAX_SEGMENTS = 250
GUESSES, CLIMBS = 1000, 32
# Segments are found through a long lens, where angles between rays are distances in the image.
LONG_FOCAL = 4.0
# Pitch (rad), roll (rad) and ln(focal length / diagonal) of photos of rooms at large.
USUAL_MEAN, USUAL_STD = np.array([-0.1, 0.0, np.log(0.6)]), np.array([0.25, 0.06, 0.3])
# Added to the network's own standard deviations, which it learnt on rendered rooms.
JUDGE_DOUBT = np.array([0.035, 0.015, 0.07])
GIVEN_STD, CROPPED_STD = 1e-3, 0.1
LOG_ODDS_OF_SHIFT, SHIFT_STD_RAD = -2.0, 0.12
SENSOR_ASPECTS = 4 / 3, 3 / 2


def solve_photo(picture: Picture, hfov_deg: float | None, judgement: Judgement | None) -> Solved:
    """The field of view is the given one, else that of the EXIF tags, else found with the tilt."""
    size = picture.width, picture.height
    mean, std = _prior(judgement)
    if hfov_deg is None and (tagged := picture.tags.focal_per_diagonal):
        if np.isclose(max(size) / min(size), SENSOR_ASPECTS, rtol=0.02).any():
            hfov_deg = hfov_from_focal(tagged, *size)
        else:  # A crop, which the tag may or may not allow for.
            mean[2], std[2] = np.log(tagged), CROPPED_STD
    if hfov_deg is not None:
        mean[2], std[2] = np.log(View(*size, "perspective", hfov_deg).focal_px / np.hypot(*size)), GIVEN_STD
    peaks = photo_peaks(photo_segments(picture), mean, std)
    pitch_rad, roll_rad, log_focal = peaks.mean
    hfov_deg = hfov_deg or hfov_from_focal(np.exp(log_focal), *size)
    angles_deg = np.round([hfov_deg, *np.degrees([pitch_rad, roll_rad])], 3).tolist()
    return Solved(View(*size, "perspective", *angles_deg), peaks.support)


def hfov_from_focal(focal_per_diagonal: float, width: int, height: int) -> float:
    return float(np.degrees(2 * np.arctan(width / 2 / (focal_per_diagonal * np.hypot(width, height)))))


def photo_segments(picture: Picture) -> Segments:
    size = picture.width, picture.height
    view = View(*size, "perspective", hfov_from_focal(LONG_FOCAL, *size))
    return find_segments(grey_copy(picture.rgb, AREA_PX), view).longest(MAX_SEGMENTS)


def photo_peaks(segments: Segments, mean: Floats, std: Floats) -> Peaks:
    """The camera may be pitched, or level with the frame moved up or down.

    The second comes of a shift lens, a crop or straightened verticals, and is common in pictures of homes.
    It is reported as the pitch that puts the horizon in the same place, on which distances depend most.
    """
    pitched = fit_peaks(_aim(segments, shifted=False), segments, mean, std, GUESSES, CLIMBS)
    shifted = fit_peaks(_aim(segments, shifted=True), segments, mean, std, GUESSES // 2, CLIMBS // 2)
    return pitched.joined(shifted, LOG_ODDS_OF_SHIFT - 0.5 * (shifted.params[:, 0] / SHIFT_STD_RAD) ** 2)


def _prior(judgement: Judgement | None) -> tuple[Floats, Floats]:
    if judgement is None:
        return USUAL_MEAN.copy(), USUAL_STD.copy()
    return judgement.camera_mean.copy(), np.hypot(judgement.camera_std, JUDGE_DOUBT)


def _aim(segments: Segments, shifted: bool) -> Aim:
    along, pole = segments.bearings()

    def aim(params: Floats) -> Floats:
        pitch_rad, roll_rad, log_focal, yaw_rad = params.T
        vanishing = room_axes(0 * pitch_rad if shifted else pitch_rad, roll_rad, yaw_rad)
        if shifted:
            vanishing[..., 2] -= np.tan(pitch_rad)[:, None] * vanishing[..., 1]
        vanishing[..., 1] *= (LONG_FOCAL * np.exp(-np.clip(log_focal, -3, 3)))[:, None]
        return aiming_errors(vanishing, along, pole)

    return aim
