"""Placing an image on the sphere by its GPano tags."""

from dataclasses import replace

import numpy as np

from roomshape.capture.decode import Picture
from roomshape.geometry.camera import View, tilt_from_up, tilt_rotation

_SIZES = (
    "FullPanoWidthPixels",
    "FullPanoHeightPixels",
    "CroppedAreaImageWidthPixels",
    "CroppedAreaImageHeightPixels",
)
_SNAP_DEG = 0.5  # A pixel or two short of the whole sphere is the whole sphere.


def tagged_view(picture: Picture) -> View | None:
    """None without tags, or where the image has been cropped since. Resizing does no harm."""
    tags = picture.tags
    kind = tags.gpano.get("ProjectionType", "equirectangular").lower()
    full_width, full_height, width, height = (tags.gpano_number(name) or 0.0 for name in _SIZES)
    if kind not in ("equirectangular", "cylindrical") or min(full_width, width, height) <= 0:
        return None
    if width > 1.01 * full_width or abs(picture.width / picture.height * height / width - 1) > 0.015:
        return None
    left, top = (tags.gpano_number(f"CroppedArea{side}Pixels") or 0.0 for side in ("Left", "Top"))
    rad_per_px = 2 * np.pi / full_width
    rows = np.array([top, top + height])
    if kind == "cylindrical":  # Its rows count from the horizon.
        edges_deg = np.degrees(np.arctan(-rows * rad_per_px))
    else:
        edges_deg = np.degrees(((full_height or full_width / 2) / 2 - rows) * rad_per_px)
    if np.abs(edges_deg).max() > 90 + 2 * _SNAP_DEG:
        return None
    top_deg, bottom_deg = np.where(np.abs(edges_deg) > 90 - _SNAP_DEG, 90 * np.sign(edges_deg), edges_deg)
    hfov_deg = 360 * width / full_width

    # The pose is that of the whole sphere's centre, and a view's is that of its own.
    turn_rad = (left + width / 2) * rad_per_px - np.pi
    right, forward, up = tilt_rotation(*tags.pose_deg)[2]
    cos, sin = np.cos(turn_rad), np.sin(turn_rad)
    tilt_deg = tilt_from_up(np.array([cos * right - sin * forward, sin * right + cos * forward, up]))
    angles_deg = 360.0 if hfov_deg > 360 - _SNAP_DEG else hfov_deg, *tilt_deg, top_deg, bottom_deg
    view = View(picture.width, picture.height, "equirectangular", *np.round(angles_deg, 4).tolist())
    return replace(view, cylindrical=True) if kind == "cylindrical" else view
