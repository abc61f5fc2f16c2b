import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roomshape.errors import RoomshapeError
from roomshape.estimation.scale import SCALE_SPREADS
from roomshape.lengths import (
    INCH_M,
    describe_scale,
    format_area,
    format_length,
    format_volume,
    parse_length_m,
)

METRIC = ["1.45", "145cm", "1,45 m", " 1.45 M ", "1m45", "1 m 45 cm", "1450mm", "1,450 mm", "1.450 mm"]
METRIC += [
    "1 450 mm",
    "1\u202f450\xa0mm",
    "1,450 m",
    "1.45 metres",
    "145 cm.",
    "\uff11.\uff14\uff15\uff4d",
    1.45,
]
IMPERIAL = [
    "8'6\"",
    "8' 6\"",
    "8'-6\"",
    "8′6″",
    "8\u20196\u201d",
    "8'6''",
    "8'6",
    "8ft 6in",
    "8 feet, 6 inches",
]
IMPERIAL += ["8.5ft", "8½'", "8 1/2 ft", "102in", '102"', "8 ft. 6 in."]


@pytest.mark.parametrize(
    ("text", "length_m"),
    [
        *((text, 1.45) for text in METRIC),
        *((text, 102 * INCH_M) for text in IMPERIAL),
        *((text, 102.5 * INCH_M) for text in ("8' 6 1/2\"", "8'6½\"", "8'-6-1/2\"")),
        (".5", 0.5),
        ("2m05", 2.05),
    ],
)
def test_lengths_are_read_as_people_type_them(text, length_m):
    assert parse_length_m(text) == pytest.approx(length_m)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "tall",
        "0",
        "-1.4",
        "nan",
        "1e3",
        "1.4.5",
        "1 45",
        "3 kg",
        "8'13\"",
        "8.5'6\"",
        "1m 6in",
        "1m5",
        "1/0",
        *("9" * 500, float("nan"), float("inf"), -2),
    ],
)
def test_what_is_no_length_or_could_be_two_is_refused(text):
    with pytest.raises(RoomshapeError):
        parse_length_m(text)


def test_a_bare_number_is_not_taken_for_metres_from_someone_working_in_feet():
    with pytest.raises(RoomshapeError, match="8ft"):
        parse_length_m("8", "imperial")
    assert parse_length_m("1.45m", "imperial") == 1.45


@given(st.text("0123456789 .,'\"/-mcfint½′") | st.text())
def test_any_text_gives_a_length_or_a_message(text):
    with contextlib.suppress(RoomshapeError):
        assert parse_length_m(text) > 0


@given(st.floats(0.05, 80), st.sampled_from(["metric", "imperial"]))
def test_a_shown_length_reads_back(length_m, units):
    assert parse_length_m(format_length(length_m, units)) == pytest.approx(length_m, abs=0.0128)


def test_no_digit_is_shown_that_the_tolerance_does_not_support():
    assert format_length(4.237) == "4.24 m"
    assert format_length(4.237, "metric", 0.01) == "4.24 ± 0.04 m"
    assert format_length(4.237, "metric", 0.08) == "4.2 ± 0.3 m"
    assert format_length(38.04, "metric", 0.18) == "38 ± 7 m"
    assert format_length(4.237, "imperial", 0.02) == '14\'-0" ± 3"'
    assert format_length(3.65, "imperial") == "12'-0\""
    assert format_area(17.46, "metric", 0.01) == "17.5 ± 0.3 m²"
    assert format_area(44.3, "metric", 0.18) == "44 ± 16 m²"
    assert format_area(17.46, "imperial", 0.08) == "190 ± 30 ft²"
    assert format_volume(45.4, "metric", 0.05) == "45 ± 7 m³"


def test_every_source_of_scale_has_its_own_words():
    phrases = {describe_scale(1.45, source) for source in SCALE_SPREADS}
    assert len(phrases) == len(SCALE_SPREADS) and not any("(" in phrase for phrase in phrases)
    assert describe_scale(1.6, "laser") == "a camera height of 1.60 m (laser)"
