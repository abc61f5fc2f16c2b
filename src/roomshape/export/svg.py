"""The floor plan as SVG, at its true paper size."""

from html import escape

from roomshape.export.drawing import PAPER, Shape, Text
from roomshape.export.plan import draw_plan
from roomshape.export.subject import Subject


def encode(subject: Subject) -> bytes:
    page = draw_plan(subject)
    width, height = page.width_mm, page.height_mm
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" '
        f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" fill-rule="evenodd">',
        f"<title>{escape(page.title, quote=False)}</title>",
        f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
        *(_path(item, height) if isinstance(item, Shape) else _text(item, height) for item in page.items),
        "</svg>\n",
    ]
    return "\n".join(lines).encode()


def _path(shape: Shape, height_mm: float) -> str:
    style = shape.style
    steps = " ".join(
        "M" + " ".join(f"{x:.3f},{height_mm - y:.3f}" for x, y in line.tolist()) + "Z" * style.closed
        for line in shape.lines_mm
    )
    paint = f'fill="{style.fill or "none"}"'
    if style.stroke:
        paint += f' stroke="{style.stroke}" stroke-width="{style.width_mm}"'
    if style.dash_mm:
        paint += f' stroke-dasharray="{" ".join(map(str, style.dash_mm))}"'
    return f'<path class="{style.role}" {paint} d="{steps}"/>'


def _text(text: Text, height_mm: float) -> str:
    x, y = f"{text.x_mm:.2f}", f"{height_mm - text.y_mm:.2f}"
    looks = f'font-size="{text.size_mm:.2f}" text-anchor="{text.anchor}" fill="{text.colour}"'
    if text.bold:
        looks += ' font-weight="bold"'
    if text.angle_deg:
        looks += f' transform="rotate({-text.angle_deg:.2f} {x} {y})"'
    return f'<text class="{text.role}" x="{x}" y="{y}" {looks}>{escape(text.text, quote=False)}</text>'
