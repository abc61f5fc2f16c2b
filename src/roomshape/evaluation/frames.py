"""Bringing a prediction into its label's frame, in camera heights.

A prediction stands in the frame that its own levelling found, at its own scale. A label may take the same
image as level, or know its true tilt. The image is what they share, so points travel through its pixels.
"""

from dataclasses import dataclass

import numpy as np

from roomshape.geometry.camera import View
from roomshape.geometry.prisms import ceiling_ratio, on_plane, rays_to
from roomshape.geometry.sphere import Floats
from roomshape.room import Room


@dataclass(frozen=True)
class Prism:
    """A layout in camera heights. `ratio` is camera-to-ceiling, and 0 where there is no ceiling."""

    corners: Floats
    ratio: float

    @property
    def height(self) -> float:
        return 1 + self.ratio


def carry_pixels(xy_px: Floats, source: View, target: View) -> Floats:
    """The same places in a copy of the image at another size."""
    return np.asarray((xy_px + 0.5) * [target.width / source.width, target.height / source.height] - 0.5)


def carry_rays(rays: Floats, source: View, target: View) -> Floats:
    """The rays that `target` assigns to the pixels in which `source` sees these."""
    return target.rays(carry_pixels(source.project(rays)[0], source, target))


def prism_of(room: Room, layout: str | None = None, view: View | None = None) -> Prism:
    """A panorama's layout in the frame of `view`; by default in its own."""
    corners = room.layout(layout).corners / room.camera.height_m
    ratio = room.ceiling_height_m / room.camera.height_m - 1 if room.ceiling_height_m else 0.0
    if view is None or view == room.view:
        return Prism(corners, ratio)
    floor_rays = carry_rays(rays_to(corners, -1.0), room.view, view)
    if ratio > 0:
        ratio = ceiling_ratio(floor_rays, carry_rays(rays_to(corners, ratio), room.view, view))
    return Prism(on_plane(floor_rays, -1.0), ratio)
