"""What a board draws: paths that zoom with it, and marks that keep their size on the screen."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from roomshape.app.editing.gestures import Handle
from roomshape.geometry.sphere import Floats

Shape = dict[str, Any]


def path(lines: Iterable[Floats], style: str, handle: Handle | None = None, *, closed: bool = False) -> Shape:
    strokes = ("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in line.tolist()) + "Z" * closed for line in lines)
    return {"d": "".join(strokes), "style": style, **_held(handle)}


def mark(at: Floats, style: str, handle: Handle | None = None, **more: Any) -> Shape:
    """A dot, or a label if `text` is given. `shift` moves it by screen pixels, and `turn` by degrees."""
    return {"at": at.round(2).tolist(), "style": style, **_held(handle), **more}


def picked(style: str, handle: Handle, selected: Handle | None) -> str:
    return f"{style} selected" if handle.whole == selected else style


def _held(handle: Handle | None) -> Shape:
    if handle is None:
        return {}
    parts = handle.kind, handle.index, handle.annex, "upper" if handle.upper else None, handle.end
    return {"handle": asdict(handle), "name": "-".join(str(part) for part in parts if part is not None)}
