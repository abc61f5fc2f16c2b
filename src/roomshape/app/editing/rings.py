"""Reshaping one polygon, while remembering which new edge continues which old one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from roomshape.app.editing.validity import RefusedEditError
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats
from roomshape.room import Layout, Wall

NEW = -1
# Sines of the angle between two walls. Below the first they are one straight line; below the second a
# corner sliding along one of them would race away from the pointer.
STRAIGHT, GRAZING = 0.005, 0.25


def directions(corners_m: Floats) -> Floats:
    return polygons.edge_vectors(corners_m) / np.maximum(polygons.edge_lengths(corners_m), 1e-12)[:, None]


def outward(direction: Floats) -> Floats:
    return np.array([direction[1], -direction[0]])


def turns(corners_m: Floats) -> Floats:
    """At each corner, the unsigned sine of the angle between its two edges."""
    along = directions(corners_m)
    return np.abs(polygons.cross(np.roll(along, 1, axis=0), along))


def nearest_on(corners_m: Floats, point_m: Floats, edge: int | None = None) -> tuple[int, Floats]:
    """The nearest edge, unless one is given, and its point nearest to `point_m`."""
    if edge is None:
        edge = int(polygons.edges_under(corners_m, point_m[None])[0][0])
    along = directions(corners_m)[edge]
    run_m = np.clip((point_m - corners_m[edge]) @ along, 0, polygons.edge_lengths(corners_m)[edge])
    return edge, corners_m[edge] + run_m * along


def slid_onto(corners_m: Floats, edge: int, point_m: Floats, heading: Floats) -> Floats:
    """Where a point sliding along `heading` meets an edge's line; square to it if the heading grazes."""
    normal = outward(directions(corners_m)[edge])
    if abs(heading @ normal) <= 0.05 * np.linalg.norm(heading):
        heading = normal
    return np.asarray(point_m + heading * ((corners_m[edge] - point_m) @ normal) / (heading @ normal))


@dataclass(frozen=True)
class Ring:
    corners: Floats
    walls: list[Wall]
    origins: list[int]  # For each edge, the edge of the first layout that it continues, or NEW.

    @classmethod
    def of(cls, layout: Layout) -> Self:
        return cls(layout.corners, list(layout.walls), list(range(len(layout.walls))))

    def __len__(self) -> int:
        return len(self.walls)

    def with_corner_at(self, corner: int, point_m: Floats) -> Self:
        corners_m = self.corners.copy()
        corners_m[corner] = point_m
        return replace(self, corners=corners_m)

    def split(self, edge: int, point_m: Floats) -> Self:
        return self._with(edge + 1, point_m, self.walls[edge], self.origins[edge])

    def without(self, corner: int) -> Self:
        if len(self) == 3:
            raise RefusedEditError("A room needs at least three corners.")
        before, lengths_m = (corner - 1) % len(self), polygons.edge_lengths(self.corners)
        walls, origins = list(self.walls), list(self.origins)
        longer = max(before, corner, key=lambda edge: lengths_m[edge])
        walls[before] = walls[longer]
        origins[before] = origins[longer] if lengths_m[[before, corner]].min() < 1e-6 else NEW
        del walls[corner], origins[corner]
        return replace(self, corners=np.delete(self.corners, corner, axis=0), walls=walls, origins=origins)

    def straight_run(self, edge: int, *, past_added_corners: bool) -> tuple[int, int]:
        """The first and last edge of the straight wall through `edge`, which an opening does not end."""
        count, turn = len(self), turns(self.corners)

        def passes(corner: int) -> bool:
            kinds = {self.walls[(corner - 1) % count].kind, self.walls[corner % count].kind}
            return bool(turn[corner % count] < STRAIGHT) and (past_added_corners or len(kinds) == 2)

        first = last = edge
        while passes(first) and last - first < count:
            first -= 1
        while passes(last + 1) and last - first < count:
            last += 1
        return first % count, last % count

    def shifted(self, first: int, last: int, offset_m: float) -> Self:
        """Edges `first` to `last` moved outwards. Ends slide along their neighbours, or grow a step."""
        count, along = len(self), directions(self.corners)
        normal, end = outward(along[first]), (last + 1) % count
        corners_m = self.corners.copy()
        corners_m[(first + np.arange((last - first) % count + 2)) % count] += offset_m * normal
        steps = []
        for corner, neighbour in ((first, first - 1), (end, end)):
            slope = along[neighbour] @ normal
            if abs(slope) > (STRAIGHT if self.walls[neighbour].kind == "unseen" else GRAZING):
                corners_m[corner] = self.corners[corner] + along[neighbour] * offset_m / slope
            else:
                steps.append(corner)
        ring = replace(self, corners=corners_m)
        for corner in sorted(steps, reverse=True):
            ends_m = self.corners[corner], corners_m[corner]
            start_m, stop_m = ends_m if corner == first else ends_m[::-1]
            ring = ring.with_corner_at(corner, stop_m)._with(corner, start_m, Wall(), NEW)
        return ring

    def without_empty_edges(self) -> Self:
        """A step pushed back flush vanishes, and so does the straight corner it leaves."""
        ring = self
        while len(ring) > 3 and (lengths_m := polygons.edge_lengths(ring.corners)).min() < 1e-6:
            corner = int(lengths_m.argmin())
            was_step = ring.origins[corner] != NEW
            ring = ring.without(corner)
            corner %= len(ring)
            if was_step and len(ring) > 3 and turns(ring.corners)[corner] < STRAIGHT:
                ring = ring.without(corner)
        return ring

    def _with(self, index: int, point_m: Floats, wall: Wall, origin: int) -> Self:
        return replace(
            self,
            corners=np.insert(self.corners, index, point_m, axis=0),
            walls=[*self.walls[:index], wall, *self.walls[index:]],
            origins=[*self.origins[:index], origin, *self.origins[index:]],
        )
