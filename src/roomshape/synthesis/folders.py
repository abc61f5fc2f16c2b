"""Rendered homes as files: a picture, its label, and a map of its surfaces."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from roomshape.files import replacing
from roomshape.geometry.camera import View
from roomshape.room import Room
from roomshape.synthesis.assets import load_library
from roomshape.synthesis.homes import Home, Picture

SURFACES_SUFFIX = ".surfaces.png"


def save_picture(picture: Picture, label_path: Path) -> None:
    """The label comes last, so that it marks a finished picture."""
    image_path = label_path.with_suffix(".jpg")
    with replacing(image_path) as partial:
        Image.fromarray(picture.rgb).save(partial, "JPEG", quality=96, subsampling=0)
    with replacing(label_path.with_suffix(SURFACES_SUFFIX)) as partial:
        Image.fromarray(picture.surfaces).save(partial, "PNG", compress_level=1)
    picture.room.image.path = str(image_path.absolute())
    picture.room.save(label_path)


def load_picture(label_path: Path) -> Picture:
    with (
        Image.open(label_path.with_suffix(".jpg")) as rgb,
        Image.open(label_path.with_suffix(SURFACES_SUFFIX)) as ids,
    ):
        return Picture(np.asarray(rgb), np.asarray(ids), Room.load(label_path))


@dataclass(frozen=True)
class Shoot:
    """What to take in each home. Pictures that the folder already holds are kept."""

    folder: Path
    panorama_width_px: int = 1024  # 0 for no panorama.
    photos: int = 0
    photo_pixels: int = 640 * 480

    def panorama_path(self, home: str) -> Path:
        return self.folder / f"{home}.json"

    def photo_path(self, home: str, shot: int) -> Path:
        return self.folder / f"{home}-photo{shot}.json"

    def __call__(self, home: Home) -> None:
        width = self.panorama_width_px
        if width and not (path := self.panorama_path(home.name)).exists():
            save_picture(home.panorama(View(width, width // 2)), path)
        for shot in range(self.photos):
            if not (path := self.photo_path(home.name, shot)).exists():
                save_picture(home.photo(self.photo_pixels, shot), path)
        home.forget_scene()


def in_parallel(work: Callable[[Home], None], homes: Sequence[Home], workers: int) -> Iterator[None]:
    """Yields once for each finished home."""
    for assets in {home.assets for home in homes}:
        load_library(assets)  # Here, so that the workers do not each prepare it.
    if workers == 1 or len(homes) < 8:
        yield from map(work, homes)
        return
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, initializer=cv2.setNumThreads, initargs=(1,))
    try:
        yield from pool.map(work, homes, chunksize=4)
    finally:
        pool.shutdown(cancel_futures=True)
