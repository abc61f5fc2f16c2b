"""Joining walls into a polygon: corners where they meet, hidden corners where they do not."""

from dataclasses import replace

import numpy as np
import shapely

from roomshape.estimation.fitting.tracing import Stretch
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats, wrap_rad

# How far from where the evidence changes wall two walls may meet and still make a corner.
CORNER_REACH_RAD = np.radians(7)
SAME_WALL_STEP, SAME_WALL_RAD = 0.04, np.radians(4)
PARTITION_THICKNESS, MIN_PARTITION_LENGTH = 0.08, 0.25
# No corner comes nearer than this to another edge, so scaling and rounding keep a polygon simple.
MIN_CLEARANCE = 2e-4


def merged(stretches: list[Stretch], closed: bool) -> list[Stretch]:
    """Neighbours that are one wall, made one."""
    kept = [stretches[0]]
    for stretch in stretches[1:]:
        kept[-1:] = _merged_pair(kept[-1], stretch)
    if closed and len(kept) > 2 and len(pair := _merged_pair(kept[-1], _next_lap(kept[0]))) == 1:
        kept = [*kept[1:-1], *pair]
    return kept


def visible_chain(stretches: list[Stretch], closed: bool) -> list[Stretch]:
    """The walls with their ends moved to their corners, less any that this leaves no room for."""
    chain = list(stretches)
    while True:
        following = [*chain[1:], _next_lap(chain[0])] if closed else chain[1:]
        meetings_rad = [_meeting_rad(a, b) for a, b in zip(chain, following, strict=False)]
        if closed:
            ends_rad = [meetings_rad[-1] - 2 * np.pi, *meetings_rad]
        else:
            ends_rad = [chain[0].start_rad, *meetings_rad, chain[-1].end_rad]
        spans_rad = np.diff(ends_rad)
        if spans_rad.min() > 1e-3 or len(chain) == 1:
            return [replace(s, start_rad=ends_rad[i], end_rad=ends_rad[i + 1]) for i, s in enumerate(chain)]
        gone = chain.pop(index := int(spans_rad.argmin()))
        if not closed and index == 0:
            chain[0] = replace(chain[0], start_rad=gone.start_rad)
        elif not closed and index == len(chain):
            chain[-1] = replace(chain[-1], end_rad=gone.end_rad)


def fan(chain: list[Stretch]) -> Floats:
    """The polygon from the camera to an open chain. Jumps in depth run along the ray."""
    return _without_repeats(np.vstack([np.zeros(2), *map(_ends, chain)]))


def enclosure(chain: list[Stretch]) -> Floats:
    """The polygon of a closed chain, with the fewest square walls that close each jump out of sight."""
    pieces = [_ends(stretch) for stretch in chain]
    for i, stretch in enumerate(chain):
        j = (i + 1) % len(chain)
        end, start = pieces[i][-1], pieces[j][0]
        if np.linalg.norm(end - start) < 1e-6:
            continue
        trial = list(pieces)
        if end @ end < start @ start:
            trial[i] = np.vstack([pieces[i][:-1], _hidden_path(end, stretch, start, chain[j], 1)])
        else:
            trial[j] = np.vstack([_hidden_path(start, chain[j], end, stretch, -1)[::-1], pieces[j][1:]])
        if encloses_camera(_without_repeats(np.vstack(trial))):
            pieces = trial
    return _without_repeats(np.vstack(pieces))


def encloses_camera(corners: Floats) -> bool:
    return polygons.is_simple(corners) and polygons.holds_camera(corners)


def tidy(shape: shapely.geometry.base.BaseGeometry) -> Floats:
    """Counter-clockwise corners, none straight, and with no slit or spike that rounding could fold over."""
    corners = polygons.outline(shape)
    for width in MIN_CLEARANCE * 2.0 ** np.arange(8):
        polygon = shapely.Polygon(corners)
        if polygon.is_valid and shapely.minimum_clearance(polygon) > MIN_CLEARANCE:
            return corners
        for change in width, -2 * width, width:
            shape = shape.buffer(change, join_style="mitre", mitre_limit=100)
        if shape.is_empty:
            break
        corners = polygons.outline(shape, width)
    return polygons.outline(polygon.convex_hull)


def _hidden_path(near: Floats, wall: Stretch, far: Floats, far_wall: Stretch, onward: int) -> Floats:
    """Corners that replace the nearer wall's end and lead to the further wall's."""
    normal = polygons.points_at(np.array(wall.normal_rad))
    along = onward * np.array([normal[1], -normal[0]])  # Along the nearer wall, towards its end.
    behind, ahead = (far - near) @ normal, (far - near) @ along
    if ahead < 0:
        # The further wall starts behind the nearer one's face: a step in the wall, or else a partition.
        if -ahead < MIN_PARTITION_LENGTH or behind < 2 * PARTITION_THICKNESS:
            return np.array([near + ahead * along])
        back = near + PARTITION_THICKNESS * normal
        return np.array([near, back, back + ahead * along])
    far_normal = polygons.points_at(np.array(far_wall.normal_rad))
    if normal @ far_normal > 0.5:
        behind = max((far - near) @ far_normal / (normal @ far_normal), behind / 2)
    return np.array([near, near + behind * normal])


def _ends(stretch: Stretch) -> Floats:
    azimuths_rad = np.array([stretch.start_rad, stretch.end_rad])
    return polygons.points_at(azimuths_rad, stretch.depth_at(azimuths_rad))


def _without_repeats(points: Floats) -> Floats:
    return np.asarray(points[polygons.edge_lengths(points) > 1e-6])


def _next_lap(stretch: Stretch) -> Stretch:
    return replace(stretch, start_rad=stretch.start_rad + 2 * np.pi, end_rad=stretch.end_rad + 2 * np.pi)


def _merged_pair(a: Stretch, b: Stretch) -> list[Stretch]:
    step = abs(np.log(a.depth_at(a.end_rad) / b.depth_at(a.end_rad)))
    if step > SAME_WALL_STEP or abs(wrap_rad(a.normal_rad - b.normal_rad)) > SAME_WALL_RAD:
        return [a, b]
    longer = max(a, b, key=lambda stretch: stretch.end_rad - stretch.start_rad)
    return [replace(longer, start_rad=a.start_rad, end_rad=b.end_rad)]


def _meeting_rad(a: Stretch, b: Stretch) -> float:
    """The azimuth of two neighbours' corner, or of the jump between them."""
    between_rad = (a.end_rad + b.start_rad) / 2
    normals = polygons.points_at(np.array([a.normal_rad, b.normal_rad]))
    if abs(polygons.cross(*normals)) > 0.02:
        corner = np.linalg.solve(normals, [a.offset, b.offset])
        shift_rad = float(wrap_rad(polygons.azimuths_of(corner) - between_rad))
        if abs(shift_rad) < CORNER_REACH_RAD + (b.start_rad - a.end_rad) / 2:
            return between_rad + shift_rad
    return between_rad
