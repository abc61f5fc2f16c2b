"""What every network takes and returns, in PyTorch and in ONNX alike.

Inputs:
    image       float32 [batch, 3, height, width]: RGB in [0, 1], a level canvas, black where unseen
    window_rad  float32 [batch, 4]: the canvas's left, right, top and bottom edges (`SphereGrid.edges_rad`)

Outputs, on a grid with the canvas's edges and its own number of rows and columns:
    curves_rad  [batch, types, 2, columns]: elevations of the ceiling (0) and floor (1) boundaries

The `default` preset adds:
    row_logits  [batch, types, 2, rows, columns]: log-probabilities over rows. The first and last rows
                also stand for a boundary above and below the canvas.
    surfaces    [batch, len(SURFACES), rows, columns]: logits of what each cell shows
    fixtures    [batch, len(FIXTURES), rows, columns]: independent logits that a cell lies in a door or
                window of the enclosed room's own walls, hidden by furniture or not
    scene       [batch, len(SCENES)]: logits of what the image is
    log_height  [batch, 2]: mean and log standard deviation of ln(camera height in metres)
    camera      [batch, 3, 2]: mean and log standard deviation of pitch (rad), roll (rad) and
                ln(focal length / image diagonal)

`camera` is read from a pass over `capture.canvas.squashed(photo)`, whose window is `squashed_window`.
`scene` holds for that pass and for a whole panorama's.
"""

from typing import Literal

from pydantic import BaseModel

METADATA_KEY = "roomshape"
CEILING, FLOOR = 0, 1
SURFACES = ("floor", "ceiling", "wall", "other")
FIXTURES = ("door", "window")
SCENES = ("room_photo", "room_panorama", "outdoors")


def squashed_window(width: int, height: int) -> tuple[float, float, float, float]:
    """The stand-in window of a squashed image: it tells the network the image's true proportions."""
    half_width, half_height = (side / (width**2 + height**2) ** 0.5 for side in (width, height))
    return -half_width, half_width, half_height, -half_height


class ModelInfo(BaseModel):
    """Stored as JSON in an ONNX file's metadata, under `METADATA_KEY`."""

    preset: str
    layout_types: tuple[str, ...]
    # "default" follows `capture.canvas.default_grid`. The others are the papers' 1024×512 canvas: whole,
    # cut to a photo's columns, or cut after uLayout's 90° projection with and without its row shift.
    canvas: Literal["default", "whole", "cut", "cut-90-shifted", "cut-90"] = "default"
    network: dict[str, object] = {}  # The settings that rebuild the PyTorch module.
