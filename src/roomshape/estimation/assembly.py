"""Evidence in, `Room` out. No network is needed from here on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from roomshape.estimation.confidence import edge_confidences, expected_iou
from roomshape.estimation.contract import CEILING
from roomshape.estimation.evidence import Evidence
from roomshape.estimation.fitting.sweep import Sweep, belief
from roomshape.estimation.fitting.walls import Outline, fit_outline
from roomshape.estimation.fixtures import Patch, find_fixtures
from roomshape.estimation.framing import boundaries_shown, restricted, sweeps_in_view
from roomshape.estimation.furniture import furniture_rings_px
from roomshape.estimation.heights import Known
from roomshape.estimation.openings import Gap, find_openings
from roomshape.estimation.raw import ambiguity_deg
from roomshape.estimation.scale import SPREAD_KEY
from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Bools, Floats, Pixels
from roomshape.room import Fixture, Layout, Opening, Room, Wall, WallKind

# An edge is itself an opening when openings take up this share of it.
OPEN_EDGE_SHARE = 0.9
# Networks close a room at a beam or a pillar too readily. With this share of the extended evidence mixed
# in, a doubtful opening stays only where closing it leaves the simpler room.
EXTENDED_SHARE = 0.4
SURE_DOOR = 0.75  # Only doors with this confidence help to set the scale.


def room_from_evidence(
    evidence: Evidence,
    view: View,
    known: Known | None = None,
    *,
    rgb: Pixels | None = None,
    image_path: Path | None = None,
) -> Room:
    """Fit the room. `rgb`, the image at any size, sharpens the outlines of furniture."""
    known = known or Known()
    outline, sweeps = _enclosed_outline(sweeps_in_view(evidence, view), view, known)
    used = sweeps["enclosed"].used
    chances = {name: belief(s, s.likelihoods(outline.ratio), outline.ratio) for name, s in sweeps.items()}
    gaps, extended = find_openings(outline, sweeps["extended"], chances["extended"], chances["enclosed"])
    taken = [gap.span for gap in gaps]
    doors = find_fixtures(evidence, "door", outline, taken, view.wraps)
    windows = find_fixtures(evidence, "window", outline, taken + [door.span for door in doors], view.wraps)
    door_heads = [door.top for door in doors if door.confidence > SURE_DOOR and _has_head_in_view(door, view)]
    height_m, source, spread = known.camera(used, outline.ratio, door_heads, evidence.log_height)

    shapes = {"enclosed": outline.corners, "extended": extended}
    shapes |= {
        name: fit_outline(sweeps[name], outline.ratio).corners for name in sweeps if name not in shapes
    }
    layouts = {}
    for name, corners in shapes.items():
        unseen = _along_rays(corners)
        if not view.wraps:
            unseen |= ~_in_view(corners, outline.ratio, view)
        elif name == "extended":
            middles = corners + polygons.edge_vectors(corners) / 2
            unseen &= polygons.edges_under(outline.corners, middles)[1] > 1e-3
        else:
            unseen[:] = False
        walls = _walls(corners, unseen, gaps if name == "enclosed" else [], sweeps[name], chances[name])
        layouts[name] = Layout.from_corners(corners * height_m, walls, complete=view.wraps)
    return Room.for_view(
        view,
        layouts,
        image_path=image_path,
        camera_height_m=height_m,
        height_source=source,
        ceiling_height_m=(1 + outline.ratio) * height_m if used[CEILING] else None,
        confidence=round(expected_iou(outline.corners, sweeps["enclosed"], chances["enclosed"]), 3),
        openings=[
            Opening(ends_m=(gap.span.ends * height_m).tolist(), confidence=round(gap.confidence, 3))
            for gap in gaps
        ],
        doors=[_fixture(door, height_m) for door in doors],
        windows=[_fixture(window, height_m) for window in windows],
        ambiguity=ambiguity_deg(evidence, view),
        furniture_px=furniture_rings_px(evidence, view, rgb),
        provenance={SPREAD_KEY: round(spread, 4)} if spread else {},
    )


def _enclosed_outline(sweeps: dict[str, Sweep], view: View, known: Known) -> tuple[Outline, dict[str, Sweep]]:
    """The fit, and the sweeps less any surface whose boundary it leaves outside the image."""
    sweep = sweeps["enclosed"]
    share = EXTENDED_SHARE if sweep.closed else 0.0
    outline = fit_outline(sweep.blended(sweeps["extended"], share), known.ratio(sweep.used))
    shown = sweep.used & boundaries_shown(outline.corners, outline.ratio, sweep, view)
    if (shown == sweep.used).all():
        return outline, sweeps
    return _enclosed_outline(restricted(sweeps, shown), view, known)


def _walls(corners: Floats, unseen: Bools, gaps: Sequence[Gap], sweep: Sweep, chances: Floats) -> list[Wall]:
    open_lengths = np.bincount([g.span.edge for g in gaps], [g.span.width for g in gaps], len(corners))
    is_open = open_lengths > OPEN_EDGE_SHARE * polygons.edge_lengths(corners)
    walls = []
    for i, confidence in enumerate(edge_confidences(corners, sweep, chances).round(3).tolist()):
        kind: WallKind = "unseen" if unseen[i] else "opening" if is_open[i] else "wall"
        walls.append(Wall(kind=kind, confidence=0.0 if unseen[i] else confidence))
    return walls


def _along_rays(corners: Floats) -> Bools:
    return np.abs(polygons.cross(corners, polygons.edge_vectors(corners))) < 1e-3 * polygons.edge_lengths(
        corners
    )


def _in_view(corners: Floats, ratio: float, view: View) -> Bools:
    """Whether any of the wall on each edge is in the image."""
    points = corners[:, None] + np.linspace(0.02, 0.98, 9)[:, None] * polygons.edge_vectors(corners)[:, None]
    x, y, z = np.broadcast_arrays(points[..., :1], points[..., 1:], np.linspace(-1, ratio, 9))
    return np.asarray(view.project(np.stack([x, y, z], axis=-1))[1].any(axis=(1, 2)))


def _has_head_in_view(door: Patch, view: View) -> bool:
    return bool(view.project(np.append(door.span.ends.mean(axis=0), 1.05 * door.top - 1))[1])


def _fixture(patch: Patch, camera_height_m: float) -> Fixture:
    return Fixture(
        ends_m=(patch.span.ends * camera_height_m).tolist(),
        bottom_m=round(patch.bottom * camera_height_m, 4),
        top_m=round(patch.top * camera_height_m, 4),
        confidence=round(patch.confidence, 3),
    )
