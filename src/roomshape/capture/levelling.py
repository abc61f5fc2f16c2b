"""A panorama's pitch and roll, from its straight lines."""

from dataclasses import replace

import numpy as np

from roomshape.capture.segments import find_segments, grey_copy
from roomshape.capture.vanishing import Solved, aiming_errors, fit_peaks, room_axes
from roomshape.geometry.camera import View, tilt_from_up
from roomshape.geometry.sphere import Floats, Pixels

AREA_PX = 768 * 384
MAX_SEGMENTS = 400
SENSOR_STD_RAD, HANDHELD_STD_RAD = np.radians([1.0, 14.0])
# Stitching bends lines by about this much, so a smaller tilt is no reason to doubt a level camera.
LEVEL_WITHIN_DEG = 0.3
# Lines cannot tell up from down. Where they fit the tags as well as anything else, the tags win.
LOG_ODDS_OF_TAGS = 3.0


def level_panorama(rgb: Pixels, tagged: View) -> Solved:
    """`tagged` holds the pose that the file claims, which may be absent or stale."""
    untilted = replace(tagged, pitch_deg=0.0, roll_deg=0.0)
    segments = find_segments(grey_copy(rgb, AREA_PX), untilted).longest(MAX_SEGMENTS)
    along, pole = segments.bearings()

    def fit(about: View, std_rad: float, guesses: int, log_odds: float = 0.0) -> Solved:
        turn = about.plan_from_camera.astype(np.float32)
        turned = turn @ along, turn @ pole

        def aim(params: Floats) -> Floats:
            return aiming_errors(room_axes(*params.T), *turned)

        peaks = fit_peaks(aim, segments, np.zeros(2), np.full(2, std_rad), guesses, climbs=2 + guesses // 40)
        # Any of a room's three axes fits the lines as its vertical. Take the nearest.
        axes = room_axes(peaks.params[:, 0], peaks.params[:, 1], peaks.yaws_rad)[0]
        nearest = axes[np.abs(axes[:, 2]).argmax()]
        up = (nearest * np.sign(nearest[2])).astype(float) @ turn
        pitch_deg, roll_deg = np.round(tilt_from_up(up), 3).tolist()
        return Solved(replace(tagged, pitch_deg=pitch_deg, roll_deg=roll_deg), peaks.support + log_odds)

    fits = [fit(untilted, SENSOR_STD_RAD, 24), fit(untilted, HANDHELD_STD_RAD, 480)]
    if tagged != untilted:
        fits.append(fit(tagged, 2 * SENSOR_STD_RAD, 48, LOG_ODDS_OF_TAGS))
    best = max(fits, key=lambda solved: solved.support)
    if np.hypot(best.view.pitch_deg, best.view.roll_deg) < LEVEL_WITHIN_DEG:
        return replace(best, view=untilted)
    return best
