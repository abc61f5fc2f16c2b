"""File names in any script on a PDF page.

Letters are shaped by HarfBuzz and drawn as outlines, from FiraGO (Latin, Greek, Cyrillic, Arabic, Hebrew,
Thai, Devanagari, Georgian) or else from an installed font. Chinese, Japanese and Korean that no installed
font holds are left to the standard fonts that PDF readers supply.
"""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import pymupdf_fonts
import uharfbuzz as hb
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas

FONT_FOLDERS = ("/usr/share/fonts", "/System/Library/Fonts", "C:/Windows/Fonts")
# Each with a character set that it covers.
READER_FONTS = {"STSong-Light": "gbk", "HeiseiKakuGo-W5": "shift_jis", "HYGothic-Medium": "euc_kr"}
DIRECTIONS = {"L": "L", "R": "R", "AL": "R", "EN": "0", "AN": "0", "CS": ",", "ES": ",", "NSM": "'"}


def draw_any_script(canvas: Canvas, text: str, size: float) -> None:
    """Draw rightwards from the origin. Searching and copying find `text` itself."""
    runs = _runs(text)
    canvas.addLiteral(f"/Span <</ActualText <FEFF{text.encode('utf-16-be').hex()}>>> BDC")
    # Readers offer replacement text only where there is text to replace, so here is some, invisible.
    carrier = canvas.beginText(0, 0)
    carrier.setTextRenderMode(3)
    carrier.setFont("Helvetica", size)
    carrier.textOut("x" * len(text))
    carrier.setTextRenderMode(0)
    canvas.drawText(carrier)
    for font, run in runs:
        if isinstance(font, str):
            canvas.setFont(font, size)
            canvas.drawString(0, 0, run)
            advance = canvas.stringWidth(run)
        else:
            advance = _draw_outlines(canvas, font, run, size)
        canvas.translate(advance, 0)
    canvas.addLiteral("EMC")


def _runs(text: str) -> list[tuple[Any, str]]:
    """Stretches of one font and direction, from left to right."""
    kinds = "".join(DIRECTIONS.get(unicodedata.bidirectional(character), " ") for character in text)
    runs = []
    # A right-to-left phrase takes in the numbers that follow it, but each number still reads to the right.
    for phrase in re.finditer(r"R(?:[^L]*[R0])?'*|[^R]+", kinds):
        words = re.finditer(r"0+(?:,0+)*|[^0]+", phrase[0])
        parts = [part for word in words for part in _by_font(text[phrase.start() :][slice(*word.span())])]
        runs += parts[::-1] if phrase[0][0] == "R" else parts
    return runs


def _by_font(text: str) -> list[tuple[Any, str]]:
    """Split where the font or the script changes, as HarfBuzz shapes one script at a time."""
    keys: list[tuple[Any, str]] = []
    for character in text:
        category = unicodedata.category(character)
        script = (
            unicodedata.name(character, "?").split()[0] if category[0] == "L" or not keys else keys[-1][1]
        )
        keys.append(keys[-1] if keys and category == "Cf" else (_font_for(character), script))
    groups = groupby(zip(keys, text, strict=True), lambda pair: pair[0])
    return [(font, "".join(character for _, character in group)) for (font, _), group in groups]


@lru_cache(4096)
def _font_for(character: str) -> Any:
    """A HarfBuzz font, or the name of a reader's."""
    if _fira().get_nominal_glyph(ord(character)):
        return _fira()
    for font in _installed_fonts():
        if font.get_nominal_glyph(ord(character)):
            return font
    for name, encoding in READER_FONTS.items():
        if character.encode(encoding, "ignore"):
            registerFont(UnicodeCIDFont(name))
            return name
    return _fira()


@cache
def _fira() -> Any:
    return hb.Font(hb.Face(pymupdf_fonts.myfont("figo")))


@cache
def _installed_fonts() -> list[Any]:
    paths = sorted(path for folder in FONT_FOLDERS for path in Path(folder).rglob("*.[oOtT][tT][fFcC]"))
    faces = (hb.Face(hb.Blob.from_file_path(path)) for path in paths if path.is_file())
    # Bitmap emoji have no outlines.
    return [hb.Font(face) for face in faces if not face.has_color_png]


def _draw_outlines(canvas: Canvas, font: Any, run: str, size: float) -> float:
    glyphs = hb.Buffer()
    glyphs.add_str(run)
    glyphs.guess_segment_properties()
    hb.shape(font, glyphs)
    per_unit, x = size / font.face.upem, 0.0
    for glyph, place in zip(glyphs.glyph_infos, glyphs.glyph_positions, strict=True):
        pen = _Pen(canvas.beginPath())
        font.draw_glyph_with_pen(glyph.codepoint, pen)
        if pen.last is not None:
            canvas.saveState()
            canvas.scale(per_unit, per_unit)
            canvas.translate(x + place.x_offset, place.y_offset)
            canvas.drawPath(pen.path, stroke=0, fill=1, fillMode=FILL_NON_ZERO)
            canvas.restoreState()
        x += place.x_advance
    return float(x * per_unit)


class _Pen:
    """The pen that HarfBuzz draws with. PDF has only cubic curves."""

    def __init__(self, path: Any) -> None:
        self.path = path
        self.last: Any = None

    def moveTo(self, point: Any) -> None:
        self.path.moveTo(*point)
        self.last = point

    def lineTo(self, point: Any) -> None:
        self.path.lineTo(*point)
        self.last = point

    def curveTo(self, first: Any, second: Any, point: Any) -> None:
        self.path.curveTo(*first, *second, *point)
        self.last = point

    def qCurveTo(self, control: Any, point: Any) -> None:
        first, second = (
            [(a + 2 * b) / 3 for a, b in zip(end, control, strict=True)] for end in (self.last, point)
        )
        self.curveTo(first, second, point)

    def closePath(self) -> None:
        self.path.close()
