"""What a file says about its camera: EXIF focal length, and GPano crop and pose."""

import math
import struct
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

from PIL import Image
from PIL.ExifTags import IFD, Base

FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)
_GPANO = "{http://ns.google.com/photos/1.0/panorama/}"
_MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}
_RENDERED_AS_PANORAMA = 6  # An iPhone's value of CustomRendered.


@dataclass(frozen=True)
class Tags:
    focal_per_diagonal: float | None = None
    swept: bool = False
    gpano: dict[str, str] = field(default_factory=dict)

    def gpano_number(self, name: str) -> float | None:
        return _number(self.gpano.get(name))

    @property
    def pose_deg(self) -> tuple[float, float]:
        """Pitch and roll."""
        return self.gpano_number("PosePitchDegrees") or 0.0, self.gpano_number("PoseRollDegrees") or 0.0


def read_tags(image: Image.Image) -> Tags:
    """Damaged tags count as absent."""
    try:
        exif = image.getexif().get_ifd(IFD.Exif)
    except (OSError, ValueError, SyntaxError, struct.error):
        exif = {}
    swept = exif.get(Base.CustomRendered) == _RENDERED_AS_PANORAMA
    return Tags(_focal_per_diagonal(exif, image.size), swept, _gpano(image.info.get("xmp") or b""))


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None


def _focal_per_diagonal(exif: dict[int, Any], size: tuple[int, int]) -> float | None:
    def tag(name: Base) -> float:
        return _number(exif.get(name)) or 0.0

    focal = tag(Base.FocalLengthIn35mmFilm) / FULL_FRAME_DIAGONAL_MM
    diagonal_px = math.hypot(tag(Base.ExifImageWidth), tag(Base.ExifImageHeight))
    if not focal and diagonal_px:
        unit_mm = _MM_PER_RESOLUTION_UNIT.get(int(tag(Base.FocalPlaneResolutionUnit)), 25.4)
        focal = tag(Base.FocalLength) * tag(Base.FocalPlaneXResolution) / unit_mm / diagonal_px
    return focal if 0.15 < focal < 5 else None


def _gpano(xmp: bytes | str) -> dict[str, str]:
    """Properties by name, whether they are stored as attributes or as elements."""
    packet = xmp.encode() if isinstance(xmp, str) else xmp
    try:
        root = ElementTree.fromstring(packet[packet.find(b"<") : packet.rfind(b">") + 1])
    except (ElementTree.ParseError, ValueError, LookupError):
        return {}
    pairs = (pair for node in root.iter() for pair in [(node.tag, node.text or ""), *node.attrib.items()])
    return {name.removeprefix(_GPANO): value.strip() for name, value in pairs if name.startswith(_GPANO)}
