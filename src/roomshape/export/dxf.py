"""The plan for CAD: metres in the plan frame, on layers, with real dimensions."""

import io
import re
import uuid
from typing import Any

import numpy as np
from ezdxf import units, zoom
from ezdxf.document import Drawing
from ezdxf.enums import TextEntityAlignment
from ezdxf.filemanagement import new
from ezdxf.layouts.layout import Modelspace

from roomshape.export.drawing import CAP_HEIGHT
from roomshape.export.plan import symbols
from roomshape.export.plan.annotation import (
    BUBBLE_MM,
    CAMERA_MM,
    TEXT_MM,
    Annotation,
    Dimension,
)
from roomshape.export.plan.parts import Parts
from roomshape.export.plan.sheet import Sheet
from roomshape.export.subject import Subject
from roomshape.export.walls import rings_of
from roomshape.geometry.sphere import Floats

# Colour index, line weight in 1/100 mm, line type.
LAYERS = {
    "OUTLINE": (3, 18, "Continuous"),
    "OTHER-LAYOUT": (8, 13, "DASHED"),
    "WALLS": (7, 50, "Continuous"),
    "DOORS": (30, 18, "Continuous"),
    "WINDOWS": (5, 18, "Continuous"),
    "OPENINGS": (6, 18, "DASHED"),
    "UNSEEN": (8, 13, "DOTTED"),
    "CAMERA": (1, 18, "Continuous"),
    "DIMENSIONS": (7, 13, "Continuous"),
    "NOTES": (7, 13, "Continuous"),
}
STYLE = "ROOMSHAPE"


def encode(subject: Subject) -> bytes:
    sheet, parts = Sheet.fit(subject), Parts.of(subject)
    document = _document(sheet.mm, subject)
    space = document.modelspace()

    def draw(lines_m: list[Floats], layer: str, close: bool = False) -> None:
        for line in lines_m:
            space.add_lwpolyline(line.tolist(), format="xy", close=close, dxfattribs={"layer": layer})

    def write(text: str, at_m: Floats, size_mm: float, **placing: Any) -> None:
        # TEXT reads %% and ^ as the start of a code.
        literal = text.replace("^", "^ ").replace("%", "%%%") if "%%" in text else text.replace("^", "^ ")
        looks = {"layer": "NOTES", "style": STYLE, "rotation": placing.pop("angle_deg", 0)}
        entity = space.add_text(literal, height=size_mm * CAP_HEIGHT * sheet.mm, dxfattribs=looks)
        entity.set_placement(at_m.tolist(), **placing)

    corners_m = subject.layout.corners
    draw([corners_m], "OUTLINE", close=True)
    others = [each for each in subject.room.layouts.values() if each.corners_m != subject.layout.corners_m]
    draw([each.corners for each in others], "OTHER-LAYOUT", close=True)
    draw(parts.unseen, "UNSEEN")
    for kind, lines_m in parts.cuts.items():
        draw(lines_m, f"{kind.upper()}S")
    if rings_m := rings_of(parts.walls):
        draw(rings_m, "WALLS", close=True)
        hatch = space.add_hatch(color=8, dxfattribs={"layer": "WALLS"})
        for ring in rings_m:
            hatch.paths.add_polyline_path(ring.tolist(), flags=0)
    space.add_circle((0, 0), CAMERA_MM * sheet.mm, dxfattribs={"layer": "CAMERA"})
    draw([symbols.camera_arrow(CAMERA_MM * sheet.mm)], "CAMERA")

    annotation = Annotation(subject, sheet, parts.ink)
    dimensions = sorted(annotation.dimensions, key=lambda each: each.wall.index)
    for dimension in dimensions:
        _dimension(space, dimension, subject)
    for label in annotation.labels:
        if label.kind == "number":
            space.add_circle(label.centre_m.tolist(), BUBBLE_MM * sheet.mm, dxfattribs={"layer": "NOTES"})
        if label.kind != "dimension":
            placing = {"align": TextEntityAlignment.MIDDLE_CENTER, "angle_deg": _angle_deg(label.direction)}
            write(label.text, label.centre_m, TEXT_MM[label.kind], **placing)

    all_m = np.vstack([corners_m, *(each.corners for each in others), *(each.line_m for each in dimensions)])
    low_m, high_m = all_m.min(axis=0) - 12 * sheet.mm, all_m.max(axis=0) + 12 * sheet.mm
    notes = [subject.title, subject.scale_note] + ["Only part of the room is in view."] * (
        not subject.layout.complete
    )
    for row, note in enumerate(notes):
        write(note, low_m - [0, 5 * row * sheet.mm], 3.0)
    zoom.window(space, (low_m - 15 * sheet.mm).tolist(), high_m.tolist())
    return _repeatable(document)


def _dimension(space: Modelspace, dimension: Dimension, subject: Subject) -> None:
    wall, label = dimension.wall, dimension.label
    first_m, second_m = sorted((wall.at(0), wall.at(wall.length_m)), key=lambda end: end @ label.direction)
    entity = space.add_linear_dim(
        base=dimension.line_m[0].tolist(),
        p1=first_m.tolist(),
        p2=second_m.tolist(),
        angle=_angle_deg(label.direction),
        # Metric figures are left for CAD to measure, so that they follow an edit.
        text="<>" if subject.units == "metric" else label.text,
        dimstyle=STYLE,
        override={"dimdec": 2} if subject.wall_tolerance(wall) is None else None,
        dxfattribs={"layer": "DIMENSIONS"},
    )
    entity.set_location(label.centre_m.tolist(), leader=False, relative=False)
    entity.render()


def _angle_deg(direction: Floats) -> float:
    return float(np.degrees(np.arctan2(direction[1], direction[0])))


def _document(mm: float, subject: Subject) -> Drawing:
    """`mm` is the metres in a millimetre of paper, which sizes the lettering."""
    document = new("R2010", units=units.M)
    document.linetypes.add("DASHED", [2.6 * mm, 1.6 * mm, -mm])
    document.linetypes.add("DOTTED", [mm, 0.0, -mm])
    for name, (colour, weight, line_type) in LAYERS.items():
        document.layers.add(name, color=colour, lineweight=weight, linetype=line_type)
    document.styles.add(STYLE, font="arial.ttf")
    sizes_mm = {
        "dimtxt": TEXT_MM["dimension"] * CAP_HEIGHT,
        "dimtsz": 1,
        "dimexe": 1,
        "dimexo": 1,
        "dimgap": 1,
    }
    places = -round(np.log10(subject.step_m))
    document.dimstyles.new(
        STYLE,
        {name: size_mm * mm for name, size_mm in sizes_mm.items()}
        | {
            "dimtxsty": STYLE,
            "dimtad": 1,
            "dimdec": places,
            "dimzin": 0,
            "dimdsep": ord("."),
            "dimpost": "<> m",
        }
        | {"dimlfac": 1, "dimscale": 1, "dimtih": 0, "dimtoh": 0, "dimasz": mm},
    )
    return document


def _repeatable(document: Drawing) -> bytes:
    """The file without the clock times and random ids that ezdxf stamps, so that reruns agree."""
    # ezdxf would list these in a set's order, which differs between processes.
    for kind in sorted(document.entitydb.dxf_types_in_use()):
        document.classes.add_class(kind)
    stream = io.StringIO()
    document.write(stream)
    text = re.sub(r"(?m)^(\$TDU?(?:CREATE|UPDATE)\n *40\n).*", r"\g<1>2451545.0", stream.getvalue())
    text = re.sub(r"(?m)^([\w.]+) @ \d{4}-[\d-]+T[\d:.+]+$", r"\1", text)
    guids = r"(?m)^(\$(?:FINGERPRINT|VERSION)GUID\n *2\n).*"
    guid = uuid.uuid5(uuid.NAMESPACE_OID, re.sub(guids, "", text))
    return re.sub(guids, rf"\g<1>{{{str(guid).upper()}}}", text).encode()
