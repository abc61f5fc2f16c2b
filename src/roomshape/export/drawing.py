"""A page of shapes and text that SVG and PDF both print. Millimetres from the bottom left corner."""

import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from roomshape.geometry.sphere import Floats

INK, GREY, PAPER = "#1c2027", "#667080", "#ffffff"
CAP_HEIGHT = 0.72  # Of Helvetica, as a share of its size.
Anchor = Literal["start", "middle", "end"]


@dataclass(frozen=True)
class Style:
    role: str  # The class in an SVG.
    stroke: str | None = None
    width_mm: float = 0.18
    fill: str | None = None
    dash_mm: tuple[float, ...] = ()
    closed: bool = False


@dataclass(frozen=True)
class Shape:
    """Polylines, or rings filled even-odd."""

    lines_mm: list[Floats]
    style: Style


@dataclass(frozen=True)
class Text:
    text: str
    x_mm: float
    y_mm: float  # Of the baseline.
    size_mm: float = 2.6
    anchor: Anchor = "start"
    angle_deg: float = 0.0
    colour: str = INK
    bold: bool = False
    role: str = "note"


@dataclass
class Drawing:
    title: str
    width_mm: float
    height_mm: float
    items: list[Shape | Text] = field(default_factory=list)

    def shape(self, lines_mm: list[Floats], style: Style) -> None:
        if lines_mm:
            self.items.append(Shape(lines_mm, style))


_WIDTHS = {
    character: width
    for characters, width in (
        ("'ijl", 0.22),
        (" .,:;·ftI/", 0.28),
        ('-"()r²³', 0.35),
        ("cksvxyz", 0.5),
        ("0123456789abdeghnopqu_±×", 0.57),
        ("mwMW%&@", 0.85),
    )
    for character in characters
}


def text_width_mm(text: str, size_mm: float) -> float:
    """Close to Helvetica's width, without loading a font."""
    wide = ("W", "F")
    return size_mm * sum(
        _WIDTHS.get(c, 1.0 if unicodedata.east_asian_width(c) in wide else 0.7) for c in text
    )
