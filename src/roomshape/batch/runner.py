"""A batch from start to end: name the outputs, hand out the jobs, and write what comes back."""

import errno
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from roomshape import export
from roomshape.batch.inputs import Found, Item
from roomshape.batch.jobs import (
    Job,
    Product,
    Rescale,
    Settings,
    Status,
    export_job,
    own_estimate,
    predict_job,
)
from roomshape.batch.messages import describe
from roomshape.batch.results import EditedExportError, Results, as_text, with_suffix
from roomshape.batch.saved import digest
from roomshape.batch.threads import in_threads
from roomshape.batch.tripod import tripod_height
from roomshape.errors import RoomshapeError
from roomshape.room import Room

if TYPE_CHECKING:
    from roomshape.estimation.estimator import Estimator

FOLDER_FORMATS = ("csv", "pdf")
Products = Iterable[tuple[Job, Product]]
Workers = Callable[[Sequence[Job]], Products]
Progress = Callable[[Products, int, str], Products]


@dataclass
class Outcome:
    """What became of one input or, without a `source`, of the files that hold a whole folder."""

    source: Path | None
    result_path: Path | None = None
    status: Status = "done"  # "skipped": nothing was left to do. "kept": a person's result was used.
    room: Room | None = None
    written: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A file that cannot be written fails alone, unless the disk has no room for the others either."""
        try:
            yield
        except EditedExportError as error:
            self.notes.append(str(error))
        except (RoomshapeError, OSError) as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                folder = self.result_path.parent if self.result_path else "the output folder"
                raise RoomshapeError(f"{folder}: {error.strerror}; make room, and a rerun goes on") from error
            self.errors.append(describe(error))


def on_this_machine(estimator: "Estimator") -> Workers:
    return partial(in_threads, partial(predict_job, estimator=estimator))


def predict_file(image: Path, out: Path, estimator: "Estimator", settings: Settings | None = None) -> Outcome:
    """One image into `out`, with all the care of a batch."""
    [outcome] = Batch(Found([Item(image)]), out, settings or Settings()).predict(on_this_machine(estimator))
    return outcome


class Batch:
    def __init__(self, found: Found, out: Path, settings: Settings, progress: Progress | None = None) -> None:
        export.check_formats(settings.formats)
        self.items, self.settings = found.items, settings
        self.results = Results(out, overwrite=settings.overwrite)
        self.folder_formats = [
            name for name in settings.formats if found.has_folder and name in FOLDER_FORMATS
        ]
        self.progress: Progress = progress or (lambda products, total, description: products)

    def predict(self, workers: Workers) -> Iterator[Outcome]:
        """Measure the images that have no current result, and bring their exports up to date."""
        jobs = self._jobs(self.results.stems_for(self.items))
        fresh: set[Path] = set()
        if self.settings.same_tripod:
            jobs, failures = self._on_one_tripod(jobs, workers, fresh)
            yield from failures

        def store(job: Job, product: Product) -> Outcome:
            outcome = self._store_prediction(job, product)
            if job.stem in fresh and outcome.status == "skipped":
                outcome.status = "done"
            return outcome

        description = "Drawing" if self.settings.same_tripod else "Measuring"
        yield from self._finish(self.progress(workers(jobs), len(jobs), description), store)

    def export(self, rescale: Rescale) -> Iterator[Outcome]:
        """Write the formats from saved results."""
        jobs = self._jobs(self.results.stems_for_exports(self.items))
        products = in_threads(partial(export_job, rescale=rescale), jobs)
        yield from self._finish(self.progress(products, len(jobs), "Exporting"), self._store_export)

    def _jobs(self, stems: Sequence[Path]) -> list[Job]:
        formats = tuple(name for name in self.settings.formats if name not in self.folder_formats)
        settings = replace(self.settings, formats=formats)
        return [
            Job(item.path, stem, settings, tuple(self.results.ledger(stem.parent).entries(stem.name)))
            for item, stem in zip(self.items, stems, strict=True)
        ]

    def _on_one_tripod(
        self, jobs: Sequence[Job], workers: Workers, fresh: set[Path]
    ) -> tuple[list[Job], list[Outcome]]:
        """Measure every image, since the height rests on all. Returns the jobs that then draw the rooms."""
        measured: set[Path] = set()
        failures: list[Outcome] = []

        def rooms() -> Iterator[Room]:
            bare = [replace(job, settings=replace(job.settings, formats=())) for job in jobs]
            for job, product in self.progress(workers(bare), len(bare), "Measuring"):
                outcome = self._store_prediction(replace(job, entries=()), product)
                if outcome.room is None:
                    failures.append(outcome)
                    continue
                measured.add(job.stem)
                if outcome.status == "done":
                    fresh.add(job.stem)
                yield own_estimate(outcome.room)

        tripod = tripod_height(rooms())
        # With --overwrite, the first pass has already replaced every result.
        settings = replace(jobs[0].settings, overwrite=False) if jobs else self.settings
        return [
            replace(job, settings=settings, tripod=tripod) for job in jobs if job.stem in measured
        ], failures

    def _store_prediction(self, job: Job, product: Product) -> Outcome:
        def write_result(outcome: Outcome) -> None:
            if product.status == "done" and self.results.write_prediction(
                job.stem, job.source, product.result
            ):
                outcome.written.append(job.result_path)

        for files in [] if self.results.overwrite else list(product.files):
            if self.results.is_measured(job.stem, suffix := next(iter(files))):
                product.files.remove(files)
                path = with_suffix(job.stem, suffix)
                product.notes.append(
                    f"{path}: drawn at a measured scale, so it is kept; --overwrite redraws it"
                )
        outcome = self._store(job, product, job.result_path, write_result)
        if job.result_path in outcome.written:
            asked = {suffix for name in job.settings.formats for suffix in export.FORMATS[name].suffixes}
            others = (
                with_suffix(job.stem, suffix) for suffix in sorted({e.suffix for e in job.entries} - asked)
            )
            outcome.notes += [
                f"{path}: shows the result of an earlier run" for path in others if path.exists()
            ]
        return outcome

    def _store_export(self, job: Job, product: Product) -> Outcome:
        def write_result(outcome: Outcome) -> None:
            in_place = job.result_path.exists() and job.result_path.samefile(job.source)
            if "json" in job.settings.formats and not (in_place and _says_the_same(job.source, product.room)):
                files, recipe = {".json": product.result.encode()}, digest(product.result)
                outcome.written += self.results.write_export(job.stem, files, recipe, job.source)

        return self._store(job, product, job.source, write_result)

    def _store(
        self, job: Job, product: Product, owner: Path, write_result: Callable[[Outcome], None]
    ) -> Outcome:
        """The result goes first: exports of a room that could not be saved would contradict the file."""
        outcome = Outcome(job.source, job.result_path, "failed", notes=product.notes, errors=product.errors)
        if not product.result:
            return outcome
        with outcome.writing():
            write_result(outcome)
            outcome.room, outcome.status = product.room, product.status
        if outcome.room is None:
            outcome.status = "failed" if outcome.errors else "kept"
            return outcome
        recipe = job.settings.recipe(digest(product.result))
        for files in product.files:
            with outcome.writing():
                measured = product.rescaled and "json" not in job.settings.formats
                outcome.written += self.results.write_export(
                    job.stem, files, recipe, owner, measured=measured
                )
        if outcome.errors:
            outcome.status = "failed"
        elif outcome.written and outcome.status == "skipped":
            outcome.status = "done"
        return outcome

    def _finish(self, products: Products, store: Callable[[Job, Product], Outcome]) -> Iterator[Outcome]:
        if not self.folder_formats:
            yield from (store(job, product) for job, product in products)
        else:
            yield from self._with_folder_files(products, store)
        self.results.remove_partials()

    def _with_folder_files(
        self, products: Products, store: Callable[[Job, Product], Outcome]
    ) -> Iterator[Outcome]:
        # The rooms wait in a file, so that memory does not grow with their number.
        with tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
            titles: set[str] = set()
            contents = ""
            for job, product in products:
                outcome = store(job, product)
                if outcome.room is not None:
                    stem = job.stem.relative_to(self.results.out)
                    title = stem.with_name(Path(outcome.room.image.path or stem).name).as_posix()
                    title = as_text(stem.as_posix() if title in titles else title)
                    titles.add(title)
                    contents = digest(contents + title + product.result)
                    spool.write(f"{json.dumps(title)}\n{product.result}")
                yield outcome

            def rooms() -> Iterator[tuple[str, Room]]:
                spool.seek(0)
                return ((json.loads(title), Room.model_validate_json(next(spool))) for title in spool)

            if titles:
                yield self._write_folder_files(rooms, self.settings.recipe(contents))

    def _write_folder_files(self, rooms: Callable[[], Iterator[tuple[str, Room]]], recipe: str) -> Outcome:
        outcome, stem, settings = Outcome(None), self.results.folder_stem(), self.settings
        job = Job(stem, stem, settings, tuple(self.results.ledger(stem.parent).entries(stem.name)))
        for name in self.folder_formats:
            if not job.is_current(name, recipe):
                with outcome.writing():
                    content = export.render_folder(
                        rooms(), name, layout=settings.layout, units=settings.units
                    )
                    files = {export.FORMATS[name].suffix: content}
                    outcome.written += self.results.write_export(stem, files, recipe, None)
        return outcome


def _says_the_same(path: Path, room: Room) -> bool:
    return Room.load(path).edited().model_dump() == room.model_dump()
