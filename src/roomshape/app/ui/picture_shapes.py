"""What is drawn over the picture, in its own pixels."""

import numpy as np

from roomshape.app.editing.annexes import Parts
from roomshape.app.editing.gestures import Handle, rings_shown
from roomshape.app.editing.validity import at_camera
from roomshape.app.ui.plan_shapes import opening_mark
from roomshape.app.ui.shapes import Shape, mark, path, picked
from roomshape.estimation.evidence import AMBIGUOUS_DEG
from roomshape.export.mask import prism_of
from roomshape.export.subject import Subject
from roomshape.geometry.sphere import Bools, Floats
from roomshape.room import Layout, Room


class _Lens:
    """Projects points of the room, and knows which of them a wall hides."""

    def __init__(self, subject: Subject) -> None:
        self.view, self.prism = subject.room.view, prism_of(subject)
        self.camera_m = np.array([0, 0, subject.room.camera.height_m])

    def project(self, points_m: Floats) -> tuple[Floats, Bools, Bools]:
        """Pixels, which are in the frame, and which are in plain view."""
        rays = points_m - self.camera_m
        xy_px, inside = self.view.project(rays)
        return xy_px, inside, inside & (self.prism.trace(rays * [1, 1, 0])[1] < 1.02)

    def lines(self, *through_m: Floats, steps: int = 40) -> list[Floats]:
        """What is in view of the straight lines from each point to the next."""
        points_m = np.linspace(through_m[:-1], through_m[1:], steps, axis=1).reshape(-1, 3)
        xy_px, _, kept = self.project(points_m)
        joined = kept[1:] & kept[:-1]
        if self.view.wraps:
            joined &= np.abs(np.diff(xy_px[:, 0])) < self.view.width / 2
        return [run for run in np.split(xy_px, np.flatnonzero(~joined) + 1) if len(run) > 1]

    def middle(self, ends_m: Floats, height_m: float) -> Floats | None:
        """A pixel in the middle of what is in view of a span, as near that height as the frame allows."""
        for z_m in (height_m, (height_m + self.camera_m[2]) / 2, self.camera_m[2]):
            xy_px, _, kept = self.project(_raised(np.linspace(ends_m[0], ends_m[1], 17)[1:-1], z_m))
            if kept.any():
                return np.asarray(xy_px[kept][kept.sum() // 2])
        return None


def _raised(points_m: Floats, height_m: float) -> Floats:
    return np.concatenate([points_m, np.full((*points_m.shape[:-1], 1), height_m)], axis=-1)


def boundary(layout: Layout, style: str) -> Shape:
    return path(map(np.array, layout.floor_px + layout.ceiling_px), style)


def ambiguous_columns(room: Room) -> Shape:
    """Bands over the columns in which the model saw two different floor boundaries."""
    flags = np.concatenate([[0], np.array(room.ambiguity) > AMBIGUOUS_DEG, [0]])
    edges_px = np.flatnonzero(np.diff(flags)) * room.image.width / max(len(room.ambiguity), 1) - 0.5
    bottom_px = room.image.height - 0.5
    bands = [
        np.array([[a, -0.5], [b, -0.5], [b, bottom_px], [a, bottom_px]]) for a, b in edges_px.reshape(-1, 2)
    ]
    return path(bands, "ambiguous", closed=True)


def picture_shapes(room: Room, selected: Handle | None) -> list[Shape]:
    subject, parts = Subject.of(room), Parts.of(room)
    lens, shown, top_m = _Lens(subject), subject.layout, subject.wall_height_m
    others = [layout for layout in room.layouts.values() if layout.corners_m != shown.corners_m]
    shapes = [ambiguous_columns(room), *(boundary(layout, "other") for layout in others)]
    shapes += [boundary(shown, "halo"), boundary(shown, "boundary")]
    dots = []
    for annex, ring in rings_shown(room, parts).items():
        shapes += _walls(lens, room, ring, annex, selected)
        dots += _corners(lens, room, ring, annex, selected)
        upright = [
            lens.lines(_raised(c, 0), _raised(c, top_m), steps=16) for c in ring.corners if not at_camera(c)
        ]
        shapes.append(path([line for lines in upright for line in lines], "upright"))
    for wall in subject.walls:
        if (at := lens.middle(np.array([wall.at(0), wall.at(wall.length_m)]), 0.93 * top_m)) is not None:
            shapes.append(mark(at, "number", number=wall.number))
    for group in ("doors", "windows"):
        for index, fixture in enumerate(getattr(room, group)):
            handle, ends_m = Handle(group, index), np.array(fixture.ends_m)
            frame_m = np.vstack([_raised(ends_m, fixture.bottom_m), _raised(ends_m[::-1], fixture.top_m)])
            shapes.append(
                path(lens.lines(*frame_m, frame_m[0], steps=16), picked(f"{group} frame", handle, selected))
            )
            if (at := lens.middle(ends_m, (fixture.bottom_m + fixture.top_m) / 2)) is not None:
                shapes.append(mark(at, f"tag {group}", handle, text=f"{group[0].upper()}{index + 1}"))
            xy_px, inside, _ = lens.project(frame_m)
            for i in np.flatnonzero(inside).tolist() if handle == selected else ():
                dots.insert(
                    0, mark(xy_px[i], f"end {group}", Handle(group, index, None, i > 1, int(i in (1, 2))))
                )
    for index, opening in enumerate(annex.opening for annex in parts.annexes):
        ends_m = np.array(opening.ends_m)
        frame_m = np.vstack([_raised(ends_m, 0), _raised(ends_m[::-1], top_m)])
        shapes.append(path(lens.lines(*frame_m, frame_m[0], steps=16), "mouth"))
        if (at := lens.middle(ends_m, top_m / 2)) is not None:
            shapes.append(opening_mark(at, index, opening.open))
    return shapes + dots[::-1]


def _walls(lens: _Lens, room: Room, ring: Layout, annex: int | None, selected: Handle | None) -> list[Shape]:
    grips, corners_m = [], ring.corners
    for index, wall in enumerate(ring.walls):
        if wall.kind == "unseen" or (annex is not None and wall.kind == "opening"):
            continue
        ends_m, handle = corners_m[[index, (index + 1) % len(corners_m)]], Handle("wall", index, annex)
        style, floor_lines = picked("grip", handle, selected), lens.lines(*_raised(ends_m, 0), steps=64)
        grips.append(path(floor_lines, style, handle))
        if room.ceiling_height_m is not None:
            # With the foot of a wall out of view, its top is all that there is to place it by.
            upper = Handle("ceiling" if floor_lines else "wall", index, annex, upper=True)
            grips.append(path(lens.lines(*_raised(ends_m, room.ceiling_height_m), steps=64), style, upper))
    return grips


def _corners(
    lens: _Lens, room: Room, ring: Layout, annex: int | None, selected: Handle | None
) -> list[Shape]:
    dots = []
    for height_m in (0.0, room.ceiling_height_m) if room.ceiling_height_m else (0.0,):
        xy_px, inside, in_view = lens.project(_raised(ring.corners, height_m))
        for index in np.flatnonzero(inside).tolist():
            if not at_camera(ring.corners[index]):
                handle = Handle("corner", index, annex, upper=height_m > 0)
                style = picked("corner" if in_view[index] else "corner behind", handle, selected)
                dots.append(mark(xy_px[index], style, handle))
    return dots
