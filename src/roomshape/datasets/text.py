"""Label files as people type and save them."""

import json
import re
import unicodedata
from importlib.resources.abc import Traversable
from typing import Any

import numpy as np

from roomshape.errors import RoomshapeError
from roomshape.geometry.sphere import Floats
from roomshape.room import MAX_FILE_BYTES

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}")
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*")  # A spreadsheet's error value is no comment.
_PLAIN = str.maketrans({"−": "-", '"': " ", "'": " ", "(": " ", ")": " ", "[": " ", "]": " ", "\x1a": " "})


def read_bytes(path: Traversable) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise RoomshapeError(f"{path.name} is larger than the {MAX_FILE_BYTES >> 20} MB a label may be")
    return content


def read_json(path: Traversable) -> Any:
    try:
        return json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise RoomshapeError(f"{path.name} is not valid JSON ({error})") from error


def read_lines(path: Traversable) -> list[tuple[int, str]]:
    """Numbered lines, without comments and empty rows."""
    text = read_bytes(path).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise RoomshapeError(f"{path.name} is not UTF-8 text; save it as UTF-8")
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
    return [
        (number, line) for number, line in lines if line.strip(',;|\t"\x1a ') and not _COMMENT.match(line)
    ]


def read_names(path: Traversable) -> list[str]:
    """One name a line. Several fields, such as a scene and a panorama, are joined by underscores."""
    return [name_key(line) for _, line in read_lines(path)]


def name_key(name: str) -> str:
    """A name as lists are matched: without case, quotes, a file suffix or a choice of separator."""
    name = re.sub(r"(_label)?\.(jpe?g|png|json|txt)$", "", name.casefold().strip(',;|\t" '))
    return re.sub(r'[\s,;|"]+', "_", name.replace("\\", "/"))


def _is_heading(fields: list[str]) -> bool:
    """Words such as "x y" or "Room 12", and not a point with one spoilt number, such as "n/a 0.7"."""
    numbers = [field for field in fields if _NUMBER.fullmatch(field)]
    return not numbers or (re.match(r"[^\W\d]", fields[0]) is not None and all(map(str.isdigit, numbers)))


def read_pairs(path: Traversable) -> Floats:
    """Two numbers a line, as [n, 2]. Titles and a header may come first."""
    rows: list[list[str]] = []
    for number, line in read_lines(path):
        plain = unicodedata.normalize("NFKC", _COMMENT.sub("", line)).translate(_PLAIN).strip()
        fields = [field for part in re.split(r"[\s;|]+", plain) if (field := part.strip(","))]
        if len(fields) == 1:
            fields = re.split(",+", fields[0])
        if len(fields) == 2 and all(map(_NUMBER.fullmatch, fields)):
            rows.append(fields)
        elif rows or not _is_heading(fields):
            raise RoomshapeError(f"{path.name}, line {number}: expected two numbers, found {line[:40]!r}")
    if not rows:
        raise RoomshapeError(f"{path.name} holds no points")
    with_comma = [field for row in rows for field in row if "," in field]
    if with_comma and all(map(_MAYBE_THOUSANDS.fullmatch, with_comma)):
        raise RoomshapeError(f"{path.name}: {with_comma[0]} may be a decimal or thousands; write no commas")
    return np.array([[float(field.replace(",", ".")) for field in row] for row in rows])
