"""The surface mask with furniture left out: what a floor or paint preview may cover."""

import cv2
import numpy as np

from roomshape.export.mask import png, surface_ids
from roomshape.export.subject import Subject
from roomshape.geometry.sphere import Pixels

WORKING_SIDE_PX = 1024
# The network's outline is right to about one of its cells. Search this share of the image to each side.
REACH = {"equirectangular": 1 / 130, "perspective": 1 / 45}
BARE, FURNITURE = 1, 2


def encode(subject: Subject) -> bytes:
    ids = surface_ids(subject)
    if subject.room.furniture_px:
        cover = cv2.resize(_furniture(subject), (ids.shape[1], ids.shape[0]))
        ids *= cover < 128
    return png(ids)


def _furniture(subject: Subject) -> Pixels:
    """255 on furniture, at the working size, with a soft edge that enlarges smoothly."""
    rgb, image = subject.pixels(WORKING_SIDE_PX, sharpest=True), subject.room.image
    zoom = np.array([rgb.shape[1] / image.width, rgb.shape[0] / image.height])
    rings = [(np.array(ring) + 0.5) * zoom - 0.5 for ring in subject.room.furniture_px if len(ring) > 2]
    coarse = np.zeros(rgb.shape[:2], np.uint8)
    cv2.fillPoly(coarse, [np.round(16 * ring).astype(np.int32) for ring in rings], 1, shift=4)
    reach_px = max(2, round(max(coarse.shape) * REACH[image.projection]))
    # OpenCV's watershed spoils the outermost pixels, and a panorama's sides meet.
    padded_rgb, padded = (_padded(layer, reach_px, subject.room.view.wraps) for layer in (rgb, coarse))
    return _snapped(padded, padded_rgb, reach_px)[reach_px:-reach_px, reach_px:-reach_px]


def _padded(layer: Pixels, margin_px: int, wraps: bool) -> Pixels:
    taller = cv2.copyMakeBorder(layer, margin_px, margin_px, 0, 0, cv2.BORDER_REPLICATE)
    sides = cv2.BORDER_WRAP if wraps else cv2.BORDER_REPLICATE
    return np.asarray(cv2.copyMakeBorder(taller, 0, 0, margin_px, margin_px, sides))


def _snapped(coarse: Pixels, rgb: Pixels, reach_px: int) -> Pixels:
    """Move the outline to the image's strongest edge within reach, by flooding from both sides."""
    markers = np.zeros(coarse.shape, np.int32)
    window = np.ones((2 * reach_px + 1,) * 2, np.uint8)
    for label, side in ((BARE, 1 - coarse), (FURNITURE, coarse)):
        inset_px = np.minimum(cv2.distanceTransform(side, cv2.DIST_L2, 3), reach_px)
        # A part too thin to have a core, such as a chair leg, floods from its middle line.
        markers[(inset_px > 0) & (inset_px >= 0.8 * cv2.dilate(inset_px, window))] = label
    cv2.watershed(rgb, markers)
    cover = np.array([128, 0, 0, 255], np.uint8)[markers + 1]
    return np.asarray(cv2.GaussianBlur(cv2.medianBlur(cover, 3), (0, 0), 1.0))
