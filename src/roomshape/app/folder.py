"""The boundary of what the app may touch: one folder, and the picture folders that the user has named."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from roomshape.errors import RoomshapeError


class NotFoundError(RoomshapeError):
    """Missing or out of bounds. The two are not told apart, so that nothing is learnt about other folders."""


class Folder:
    def __init__(self, root: Path, pictures: Sequence[Path] = ()) -> None:
        self.root = root.resolve()
        self.pictures = [self.root, *(path.resolve() for path in pictures)]

    def file(self, name: str) -> Path:
        """The existing file with this name below the root, with links resolved."""
        path = _inside(self.root / name, [self.root]) if not Path(name).anchor else None
        if path is None:
            raise NotFoundError(f"the folder holds no {name!r}")
        return path

    def picture(self, path: str | Path | None) -> Path | None:
        """The picture that a result names, if it exists and may be read."""
        return _inside(Path(path), self.pictures) if path else None

    def allows(self, path: Path) -> bool:
        return _resolved(path, self.pictures) is not None

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def without_root(self, message: str) -> str:
        return message.replace(f"{self.root}{os.sep}", "")

    def files(self) -> Iterator[Path]:
        """Every file below the root, but no hidden one and no link."""
        folders = [self.root]
        while folders:
            try:
                entries = [entry for entry in os.scandir(folders.pop()) if not entry.name.startswith(".")]
            except OSError:
                continue
            folders += [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)]
            yield from (Path(entry) for entry in entries if entry.is_file(follow_symlinks=False))


def _resolved(path: Path, roots: Sequence[Path]) -> Path | None:
    # Resolving a network path would already contact its host, so other drives are ruled out by name.
    if "\0" in str(path) or path.anchor not in {root.anchor for root in roots}:
        return None
    real = Path(os.path.realpath(path))
    return real if any(map(real.is_relative_to, roots)) else None


def _inside(path: Path, roots: Sequence[Path]) -> Path | None:
    real = _resolved(path, roots)
    return real if real and os.path.isfile(real) else None  # noqa: PTH113  (is_file raises on a long name)
