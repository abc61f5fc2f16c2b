"""Lengths as people type them, and as they are shown: with a tolerance and no false precision."""

import math
import re
import unicodedata
from typing import Literal

from roomshape.errors import RoomshapeError

Units = Literal["metric", "imperial"]
UNITS: tuple[Units, ...] = ("metric", "imperial")
INCH_M, FOOT_M = 0.0254, 0.3048
MAX_TYPED_CHARACTERS = 64

_UNIT_PATTERNS = {
    INCH_M: r"\"|''|in|ins|inch|inches",
    FOOT_M: r"'|ft|foot|feet",
    3 * FOOT_M: r"yds?|yards?",
    0.001: r"mm|millimet(re|er)s?",
    0.01: r"cm|centimet(re|er)s?",
    1.0: r"m|met(re|er)s?",
}
# What may follow a unit, as in 8'6" or 1 m 45 cm.
_SMALLER_UNIT_M = {FOOT_M: INCH_M, 1.0: 0.01}
_PLAIN_MARKS = str.maketrans("′’‘`´″”“⁄", "'''''\"\"\"/")  # noqa: RUF001
_NUMBER = r"(?:\d+[ -]+)?\d+/[1-9]\d*|\d{1,3} \d{3}(?= ?m[mi])|\d+(?:[.,]\d*)?|[.,]\d+"
_UNIT = r"''|['\"]|[a-z]+"
_LENGTH = re.compile(rf"({_NUMBER}) ?(?:({_UNIT})\.?(?:[ ,-]*({_NUMBER}) ?(?:({_UNIT})\.?)?)?)?")


def parse_length_m(text: str | float, units: Units = "metric") -> float:
    """Metres from `1.45`, `145cm`, `1,45 m`, `1m45`, `8'6"`, `8 ft 6 1/2 in` and the like.

    A bare number is metres. To someone who asked for imperial `units` it could mean feet, so there it is
    refused.
    """
    length_m = _typed_m(text, units) if isinstance(text, str) else float(text)
    if not 0 < length_m < math.inf:
        raise RoomshapeError(f"{text!r} is not a length above zero")
    return length_m


def _typed_m(text: str, units: Units) -> float:
    unreadable = RoomshapeError(
        f"cannot read {text[:MAX_TYPED_CHARACTERS]!r} as a length; type it like 1.45, 145cm, 1,45 m or 8'6\""
    )
    if len(text) > MAX_TYPED_CHARACTERS:
        raise unreadable
    # The space keeps 6½ from becoming 61/2.
    spaced = re.sub("([¼-¾⅐-⅞])", r" \1", text.translate(_PLAIN_MARKS))
    plain = " ".join(unicodedata.normalize("NFKC", spaced).translate(_PLAIN_MARKS).lower().split())
    if not (match := _LENGTH.fullmatch(plain)):
        raise unreadable
    number, unit, rest, rest_unit = match.groups()
    if unit is None and units == "imperial":
        raise RoomshapeError(f"{text!r} needs a unit: {number}ft, {number}in or {number}m")
    if (unit_m := _unit_m(unit or "m")) is None:
        raise unreadable
    length_m = _number(number, unit_m) * unit_m
    if rest is None:
        return length_m
    smaller_m = _SMALLER_UNIT_M.get(unit_m)
    if smaller_m is None or not number.isdigit() or (rest_unit and _unit_m(rest_unit) != smaller_m):
        raise unreadable
    if unit_m == 1.0 and not rest_unit and len(rest) == 1:
        raise RoomshapeError(f"{text!r} could be {number}.{rest} m or {number}.0{rest} m; type one of those")
    if (rest_m := _number(rest, smaller_m) * smaller_m) >= unit_m - 1e-9:
        raise unreadable
    return length_m + rest_m


def _unit_m(name: str) -> float | None:
    return next((m for m, pattern in _UNIT_PATTERNS.items() if re.fullmatch(pattern, name)), None)


def _number(digits: str, unit_m: float) -> float:
    if "/" in digits:
        *whole, above, below = map(int, re.split("[ /-]+", digits))
        return sum(whole) + above / below
    # Nothing in a room is 1.45 mm long, so in 1,450 mm the mark groups thousands.
    if unit_m == 0.001 and re.fullmatch(r"\d{1,3}[., ]\d{3}", digits):
        return float(re.sub(r"\D", "", digits))
    return float(digits.replace(",", "."))


def rounding_step_m(tolerance_m: float, units: Units = "metric") -> float:
    """The step to which a length with this tolerance is worth showing."""
    # Whole metres only far past the usual rule: a room's proportions are known better than its scale.
    if units == "metric" and tolerance_m >= 2.5:
        return 1.0
    steps_m = (0.01, 0.1) if units == "metric" else (INCH_M, 3 * INCH_M, 6 * INCH_M)
    return max((step for step in steps_m if 0.95 * step <= tolerance_m), default=steps_m[0])


def format_dimension(length_m: float, units: Units, step_m: float) -> str:
    """A length rounded to a step from `rounding_step_m`: `4.2 m` or `13'-9"`."""
    if 0 < length_m < step_m:
        step_m = rounding_step_m(length_m, units)
    rounded_m = round(length_m / step_m) * step_m
    if units == "metric":
        return f"{rounded_m:.{-round(math.log10(step_m))}f} m"
    feet, inches = divmod(round(abs(rounded_m) / INCH_M), 12)
    return "-" * (rounded_m < 0) + (f"{feet}'-{inches}\"" if feet else f'{inches}"')


def format_length(length_m: float, units: Units = "metric", tolerance: float | None = None) -> str:
    """`4.2 ± 0.3 m` or `13'-9" ± 3"`. `tolerance` is a share of the length; without one, `4.20 m`."""
    tolerance_m = abs(length_m) * (tolerance or 0)
    step_m = rounding_step_m(tolerance_m, units)
    value = format_dimension(length_m, units, step_m)
    if not tolerance:
        return value
    return f"{value.removesuffix(' m')} ± {format_dimension(max(tolerance_m, step_m), units, step_m)}"


def format_area(area_m2: float, units: Units = "metric", tolerance: float | None = None) -> str:
    """`17 ± 2 m²`. `tolerance` is that of lengths, as for `format_length`; an area's is twice that."""
    return _format_power(area_m2, 2, units, tolerance)


def format_volume(volume_m3: float, units: Units = "metric", tolerance: float | None = None) -> str:
    return _format_power(volume_m3, 3, units, tolerance)


def _format_power(value_si: float, power: int, units: Units, tolerance: float | None) -> str:
    value = value_si if units == "metric" else value_si / FOOT_M**power
    unit = ("m" if units == "metric" else "ft") + "²³"[power - 2]
    places = 1 if units == "metric" else 0
    if not tolerance or not value:
        return f"{value:.{places}f} {unit}"
    spread = max(value * power * tolerance, 10**-places)
    # Down to the tolerance's first digit, but two digits of the value at least.
    places = min(places, -math.floor(min(math.log10(spread / 0.95), math.log10(value) - 1)))
    shown = (f"{round(number, places):.{max(places, 0)}f}" for number in (value, spread))
    return f"{' ± '.join(shown)} {unit}"


_SCALE_SOURCES = {
    "assumed": "an assumed camera height of {}",
    "estimated": "an estimated camera height of {}",
    "given": "the given camera height of {}",
    "pooled": "one camera height for the whole shoot, {}",
    "ceiling": "the given ceiling height",
    "assumed_ceiling": "an assumed ceiling height",
    "wall": "one measured wall",
}


def describe_scale(camera_height_m: float, height_source: str, units: Units = "metric") -> str:
    """Where a room's scale came from, to follow the words "Scale from"."""
    height = format_length(camera_height_m, units)
    if height_source in _SCALE_SOURCES:
        return _SCALE_SOURCES[height_source].format(height)
    return f"a camera height of {height} ({height_source})"
