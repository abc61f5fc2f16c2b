"""A report as one self-contained HTML page, with its worst cases drawn."""

from collections.abc import Sequence
from html import escape

from roomshape.capture import read_image
from roomshape.datasets.dataset import with_boundaries
from roomshape.datasets.sketches import BLUE, ORANGE, SKETCH_SIDE_PX, backdrop, boundary_sketch, plan_sketch
from roomshape.errors import RoomshapeError
from roomshape.evaluation.frames import prism_of
from roomshape.evaluation.photo_metrics import fans
from roomshape.evaluation.report import Report, WorstCase
from roomshape.evaluation.scoring import counterpart
from roomshape.evaluation.tables import Table, headline, sections
from roomshape.geometry.sphere import Floats

GENERATOR = '<meta name="generator" content="roomshape evaluate">'
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #202124 }
body { max-width: 1320px; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .9rem; text-align: right; border-bottom: 1px solid #e3e5e8 }
th:first-child, td:first-child, .names td, .names th { text-align: left }
.cases { display: flex; flex-wrap: wrap; gap: 1rem 1.5rem }
figure { margin: 0; width: min-content; white-space: nowrap }
figcaption { white-space: normal; overflow-wrap: anywhere }
"""
_HEIGHT_PX = 216


def _table(table: Table, style: str = "") -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    rows = [line("th", table.header), *(line("td", row) for row in table.rows)]
    return f'<table class="{style}">{"".join(rows)}</table>'


def _plans(worst: WorstCase) -> list[Floats]:
    """The label's outline and the prediction's, as they were scored."""
    label, prediction, name = worst.case.label, worst.prediction, worst.score.reference
    predicted = counterpart(prediction or label, name)
    if not label.view.wraps:
        return fans(prediction, predicted, label, name)
    guess = [prism_of(prediction, predicted, label.view).corners] if prediction else []
    return [prism_of(label, name).corners, *guess]


def _figure(worst: WorstCase) -> str:
    label, prediction, name = worst.case.label, worst.prediction, worst.score.reference
    try:
        rgb = read_image(worst.case.source, SKETCH_SIDE_PX)
    except RoomshapeError:
        rgb = None
    layouts = [(label.layouts[name], label.view, BLUE)]
    if prediction:
        drawn = with_boundaries(prediction)
        layouts.append((drawn.layouts[counterpart(drawn, name)], drawn.view, ORANGE))
    width_px = round(_HEIGHT_PX * label.image.width / label.image.height)
    sketch = (
        f'<svg width="{width_px + _HEIGHT_PX}" height="{_HEIGHT_PX}">'
        + backdrop(rgb, width_px, _HEIGHT_PX)
        + boundary_sketch(layouts, width_px, _HEIGHT_PX)
        + plan_sketch(list(zip(_plans(worst), (BLUE, ORANGE), strict=False)), width_px, _HEIGHT_PX)
        + "</svg>"
    )
    detail = (
        f"failed: {worst.score.error}" if worst.score.error else f"confidence {worst.score.confidence:.2f}"
    )
    caption = f"<b>{worst.score.headline:.1%}</b> {escape(worst.case.name)}, {escape(detail)}"
    return f"<figure>{sketch}<figcaption>{caption}</figcaption></figure>"


def as_html(report: Report) -> str:
    body = ["<h1>Evaluation</h1>", *(f"<p>{escape(line)}</p>" for line in (headline(report), *report.notes))]
    for title, tables in sections(report):
        body += [f"<h2>{escape(title)}</h2>", *map(_table, tables)]
    if report.worst:
        body += [
            f"<h2>The {len(report.worst)} worst cases</h2>",
            f'<p><b style="color:{BLUE}">Label</b> and <b style="color:{ORANGE}">prediction</b>, by 3D IoU; '
            "photos by the mean of floor and ceiling IoU.</p>",
            f'<div class="cases">{"".join(map(_figure, report.worst))}</div>',
        ]
    for title, reasons in (("Failed images", report.failures), ("Skipped labels", dict(report.skipped))):
        if reasons:
            table = Table(["Name", "Reason"], [list(item) for item in reasons.items()])
            body += [f"<h2>{title}</h2>", _table(table, "names")]
    head = f'<meta charset="utf-8">{GENERATOR}<title>roomshape evaluation</title><style>{_STYLE}</style>'
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n'
        + "\n".join(body)
        + "\n</body></html>\n"
    )
