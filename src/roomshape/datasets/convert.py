"""Writing a data set in our own, HorizonNet's or MatterportLayout's format."""

import io
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from PIL import Image

from roomshape.capture import read_image
from roomshape.capture.canvas import draw_canvas
from roomshape.datasets import horizonnet, matterport
from roomshape.datasets.dataset import Example, Skipped
from roomshape.datasets.folders import SPLIT_SPELLINGS
from roomshape.datasets.labels import USUAL_VIEW
from roomshape.errors import RoomshapeError
from roomshape.files import write_atomically
from roomshape.room import Room

TARGETS = ("roomshape", "horizonnet", "matterport")
Files = Iterator[tuple[Path, bytes | str]]


def write_dataset(
    examples: Iterable[Example],
    out: Path,
    target: str,
    *,
    layout: str | None = None,
    splits: Mapping[str, str] | None = None,
) -> list[Skipped]:
    """Write into a new or empty folder, and return what the format cannot hold. `splits` is by name."""
    if target not in TARGETS:
        raise RoomshapeError(f"no format {target!r}; choose one of {', '.join(TARGETS)}")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise RoomshapeError(f"{out} already holds something; give a new or empty folder")
    skipped, listed = [], {}
    for name, room in examples:
        split = (splits or {}).get(name)
        flat = name.replace("/", "_")
        try:
            if target == "roomshape":
                files = list(_native_files(room, out / f"{name}.json", layout))
            elif target == "horizonnet":
                part = out / {None: "", "val": "valid"}.get(split, split or "")
                flat = flat.partition("_")[2] if _in_split_folder(name) else flat
                files = list(_horizonnet_files(room, part, flat, layout))
            else:
                files = list(_matterport_files(room, out, flat, layout))
            if any(path.exists() for path, _ in files):
                raise RoomshapeError(f"another label was already written as {flat}")
        except RoomshapeError as error:
            skipped.append(Skipped(name, str(error)))
            continue
        for path, content in files:
            write_atomically(path, content)
        if split and target != "horizonnet":
            listed[flat.replace("_", " ", 1) if target == "matterport" else name] = split
    write_split_lists(out, listed)
    return skipped


def _in_split_folder(name: str) -> bool:
    folder, _, rest = name.partition("/")
    return bool(rest) and any(folder.casefold() in spellings for spellings in SPLIT_SPELLINGS.values())


def write_split_lists(out: Path, splits: Mapping[str, str]) -> None:
    """Write `split/train.txt` and the like from each name's split. Lists already there stay."""
    for split in set(splits.values()):
        names = [name for name, its in splits.items() if its == split and not _in_split_folder(name)]
        if names and not (path := out / "split" / f"{split}.txt").exists():
            write_atomically(path, "".join(f"{name}\n" for name in names))


def _native_files(room: Room, path: Path, layout: str | None) -> Files:
    if layout:
        room = room.model_copy(update={"layouts": {layout: room.layout(layout)}})
    yield path, room.to_json(path.parent)


def _horizonnet_files(room: Room, out: Path, name: str, layout: str | None) -> Files:
    yield out / "label_cor" / f"{name}.txt", horizonnet.label_text(room, layout, _ratio(room))
    yield from _level_image(room, out / "img", name, (".png", ".jpg"))


def _matterport_files(room: Room, out: Path, name: str, layout: str | None) -> Files:
    main = layout or ("extended" if "extended" in room.layouts else next(iter(room.layouts)))
    yield out / "label" / f"{name}.json", matterport.label_text(room, main, _ratio(room))
    if layout is None and main == "extended" and "enclosed" in room.layouts:
        yield out / matterport.RELABELLED_FOLDER / f"{name}.txt", matterport.floor_uv_text(room, "enclosed")
    yield from _level_image(room, out / "image", name, (".png",))


def _ratio(room: Room) -> float:
    if not room.view.wraps or not room.ceiling_height_m:
        raise RoomshapeError("this format holds only whole panoramas with a ceiling")
    return room.ceiling_height_m / room.camera.height_m - 1


def _level_image(room: Room, folder: Path, name: str, suffixes: tuple[str, ...]) -> Files:
    """Other tools expect a level panorama of 1024×512, so any other is redrawn as one."""
    if room.image.path is None or not (source := Path(room.image.path)).is_file():
        return
    if room.view == USUAL_VIEW and source.suffix.lower() in suffixes:
        yield folder / f"{name}{source.suffix.lower()}", source.read_bytes()
    else:
        level = draw_canvas(read_image(source, 2 * USUAL_VIEW.width), room.view, USUAL_VIEW.grid)
        Image.fromarray(level.rgb).save(png := io.BytesIO(), "PNG", compress_level=3)
        yield folder / f"{name}.png", png.getvalue()
