"""Labelled images as augmented canvases and target curves, in the form that a preset reads."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch.utils import data

from roomshape.capture import read_image
from roomshape.capture.canvas import PAPER_GRID, Canvas, canvas_for, squashed
from roomshape.datasets.dataset import with_boundaries
from roomshape.errors import RoomshapeError
from roomshape.estimation.contract import squashed_window
from roomshape.evaluation.views import cut_view
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Floats, Pixels, SphereGrid, rays_from_angles
from roomshape.network.presets import Model
from roomshape.room import Layout, Room
from roomshape.training.augment import Augmentation, Change
from roomshape.training.loop import Batch
from roomshape.training.progress import say
from roomshape.training.targets import panorama_curves_rad, photo_curves_rad

CANVAS_PX_PER_COLUMN = 4
MAX_VIEW_PITCH_DEG = 20.0


class Item(NamedTuple):
    room: Room
    reference: str  # The layout type that its data set scores.
    as_view: bool = False  # Show only what a 90° photo would, as in uLayout's setting (b).
    squashed: bool = False  # Unlabelled, and as the `default` preset sees a photo to judge its camera.

    def layouts(self, types: Sequence[str]) -> list[Layout | None]:
        """A network with one type learns the reference label where its own is absent."""
        own = self.room.layouts
        fallback = own.get(self.reference, self.room.layout()) if len(types) == 1 else None
        return [own.get(name, fallback) for name in types]


class Examples(data.Dataset[Batch]):
    def __init__(self, items: Sequence[Item], model: Model, augmentation: Augmentation | None = None) -> None:
        self.items, self.info, self.augmentation = items, model.info, augmentation
        height = int(str(self.info.network.get("canvas_height", PAPER_GRID.height)))
        self.whole = SphereGrid(2 * height, height)
        self.px_per_column = 1 if self.info.preset == "ulayout" else CANVAS_PX_PER_COLUMN
        self.unreadable: set[int] = set()

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Batch:
        """An image that cannot be decoded is named once, and the next one stands in for it."""
        for offset in range(len(self)):
            if example := self.read((index + offset) % len(self)):
                return example
        raise RoomshapeError("none of the images can be read")

    def read(self, index: int, change: Change | None = None) -> Batch | None:
        if index in self.unreadable:
            return None
        item = self.items[index]
        try:
            rgb = read_image(item.room.image.path or "", 2 * PAPER_GRID.width)
        except RoomshapeError as error:
            say(f"skipped {error}")
            self.unreadable.add(index)
            return None
        # PyTorch seeds each worker and process apart.
        return self._example(item, rgb, change, np.random.default_rng(int(torch.randint(2**62, ()))))

    def _example(self, item: Item, rgb: Pixels, change: Change | None, random: np.random.Generator) -> Batch:
        view = item.room.view
        if item.squashed:
            photo = cut_view(rgb, item.room, random)[0] if view.wraps else rgb
            return {
                "image": torch.from_numpy(squashed(photo)).permute(2, 0, 1),
                "window_rad": torch.tensor(squashed_window(photo.shape[1], photo.shape[0])),
                "squashed": torch.tensor(True),
            }
        canvas = canvas_for(rgb, view, self.info.canvas, self.whole if view.wraps else PAPER_GRID)
        cut = np.array([0, self.whole.width])
        if self.info.canvas != "default" and not view.wraps:
            canvas, cut = self._on_whole(canvas)
        if change is None and self.augmentation:
            change = Change.draw(self.augmentation, item.room, canvas.grid.width, random)
        change = change or Change()
        image, curves_rad = change.on_pixels(canvas.rgb), self._curves_rad(item, canvas, change)
        left_rad, right_rad, *vertical_rad = canvas.grid.edges_rad
        if change.mirror:
            left_rad, right_rad, cut = -right_rad, -left_rad, self.whole.width - cut[::-1]
        if item.as_view:
            image, curves_rad, cut = self._masked(image, curves_rad, random)
        example = {
            "image": torch.from_numpy(image).permute(2, 0, 1),
            "window_rad": torch.tensor([left_rad, right_rad, *vertical_rad], dtype=torch.float32),
            "curves_rad": torch.tensor(curves_rad, dtype=torch.float32),
        }
        return example | {"cut_columns": torch.tensor(cut)} if self.info.preset == "ulayout" else example

    def _curves_rad(self, item: Item, canvas: Canvas, change: Change) -> Floats:
        columns, wraps = canvas.grid.width // self.px_per_column, item.room.view.wraps
        if not wraps:
            item = item._replace(room=with_boundaries(item.room))
        curves_rad = np.full((len(self.info.layout_types), 2, columns), np.nan)
        for i, layout in enumerate(item.layouts(self.info.layout_types)):
            if layout and wraps:
                curves_rad[i] = panorama_curves_rad(item.room, layout, change, columns)
            elif layout:
                curves_rad[i] = photo_curves_rad(item.room, layout, canvas, columns)[
                    :, :: -1 if change.mirror else 1
                ]
        return curves_rad

    def _on_whole(self, canvas: Canvas) -> tuple[Canvas, Floats]:
        """A cut canvas back in its place, so that photos and panoramas stack, and the columns it fills."""
        first = round(float(PAPER_GRID.column_at(canvas.grid.left_rad)) + 0.5)
        end = first + canvas.grid.width
        rgb = np.pad(canvas.rgb, [(0, 0), (first, PAPER_GRID.width - end), (0, 0)])
        rgb = np.asarray(cv2.resize(rgb, (self.whole.width, self.whole.height), interpolation=cv2.INTER_AREA))
        cut = np.array([first, end]) * self.whole.width // PAPER_GRID.width
        return Canvas(rgb, np.asarray(rgb.any(-1)), self.whole, canvas.bend), cut

    def _masked(
        self, rgb: Pixels, curves_rad: Floats, random: np.random.Generator
    ) -> tuple[Pixels, Floats, Floats]:
        view = View(512, 512, "perspective", 90.0, random.uniform(-MAX_VIEW_PITCH_DEG, MAX_VIEW_PITCH_DEG))
        azimuth_rad = self.whole.resized(curves_rad.shape[-1], 1).azimuths_rad
        labelled = view.project(rays_from_angles(azimuth_rad, curves_rad))[1] & (abs(azimuth_rad) < np.pi / 4)
        seen = view.project(self.whole.rays())[1] & (abs(self.whole.azimuths_rad) < np.pi / 4)
        return (
            rgb * seen[..., None],
            np.where(labelled, curves_rad, np.nan),
            np.array([3, 5]) * self.whole.width // 8,
        )


class BatchesByShape(data.IterableDataset[Batch]):
    """Endless shuffled batches of examples whose canvases differ in shape."""

    def __init__(self, examples: data.Dataset[Batch], count: int, batch_size: int) -> None:
        self.examples, self.count, self.batch_size = examples, count, batch_size

    def __iter__(self) -> Iterator[Batch]:
        waiting: dict[object, list[Batch]] = {}
        while True:
            for index in torch.randperm(self.count).tolist():
                example = self.examples[index]
                kind = example["image"].shape, "squashed" in example
                alike = waiting.setdefault(kind, [])
                alike.append(example)
                if len(alike) == self.batch_size:
                    yield data.default_collate(waiting.pop(kind))
