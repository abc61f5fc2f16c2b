"""Scores for one layout of a photo or a partial panorama: uLayout's IoU of the floor and ceiling in view."""

from collections.abc import Callable

import numpy as np

from roomshape.evaluation.frames import carry_pixels
from roomshape.evaluation.iou import iou_2d
from roomshape.evaluation.lsun_errors import lsun_errors
from roomshape.geometry.camera import View
from roomshape.geometry.polygons import azimuths_of
from roomshape.geometry.prisms import on_plane
from roomshape.geometry.sphere import Floats, rays_from_angles
from roomshape.room import Layout, Room

RISES = {"floor": -1.0, "ceiling": 1.0}
MAX_FITTED_CORNERS = 48  # More than this is a raw curve, which has no walls to tell apart.
Lens = Callable[[Floats], Floats]  # From pixels to rays.


def _boundary_px(layout: Layout, surface: str) -> Floats:
    lines = layout.floor_px if surface == "floor" else layout.ceiling_px
    return np.array([point for line in lines for point in line]).reshape(-1, 2)


def fan(boundary_px: Floats, lens: Lens, rise: float) -> Floats:
    """The top view of a boundary, joined to the camera. Gaps are bridged by straight edges."""
    points = on_plane(lens(boundary_px), rise)
    return np.vstack([points[azimuths_of(points).argsort()], [0, 0]])


def _lenses(label: Room, layout: Layout) -> dict[str, Lens]:
    """By the suffix of the scores that each gives. LSUN's labels also get uLayout's own canvas."""
    lenses: dict[str, Lens] = {"": label.view.rays}
    if "keypoints_px" in label.provenance:
        lenses["_90"] = _shifted_90_lens(label.view, layout)
    return lenses


def _shifted_90_lens(view: View, layout: Layout) -> Lens:
    """Every photo as 90° by 90°, with the label's horizon shifted to the middle row."""

    def angles(xy_px: Floats) -> tuple[Floats, Floats]:
        right, down = ((xy_px + 0.5) / [view.width, view.height] * 2 - 1).T
        return np.arctan(right), -np.arctan(down / np.hypot(1, right))

    floor_rad, ceiling_rad = (angles(_boundary_px(layout, surface))[1] for surface in RISES)
    if len(floor_rad) and len(ceiling_rad):
        horizon_rad = (floor_rad.max() + ceiling_rad.min()) / 2
    else:
        horizon_rad = angles(view.project(np.array([[0.0, 1, 0]]))[0])[1][0]

    def lens(xy_px: Floats) -> Floats:
        azimuth_rad, elevation_rad = angles(xy_px)
        return rays_from_angles(azimuth_rad, elevation_rad - horizon_rad)

    return lens


def photo_metrics(prediction: Room | None, predicted: str, label: Room, labelled: str) -> dict[str, float]:
    """A surface whose boundary the label does not show gets no score. No prediction scores the worst."""
    layout, metrics = label.layouts[labelled], {}
    for surface, rise in RISES.items():
        truth_px = _boundary_px(layout, surface)
        if len(truth_px) < 3:
            continue
        own_px = _boundary_px(prediction.layouts[predicted], surface) if prediction else truth_px[:0]
        own_view = (prediction or label).view
        guess_px = carry_pixels(own_px, own_view, label.view)
        for suffix, lens in _lenses(label, layout).items():
            metrics[f"{surface}_iou{suffix}"] = iou_2d(fan(guess_px, lens, rise), fan(truth_px, lens, rise))
        if surface == "floor" and "keypoints_px" not in label.provenance:
            own_fan = fan(own_px, own_view.rays, rise)
            metrics["own_frame_floor_iou"] = iou_2d(own_fan, fan(truth_px, label.view.rays, rise))
    if metrics and label.image.projection == "perspective":
        if prediction is None:
            metrics |= {"lsun_pixel_error": 1.0, "lsun_corner_error": 1 / 3}
        elif len(prediction.layouts[predicted].corners_m) <= MAX_FITTED_CORNERS:
            metrics |= lsun_errors(prediction, predicted, label, labelled)
    return metrics


def fans(prediction: Room | None, predicted: str, label: Room, labelled: str) -> list[Floats]:
    """The label's fan and the prediction's, of the floor if the label shows it."""
    surface = "floor" if label.layouts[labelled].floor_px else "ceiling"
    lines_px = [_boundary_px(label.layouts[labelled], surface)]
    if prediction:
        own_px = _boundary_px(prediction.layouts[predicted], surface)
        lines_px.append(carry_pixels(own_px, prediction.view, label.view))
    return [fan(line_px, label.view.rays, RISES[surface]) for line_px in lines_px]
