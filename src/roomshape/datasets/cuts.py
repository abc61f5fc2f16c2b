"""Straight cuts that could close a room off from what lies beyond. Lengths are camera heights."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import shapely

from roomshape.geometry.occlusion import along_sight, occluding_corners, reflex_corners, visible_corners
from roomshape.geometry.polygons import azimuths_of, cast, cross, edge_lengths, edge_vectors
from roomshape.geometry.sphere import Floats

SNAP = 0.02  # A cut that passes this near a corner ends there.
CAMERA_MARGIN = 0.03
MIN_REMOVED_SHARE = 0.005
MAX_CANDIDATES = 24
IN_LINE = np.cos(np.radians(4))


@dataclass(frozen=True)
class Cut:
    ends: Floats
    removed: shapely.Polygon
    features: dict[str, float]

    @property
    def log_odds(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in self.features.items())


# Fitted on rendered homes by benchmarks/relabel_proposals.py --fit.
WEIGHTS = {
    "constant": -3.6,
    "continues_a_wall": 1.1,
    "continues_two_walls": 1.4,
    "square": 1.5,
    "joins_corners": 0.7,
    "occluding_ends": -0.4,
    "partly_seen": -0.1,
    "sight_lines": 4.8,
    "log_width": -2.8,
    "log_depth": 3.1,
    "widens_beyond": 1.1,
    "share_of_side": -1.8,
    "log_room_depth": 0.8,
    "removed_share": 0.8,
    "removed_convexity": -0.9,
}


def find_cuts(corners: Floats) -> list[Cut]:
    """The cuts of a counter-clockwise polygon round the camera, the likeliest first."""
    outline = _Outline(corners)
    cuts: dict[bytes, Cut] = {}
    for start, end, place in outline.chords():
        key = np.sort((np.array([corners[start], end]) @ [1, 1j]).round(3) + 0).tobytes()
        if key not in cuts and (cut := outline.cut(start, end, place)):
            cuts[key] = cut
    return sorted(cuts.values(), key=lambda cut: -cut.log_odds)


class _Outline:
    def __init__(self, corners: Floats) -> None:
        self.corners, self.shape = corners, shapely.Polygon(corners)
        self.along = edge_vectors(corners) / np.maximum(edge_lengths(corners), 1e-12)[:, None]
        self.is_wall = ~along_sight(corners)
        self.reflex, self.occluding = reflex_corners(corners), occluding_corners(corners)
        self.sight_middles = shapely.points((corners + edge_vectors(corners) / 2)[~self.is_wall])
        self.room_for_cuts = self.shape.buffer(SNAP, join_style="mitre")

    def chords(self) -> Iterator[tuple[int, Floats, float]]:
        """From a corner to a point of the outline, with its place: i at corner i, i + ½ on edge i."""
        corners = self.corners
        candidates = np.flatnonzero(self.reflex & visible_corners(corners))
        candidates = candidates[np.linalg.norm(corners[candidates], axis=1).argsort()][:MAX_CANDIDATES]
        for i in candidates.tolist():
            for direction in self._directions(i):
                if landing := self._landing(i, direction):
                    yield i, *landing
        for i, j in combinations(candidates.tolist(), 2):
            yield i, corners[j], j

    def _directions(self, i: int) -> Iterator[Floats]:
        """Each wall carried on past the corner; and where its other wall is out of sight, a square one."""
        before, after = self.along[i - 1], self.along[i]
        if self.is_wall[i - 1]:
            yield before
            yield from [] if self.is_wall[i] else [before[::-1] * [-1, 1]]
        if self.is_wall[i]:
            yield -after
            yield from [] if self.is_wall[i - 1] else [after[::-1] * [-1, 1]]

    def _landing(self, i: int, direction: Floats) -> tuple[Floats, float] | None:
        offsets = self.corners - self.corners[i]
        (reach,), (edge,) = cast(offsets - 1e-6 * direction, azimuths_of(direction)[None])
        ahead = offsets @ direction
        grazed = np.flatnonzero(
            (np.abs(cross(offsets, direction)) < SNAP) & (ahead > SNAP) & (ahead < reach + SNAP)
        )
        if len(grazed):
            j = int(grazed[ahead[grazed].argmin()])
            return self.corners[j], j
        return (self.corners[i] + (reach + 1e-6) * direction, edge + 0.5) if edge >= 0 else None

    def cut(self, start: int, end: Floats, place: float) -> Cut | None:
        corners, count, camera = self.corners, len(self.corners), shapely.Point(0, 0)
        ends = np.array([corners[start], end])
        line = shapely.LineString(ends)
        if line.distance(camera) < CAMERA_MARGIN or not self.room_for_cuts.covers(line):
            return None
        steps = (place - start) % count
        rings = (
            [end, *corners[(start + np.arange(np.ceil(steps), dtype=int)) % count]],
            [end, *corners[(start - np.arange(np.ceil(count - steps), dtype=int)) % count]],
        )
        if min(map(len, rings)) < 3:
            return None
        removed, kept = sorted(map(shapely.Polygon, rings), key=lambda piece: piece.contains(camera))
        if not (kept.is_valid and removed.is_valid and kept.contains(camera)) or removed.contains(camera):
            return None
        if not MIN_REMOVED_SHARE < removed.area / self.shape.area < 1:
            return None
        return Cut(
            ends,
            removed,
            self._features(ends, [start, *([int(place)] if place % 1 == 0 else [])], kept, removed),
        )

    def _features(
        self, ends: Floats, at: list[int], kept: shapely.Polygon, removed: shapely.Polygon
    ) -> dict[str, float]:
        width = float(np.linalg.norm(ends[1] - ends[0]))
        direction = (ends[1] - ends[0]) / width
        parallel = self.is_wall & (np.abs(self.along @ direction) > IN_LINE)
        across = self.is_wall & (np.abs(cross(self.along, direction)) > IN_LINE)
        in_line = sum(bool(parallel[i] or parallel[i - 1]) for i in at)
        beyond, inside = (shapely.get_coordinates(piece) - ends[0] for piece in (removed, kept))
        sight_lines = shapely.dwithin(removed, self.sight_middles, 1e-4).sum()
        features = {
            "constant": 1,
            "continues_a_wall": in_line > 0,
            "continues_two_walls": in_line > 1,
            "square": (parallel | across).any(),
            "joins_corners": self.reflex[at].sum() == 2,
            "occluding_ends": self.occluding[at].sum(),
            "partly_seen": sight_lines > 0,
            "sight_lines": sight_lines,
            "log_width": np.log(width),
            "log_depth": np.log(np.clip(np.abs(cross(beyond, direction)).max(), 0.1, 1.5)),
            "widens_beyond": min(np.ptp(beyond @ direction) / width - 1, 0.5),
            "share_of_side": width / np.ptp(inside @ direction),
            "log_room_depth": np.log(np.abs(cross(inside, direction)).max()),
            "removed_share": removed.area / self.shape.area,
            "removed_convexity": removed.area / removed.convex_hull.area,
        }
        return {name: float(value) for name, value in features.items()}
