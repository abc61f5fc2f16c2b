"""One layout's evidence over neighbouring columns, read as evidence about horizon depth."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from roomshape.estimation.contract import CEILING, FLOOR
from roomshape.estimation.evidence import Evidence
from roomshape.geometry.boundaries import elevation_of
from roomshape.geometry.sphere import Bools, Floats, Ints

# On a logarithmic axis, moving a wall or changing the ceiling ratio is a shift.
DEPTH_STEP = 0.025
LOG_DEPTHS = np.arange(-2.3, 3.1, DEPTH_STEP, dtype=np.float32)
DEPTHS = np.exp(LOG_DEPTHS)
# How far a true boundary strays from a straight wall's: lens, stitching and levelling errors.
BLUR_RAD = 0.012
# The chance of lying outside the image is spread over many rows, of which a wall can match only some.
OUTSIDE_SHARE = 0.08
USUAL_RATIO, RATIO_SPREAD = 0.9, 0.5
MIN_RATIO, MAX_RATIO = 0.12, 8.0


@dataclass(frozen=True)
class Sweep:
    """Leading axes of length 2 are ceiling and floor."""

    azimuths_rad: Floats  # Evenly spaced and growing, past pi if need be.
    step_rad: float
    closed: bool
    elevations_rad: Floats
    chances: Floats  # [2, columns, rows]: zero where the image has no content.
    above: Floats  # [2, columns]: the chance that a boundary lies above the image.
    below: Floats
    top_rad: Floats  # [columns]: the image's edges.
    bottom_rad: Floats
    used: Bools  # [2]: false for a surface that is nowhere in view.

    @classmethod
    def of(cls, evidence: Evidence, name: str, closed: bool) -> Self:
        grid, rows = evidence.grid, evidence.rows[evidence.type_index(name)].transpose(0, 2, 1)
        first = np.maximum(evidence.seen.argmax(axis=0), 1)
        last = grid.height - 1 - np.maximum(evidence.seen[::-1].argmax(axis=0), 1)
        over, under = np.arange(grid.height) < first[:, None], np.arange(grid.height) > last[:, None]
        return cls(
            grid.azimuths_rad,
            (grid.right_rad - grid.left_rad) / grid.width,
            closed,
            grid.elevations_rad.astype(np.float32),
            np.ascontiguousarray(rows * ~(over | under)),
            (rows * over).sum(axis=2),
            (rows * under).sum(axis=2),
            grid.elevation_at(first - 0.5),
            grid.elevation_at(last + 0.5),
            np.ones(2, bool),
        )

    def __len__(self) -> int:
        return len(self.azimuths_rad)

    def part(self, columns: Ints) -> Self:
        """A run of columns, which may count on past the seam."""
        index = columns % len(self)
        return replace(
            self,
            azimuths_rad=self.azimuths_rad[0] + columns * self.step_rad,
            closed=False,
            chances=self.chances[:, index],
            above=self.above[:, index],
            below=self.below[:, index],
            top_rad=self.top_rad[index],
            bottom_rad=self.bottom_rad[index],
        )

    def blended(self, other: Self, share: float) -> Self:
        """The same columns, with a share of the chances taken from `other`."""
        return replace(
            self,
            chances=self.chances + share * (other.chances - self.chances),
            above=self.above + share * (other.above - self.above),
            below=self.below + share * (other.below - self.below),
        )

    @property
    def edges_rad(self) -> tuple[float, float]:
        half_rad = self.step_rad / 2
        return float(self.azimuths_rad[0] - half_rad), float(self.azimuths_rad[-1] + half_rad)

    @property
    def in_view(self) -> Floats:
        """[2, columns]: the chance that each boundary lies in the image."""
        return np.asarray(np.clip(1 - self.above - self.below, 0, 1) * self.used[:, None])

    def likelihoods(self, ratio: float) -> Floats:
        """[2, columns, depths]: the chance that a boundary lies about where a wall at each depth puts it."""
        at_rad = elevations_at(DEPTHS, ratio).astype(np.float32)
        misses = (at_rad[:, None] - self.elevations_rad[:, None]) / np.float32(BLUR_RAD)
        likelihoods = self.chances @ np.exp(-0.5 * np.minimum(misses**2, 40))
        # A boundary outside the image says only that: all depths that put it there are equally likely.
        if self.above.max() + self.below.max() > 1e-3:
            likelihoods += (
                OUTSIDE_SHARE * self.above[..., None] * (at_rad[:, None] > self.top_rad[:, None] - BLUR_RAD)
            )
            likelihoods += (
                OUTSIDE_SHARE
                * self.below[..., None]
                * (at_rad[:, None] < self.bottom_rad[:, None] + BLUR_RAD)
            )
        likelihoods[~self.used] = 1
        return np.asarray(likelihoods)


def elevations_at(depths: Floats, ratio: float) -> Floats:
    """[2, n]: the ceiling and floor boundaries of walls at the given depths."""
    return elevation_of(depths, np.array([[ratio], [-1.0]]))


def depth_chances(likelihoods: Floats, ratio: float) -> Floats:
    """Each surface's own distribution over `DEPTHS`."""
    rad_per_step = np.abs(np.sin(2 * elevations_at(DEPTHS, ratio))).astype(np.float32)
    weights = likelihoods * rad_per_step[:, None]
    return np.asarray(weights / np.maximum(weights.sum(axis=2, keepdims=True), 1e-12))


def belief(sweep: Sweep, likelihoods: Floats, ratio: float) -> Floats:
    """[columns, depths]: one distribution over depth, from whichever surfaces are in view."""
    shares = (sweep.in_view + 0.01 * sweep.used[:, None]).astype(np.float32)
    return np.asarray(np.einsum("sc,scd->cd", shares / shares.sum(axis=0), depth_chances(likelihoods, ratio)))


def ceiling_ratio(sweep: Sweep) -> float:
    """The ratio at which floor and ceiling agree on depth in the most columns."""
    chances, size = depth_chances(sweep.likelihoods(1.0), 1.0), 320
    spectra = np.fft.rfft(chances, size)
    shifts = np.arange(round(np.log(MIN_RATIO) / DEPTH_STEP), round(np.log(MAX_RATIO) / DEPTH_STEP))
    agreement = np.fft.irfft(spectra[FLOOR] * spectra[CEILING].conj(), size)[:, shifts]
    log_ratios = shifts * DEPTH_STEP
    scores = sweep.in_view.prod(axis=0) @ np.log(np.abs(agreement) + 0.01)
    scores -= 0.5 * ((log_ratios - np.log(USUAL_RATIO)) / RATIO_SPREAD) ** 2
    return float(np.exp(log_ratios[scores.argmax()]))
