"""Opening an image: decode it, tell its projection, and solve its camera."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from roomshape.capture.calibration import solve_photo
from roomshape.capture.continuity import pole_spread, seam_gap
from roomshape.capture.decode import ImageSource, Picture, decode, naming, path_of
from roomshape.capture.judgement import Judge, Judgement
from roomshape.capture.levelling import level_panorama
from roomshape.capture.photosphere import tagged_view
from roomshape.capture.screening import refuse_outdoors, refuse_unusable
from roomshape.capture.sweep import solve_sweep
from roomshape.errors import RoomshapeError
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Pixels

LONG_SIDE_PX, SHORT_SIDE_PX = 1024, 384
MIN_FOV_DEG, MAX_PHOTO_FOV_DEG = 10, 160
WIDEST_CAMERA_ASPECT = 2.3  # Phones fill their 20:9 screens.
JOINED_SEAM, FLAT_POLES = 0.25, 0.3
OPEN_SEAM, BUSY_POLES = 0.7, 0.5
CLEAR_LOG_ODDS = 4.0

# Runs the network at most once, and only if asked.
Opinion = Callable[[], Judgement | None]


@dataclass(frozen=True)
class Capture:
    rgb: Pixels  # A reduced copy.
    view: View  # In the full-size image's pixels, as displayed.
    path: Path | None = None


def open_capture(
    source: ImageSource,
    *,
    projection: str | None = None,
    hfov_deg: float | None = None,
    judge: Judge | None = None,
) -> Capture:
    """Decode an image and find its camera, or raise a `RoomshapeError` that says why it shows no room.

    Without `projection`, `hfov_deg` leaves whole and tagged panoramas alone, so a mixed folder can share it.
    """
    check_options(projection, hfov_deg)
    path = path_of(source)
    with naming(path):
        picture = decode(source, LONG_SIDE_PX, SHORT_SIDE_PX, roughly=True)
        refuse_unusable(picture)
        opinion = cache(lambda: judge(picture.rgb) if judge else None)
        if projection == "perspective":
            view = solve_photo(picture, hfov_deg, opinion()).view
        elif projection == "equirectangular":
            view = _stated_panorama(picture, hfov_deg, opinion)
        else:
            view = _guessed(picture, hfov_deg, opinion)
        if not view.wraps:  # A full circle is judged in the pass that measures it.
            _refuse_if_outdoors(opinion())
    return Capture(picture.rgb, view, path)


def check_options(projection: str | None, hfov_deg: float | None) -> None:
    if projection not in (None, "equirectangular", "perspective"):
        raise RoomshapeError(f"the projection is equirectangular or perspective, not {projection!r}")
    widest_deg = MAX_PHOTO_FOV_DEG if projection == "perspective" else 360
    if hfov_deg is not None and not MIN_FOV_DEG <= hfov_deg <= widest_deg:
        raise RoomshapeError(
            f"the field of view must be {MIN_FOV_DEG} to {widest_deg} degrees, not {hfov_deg:g}"
        )


def _stated_panorama(picture: Picture, hfov_deg: float | None, opinion: Opinion) -> View:
    if hfov_deg is None and (tagged := tagged_view(picture)):
        return level_panorama(picture.rgb, tagged).view
    aspect = picture.width / picture.height
    if hfov_deg is None and (_is_two_to_one(picture) or seam_gap(picture.rgb) < JOINED_SEAM):
        hfov_deg = 360
    # A full circle that is narrower than 2:1 is a squashed sphere, as in a 16:9 video frame.
    if hfov_deg == 360 and (aspect < 2 or _is_two_to_one(picture)):
        return level_panorama(picture.rgb, _whole(picture)).view
    sweep = solve_sweep(picture, hfov_deg)
    return sweep.view if sweep.certain else _refuse_sweep(opinion)


def _guessed(picture: Picture, hfov_deg: float | None, opinion: Opinion) -> View:
    if tagged := tagged_view(picture):
        return level_panorama(picture.rgb, tagged).view
    aspect = picture.width / picture.height
    if _is_two_to_one(picture) and (whole := _whole_panorama(picture, opinion)):
        return whole
    if aspect > 2 and not _is_two_to_one(picture) and seam_gap(picture.rgb) < JOINED_SEAM:
        circle = solve_sweep(picture, 360)
        # The two sides of a symmetrical photo also match.
        if circle.support > solve_photo(picture, None, None).support:
            return circle.view
    swept = picture.tags.swept or (hfov_deg or 0) > MAX_PHOTO_FOV_DEG
    from_camera = picture.tags.focal_per_diagonal is not None and aspect < WIDEST_CAMERA_ASPECT
    if not swept and (aspect < 2 or _is_two_to_one(picture) or from_camera):
        return solve_photo(picture, hfov_deg, opinion()).view
    sweep = solve_sweep(picture, hfov_deg)
    if not swept:
        # Straight lines stay straight in a photo, and bow in a sweep. In doubt, the wider is the sweep.
        log_odds = sweep.support - solve_photo(picture, hfov_deg, None).support + 5 * (aspect - 2.5)
        if log_odds < 0:
            return solve_photo(picture, hfov_deg, opinion()).view
    return sweep.view if sweep.certain else _refuse_sweep(opinion)


def _whole_panorama(picture: Picture, opinion: Opinion) -> View | None:
    """The view of a 2:1 image, unless it is a cropped photo. Cheap signs are asked first."""
    seam, poles = seam_gap(picture.rgb), pole_spread(picture.rgb)
    if seam > OPEN_SEAM and poles > BUSY_POLES and (judged := opinion()) and judged.room_panorama < 0.1:
        return None
    panorama = level_panorama(picture.rgb, _whole(picture))
    if seam < JOINED_SEAM and poles < FLAT_POLES:
        return panorama.view
    supports = np.maximum([panorama.support, solve_photo(picture, None, None).support], 0) + 10
    # A logistic fit to real and rendered panoramas and 2:1 crops.
    log_odds = 4.4 - 7.4 * min(seam, 0.8) - 9.2 * min(poles, 0.8) + 12 * np.log(supports[0] / supports[1])
    if log_odds < CLEAR_LOG_ODDS and (judgement := opinion()):
        log_odds += np.log((judgement.room_panorama + 0.01) / (judgement.room_photo + 0.01))
    return panorama.view if log_odds > 0 else None


def _is_two_to_one(picture: Picture) -> bool:
    return abs(picture.width - 2 * picture.height) <= max(2, 0.005 * picture.width)


def _whole(picture: Picture) -> View:
    return View(picture.width, picture.height, "equirectangular", 360.0, *picture.tags.pose_deg)


def _refuse_if_outdoors(judgement: Judgement | None) -> None:
    if judgement:
        refuse_outdoors(judgement.outdoors)


def _refuse_sweep(opinion: Opinion) -> View:
    _refuse_if_outdoors(opinion())
    raise RoomshapeError(
        "this looks like a sweep panorama, and too few straight lines show how wide it is: "
        "state its angle with --fov DEG, or use --projection perspective if it is an ordinary photo"
    )
