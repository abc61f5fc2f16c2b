import io
import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from export_rooms import assert_same_ring, room_of, turned, varied_rooms
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from rooms import ENCLOSED_M, asymmetric_room
from shapely import affinity

from roomshape import export
from roomshape.export.pdf_scripts import _runs
from roomshape.geometry import polygons

ROOMS = varied_rooms()


class Svg:
    """The plan as any XML reader sees it, with y turned up."""

    def __init__(self, room, **options):
        self.root = ElementTree.fromstring(export.render(room, "svg", **options))
        self.scale = float(re.search(r"1:(\d+)", self.texts("scale")[0])[1])

    def of(self, role):
        return [element for element in self.root if element.get("class") == role]

    def texts(self, role=None):
        return [e.text for e in (self.of(role) if role else self.root) if e.tag.endswith("text")]

    def lines_mm(self, role):
        steps = [step for element in self.of(role) for step in element.get("d", "").split("M")[1:]]
        return [np.array(re.findall(r"-?[\d.]+", step), float).reshape(-1, 2) * [1, -1] for step in steps]

    def area_mm(self, role):
        return shapely.build_area(shapely.MultiLineString([[*r, r[0]] for r in self.lines_mm(role)]))

    def in_room_m(self, role):
        camera_mm = self.lines_mm("camera")[0][:-1].mean(axis=0)
        return [(line - camera_mm) * self.scale / 1000 for line in self.lines_mm(role)]

    def text_boxes(self):
        boxes = []
        for text in (element for element in self.root if element.tag.endswith("text")):
            x, y, size = (float(text.get(key)) for key in ("x", "y", "font-size"))
            width = stringWidth(text.text, "Helvetica-Bold" if text.get("font-weight") else "Helvetica", size)
            left = x - width * {"start": 0, "middle": 0.5, "end": 1}[text.get("text-anchor")]
            angle = float(text.get("transform", "rotate(0")[7:].split()[0])
            boxes.append(
                affinity.rotate(shapely.box(left, -y, left + width, 0.72 * size - y), -angle, (x, -y))
            )
        return boxes


def assert_tidy(svg):
    boxes = svg.text_boxes()
    assert not any(a.intersects(b) for a, b in combinations(boxes, 2))
    roles = "dimension", "extension", "door", "window", "opening", "frame"
    ink = [shapely.LineString(line) for role in roles for line in svg.lines_mm(role)] + [svg.area_mm("walls")]
    assert not shapely.intersects(shapely.union_all(boxes), ink).any()
    assert shapely.box(8, -202, 289, -8).covers(shapely.union_all([*boxes, *ink]).buffer(-0.01))
    lines = [shapely.LineString(line) for line in svg.lines_mm("dimension")]
    middles = [affinity.scale(line, 0.7, 0.7) for line in lines]
    assert not any(a.intersects(b) for a, b in combinations(middles, 2))
    assert svg.area_mm("walls").intersection(svg.area_mm("outline").buffer(-0.01)).is_empty


@pytest.mark.parametrize("degrees", [0, 23, -40])
def test_svg_holds_the_corners_square_to_the_page(degrees):
    assert_same_ring(Svg(room_of(turned(ENCLOSED_M, degrees))).in_room_m("outline")[0], ENCLOSED_M)


def test_a_corridor_is_laid_along_the_page_unmirrored():
    corners_m = ENCLOSED_M * [0.5, 3]
    assert_same_ring(Svg(room_of(corners_m)).in_room_m("outline")[0], turned(corners_m, -90))


def test_an_angled_wall_does_not_turn_the_page():
    edges = polygons.edge_vectors(Svg(ROOMS["angled"]).lines_mm("outline")[0])
    assert abs(edges[0, 1]) < 0.005 < edges[0, 0]


def test_the_plan_shows_all_that_was_measured():
    svg = Svg(asymmetric_room())
    assert sorted(svg.texts("dimension")) == ["1.60 m", "2.00 m", "2.50 m", "3.00 m", "4.50 m", "4.60 m"]
    assert sorted(svg.texts("number")) == list("123456")
    assert svg.texts("area")[0].startswith("17.5 ± ")
    assert "Scale from the given camera height of 1.45 m" in " ".join(svg.texts())
    assert svg.of("opening")[0].get("stroke-dasharray") and svg.of("other-walls")
    assert np.vstack(svg.in_room_m("door")).min(axis=0) == pytest.approx([-1, -2], abs=1e-3)
    assert np.vstack(svg.in_room_m("window")).max(axis=0) == pytest.approx([-1.5, 1.8], abs=1e-3)
    gaps_m2 = 0.12 * (0.9 + 1.4 + 1.5)
    walls_m2 = svg.area_mm("walls").area * (svg.scale / 1000) ** 2
    assert walls_m2 == pytest.approx(18.2 * 0.12 + 4 * 0.12**2 - gaps_m2, rel=0.005)
    bar_m = np.ptp(svg.in_room_m("scale-bar")[0][:, 0])
    assert svg.texts("scale-figure")[-1] == f"{round(bar_m, 3):g} m"


def test_each_number_is_beside_its_own_wall():
    svg = Svg(room_of(turned(ENCLOSED_M, 23)))
    centres_m = np.array([ring[:-1].mean(axis=0) for ring in svg.in_room_m("bubble")])
    assert [str(edge + 1) for edge in polygons.edges_under(ENCLOSED_M, centres_m)[0]] == svg.texts("number")


def test_imperial_has_no_metres():
    svg = Svg(asymmetric_room(), units="imperial")
    assert "14'-9\"" in svg.texts("dimension") and not re.search(r"\d m", " ".join(svg.texts()))


def test_part_of_a_room_claims_no_area_and_invents_no_wall():
    svg = Svg(ROOMS["photo"])
    assert "m²" not in " ".join(svg.texts()) and sorted(svg.texts("number")) == ["2", "3"]
    assert len(svg.texts("dimension")) == 2
    assert np.linalg.norm(np.vstack(svg.in_room_m("walls")), axis=1).min() > 3


@pytest.mark.parametrize("kind", ROOMS)
def test_nothing_collides(kind):
    assert_tidy(Svg(ROOMS[kind]))


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 10**6))
def test_nothing_collides_on_any_outline(seed):
    random = np.random.default_rng(seed)
    boxes = [shapely.box(*-random.uniform(0.2, 5, 2), *random.uniform(0.2, 5, 2)) for _ in range(4)]
    boxes[0] = affinity.rotate(boxes[0], random.choice([0, 45, 20]), (0, 0))
    room = room_of(turned(polygons.outline(shapely.union_all(boxes)), random.uniform(0, 360)))
    svg = Svg(room)
    assert_tidy(svg)
    long_walls = {str(n) for n, wall in enumerate(room.enclosed.walls, 1) if wall.length_m > 1}
    assert long_walls <= set(svg.texts("number"))


def test_markup_in_a_name_stays_text():
    name = '<script>alert(1)</script> & "客厅" ]]>'
    svg = Svg(asymmetric_room(), title=name + "\x01\udcff")
    assert svg.texts("title") == [name + "__"]


def test_pdf_holds_the_corners():
    (page,) = PdfReader(io.BytesIO(export.render(room_of(ENCLOSED_M), "pdf"))).pages
    rings, millimetre = [], None
    for operands, operator in page.get_contents().operations:
        if operator == b"m":
            rings.append([])
        if operator in (b"m", b"l"):
            rings[-1].append([float(value) for value in operands])
        if operator == b"cm" and operands[0] != 1:
            millimetre = millimetre or float(operands[0])
    assert millimetre == pytest.approx(72 / 25.4) and float(page.mediabox.width) == pytest.approx(
        297 * millimetre
    )
    scale = float(re.search(r"1:(\d+) on A4", page.extract_text())[1])
    camera_mm = np.mean(next(ring for ring in rings if len(ring) == 25)[:-1], axis=0)
    assert_same_ring((rings[0] - camera_mm) * scale / 1000, ENCLOSED_M)


def test_a_folder_has_a_page_to_a_room_named_in_any_script():
    names = ["Küche (1).jpg", "Гостиная Σαλόνι.jpg", "客厅 リビング 거실.jpg", "غرفة 12.jpg", "बैठक 🛋.jpg"]
    reader = PdfReader(io.BytesIO(export.render_folder(((n, ROOMS["closet"]) for n in names), "pdf")))
    assert [entry.title for entry in reader.outline] == names and len(reader.pages) == len(names)
    assert names[0] in reader.pages[0].extract_text()
    for name, page in zip(names[1:], reader.pages[1:], strict=True):
        spans = [operands[1] for operands, operator in page.get_contents().operations if operator == b"BDC"]
        assert spans == [{"/ActualText": name}]


def test_right_to_left_names_are_put_in_reading_order():
    assert [run for _, run in _runs("a סלון 1.5.jpg")] == ["a ", "1.5", "סלון ", ".", "jpg"]
