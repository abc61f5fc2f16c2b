"""A `Room` into files, one format per module. A format's module is imported only when it is asked for."""

import io
import os
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from roomshape.errors import RoomshapeError
from roomshape.files import write_atomically
from roomshape.lengths import Units

if TYPE_CHECKING:
    from roomshape.export.subject import Subject
    from roomshape.room import Room


@dataclass(frozen=True)
class Format:
    suffix: str
    media_type: str  # Of what `render` returns.
    companions: tuple[str, ...] = ()  # Suffixes of the other files that `write` puts beside it.

    @property
    def suffixes(self) -> tuple[str, ...]:
        return self.suffix, *self.companions

    @property
    def download_suffix(self) -> str:
        """The suffix for what `render` returns."""
        return f"{self.suffix}.zip" if self.media_type == "application/zip" else self.suffix


FORMATS = {
    "json": Format(".json", "application/json"),
    "overlay": Format(".overlay.jpg", "image/jpeg"),
    "svg": Format(".svg", "image/svg+xml"),
    "pdf": Format(".pdf", "application/pdf"),
    "dxf": Format(".dxf", "image/vnd.dxf"),
    "glb": Format(".glb", "model/gltf-binary"),
    "obj": Format(".obj", "application/zip", (".mtl", ".texture.jpg")),
    "ifc": Format(".ifc", "application/x-step"),
    "mask": Format(".mask.png", "image/png", (".visible-mask.png",)),
    "visible-mask": Format(".visible-mask.png", "image/png"),
    "depth": Format(".depth.png", "image/png"),
    "csv": Format(".csv", "text/csv"),
}


def check_formats(names: Iterable[str]) -> None:
    """Refuse an unknown format, or one whose extra is not installed, before any work is done."""
    for name in names:
        if name not in FORMATS:
            raise RoomshapeError(f"no export is called {name!r}; choose from {', '.join(FORMATS)}")
        if name == "ifc":
            import_module("roomshape.export.ifc")


def render(
    room: "Room",
    name: str,
    *,
    layout: str | None = None,
    units: Units = "metric",
    image: Any = None,
    title: str | None = None,
) -> bytes:
    """One format's content. OBJ, which is three files, comes as a zip.

    `image` stands in for the room's own: a path, bytes, a PIL image or an RGB array, at any resolution.
    `title` defaults to the image's file name.
    """
    check_formats([name])
    subject = _subject(room, layout=layout, units=units, image=image, title=title)
    if name != "obj":
        return _encode(subject, name)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in _files(subject, name, Path("room.obj")).items():
            archive.writestr(zipfile.ZipInfo(path.name), content)
    return packed.getvalue()


def save(room: "Room", path: str | os.PathLike[str], **options: Any) -> list[Path]:
    """Write the format that the suffix names, with the options of `render`. Returns the files written."""
    path = Path(path)
    by_suffix = {kind.suffix: name for name, kind in FORMATS.items()} | {
        ".jpg": "overlay",
        ".jpeg": "overlay",
    }
    name = next((name for suffix, name in by_suffix.items() if path.name.lower().endswith(suffix)), None)
    if name is None:
        suffixes = ", ".join(kind.suffix for kind in FORMATS.values())
        raise RoomshapeError(f"{path}: the suffix names no format; use one of {suffixes}")
    source = room.image.path
    if source and path.exists() and Path(source).exists() and path.samefile(source):
        raise RoomshapeError(f"{path}: this is the room's own image; save under another name")
    return _write(_files(_subject(room, **options), name, path))


def write(room: "Room", stem_path: Path, names: Iterable[str], **options: Any) -> list[Path]:
    """Write `<stem_path><suffix>` for each named format, with the options of `render`."""
    wanted = list(dict.fromkeys(names))
    check_formats(wanted)
    return [path for name in wanted for path in _write(render_files(room, stem_path, name, **options))]


def render_files(room: "Room", stem_path: Path, name: str, **options: Any) -> dict[Path, bytes]:
    """What `write` writes for one format, without writing it."""
    check_formats([name])
    subject = _subject(room, **options)
    files: dict[Path, bytes] = {}
    for each in (name, "visible-mask") if name == "mask" else (name,):
        files |= _files(subject, each, Path(f"{stem_path}{FORMATS[each].suffix}"))
    return files


def render_folder(
    rooms: Iterable[tuple[str, "Room"]], name: str, *, layout: str | None = None, units: Units = "metric"
) -> bytes:
    """One `csv` with a row, or one `pdf` with a page, for each (name, room). Rooms are read in one pass."""
    if name not in ("csv", "pdf"):
        raise RoomshapeError(f"only csv and pdf hold several rooms, not {name}")
    subjects = (_subject(room, layout=layout, units=units, title=title) for title, room in rooms)
    return bytes(import_module(f"roomshape.export.{name}").encode_all(subjects))


def _subject(room: "Room", **options: Any) -> "Subject":
    from roomshape.export.subject import Subject

    return Subject.of(room, **options)


def _encode(subject: "Subject", name: str) -> bytes:
    if name == "json":
        return subject.room.to_json().encode()
    return bytes(import_module(f"roomshape.export.{name.replace('-', '_')}").encode(subject))


def _files(subject: "Subject", name: str, path: Path) -> dict[Path, bytes]:
    if name == "json":
        return {path: subject.room.to_json(path.parent).encode()}
    if name == "obj":
        from roomshape.export.obj import encode_files

        return encode_files(subject, path)
    return {path: _encode(subject, name)}


def _write(files: dict[Path, bytes]) -> list[Path]:
    for path, content in files.items():
        write_atomically(path, content)
    return list(files)
