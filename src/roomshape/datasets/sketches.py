"""Small SVG sketches that compare layouts, in the image and from above."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Floats, Pixels
from roomshape.room import Layout

SKETCH_SIDE_PX = 768
BLUE, ORANGE, GREY = "#00a2ff", "#ff6a00", "#9aa0a6"


def _shape(tag: str, xy_px: Floats, colour: str, fill: str = "none") -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in xy_px.tolist())
    return f'<{tag} points="{points}" stroke="{colour}" stroke-width="2" fill="{fill}" fill-opacity=".15"/>'


def backdrop(rgb: Pixels | None, width_px: int, height_px: int) -> str:
    """The image, embedded; or a blank where there is none."""
    size = f'width="{width_px}" height="{height_px}"'
    if rgb is None:
        return f'<rect {size} fill="#30343a"/>'
    Image.fromarray(rgb).save(jpeg := io.BytesIO(), "JPEG", quality=75)
    uri = "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
    return f'<image {size} preserveAspectRatio="none" href="{uri}"/>'


def boundary_sketch(layouts: Sequence[tuple[Layout, View, str]], width_px: int, height_px: int) -> str:
    """Each layout's floor and ceiling boundaries in its colour, to go over a `backdrop`."""
    return "".join(
        _shape("polyline", (np.array(line) + 0.5) / [view.width, view.height] * [width_px, height_px], colour)
        for layout, view, colour in layouts
        for line in (*layout.floor_px, *layout.ceiling_px)
    )


def plan_sketch(outlines: Sequence[tuple[Floats, str]], left_px: int, side_px: int) -> str:
    """Polygons in their colours, with the camera as a dot and the image centre up the page."""
    points = np.vstack([[0, 0], *(corners for corners, _ in outlines)])
    zoom = np.array([1, -1]) * 0.9 * side_px / max(np.ptp(points, axis=0).max(), 1e-6)
    x, y = [left_px + side_px / 2, side_px / 2] - (points.min(axis=0) + points.max(axis=0)) / 2 * zoom
    shapes = (_shape("polygon", corners * zoom + [x, y], colour, colour) for corners, colour in outlines)
    return "".join(shapes) + f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="#202124"/>'
