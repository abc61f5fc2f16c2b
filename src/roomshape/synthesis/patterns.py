"""Textures and skies that need no files."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from roomshape.geometry.sphere import Floats
from roomshape.synthesis.shading import TEXTURE_PX

Rng = np.random.Generator
Y, X = np.indices((TEXTURE_PX, TEXTURE_PX))


def _noise(rng: Rng, rows: int, columns: int, size: tuple[int, int] = (TEXTURE_PX, TEXTURE_PX)) -> Floats:
    return np.asarray(cv2.resize(rng.normal(size=(rows, columns)), size, interpolation=cv2.INTER_CUBIC))


def _clouds(rng: Rng, size: tuple[int, int] = (TEXTURE_PX, TEXTURE_PX)) -> Floats:
    return np.asarray(sum(_noise(rng, n, n, size) * 2 / n**0.6 for n in (4, 8, 16, 32, 64)))


def _colours(rng: Rng, count: int) -> Floats:
    # Furnishings run from warm to cool far more than from green to purple.
    warmth = rng.normal(0.08, 0.11) + rng.normal(0, 0.06, (count, 1))
    hue = warmth * np.array([1, -0.1, -0.9]) + rng.normal(0, 0.04, 3) + rng.normal(0, 0.03, (count, 3))
    colours = rng.uniform(0.15, 0.8, (count, 1)) + hue
    return np.asarray(np.clip(colours, 0.03, 1))


def _stripes(rng: Rng) -> Floats:
    return np.asarray(_colours(rng, 3)[rng.integers(0, 3, 16)[X // rng.choice([8, 16, 32])]])


def _plaid(rng: Rng) -> Floats:
    stripes = _stripes(rng)
    return (stripes + stripes.transpose(1, 0, 2)) / 2


def _floral(rng: Rng) -> Floats:
    cells = int(rng.integers(10, 50))
    field = _noise(rng, cells, cells)
    folded = field[np.minimum(Y, TEXTURE_PX - 1 - Y), np.minimum(X, TEXTURE_PX - 1 - X)]
    return _colours(rng, 4)[np.digitize(folded, [-0.9, 0.4, 1.1])]


def _rug(rng: Rng) -> Floats:
    inset = np.minimum(np.minimum(X, Y), TEXTURE_PX - 1 - np.maximum(X, Y))
    bands = _colours(rng, 3)[rng.integers(0, 3, 32)[inset // 3]]
    share = np.where(inset < rng.integers(6, 22), 0.7, 0)[..., None]
    return np.asarray(_floral(rng) * (1 - share) + bands * share)


def _boards(rng: Rng) -> Floats:
    board = Y // 16
    tone = rng.normal(0, 0.06, (8, 3))[board, (X + rng.integers(0, 128, 8)[board]) // 128]
    shade = (1 + tone + 0.05 * _noise(rng, 90, 5)) * np.where(Y % 16, 1, rng.uniform(0.6, 1))
    return np.asarray(shade[..., None] * np.array([0.7, 0.5, 0.33]) ** rng.uniform(0.5, 2.2))


def _grain(rng: Rng) -> Floats:
    shade = 1 + 0.06 * _noise(rng, 70, 4) + 0.04 * _noise(rng, 12, 3)
    return np.asarray(shade[..., None] * np.array([0.68, 0.46, 0.3]) ** rng.uniform(0.5, 2.8))


def _tiles(rng: Rng) -> Floats:
    shade = 1 + rng.normal(0, 0.025, (4, 4))[Y // 32, X // 32] + 0.02 * _clouds(rng)
    shade *= np.where((X % 32 == 0) | (Y % 32 == 0), rng.uniform(0.55, 1.1), 1)
    return np.asarray(shade[..., None] * np.array([0.85, 0.79, 0.7]) ** rng.uniform(0.6, 3))


def _speckle(rng: Rng) -> Floats:
    return np.asarray((1 + 0.08 * _noise(rng, 128, 128) + 0.02 * _clouds(rng))[..., None] * _colours(rng, 1))


def _books(rng: Rng) -> Floats:
    spine = np.cumsum(rng.random(TEXTURE_PX) < 0.25)[X]
    colours = np.clip(rng.uniform(0.1, 0.8, (129, 1)) + rng.normal(0, 0.14, (129, 3)), 0, 1)
    return np.where((rng.uniform(10, 60, 129)[spine] < Y)[..., None], colours[spine], 0.08)


def _slats(rng: Rng) -> Floats:
    return np.asarray((0.8 - rng.uniform(0.1, 0.4) * (Y % 16 / 16) ** 2)[..., None] * np.ones(3))


def _abstract(rng: Rng) -> Floats:
    field = _clouds(rng) * rng.uniform(0.3, 1) + (Y / 64 - 1) * rng.uniform(0, 3)
    colours: Floats = np.clip(_colours(rng, 6) + rng.normal(0, 0.12, (6, 3)), 0, 1)
    return np.asarray(colours[np.digitize(field, [-2, -1, 0, 1, 2])])


RECIPES: dict[str, tuple[int, tuple[Callable[[Rng], Floats], ...]]] = {
    "print": (40, (_stripes, _plaid, _floral, _floral)),
    "rug": (60, (_rug,)),
    "boards": (16, (_boards,)),
    "wood": (16, (_grain,)),
    "tiles": (60, (_tiles,)),
    "carpet": (16, (_speckle,)),
    "fabric": (8, (_speckle,)),
    "stone": (4, (_speckle,)),
    "brick": (4, (_tiles,)),
    "plaster": (8, (_speckle,)),
    "books": (12, (_books,)),
    "slats": (4, (_slats,)),
    "picture": (50, (_abstract,)),
}


def built_in_textures() -> Iterator[tuple[str, Floats]]:
    """Each texture's use, and its display RGB in [0, 1]."""
    rng = np.random.default_rng(0)
    for use, (count, makers) in RECIPES.items():
        for maker in makers * count:
            yield use, np.clip(maker(rng), 0, 1)


def landscape(rng: Rng, width: int = 512) -> Floats:
    """A panorama of sky over the sea, or over trees or buildings and the ground, in linear RGB."""
    size = width, width // 2
    up = np.linspace(1, -1, width // 2)[:, None, None]
    cloud = np.clip(_clouds(rng, size) * 0.5 + rng.uniform(-0.6, 0.8), 0, 1)[..., None]
    sky = np.array([0.25, 0.45, 0.95]) ** (np.abs(up) ** 0.4 * rng.uniform(0.4, 1.5)) * (1 - cloud) + cloud
    rough = np.exp(0.35 * _clouds(rng, size) + 0.4 * _noise(rng, 90, 180, size))[..., None]
    tree_line = rng.uniform(0, 0.3) * (1 + 0.4 * _noise(rng, 30, 40, size))[..., None]
    trees = rough * np.array([0.09, 0.16, 0.05]) * rng.uniform(0.5, 1.8, 3) * rng.uniform(0.6, 2)
    ground = rough**0.4 * _colours(rng, 1) ** 2
    if rng.random() < 0.3:
        sea = rough**0.15 * np.array([0.1, 0.25, 0.42]) * rng.uniform(0.6, 1.6, 3)
        return np.asarray(np.where(up < 0, sea, sky), np.float32)
    if rng.random() < 0.35:
        block = np.cumsum(rng.random(width) < 0.05)
        tree_line = rng.uniform(0, 0.45, width)[block, None]
        panes = (np.arange(width) % 5 < 2)[:, None] & (np.round(up * width / 4) % 6 < 3)
        trees = rough**0.3 * _colours(rng, width)[block] ** 1.5 * np.where(panes, 0.35, 1)
    return np.where(up < -0.04, ground, np.where(up < tree_line, trees, sky)).astype(np.float32)
