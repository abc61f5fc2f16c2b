"""The image with the room drawn on it."""

import cv2
import numpy as np

from roomshape.export.mask import prism_of
from roomshape.export.subject import Subject
from roomshape.export.walls import WallRun
from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Bools, Floats, Pixels
from roomshape.room import Room

MAX_SIDE_PX = 2048
Colour = tuple[int, int, int]
SHOWN: Colour = (0, 230, 140)
OTHER: Colour = (255, 170, 30)
CUTS: dict[str, Colour] = {"opening": (255, 255, 255), "door": (255, 90, 190), "window": (70, 190, 255)}
INK: Colour = (20, 24, 32)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def encode(subject: Subject) -> bytes:
    bgr = cv2.cvtColor(_draw(subject, subject.pixels(MAX_SIDE_PX), True), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def draw_overlay(room: Room, rgb: Pixels, *, layout: str | None = None, labels: bool = True) -> Pixels:
    """A copy of `rgb`, the room's image at any size, with the room drawn on it."""
    return _draw(Subject.of(room, layout=layout), rgb, labels)


class _Pen:
    """Draws on a copy of the image, in the full-size image's pixels or in the room's metres."""

    def __init__(self, subject: Subject, rgb: Pixels) -> None:
        self.rgb = rgb.copy()
        self.view: View = subject.room.view
        self.zoom = np.array([rgb.shape[1] / self.view.width, rgb.shape[0] / self.view.height])
        self.unit_px = max(0.7, max(rgb.shape[:2]) / 1024)
        self.prism = prism_of(subject)
        self.camera_m = np.array([0, 0, subject.room.camera.height_m])

    def polylines(self, lines_px: list[Floats], colour: Colour, weight: float) -> None:
        sixteenths = [np.round(16 * ((line + 0.5) * self.zoom - 0.5)).astype(np.int32) for line in lines_px]
        thickness = max(1, round(weight * self.unit_px))
        cv2.polylines(self.rgb, sixteenths, False, colour, thickness, cv2.LINE_AA, shift=4)

    def project(self, points_m: Floats) -> tuple[Floats, Bools]:
        """Pixels of points [n, 3], and which are in the frame and behind no wall."""
        rays = points_m - self.camera_m
        xy_px, inside = self.view.project(rays)
        return xy_px, inside & (self.prism.trace(rays * [1, 1, 0])[1] < 1.02)

    def segment(self, start_m: Floats, end_m: Floats, colour: Colour, *, dashed: bool = False) -> None:
        steps = np.arange(160)
        xy_px, kept = self.project(np.linspace(start_m, end_m, len(steps)))
        if dashed:
            kept &= steps % 10 < 6
        joined = kept[1:] & kept[:-1] & (np.abs(np.diff(xy_px[:, 0])) < self.view.width / 2)
        runs = np.split(xy_px, np.flatnonzero(~joined) + 1)
        self.polylines([run for run in runs if len(run) > 1], colour, 1.0)

    def label(self, text: str, left_px: float, middle_px: float, colour: Colour) -> float:
        """Text on a dark tab, in the copy's own pixels. Returns its right edge."""
        size, weight, pad = 0.42 * self.unit_px, max(1, round(0.7 * self.unit_px)), round(4 * self.unit_px)
        (width, height), _ = cv2.getTextSize(text, FONT, size, weight)
        x = round(np.clip(left_px, pad, max(pad, self.rgb.shape[1] - width - pad)))
        y = round(middle_px + height / 2)
        cv2.rectangle(self.rgb, (x - pad, y - height - pad // 2), (x + width + pad, y + pad), INK, cv2.FILLED)
        cv2.putText(self.rgb, text, (x, y), FONT, size, colour, weight, cv2.LINE_AA)
        return float(x + width + 2 * pad)


def _draw(subject: Subject, rgb: Pixels, labels: bool) -> Pixels:
    pen, height_m = _Pen(subject, rgb), subject.wall_height_m
    key: dict[str, Colour] = {subject.layout_name: SHOWN}
    for name, layout in subject.room.layouts.items():
        if layout.corners_m != subject.layout.corners_m:
            pen.polylines(
                [np.array(line) for line in layout.floor_px + layout.ceiling_px if line], OTHER, 1.5
            )
            key[name] = OTHER
    shown = subject.layout
    pen.polylines([np.array(line) for line in shown.floor_px + shown.ceiling_px if line], SHOWN, 1.5)
    for corner_m in _corners_m(subject):
        pen.segment(np.append(corner_m, 0), np.append(corner_m, height_m), SHOWN)
    for wall in subject.walls:
        for cut in wall.cuts:
            key[cut.kind] = CUTS[cut.kind]
            top_m = min(cut.top_m, height_m)
            frame = (
                (cut.from_m, cut.bottom_m),
                (cut.from_m, top_m),
                (cut.to_m, top_m),
                (cut.to_m, cut.bottom_m),
            )
            frame_m = np.array([[*wall.at(along_m), z_m] for along_m, z_m in frame])
            for side in (0, 2) if cut.kind == "opening" else range(4):
                pen.segment(
                    frame_m[side], frame_m[(side + 1) % 4], CUTS[cut.kind], dashed=cut.kind == "opening"
                )
    if labels:
        for wall in subject.walls:
            _number(pen, wall, height_m)
        left_px = 8 * pen.unit_px
        for name, colour in key.items():
            left_px = pen.label(name, left_px, rgb.shape[0] - 14 * pen.unit_px, colour)
    return pen.rgb


def _corners_m(subject: Subject) -> list[Floats]:
    """Where walls meet or end. The sides of a photo's view are no corners."""
    walls, count = subject.walls, len(subject.layout.walls)
    pairs = zip(walls[-1:] + walls[:-1], walls, strict=True)
    return [
        wall.start_m
        for before, wall in pairs
        if (before.index + 1) % count == wall.index and abs(polygons.cross(before.along, wall.along)) > 0.15
    ]


def _number(pen: _Pen, wall: WallRun, height_m: float) -> None:
    """The wall's number on the plan, in the middle of what is in view of it."""
    for share in (0.5, 0.25, 0.75, 0.05, 0.95):
        start_m, end_m = (np.append(wall.at(along_m), share * height_m) for along_m in (0, wall.length_m))
        xy_px, kept = pen.project(np.linspace(start_m, end_m, 33)[1:-1])
        in_view_px = (xy_px[kept] + 0.5) * pen.zoom
        if len(in_view_px) and np.ptp(in_view_px[:, 0]) > 16 * pen.unit_px:
            x, y = in_view_px[len(in_view_px) // 2]
            pen.label(str(wall.number), x - 4 * pen.unit_px, y, SHOWN)
            return
