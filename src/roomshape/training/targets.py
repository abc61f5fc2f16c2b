"""A label as the curves a network should give: [2, columns] of elevations, NaN where it says nothing."""

import numpy as np

from roomshape.capture.canvas import Canvas
from roomshape.estimation.contract import CEILING, FLOOR
from roomshape.geometry.boundaries import elevation_of
from roomshape.geometry.polygons import cast
from roomshape.geometry.sphere import Floats, SphereGrid, angles_from_rays
from roomshape.room import Layout, Room
from roomshape.training.augment import Change


def panorama_curves_rad(room: Room, layout: Layout, change: Change, columns: int) -> Floats:
    distance_m, edge = cast(change.on_corners(layout.corners), SphereGrid(columns, 1).azimuths_rad)
    seen = np.array([wall.kind != "unseen" for wall in layout.walls])[edge] & (edge >= 0)
    rises_m = np.array([room.ceiling_height_m or np.nan, 0]) - room.camera.height_m
    return np.where(seen, elevation_of(distance_m, rises_m[:, None]), np.nan)


def photo_curves_rad(room: Room, layout: Layout, canvas: Canvas, columns: int) -> Floats:
    """From the boundaries in the image, which a photo's label may hold without a true plan."""
    curves_rad = np.full((2, columns), np.nan)
    azimuths_rad = canvas.grid.resized(columns, 1).azimuths_rad
    for surface, lines in ((CEILING, layout.ceiling_px), (FLOOR, layout.floor_px)):
        for line in lines:
            rays = room.view.rays(_densified(np.array(line)))
            azimuth_rad, elevation_rad = canvas.drawn_angles(*angles_from_rays(rays))
            order = np.argsort(azimuth_rad)
            along_rad = np.interp(azimuths_rad, azimuth_rad[order], elevation_rad[order], np.nan, np.nan)
            curves_rad[surface] = np.where(np.isnan(along_rad), curves_rad[surface], along_rad)
    return curves_rad


def _densified(line_px: Floats) -> Floats:
    """A segment that is straight in the photo is curved on the canvas."""
    along_px = np.append(0, np.linalg.norm(np.diff(line_px, axis=0), axis=1).cumsum())
    samples_px = np.union1d(along_px, np.linspace(0, along_px[-1], 256))
    return np.column_stack([np.interp(samples_px, along_px, axis) for axis in line_px.T])
