"""Carrying doors, windows and annexes along when the walls under them move.

They were seen in the picture, so they stay where the picture shows them: each slides along its line of sight.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import shapely

from roomshape.app.editing.annexes import TOUCH_M, Annex, as_annex, as_ends, lying_on, mouth_of, outside_of
from roomshape.app.editing.rings import Ring, directions, nearest_on, outward, slid_onto
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats
from roomshape.room import Fixture, Layout, Opening, Room

MIN_FIXTURE_M = 0.1

Span = TypeVar("Span", Fixture, Opening)


def fitted_to_edge(corners_m: Floats, edge: int, ends_m: Floats) -> Floats:
    """A span laid on an edge: pushed along it if it overhangs, and cut only if it is too long."""
    along, length_m = directions(corners_m)[edge], polygons.edge_lengths(corners_m)[edge]
    runs_m = (ends_m - corners_m[edge]) @ along
    width_m = min(max(np.ptp(runs_m), MIN_FIXTURE_M), length_m)
    start_m = np.clip(runs_m.mean() - width_m / 2, 0, length_m - width_m)
    fitted_m = corners_m[edge] + np.outer([start_m, start_m + width_m], along)
    return np.asarray(fitted_m if runs_m[0] <= runs_m[1] else fitted_m[::-1])


def with_ends(span: Span, ends_m: Floats) -> Span:
    return span.model_validate({**span.model_dump(), "ends_m": as_ends(ends_m)})


def with_heights(fixture: Fixture, bottom_m: float, top_m: float, ceiling_m: float | None) -> Fixture:
    """The heights nearest to those given that fit between floor and ceiling."""
    top_m = min(max(top_m, MIN_FIXTURE_M), ceiling_m or np.inf)
    bottom_m = max(min(bottom_m, top_m - MIN_FIXTURE_M), 0.0)
    return fixture.model_copy(update={"bottom_m": float(bottom_m), "top_m": float(top_m)})


def refitted(annex: Annex, base: Layout, ring: Ring) -> Annex | None:
    """The annex with a new outline, cut to what lies outside the room; None if nothing is left of it."""
    for piece in outside_of(base, shapely.make_valid(shapely.Polygon(ring.corners))):
        source = Layout.model_construct(
            corners_m=ring.corners.tolist(), walls=ring.walls, complete=base.complete
        )
        beyond = as_annex(base, piece, source)
        if beyond and (mouth_m := mouth_of(base, beyond, annex.opening)) is not None:
            return Annex(with_ends(annex.opening, mouth_m), beyond)
    return None


@dataclass(frozen=True)
class Move:
    """The room's outline before and after an edit."""

    before_m: Floats
    after: Ring

    def fixture(self, fixture: Fixture, room: Room) -> Fixture:
        ends_m = np.array(fixture.ends_m)
        moved_m = self._span(ends_m)
        if moved_m is ends_m:
            return fixture
        reach_m, moved_reach_m = np.linalg.norm([ends_m.mean(0), moved_m.mean(0)], axis=1)
        eye_m, zoom = room.camera.height_m, moved_reach_m / max(reach_m, TOUCH_M)
        bottom_m, top_m = (
            eye_m + (height_m - eye_m) * zoom for height_m in (fixture.bottom_m, fixture.top_m)
        )
        on_floor = fixture.bottom_m < MIN_FIXTURE_M
        moved = with_ends(fixture, moved_m)
        return with_heights(moved, fixture.bottom_m if on_floor else bottom_m, top_m, room.ceiling_height_m)

    def annex(self, annex: Annex, base: Layout) -> Annex | None:
        if annex.beyond is None:
            return Annex(with_ends(annex.opening, self._span(np.array(annex.opening.ends_m))), None)
        ring = Ring.of(annex.beyond)
        count, along = len(ring), directions(ring.corners)
        mouth = lying_on(self.before_m, ring.corners)
        corners_m, joints = ring.corners.copy(), mouth | np.roll(mouth, 1)
        for corner in np.flatnonzero(joints):
            inner, side = (corner, corner - 1) if mouth[corner] else (corner - 1, corner)
            point_m = ring.corners[corner]
            beside_m = point_m + (1 if mouth[corner] else -1) * along[inner] * 2 * TOUCH_M
            corners_m[corner] = self._point(point_m, beside_m, point_m if mouth[side] else along[side])
            far_corner = (corner - 1 if mouth[corner] else corner + 1) % count
            if ring.walls[side].kind == "wall" and not joints[far_corner]:  # A side wall keeps its direction.
                normal = outward(along[side])
                corners_m[far_corner] += normal * ((corners_m[corner] - point_m) @ normal)
        overlap_m2 = shapely.Polygon(ring.corners).intersection(shapely.Polygon(base.corners)).area
        if np.allclose(corners_m, ring.corners, atol=TOUCH_M / 2) and overlap_m2 < TOUCH_M**2:
            return annex if mouth_of(base, annex.beyond) is not None else None
        return refitted(annex, base, Ring(corners_m, ring.walls, ring.origins))

    def _edges(self, point_m: Floats) -> tuple[int, int]:
        """The edge that a point lay on, and the edge that takes it now."""
        old, _ = nearest_on(self.before_m, point_m)
        heirs = [edge for edge, origin in enumerate(self.after.origins) if origin == old]
        heirs = heirs or [edge for edge, wall in enumerate(self.after.walls) if wall.kind != "unseen"]
        gaps_m = {e: np.linalg.norm(nearest_on(self.after.corners, point_m, e)[1] - point_m) for e in heirs}
        return old, min(gaps_m, key=lambda edge: gaps_m[edge], default=0)

    def _point(self, point_m: Floats, beside_m: Floats, heading: Floats) -> Floats:
        old, new = self._edges(beside_m)
        heirs = [edge for edge, origin in enumerate(self.after.origins) if origin == old]
        for end in (0, 1) if heirs else ():
            if np.linalg.norm(self.before_m[(old + end) % len(self.before_m)] - point_m) < TOUCH_M:
                return np.asarray(self.after.corners[(heirs[-end] + end) % len(self.after)])
        return nearest_on(self.after.corners, slid_onto(self.after.corners, new, point_m, heading), new)[1]

    def _span(self, ends_m: Floats) -> Floats:
        old, new = self._edges(ends_m.mean(0))
        before_m, after_m = self.before_m, self.after.corners
        same_wall = np.allclose(np.roll(before_m, -old, 0)[:2], np.roll(after_m, -new, 0)[:2], atol=1e-9)
        if same_wall or polygons.edges_under(after_m, np.vstack([ends_m, ends_m.mean(0)]))[1].max() < 1e-6:
            return ends_m
        return fitted_to_edge(after_m, new, np.array([slid_onto(after_m, new, end, end) for end in ends_m]))
