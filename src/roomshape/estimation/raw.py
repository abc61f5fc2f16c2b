"""The network's curves as they come, with no walls fitted. The papers score these."""

from pathlib import Path

import numpy as np

from roomshape.estimation.contract import CEILING, FLOOR
from roomshape.estimation.evidence import Evidence
from roomshape.estimation.framing import sweeps_in_view
from roomshape.estimation.heights import Known
from roomshape.estimation.runs import runs_of
from roomshape.geometry import polygons
from roomshape.geometry.boundaries import horizon_depth
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Bools, Floats, angles_from_rays, rays_from_angles
from roomshape.room import ASSUMED_CAMERA_HEIGHT_M, Layout, Point, Room, Wall

AMBIGUITY_COLUMNS = 256


def raw_room_from_evidence(evidence: Evidence, view: View, image_path: Path | None = None) -> Room:
    """One corner per column, at the assumed camera height. The pixel boundaries are the curves themselves."""
    sweep = sweeps_in_view(evidence, view)["enclosed"]
    azimuths_rad, height_m = _azimuths_rad(evidence), ASSUMED_CAMERA_HEIGHT_M
    start_rad, end_rad = sweep.edges_rad
    kept = (azimuths_rad > start_rad) & (azimuths_rad < end_rad)
    curves_rad = {name: evidence.curves_rad[evidence.type_index(name)] for name in evidence.layout_names}
    ratio = Known().ratio(sweep.used) or _ratio(curves_rad["enclosed"], azimuths_rad, view)
    layouts = {}
    for name, curves in curves_rad.items():
        depths = horizon_depth(curves[FLOOR], -1.0)
        if not view.wraps and sweep.used[CEILING]:
            by_floor = _in_image(curves, azimuths_rad, view)[1][FLOOR] & sweep.used[FLOOR]
            depths = np.where(by_floor, depths, horizon_depth(curves[CEILING], ratio))
        corners_m = polygons.points_at(azimuths_rad[kept], depths[kept] * height_m)
        if view.wraps:
            layouts[name] = Layout.from_corners(corners_m)
        else:
            walls = [Wall(kind="unseen"), *[Wall()] * (len(corners_m) - 1), Wall(kind="unseen")]
            layouts[name] = Layout.from_corners(np.vstack([np.zeros(2), corners_m]), walls, complete=False)
    room = Room.for_view(
        view,
        layouts,
        image_path=image_path,
        height_source="assumed" if sweep.used[FLOOR] else "assumed_ceiling",
        ceiling_height_m=(1 + ratio) * height_m if sweep.used[CEILING] else None,
        ambiguity=ambiguity_deg(evidence, view),
    )
    for name, layout in room.layouts.items():
        xy_px, inside = _in_image(curves_rad[name], azimuths_rad, view)
        layout.ceiling_px, layout.floor_px = (_polylines(xy_px[s], inside[s], view) for s in (CEILING, FLOOR))
    return room


def ambiguity_deg(evidence: Evidence, view: View) -> list[float]:
    """How far apart the two floor boundaries are, in equal columns across the image."""
    enclosed, extended = (
        evidence.curves_rad[evidence.type_index(n), FLOOR] for n in ("enclosed", "extended")
    )
    across = (np.arange(AMBIGUITY_COLUMNS) + 0.5) * view.width / AMBIGUITY_COLUMNS - 0.5
    middle_px = np.column_stack([across, np.full(AMBIGUITY_COLUMNS, (view.height - 1) / 2)])
    azimuths_rad, period_rad = angles_from_rays(view.rays(middle_px))[0], 2 * np.pi if view.wraps else None
    gaps_rad = np.interp(
        azimuths_rad, _azimuths_rad(evidence), np.abs(extended - enclosed), period=period_rad
    )
    return list(np.degrees(gaps_rad).round(2).tolist())


def _azimuths_rad(evidence: Evidence) -> Floats:
    return evidence.grid.resized(evidence.curves_rad.shape[-1], 1).azimuths_rad


def _in_image(curves_rad: Floats, azimuths_rad: Floats, view: View) -> tuple[Floats, Bools]:
    return view.project(rays_from_angles(azimuths_rad, curves_rad))


def _ratio(curves_rad: Floats, azimuths_rad: Floats, view: View) -> float:
    ratios = horizon_depth(curves_rad[FLOOR], -1.0) / horizon_depth(curves_rad[CEILING], 1.0)
    both = _in_image(curves_rad, azimuths_rad, view)[1].all(axis=0)
    return float(np.median(ratios[both] if both.any() else ratios))


def _polylines(xy_px: Floats, inside: Bools, view: View) -> list[list[Point]]:
    lines = []
    for run in runs_of(inside, False):
        seams = np.flatnonzero(np.abs(np.diff(xy_px[run, 0])) > view.width / 2) + 1
        lines += [line for line in np.split(xy_px[run], seams) if len(line) > 1]
    return [[(x, y) for x, y in line.round(2).tolist()] for line in lines]
