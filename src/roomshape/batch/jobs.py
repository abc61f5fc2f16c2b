"""The work on one input. It reads and computes but writes nothing, so it can run anywhere, and again."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, PrivateAttr

from roomshape import export
from roomshape.batch.ledger import Entry
from roomshape.batch.messages import describe
from roomshape.batch.results import as_text, with_suffix
from roomshape.batch.saved import STAMP_KEY, Saved, digest, file_digest, located, stamped
from roomshape.batch.tripod import Height, height_of, is_on_tripod, with_height
from roomshape.geometry.camera import Projection
from roomshape.lengths import Units
from roomshape.room import Room

if TYPE_CHECKING:
    from roomshape.estimation.estimator import Estimator

DEFAULT_FORMATS = ("json", "overlay", "svg")
Status = Literal["done", "skipped", "kept", "failed"]
Rescale = Callable[[Path, Room], Room]


@dataclass(frozen=True)
class Settings:
    formats: tuple[str, ...] = DEFAULT_FORMATS
    layout: str | None = None
    units: Units = "metric"
    camera_height_m: float | None = None
    ceiling_height_m: float | None = None
    fov_deg: float | None = None
    projection: Projection | None = None
    same_tripod: bool = False
    overwrite: bool = False

    @property
    def measuring(self) -> dict[str, Any]:
        """The options that a result depends on."""
        names = ("camera_height_m", "ceiling_height_m", "fov_deg", "projection")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def recipe(self, content_digest: str) -> str:
        return digest(json.dumps([content_digest, self.layout, self.units]))


@dataclass(frozen=True)
class Job:
    source: Path
    stem: Path
    settings: Settings
    entries: tuple[Entry, ...] = ()  # Of the exports already there.
    tripod: Height | None = None

    @property
    def result_path(self) -> Path:
        return with_suffix(self.stem, ".json")

    def is_current(self, name: str, recipe: str) -> bool:
        """Whether a format's files are there, unchanged, and were made by this recipe."""
        current = {(entry.suffix, entry.digest) for entry in self.entries if entry.recipe == recipe}
        found = ((s, file_digest(with_suffix(self.stem, s))) for s in export.FORMATS[name].suffixes)
        return bool(current) and not self.settings.overwrite and current.issuperset(found)


class Product(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    status: Status = "failed"
    result: str = ""  # The JSON text of the room.
    rescaled: bool = False
    files: list[dict[str, bytes]] = []  # For each format to be written, its files by suffix.
    notes: list[str] = []
    errors: list[str] = []
    _room: Room | None = PrivateAttr(default=None)

    @property
    def room(self) -> Room:
        if self._room is None:
            self._room = Room.model_validate_json(self.result)
        return self._room

    @contextmanager
    def noting_errors(self, source: Path, what: str = "") -> Iterator[None]:
        """Whatever goes wrong with one file, the others are still done."""
        try:
            yield
        except Exception as error:
            message = describe(error)
            named = source.name in message or source.stem + ".json" in message
            self.errors.append(as_text(f"{what}{message}" if named else f"{source}: {what}{message}"))


def predict_job(job: Job, estimator: "Estimator") -> Product:
    product = Product()
    with product.noting_errors(job.source):
        product.status, room, image = _predicted(job, estimator)
        if product.status == "kept":
            product.notes.append(
                f"{as_text(str(job.result_path))}: corrected, so it is kept; --overwrite replaces it"
            )
        _render(job, product, room, image)
    return product


def export_job(job: Job, rescale: Rescale) -> Product:
    product = Product()
    with product.noting_errors(job.source):
        # The pixel boundaries follow the corners, which a person may have changed in a text editor.
        saved = Room.load(job.source).edited()
        room = rescale(job.source, saved)
        product.status, product.rescaled = "done", room is not saved
        _render(job, product, room, None)
    return product


def own_estimate(room: Room) -> Room:
    """A prediction as it was before it was given its tripod's height."""
    tripod = room.provenance.get(STAMP_KEY, {}).get("tripod")
    # A scale that a person has set since is the room's own.
    return with_height(room, tripod["own"]) if tripod and height_of(room) == tripod["shared"] else room


def _predicted(job: Job, estimator: "Estimator") -> tuple[Status, Room, Any]:
    """How the room came about, the room, and its image in the form that is quickest to read again."""
    settings = job.settings
    stamp: dict[str, Any] = {
        "image_digest": file_digest(job.source),
        "model": estimator.model_id,
        "options": settings.measuring,
    }
    saved = None if settings.overwrite or not stamp["image_digest"] else Saved.read(job.result_path)
    status: Status
    image: Any = job.source
    if saved and saved.state == "edited" and saved.is_of(job.source):
        return "kept", Room.load(job.result_path).edited(), image
    if saved and _is_reusable(saved, stamp, settings):
        room = Room.load(job.result_path)
        stamp, status = room.provenance[STAMP_KEY], "skipped"
    else:
        capture = estimator.capture(job.source, fov=settings.fov_deg, projection=settings.projection)
        room = estimator.measure(
            capture, camera_height=settings.camera_height_m, ceiling_height=settings.ceiling_height_m
        )
        status, image = "done", capture.rgb
    if job.tripod and is_on_tripod(room) and height_of(room) != job.tripod:
        own = stamp["tripod"]["own"] if "tripod" in stamp else height_of(room)
        stamp = {**stamp, "tripod": {"own": own, "shared": job.tripod}}
        room, status = with_height(room, job.tripod), "done"
    # JSON cannot hold a path that is not UTF-8; such an image is known by its digest alone.
    path: str | None = str(located(job.source))
    path = path if path == as_text(str(path)) else None
    if status == "done" or room.image.path != path:
        room.image = room.image.model_copy(update={"path": path})
        status, room = "done", stamped(room, stamp)
    return status, room, image


def _is_reusable(saved: Saved, stamp: dict[str, Any], settings: Settings) -> bool:
    same = all(saved.stamp.get(key) == value for key, value in stamp.items())
    return saved.state == "untouched" and same and (settings.same_tripod or "tripod" not in saved.stamp)


def _render(job: Job, product: Product, room: Room, image: Any) -> None:
    """Add the formats that are missing or out of date."""
    settings = job.settings
    room.layout(settings.layout)
    product._room, product.result = room, room.to_json(job.stem.parent)
    recipe = settings.recipe(digest(product.result))
    options = {"layout": settings.layout, "units": settings.units, "image": image}
    for name in settings.formats:
        if name == "json" or job.is_current(name, recipe):
            continue
        with product.noting_errors(job.source, f"no {name}: "):
            files = export.render_files(room, job.stem, name, **options)
            product.files.append(
                {path.name.removeprefix(job.stem.name): data for path, data in files.items()}
            )
