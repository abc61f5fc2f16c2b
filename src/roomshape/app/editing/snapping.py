"""Moving corners and walls so that a square room stays square, and a nearly square one becomes so."""

import numpy as np

from roomshape.app.editing.rings import GRAZING, STRAIGHT, Ring, directions, outward, turns
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats

SNAP_M = 0.08
SQUARE_RAD = np.radians(1)


def _square_to(along: Floats, axis: Floats) -> Floats:
    """One for each direction that is parallel or perpendicular to the axis, else zero."""
    return np.asarray(np.abs(polygons.cross(along, axis) * (along * axis).sum(-1)) < SQUARE_RAD, float)


def main_axis(ring: Ring) -> Floats:
    """The direction to which the greatest length of wall is square."""
    along, lengths_m = directions(ring.corners), polygons.edge_lengths(ring.corners)
    lengths_m = lengths_m * [wall.kind != "unseen" for wall in ring.walls]
    longest = np.argsort(-lengths_m)[:32]
    return np.asarray(along[max(longest, key=lambda edge: _square_to(along, along[edge]) @ lengths_m)])


def _magnet(position_m: float, stops_m: Floats) -> float:
    gaps_m = np.abs(stops_m - position_m)
    return float(stops_m[gaps_m.argmin()]) if len(gaps_m) and gaps_m.min() < SNAP_M else position_m


def moved_corner(ring: Ring, corner: int, to_m: Floats, axis: Floats | None) -> Ring:
    """Given an axis, square walls come along with the corner, and the others snap to square."""
    if axis is None:
        return ring.with_corner_at(corner, to_m)
    along, count = directions(ring.corners), len(ring)
    bends = turns(ring.corners)[corner] > GRAZING
    sides = ((corner - 1) % count, (corner - 1) % count), (corner, (corner + 1) % count)
    carried, anchors = [], []
    for edge, far_corner in sides:
        if ring.walls[edge].kind == "unseen":
            continue
        if bends and _square_to(along[edge], axis):
            carried.append(edge)
        else:
            anchors.append(far_corner)
    for heading in (axis, outward(axis)):
        position_m = float(to_m @ heading)
        to_m = to_m + heading * (_magnet(position_m, ring.corners[anchors] @ heading) - position_m)
    corners_m = ring.corners.copy()
    for edge in carried:
        run = ring.straight_run(edge, past_added_corners=True)
        shifted = ring.shifted(*run, (to_m - ring.corners[corner]) @ outward(along[edge]))
        if len(shifted) == count:
            corners_m += shifted.corners - ring.corners
    return Ring(corners_m, ring.walls, ring.origins).with_corner_at(corner, to_m)


def moved_wall(ring: Ring, edge: int, by_m: Floats, snap: bool) -> Ring:
    """The wall keeps its direction, and snaps into line with the walls parallel to it."""
    along, count = directions(ring.corners), len(ring)
    first, last = ring.straight_run(edge, past_added_corners=False)
    normal = outward(along[first])
    offset_m = float(by_m @ normal)
    if snap:
        others = (np.arange(count) - first) % count > (last - first) % count
        in_line = others & (np.abs(along @ normal) < STRAIGHT) & (along @ along[edge] > 0)
        offset_m = _magnet(offset_m, (ring.corners[in_line] - ring.corners[first]) @ normal)
    return ring.shifted(first, last, offset_m).without_empty_edges()
