"""The sheet round the plan: border, title, quantities, schedules, key and scale."""

import textwrap
from collections.abc import Sequence

import numpy as np

from roomshape.estimation.scale import ceiling_tolerance
from roomshape.export.drawing import GREY, INK, Drawing, Shape, Text, text_width_mm
from roomshape.export.plan import styles, symbols
from roomshape.export.plan.sheet import BORDER_MM, HEADER_MM, PANEL_MM, Sheet
from roomshape.export.quantities import quantities
from roomshape.export.subject import Subject, plain_text
from roomshape.geometry.sphere import Floats
from roomshape.lengths import FOOT_M, format_area, format_length, format_volume

PAD_MM, LINE_MM, SIZE_MM = 4.0, 4.0, 2.6
NOTE_MM, NOTE_LINE_MM, NOTE_CHARACTERS = 2.3, 3.1, 54
HEADING_MM = 9.0
Row = tuple[str, str]


def draw_panel(page: Drawing, subject: Subject, sheet: Sheet) -> None:
    low, right, top = BORDER_MM, page.width_mm - BORDER_MM, page.height_mm - BORDER_MM
    divide, header = right - PANEL_MM, top - HEADER_MM
    rules = np.array([[[low, header], [right, header]], [[divide, low], [divide, top]]])
    page.shape([_rectangle(low, low, right, top)[[0, 1, 2, 3, 0, 1]], *rules], styles.FRAME)
    title_mm = min(5.0, 0.9 * (divide - low - 2 * PAD_MM) / text_width_mm(subject.title, 1))
    page.items.append(Text(subject.title, low + PAD_MM, header + 4.7, title_mm, bold=True, role="title"))
    page.items.append(Text("FLOOR PLAN", divide + PAD_MM, header + 7.2, 3.0, bold=True))
    whole = "" if subject.layout.complete else ", the part in view"
    caption = f"{subject.layout_name.capitalize():.20} layout{whole}"
    page.items.append(Text(plain_text(caption), divide + PAD_MM, header + 3.0, colour=GREY))

    column = _Column(page, divide + PAD_MM, right - PAD_MM, header)
    floor_mm = _footer(column, subject, sheet)
    column.table("Quantities", _summary(subject))
    walls, cuts = _walls(subject), _cuts(subject)
    spare = int((column.y_mm - floor_mm - HEADING_MM * (bool(walls) + bool(cuts))) / LINE_MM)
    columns = 1 if len(walls) + len(cuts) <= spare else 2
    wall_rows = min(-(-len(walls) // columns), max(spare - len(cuts), spare * 2 // 3))
    column.table("Walls", _shortened(walls, wall_rows * columns), columns)
    column.table("Doors, windows, openings", _shortened(cuts, spare - wall_rows))


class _Column:
    def __init__(self, page: Drawing, left_mm: float, right_mm: float, y_mm: float) -> None:
        self.page, self.left_mm, self.right_mm, self.y_mm = page, left_mm, right_mm, y_mm

    def rule(self, y_mm: float) -> None:
        self.page.shape([np.array([[self.left_mm, y_mm], [self.right_mm, y_mm]])], styles.RULE)

    def table(self, heading: str, rows: Sequence[Row], columns: int = 1) -> None:
        if not rows:
            return
        self.y_mm -= HEADING_MM
        self.page.items.append(
            Text(heading.upper(), self.left_mm, self.y_mm + 1.8, 2.2, colour=GREY, bold=True)
        )
        self.rule(self.y_mm + 0.4)
        depth, pitch_mm = -(-len(rows) // columns), (self.right_mm - self.left_mm + PAD_MM) / columns
        for i, (name, value) in enumerate(rows):
            x_mm, y_mm = self.left_mm + i // depth * pitch_mm, self.y_mm - (i % depth + 0.9) * LINE_MM
            self.page.items += [
                Text(name, x_mm, y_mm, SIZE_MM, colour=GREY),
                Text(value, x_mm + pitch_mm - PAD_MM, y_mm, SIZE_MM, "end", role="value"),
            ]
        self.y_mm -= depth * LINE_MM


def _shortened(rows: list[Row], most: int) -> list[Row]:
    return rows if len(rows) <= most else [*rows[: most - 1], ("…", f"{len(rows) - most + 1} more")]


def _summary(subject: Subject) -> list[Row]:
    amounts, units, tolerance = quantities(subject), subject.units, subject.tolerance
    extended = subject.room.layouts.get("extended", subject.layout)
    beyond_m2 = (
        extended.area_m2 if extended.area_m2 != amounts.floor_area_m2 and subject.layout.complete else None
    )
    entries = (
        ("Floor area", amounts.floor_area_m2, format_area, tolerance),
        ("Extended layout", beyond_m2, format_area, tolerance),
        ("Perimeter", amounts.perimeter_m, format_length, tolerance),
        ("Ceiling height", amounts.ceiling_height_m, format_length, ceiling_tolerance(subject.room)),
        ("Wall area, net", amounts.net_wall_area_m2, format_area, tolerance),
        ("Volume", amounts.volume_m3, format_volume, tolerance),
    )
    rows = [(name, show(value, units, share)) for name, value, show, share in entries if value is not None]
    if amounts.ceiling_height_m is None:
        rows.append(("Ceiling", "not in view"))
    if not subject.layout.complete:
        rows.append(("Whole room", "not in view"))
    return rows


def _walls(subject: Subject) -> list[Row]:
    edges, rows = subject.layout.walls, []
    for wall in subject.walls:
        runs_on = "unseen" in (edges[wall.index - 1].kind, edges[(wall.index + 1) % len(edges)].kind)
        remark = " open" if not wall.solid else " in view" * runs_on
        rows.append(
            (
                f"{wall.number}{remark}",
                format_length(wall.length_m, subject.units, subject.wall_tolerance(wall)),
            )
        )
    return rows


def _cuts(subject: Subject) -> list[Row]:
    cuts = sorted(
        (cut for wall in subject.walls for cut in wall.cuts), key=lambda c: (c.kind, int(c.tag[1:]))
    )
    rows = []
    for cut in cuts:
        size = f"{subject.dimension(cut.width_m)} wide"
        if cut.kind == "window":
            size += f", sill {subject.dimension(cut.bottom_m)}"
        if cut.kind != "opening":
            size += f", head {subject.dimension(cut.top_m)}"
        rows.append((cut.tag, size))
    return rows


def _footer(column: _Column, subject: Subject, sheet: Sheet) -> float:
    """Scale bar, notes and key, from the bottom up. Returns their top."""
    page, left_mm = column.page, column.left_mm
    _scale_bar(page, left_mm, BORDER_MM + 7, subject, sheet)
    paper = "A4" if subject.units == "metric" else "Letter"
    page.items.append(Text(f"1:{sheet.scale:g} on {paper}", left_mm, BORDER_MM + 11, bold=True, role="scale"))
    y_mm = BORDER_MM + 16.5
    drawn = "Wall thickness and door swings are drawn by convention. Dimensions are to the inside faces."
    for note, colour in ((drawn, GREY), (subject.scale_note.replace(" ±", "\N{NO-BREAK SPACE}±"), INK)):
        for line in reversed(textwrap.wrap(note, NOTE_CHARACTERS, max_lines=4)):
            page.items.append(Text(line, left_mm, y_mm, NOTE_MM, colour=colour))
            y_mm += NOTE_LINE_MM
        y_mm += 1
    column.rule(y_mm)

    used = {item.style for item in page.items if isinstance(item, Shape)}
    dash, block = np.array([[0, 0], [6, 0]]), _rectangle(0, -0.8, 6, 0.8)
    key = (
        ("Camera", styles.CAMERA_RING, symbols.circle(np.array([3, 0]), 1.1)),
        ("Opening", styles.CUTS["opening"], dash),
        ("Not in view", styles.UNSEEN, dash),
        ("Extended layout", styles.OTHER_WALLS, block),
    )
    shown = [entry for entry in key if entry[1] in used]
    y_mm += -(-len(shown) // 2) * LINE_MM + 1.5
    for i, (name, style, sample) in enumerate(shown):
        at_mm = np.array([left_mm + i % 2 * 31, y_mm - 2.5 - i // 2 * LINE_MM])
        page.shape([sample + at_mm], style)
        page.items.append(Text(name, at_mm[0] + 8, at_mm[1] - 0.8, NOTE_MM, colour=GREY))
    return y_mm + 2


def _scale_bar(page: Drawing, x_mm: float, y_mm: float, subject: Subject, sheet: Sheet) -> None:
    unit, unit_m = ("m", 1.0) if subject.units == "metric" else ("ft", FOOT_M)
    most = (PANEL_MM - 2 * PAD_MM - 4) * sheet.mm / unit_m
    decade = 10 ** np.floor(np.log10(most))
    length, blocks = next(
        (n * decade, parts) for n, parts in ((5, 5), (4, 4), (2, 4), (1, 2)) if n * decade <= most
    )
    marks_mm = x_mm + np.linspace(0, length * unit_m / sheet.mm, blocks + 1)
    page.shape(
        [_rectangle(marks_mm[i], y_mm, marks_mm[i + 1], y_mm + 1.5) for i in range(0, blocks, 2)],
        styles.SCALE_BLOCKS,
    )
    page.shape([_rectangle(x_mm, y_mm, marks_mm[-1], y_mm + 1.5)], styles.SCALE_BAR)
    for i, mark_mm in enumerate(marks_mm):
        figure = f"{length * i / blocks:g}" + f" {unit}" * (i == blocks)
        page.items.append(Text(figure, mark_mm, y_mm - 3.2, NOTE_MM, "middle", role="scale-figure"))


def _rectangle(left: float, bottom: float, right: float, top: float) -> Floats:
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
