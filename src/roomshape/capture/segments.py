"""Finding the images of straight lines, to a fraction of a pixel, in any projection.

Edge points are chained by gradient direction, turned into rays, and cut where they leave their great circle.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Floats, Ints, Pixels

BLUR_PX = 1.2
FAINT_EDGE, CLEAR_EDGE = 0.6, 1.2  # Grey levels per pixel, to continue an edge and to start one.
USUAL_SPREAD = 40.0  # Standard deviation of grey levels.
MIN_POINTS = 10
MAX_SAG_PX = 0.9
MAX_CUTS = 3
_SOBEL_GAIN = 8
_FIXED_POINT = 16


@dataclass(frozen=True)
class Segments:
    ends: Floats  # [2, count, 3] unit rays
    length_px: Floats
    scatter_px: Floats  # Of the edge points about the line.
    contrast: Floats  # Grey levels per pixel.

    def __len__(self) -> int:
        return len(self.length_px)

    def bearings(self) -> tuple[Floats, Floats]:
        """Each segment's direction at its middle, and the pole of its great circle, as [3, count]."""
        _, along, pole = frames(*self.ends)
        return np.ascontiguousarray(along.T, np.float32), np.ascontiguousarray(pole.T, np.float32)

    def longest(self, count: int) -> Self:
        keep = np.argsort(-self.length_px, kind="stable")[:count]
        return type(self)(
            self.ends[:, keep], self.length_px[keep], self.scatter_px[keep], self.contrast[keep]
        )


def grey_copy(rgb: Pixels, area_px: int) -> Floats:
    """Brightness, shrunk to at most this many pixels, with a dim image's contrast raised."""
    grey: Floats = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    shrink = np.sqrt(area_px / grey.size)
    if shrink < 1:
        size = max(1, round(grey.shape[1] * shrink)), max(1, round(grey.shape[0] * shrink))
        grey = np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.float32)
    return grey * (USUAL_SPREAD / float(np.clip(grey[::4, ::4].std(), USUAL_SPREAD / 4, USUAL_SPREAD)))


def find_segments(grey: Floats, view: View) -> Segments:
    """The straight edges of `grey`, a copy of the view's image at any resolution."""
    xy_px, gradient, chain = _edge_points(grey)
    zoom = np.array([view.width / grey.shape[1], view.height / grey.shape[0]])
    rays = view.rays((xy_px + 0.5) * zoom - 0.5).T
    px_per_rad = view.focal_px if view.projection == "perspective" else view.width / np.radians(view.hfov_deg)
    px_per_rad /= zoom[0]
    starts = np.flatnonzero(np.diff(chain, prepend=-1))
    if not len(starts):
        return Segments(np.empty((2, 0, 3)), np.empty(0), np.empty(0), np.empty(0))
    for _ in range(MAX_CUTS):
        counts = np.diff(starts, append=len(chain))
        sag_px = np.abs(_dot(rays, _chords(rays, starts, counts)[2], counts)) * px_per_rad
        worst_px = np.maximum.reduceat(sag_px, starts)
        bent = (worst_px > MAX_SAG_PX) & (counts > MIN_POINTS)
        starts = np.union1d(starts, np.flatnonzero(sag_px == np.repeat(np.where(bent, worst_px, -1), counts)))
    counts = np.diff(starts, append=len(chain))
    kept = np.repeat(counts >= MIN_POINTS, counts)
    return _fit(rays[:, kept], gradient[kept], counts[counts >= MIN_POINTS], px_per_rad)


def _edge_points(grey: Floats) -> tuple[Floats, Floats, Ints]:
    """Positions, gradient sizes and chain numbers, sorted by chain and along each."""
    smooth = cv2.GaussianBlur(grey, (0, 0), BLUR_PX, borderType=cv2.BORDER_REPLICATE)
    slope_x, slope_y = (
        cv2.Sobel(smooth, cv2.CV_32F, *order, scale=_FIXED_POINT, borderType=cv2.BORDER_REPLICATE)
        for order in ((1, 0), (0, 1))
    )
    gain = _SOBEL_GAIN * _FIXED_POINT
    whole_x, whole_y = slope_x.astype(np.int16), slope_y.astype(np.int16)
    edges = cv2.Canny(whole_x, whole_y, FAINT_EDGE * gain, CLEAR_EDGE * gain, L2gradient=True)
    # Frames and sharpening leave lines along the rim that say nothing of the room.
    edges[:3] = edges[-3:] = edges[:, :3] = edges[:, -3:] = 0
    at = np.flatnonzero(edges > 0)
    gx, gy = slope_x.ravel()[at], slope_y.ravel()[at]
    chain = _chains(grey.shape, at, np.arctan2(gy, gx))
    in_long = np.bincount(chain)[chain] >= MIN_POINTS
    at, gx, gy, chain = at[in_long], gx[in_long], gy[in_long], chain[in_long]

    upright = np.abs(gx) > np.abs(gy)
    step = np.where(upright, 1, grey.shape[1])
    size = cv2.magnitude(slope_x, slope_y).ravel()
    before, peak, after = size[at - step], size[at], size[at + step]
    offset_px = np.clip((after - before) / np.maximum(4 * peak - 2 * before - 2 * after, 1e-3), -1, 1)
    y, x = np.divmod(at, grey.shape[1])
    x, y = x + offset_px * upright, y + offset_px * ~upright

    chain_x, chain_y = np.bincount(chain, gx / peak)[chain], np.bincount(chain, gy / peak)[chain]
    along_px = (y * chain_x - x * chain_y) / np.maximum(np.hypot(chain_x, chain_y), 1e-6)
    order = np.argsort(chain * 4.0 * max(grey.shape) + along_px)
    return np.stack([x[order], y[order]], axis=-1), peak[order] / gain, chain[order]


def _chains(shape: tuple[int, ...], at: Ints, direction_rad: Floats) -> Ints:
    """Number the runs of touching edge points whose gradients fall in one 45° sector.

    A line on the border of two sectors would fall apart, so there is a second set of sectors, turned by
    half, and each point joins the longer of its two runs.
    """
    half_sector = np.floor(direction_rad * (8 / np.pi) + 16).astype(np.int32)
    runs, total = np.empty((2, len(at)), np.int64), 0
    for turn in (0, 1):
        for parity in (0, 1):  # Sectors two apart do not touch along an edge, so they share a pass.
            chosen = np.flatnonzero((half_sector + turn) >> 1 & 1 == parity)
            mask = np.zeros(shape, np.uint8)
            mask.ravel()[at[chosen]] = 1
            count, labels = cv2.connectedComponents(mask)
            runs[turn, chosen] = labels.ravel()[at[chosen]] + total
            total += count
    sizes = np.bincount(runs.ravel())[runs]
    return np.asarray(np.where(sizes[0] >= sizes[1], runs[0], runs[1]))


def frames(first: Floats, last: Floats) -> tuple[Floats, Floats, Floats]:
    """For arcs between unit rays [..., 3]: the middle, the direction there, and the great circle's pole."""
    middle, along = _unit(first + last), _unit(last - first)
    return middle, along, np.cross(middle, along)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt(np.einsum("...k,...k", vectors, vectors) + 1e-30)[..., None])


def _chords(rays: Floats, starts: Ints, counts: Ints) -> tuple[Floats, Floats, Floats]:
    return frames(rays[:, starts].T, rays[:, starts + counts - 1].T)


def _dot(rays: Floats, per_run: Floats, counts: Ints) -> Floats:
    return np.asarray(np.einsum("kn,kn->n", rays, np.repeat(per_run.T, counts, axis=1)))


def _fit(rays: Floats, gradient: Floats, counts: Ints, px_per_rad: float) -> Segments:
    """A least-squares great circle through each run of points."""
    starts = np.cumsum(counts) - counts
    middle, along, pole = _chords(rays, starts, counts)
    depth = np.maximum(_dot(rays, middle, counts), 0.1)
    x, y = _dot(rays, along, counts) / depth, _dot(rays, pole, counts) / depth
    # A run's last points bend towards whatever ends it.
    index = np.arange(len(x))
    from_end = np.minimum(index - np.repeat(starts, counts), np.repeat(starts + counts - 1, counts) - index)
    weight = gradient * np.minimum((from_end + 0.3) / 3, 1)
    weight /= np.repeat(np.add.reduceat(weight, starts), counts)

    def mean(values: Floats) -> Floats:
        return np.add.reduceat(weight * values, starts)

    mean_x, mean_y = mean(x), mean(y)
    spread, shared = mean(x * x) - mean_x**2, mean(x * y) - mean_x * mean_y
    slope = shared / np.maximum(spread, 1e-20)
    scatter = np.sqrt(np.maximum(mean(y * y) - mean_y**2 - slope * shared, 0))
    ends_x = np.stack([x[starts], x[starts + counts - 1]])
    ends = middle + ends_x[..., None] * along + (mean_y + slope * (ends_x - mean_x))[..., None] * pole
    length_px = np.maximum((np.arctan(ends_x[1]) - np.arctan(ends_x[0])) * px_per_rad, 1)
    return Segments(_unit(ends), length_px, scatter * px_per_rad, mean(gradient))
