"""Decoding any supported source into the RGB pixels that a viewer shows."""

import io
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from roomshape.capture.tags import Tags, read_tags
from roomshape.errors import RoomshapeError
from roomshape.geometry.sphere import Pixels

ImageSource = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

IMAGE_SUFFIXES = frozenset(
    {
        ".jpg",
        ".jpeg",
        ".jpe",
        ".jfif",
        ".png",
        ".webp",
        ".heic",
        ".heif",
        ".hif",
        ".avif",
        ".tif",
        ".tiff",
        ".bmp",
    }
)
MAX_MEGAPIXELS = 250
_FORMATS = "JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP"
_NEAR_SIZE = 0.9, 1.5
_TOO_LARGE = f"larger than the limit of {MAX_MEGAPIXELS} megapixels"
_DAMAGE = OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener()
# Pillow's size limit is process-wide and below what 200-megapixel phones save. Its warnings, on size and on
# damaged tags, would only repeat or clutter the one line that a bad file gets.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_MEGAPIXELS * 10**6)
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$", append=True)


@dataclass(frozen=True)
class Picture:
    rgb: Pixels  # Possibly reduced.
    width: int  # Of the full image, as displayed.
    height: int
    tags: Tags


def path_of(source: ImageSource) -> Path | None:
    return Path(source) if isinstance(source, str | os.PathLike) else None


@contextmanager
def naming(path: Path | None) -> Iterator[None]:
    """Put the file's name, where there is one, in front of any refusal."""
    try:
        yield
    except RoomshapeError as error:
        if path is None:
            raise
        raise RoomshapeError(f"{path}: {error}") from error


def read_image(source: ImageSource, max_side_px: int | None = None) -> Pixels:
    """Upright 8-bit sRGB [height, width, 3], shrunk if need be so that no side exceeds `max_side_px`."""
    with naming(path_of(source)):
        return decode(source, max_side_px).rgb


def image_size(source: ImageSource) -> tuple[int, int]:
    """Width and height as displayed, from the header alone where the format allows."""
    with naming(path_of(source)), _opened(source) as image:
        # Pillow turns a TIFF itself, and reports the turned size from the start.
        return _displayed(image.size, 1 if image.format == "TIFF" else _orientation(image))


def decode(
    source: ImageSource, max_side_px: int | None, min_side_px: int = 0, roughly: bool = False
) -> Picture:
    """Shrink until the long side fits `max_side_px`, or the short side is down to `min_side_px`.

    With `roughly`, a size near that will do where it saves resampling.
    """
    with _opened(source) as image:
        full_size = image.size
        shrink = min(1, max((max_side_px or np.inf) / max(full_size), min_side_px / min(full_size)))
        low, high = _NEAR_SIZE if roughly else (1, 1)
        size, least = (
            (max(1, round(image.width * factor)), max(1, round(image.height * factor)))
            for factor in (shrink, shrink * low)
        )
        # A JPEG is decoded straight at a half, quarter or eighth. The caller's own image stays as it is.
        drafted = image.draft(None, least) if shrink < 1 and image is not source else None
        image.load()
        orientation, tags = _orientation(image), read_tags(image)
        small = _eight_bit(image)
        if small.width > high * size[0] or small.height > high * size[1]:
            small = small.resize(
                size, Image.Resampling.HAMMING, drafted[1] if drafted else None, reducing_gap=2
            )
        small = _srgb(small, image.info.get("icc_profile"))
    if orientation in _UPRIGHT:
        small = small.transpose(_UPRIGHT[orientation])
    return Picture(np.array(small), *_displayed(full_size, orientation), tags)


@contextmanager
def _opened(source: ImageSource) -> Iterator[Image.Image]:
    """The image, not yet decoded. Whatever goes wrong with it inside the block becomes one plain line."""
    try:
        with ExitStack() as files:
            if isinstance(source, np.ndarray):
                image = _from_array(source)
            elif isinstance(source, Image.Image):
                image = source
            elif isinstance(source, bytes | str | os.PathLike):
                stream: IO[bytes] = (
                    io.BytesIO(source)
                    if isinstance(source, bytes)
                    else files.enter_context(Path(source).open("rb"))
                )
                if not stream.read(1):
                    raise RoomshapeError("the file is empty")
                image = Image.open(stream, formats=_FORMATS)
            else:
                kind = type(source).__name__
                raise RoomshapeError(f"an image is a path, bytes, a PIL image or an array, not {kind}")
            if image.width * image.height > MAX_MEGAPIXELS * 10**6:
                raise RoomshapeError(f"{image.width}×{image.height} pixels is {_TOO_LARGE}")
            if 0 in image.size:
                raise RoomshapeError("the image is empty")
            yield image
    except FileNotFoundError as error:
        raise RoomshapeError("no such file") from error
    except Image.DecompressionBombError as error:
        raise RoomshapeError(f"the image is {_TOO_LARGE}") from error
    except UnidentifiedImageError as error:
        kinds = "JPEG, PNG, WebP, HEIC, AVIF, TIFF or BMP"
        raise RoomshapeError(f"not an image, or a cut-off one (expected {kinds})") from error
    except _DAMAGE as error:
        system_reason = error.strerror if isinstance(error, OSError) else None
        raise RoomshapeError(system_reason or "the image is cut off or damaged") from error


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if (
        not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4)))
        or array.dtype.kind not in "uif"
    ):
        raise RoomshapeError(
            f"an image array holds numbers as [height, width, 3], not {array.dtype} as {list(array.shape)}"
        )
    return Image.fromarray(_to_bytes(array))


def _to_bytes(values: NDArray[Any]) -> Pixels:
    """Values that run to 1 (floats only), to 255 or to 65535, as 8 bits."""
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind == "u" and values.itemsize == 2 and values.max(initial=0) > 255:
        return np.asarray(values >> 8, np.uint8)
    values = np.nan_to_num(values.astype(np.float32))
    top = values.max(initial=0)
    # Filters overshoot, so a range holds until well past its end.
    white = 1 if top < 2 else 255 if top < 512 else 65535
    return np.asarray(np.clip(values * (255 / white) + 0.5, 0, 255), np.uint8)


def _eight_bit(image: Image.Image) -> Image.Image:
    """In a mode that resamples well. Pillow's own conversion would clip deep grey to white."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(_to_bytes(np.asarray(image)))
    if image.has_transparency_data:
        # Black is what a canvas shows where there is no content.
        see_through = image if image.mode == "RGBA" else image.convert("RGBA")
        flat = Image.new("RGB", image.size)
        flat.paste(see_through, mask=see_through)
        return flat
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


def _srgb(image: Image.Image, icc_profile: bytes | None) -> Image.Image:
    if icc_profile:
        try:
            profile = ImageCms.ImageCmsProfile(io.BytesIO(icc_profile))
            if "sRGB" not in ImageCms.getProfileDescription(profile):
                target = ImageCms.createProfile("sRGB")
                return ImageCms.profileToProfile(image, profile, target, outputMode="RGB") or image
        except (OSError, ImageCms.PyCMSError):
            pass  # Viewers, too, pass over a profile that does not fit.
    return image if image.mode == "RGB" else image.convert("RGB")


def _orientation(image: Image.Image) -> int:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except _DAMAGE:
        return 1
    return orientation if orientation in _UPRIGHT else 1


def _displayed(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    return (size[1], size[0]) if orientation >= 5 else size
