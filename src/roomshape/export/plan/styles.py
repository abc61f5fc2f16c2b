"""The plan's pens, shared by the drawing and its key."""

from roomshape.export.drawing import GREY, INK, PAPER, Style

ACCENT = "#c8452c"
FLOOR = Style("outline", fill="#f6f3ec", closed=True)
WALLS = Style("walls", fill="#2a2f38", closed=True)
OTHER_FLOOR = Style("other-floor", fill="#f4f6f9", closed=True)
OTHER_WALLS = Style("other-walls", fill="#cdd3dc", closed=True)
OTHER_UNSEEN = Style("other-unseen", "#b4bcc8", 0.2, dash_mm=(0.3, 0.8))
UNSEEN = Style("unseen", GREY, 0.25, dash_mm=(0.3, 0.8))
CUTS = {
    "door": Style("door", INK, 0.18),
    "window": Style("window", INK, 0.14),
    "opening": Style("opening", INK, 0.22, dash_mm=(1.6, 1.0)),
}
DIMENSION = Style("dimension", INK, 0.15)
EXTENSION = Style("extension", "#8a93a1", 0.1)
TICK = Style("tick", INK, 0.35)
BUBBLE = Style("bubble", GREY, 0.15, fill=PAPER, closed=True)
CAMERA_RING = Style("camera", ACCENT, 0.3, fill=PAPER, closed=True)
CAMERA = Style("camera", fill=ACCENT, closed=True)
FRAME = Style("frame", INK, 0.3)
RULE = Style("rule", "#c5cad3", 0.15)
SCALE_BAR = Style("scale-bar", INK, 0.18, closed=True)
SCALE_BLOCKS = Style("scale-blocks", fill=INK, closed=True)
