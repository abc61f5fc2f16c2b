"""The dimensioned floor plan, drawn once for SVG and PDF."""

import numpy as np
import shapely

from roomshape.export.drawing import CAP_HEIGHT, GREY, INK, Drawing, Style, Text
from roomshape.export.plan import styles, symbols
from roomshape.export.plan.annotation import BUBBLE_MM, CAMERA_MM, TEXT_MM, Annotation, Label
from roomshape.export.plan.panel import draw_panel
from roomshape.export.plan.parts import Parts
from roomshape.export.plan.sheet import Sheet
from roomshape.export.subject import Subject
from roomshape.export.walls import rings_of
from roomshape.geometry.sphere import Floats

TICK_MM = 0.7


def draw_plan(subject: Subject) -> Drawing:
    sheet = Sheet.fit(subject)
    page = Drawing(subject.title, sheet.width_mm, sheet.height_mm)
    parts = Parts.of(subject)

    def draw(lines_m: list[Floats], style: Style) -> None:
        page.shape([sheet.to_page_mm(line) for line in lines_m], style)

    window = sheet.window
    draw(rings_of(parts.other_floor.intersection(window)), styles.OTHER_FLOOR)
    draw(rings_of(parts.other_walls.intersection(window)), styles.OTHER_WALLS)
    other_unseen = shapely.get_parts(parts.other_unseen.intersection(window))
    draw([shapely.get_coordinates(line) for line in other_unseen if line.length], styles.OTHER_UNSEEN)
    draw([subject.layout.corners], styles.FLOOR)
    draw(parts.unseen, styles.UNSEEN)

    annotation = Annotation(subject, sheet, parts.ink)
    dimensions = annotation.dimensions
    draw([line for each in dimensions for line in each.extensions_m], styles.EXTENSION)
    draw(rings_of(parts.walls), styles.WALLS)
    for kind, lines_m in parts.cuts.items():
        draw(lines_m, styles.CUTS[kind])
    draw([each.line_m for each in dimensions], styles.DIMENSION)
    slashes_m = [
        np.outer([-1, 1], each.wall.along + each.wall.outward) * TICK_MM * sheet.mm for each in dimensions
    ]
    draw(
        [end + slash for each, slash in zip(dimensions, slashes_m, strict=True) for end in each.line_m],
        styles.TICK,
    )

    radius_m = CAMERA_MM * sheet.mm
    draw([symbols.circle(np.zeros(2), radius_m)], styles.CAMERA_RING)
    draw([symbols.circle(np.zeros(2), radius_m / 3), symbols.camera_arrow(radius_m)], styles.CAMERA)
    numbers = [label for label in annotation.labels if label.kind == "number"]
    draw([symbols.circle(label.centre_m, BUBBLE_MM * sheet.mm) for label in numbers], styles.BUBBLE)
    page.items += [_text(label, sheet) for label in annotation.labels]
    draw_panel(page, subject, sheet)
    return page


def _text(label: Label, sheet: Sheet) -> Text:
    size_mm = TEXT_MM[label.kind]
    x, y = label.direction @ sheet.rotation
    x_mm, y_mm = sheet.to_page_mm(label.centre_m) - np.array([-y, x]) * size_mm * CAP_HEIGHT / 2
    angle_deg = round(float(np.degrees(np.arctan2(y, x))), 2)
    colour = GREY if label.kind == "tag" else INK
    return Text(
        label.text, x_mm, y_mm, size_mm, "middle", angle_deg, colour, label.kind == "area", label.kind
    )
