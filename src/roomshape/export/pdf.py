"""The floor plan as PDF, a page to a room."""

import io
from collections.abc import Iterable

from reportlab.lib.colors import HexColor
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from roomshape.errors import RoomshapeError
from roomshape.export.drawing import Shape, Text
from roomshape.export.plan import draw_plan
from roomshape.export.subject import Subject


def encode(subject: Subject) -> bytes:
    return encode_all([subject])


def encode_all(subjects: Iterable[Subject]) -> bytes:
    content = io.BytesIO()
    canvas = Canvas(content, invariant=True, pageCompression=True)
    count = 0
    for count, page in enumerate(map(draw_plan, subjects), 1):
        canvas.setPageSize((page.width_mm * mm, page.height_mm * mm))
        canvas.bookmarkPage(str(count))
        canvas.addOutlineEntry(page.title, str(count))
        canvas.setTitle(page.title if count == 1 else "Floor plans")
        canvas.scale(mm, mm)
        for item in page.items:
            canvas.saveState()
            if isinstance(item, Shape):
                _shape(canvas, item)
            else:
                _text(canvas, item)
            canvas.restoreState()
        canvas.showPage()
    if not count:
        raise RoomshapeError("there are no rooms to draw")
    canvas.setCreator("roomshape")
    canvas.setAuthor("")
    canvas.setSubject("Floor plan")
    canvas.save()
    return content.getvalue()


def _shape(canvas: Canvas, shape: Shape) -> None:
    style, path = shape.style, canvas.beginPath()
    for line in shape.lines_mm:
        first, *rest = line.tolist()
        path.moveTo(*first)
        for point in rest:
            path.lineTo(*point)
        if style.closed:
            path.close()
    if style.fill:
        canvas.setFillColor(HexColor(style.fill))
    if style.stroke:
        canvas.setStrokeColor(HexColor(style.stroke))
        canvas.setLineWidth(style.width_mm)
        canvas.setDash(list(style.dash_mm))
    canvas.drawPath(path, stroke=bool(style.stroke), fill=bool(style.fill))


def _text(canvas: Canvas, text: Text) -> None:
    canvas.translate(text.x_mm, text.y_mm)
    canvas.rotate(text.angle_deg)
    canvas.setFillColor(HexColor(text.colour))
    # PDF's built-in fonts hold only the letters of western Europe.
    if text.text.encode("cp1252", "ignore").decode("cp1252") != text.text:
        from roomshape.export.pdf_scripts import draw_any_script

        draw_any_script(canvas, text.text, text.size_mm)
        return
    canvas.setFont("Helvetica-Bold" if text.bold else "Helvetica", text.size_mm)
    share = {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    canvas.drawString(-share * canvas.stringWidth(text.text), 0, text.text)
