"""Opening an image: decode it, tell its projection, and solve its camera."""

from dataclasses import dataclass
from pathlib import Path

from roomshape.capture.decode import ImageSource, decode, naming, path_of
from roomshape.capture.judgement import Judge
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Pixels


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
    path = path_of(source)
    with naming(path):
        picture = decode(source, 1024, 384)
    size = picture.width, picture.height
    if projection == "equirectangular" or (projection is None and abs(size[0] / size[1] - 2) < 0.02):
        return Capture(picture.rgb, View(*size), path)
    return Capture(picture.rgb, View(*size, "perspective", hfov_deg or 75.0), path)
