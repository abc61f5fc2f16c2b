"""Meshes that need no files: the parts from which furniture, curtains and plants are put together."""

from collections.abc import Iterator

import numpy as np

from roomshape.geometry.sphere import Floats

VARIANTS = 6


def _surface(x: Floats, y: Floats, z: Floats) -> Floats:
    """Triangles [n, 3, 3] over a grid of points."""
    p = np.stack(np.broadcast_arrays(x, y, z), axis=-1)
    a, b, c, d = p[:-1, :-1], p[1:, :-1], p[1:, 1:], p[:-1, 1:]
    return np.concatenate([np.stack([a, b, c], axis=2), np.stack([a, c, d], axis=2)]).reshape(-1, 3, 3)


def _turned(profile: list[tuple[float, float]], sides: int = 14) -> Floats:
    radius, z = np.array(profile).T[..., None]
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    return _surface(radius * np.cos(angle), radius * np.sin(angle), z)


def _rounded(power: float, upright_power: float, steps: int = 6) -> Floats:
    def bulge(value: Floats, exponent: float) -> Floats:
        return np.asarray(np.sign(value) * np.abs(value.round(9)) ** exponent)

    around = np.linspace(0, 2 * np.pi, 4 * steps + 1)
    up = np.linspace(-np.pi / 2, np.pi / 2, 2 * steps + 1)[:, None]
    ring = bulge(np.cos(up), upright_power)
    x, y = ring * bulge(np.cos(around), power), ring * bulge(np.sin(around), power)
    return _surface(x, y, bulge(np.sin(up), upright_power))


def _curtain(rng: np.random.Generator, tied: bool) -> Floats:
    across, z = np.linspace(0, 1, 37), np.linspace(0, 1, 8 if tied else 3)[:, None]
    folds = np.sin(across * rng.uniform(28, 44) + np.cumsum(rng.normal(0, 0.35, 37))) * (1 - 0.4 * z)
    width = np.interp(z, [0, 0.35, 0.6, 1], [0.4, 0.25, 0.75, 1]) if tied else 1 + 0 * z
    return _surface(across * width, folds, z)


def _swag() -> Floats:
    """A valance that hangs in one loop."""
    across, down = np.linspace(0, 1, 11), np.linspace(0, 1, 8)[:, None]
    sag = np.sin(across * np.pi) * 0.65 + 0.35
    return _surface(across, np.sin(down * 19) + 0 * across, -down * sag)


def _cover(rng: np.random.Generator) -> Floats:
    """A cloth that lies on a box and hangs in folds."""
    angle = np.linspace(0, 2 * np.pi, 49)
    reach = (np.cos(angle) ** 14 + np.sin(angle) ** 14) ** (-1 / 14)
    radius = np.array([1.04, 1, 0.98, 0.92, 0.6, 0.3, 0])[:, None] * reach
    radius[0, :-1] += rng.normal(0, 0.02, 48)
    z = np.array([0, 0.7, 0.9, 1, 1.02, 1.02, 1.02])[:, None] + rng.normal(0, 0.012, (7, 49))
    z[-1], z[:, -1] = z[-1, 0], z[:, 0]
    return _surface(radius * np.cos(angle), radius * np.sin(angle), z)


def _foliage(rng: np.random.Generator) -> Floats:
    count = rng.integers(70, 220)
    outward = rng.normal(size=(count, 3))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    stem = outward * rng.uniform(0.2, 1, (count, 1))
    tip = stem + (outward + rng.normal(0, 0.5, (count, 3))) * rng.uniform(0.25, 0.6)
    side = rng.normal(0, 0.1, (count, 3))
    return np.stack([stem - side, stem + side, tip], axis=1)


def _spandrel() -> Floats:
    """What fills the top of a square gap to make an arch of it."""
    angle = np.linspace(0, np.pi, 15)
    arc, top = np.sin(angle) * 0.999, np.ones(15)
    return _surface(np.cos(angle), np.array([0, 0, 1, 1])[:, None], np.stack([top, arc, arc, top]))


def built_in_shapes() -> Iterator[tuple[str, Floats]]:
    yield "triangle", np.array([[[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]])
    yield "cylinder", _turned([(0, 0), (1, 0), (1, 1), (0, 1)])
    yield "shade", _turned([(1, 0), (0.55, 1)])
    yield "vase", _turned([(0, 0), (0.5, 0), (1, 0.35), (0.85, 0.6), (0.3, 0.85), (0.45, 1)], 10)
    yield "pot", _turned([(0, 0), (0.65, 0), (1, 1), (0, 0.95)], 10)
    yield "ball", _rounded(1, 1, 3)
    yield "soft", _rounded(0.25, 0.3, 4)
    yield "pillow", _rounded(0.8, 0.45, 3)
    yield "spandrel", _spandrel()
    yield "swag", _swag()
    yield (
        "cove",
        _surface(np.array([0.0, 1]), *np.array([[0, 0.2, 0.35, 0.9, 1], [0, 0, 0.5, 0.8, 1]])[..., None]),
    )
    yield "wedge", _surface(np.array([0.0, 1]), np.array([[0.0], [1]]), np.array([[0.0], [1]]))
    steps = np.array([[0, 0.3, 0.3, 0.6, 0.6, 1, 1], [0, 0, 0.4, 0.4, 0.8, 0.8, 1]])
    yield "steps", _surface(np.array([0.0, 1]), *steps[..., None])
    turn = np.linspace(0, np.pi / 2, 6)[:, None]
    yield "curve", _surface(np.array([0.0, 1]), 1 - np.cos(turn), np.sin(turn))
    rng = np.random.default_rng(0)
    for i in range(VARIANTS):
        yield f"curtain{i}", _curtain(rng, tied=False)
        yield f"tied{i}", _curtain(rng, tied=True)
        yield f"cover{i}", _cover(rng)
        yield f"foliage{i}", _foliage(rng)
