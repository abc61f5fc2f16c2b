"""Where the extended layout leaves the enclosed one, and what lies beyond."""

from dataclasses import dataclass

import numpy as np
import shapely

from roomshape.estimation.fitting.joining import tidy
from roomshape.estimation.fitting.sweep import DEPTHS, Sweep
from roomshape.estimation.fitting.walls import Outline, fit_beyond
from roomshape.estimation.runs import run_edges, runs_of
from roomshape.geometry import polygons
from roomshape.geometry.spans import Span, spans_on
from roomshape.geometry.sphere import Floats, wrap_rad

# A wall counts as beyond the enclosed one when it is this much further, and its boundary this much higher.
MIN_STEP, MIN_RISE_RAD = 1.12, 0.02
OPEN_CHANCE = 0.5
# The extended evidence must be this much surer of that than the enclosed evidence is.
MIN_CONTRAST = 0.25
MIN_WIDTH = 0.25  # Camera heights.


@dataclass(frozen=True)
class Gap:
    """An opening in one edge of the enclosed outline, in camera heights."""

    span: Span
    confidence: float


def find_openings(
    room: Outline, extended: Sweep, chances: Floats, enclosed_chances: Floats
) -> tuple[list[Gap], Floats]:
    """The openings, and the extended polygon: the enclosed one united with what is seen through them."""
    depths = polygons.cast(room.corners, extended.azimuths_rad)[0]
    lifted_rad = np.maximum(np.arctan2(1, depths) - MIN_RISE_RAD, 1e-3)
    nearest = np.maximum(depths * MIN_STEP, 1 / np.tan(lifted_rad))
    beyond_room = (nearest[:, None] < DEPTHS) * np.minimum(2 * extended.in_view.max(axis=0), 1)[:, None]
    open_chance, own_chance = (
        (chances * beyond_room).sum(axis=1),
        (enclosed_chances * beyond_room).sum(axis=1),
    )
    gaps, shapes = [], [shapely.Polygon(room.corners)]
    for run in runs_of(_steadied(open_chance, extended.closed) > OPEN_CHANCE, extended.closed):
        index = run % len(extended)
        all_round = extended.closed and len(run) == len(extended)
        if all_round or np.mean(open_chance[index] - own_chance[index]) < MIN_CONTRAST:
            continue
        columns = np.array(run_edges(open_chance, run, extended.closed))
        edges_rad = _snapped(extended.azimuths_rad[0] + columns * extended.step_rad, room, extended.step_rad)
        if not extended.closed:
            edges_rad = np.clip(edges_rad, *extended.edges_rad)
        spans = [span for span in spans_on(room.corners, *edges_rad) if span.width > MIN_WIDTH]
        if not spans:
            continue
        # A sliver round the corner from an opening is no opening, and nothing is seen through it.
        outer_rad = polygons.azimuths_of(np.array([spans[0].ends[0], spans[-1].ends[1]]))
        start_rad, end_rad = edges_rad + wrap_rad(outer_rad - edges_rad)
        beyond = fit_beyond(extended.part(run), room, nearest[index], (start_rad, end_rad))
        if polygons.is_simple(beyond):
            shapes.append(shapely.Polygon(beyond))
            confidence = float(np.clip(open_chance[index].mean(), 0, 1))
            gaps += [Gap(span, confidence) for span in spans]
    return gaps, tidy(shapely.union_all(shapes)) if gaps else room.corners


def _steadied(chances: Floats, closed: bool) -> Floats:
    """A running median, so that one odd column neither makes nor splits an opening."""
    padded = np.pad(chances, 1, "wrap") if closed else np.pad(chances, 1, "edge")
    return np.asarray(np.median([padded[:-2], padded[1:-1], padded[2:]], axis=0))


def _snapped(edges_rad: Floats, room: Outline, reach_rad: float) -> Floats:
    """An opening that ends beside a corner ends at it."""
    shifts_rad = wrap_rad(polygons.azimuths_of(room.corners[room.corners.any(axis=1)]) - edges_rad[:, None])
    shift_rad = shifts_rad[[0, 1], np.abs(shifts_rad).argmin(axis=1)]
    return np.asarray(edges_rad + np.where(np.abs(shift_rad) < reach_rad, shift_rad, 0))
