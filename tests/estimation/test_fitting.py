from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from label_evidence import blank_canvas, label_curves, label_evidence
from rooms import ENCLOSED_M, OPENING_M, asymmetric_room

from roomshape.errors import RoomshapeError
from roomshape.estimation.assembly import room_from_evidence
from roomshape.estimation.evidence import AMBIGUOUS_DEG, Evidence, softmax
from roomshape.estimation.fitting.joining import MIN_CLEARANCE, tidy
from roomshape.estimation.heights import Known
from roomshape.estimation.raw import raw_room_from_evidence
from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.room import Fixture, Layout, Room

PANORAMA = View(1024, 512)
PHOTO = View(800, 600, "perspective", 100, -8, 2)
SWEEP = View(2000, 700, hfov_deg=240, top_deg=42, bottom_deg=-42)
ROUND_RAD = np.linspace(-3.14, 3.14, 997)


def fitted(room, view=None, **options):
    return room_from_evidence(label_evidence(room, view, **options), view or room.view, Known(1.45))


def room_of(corners_m, extended_m=None, ceiling_height_m=2.6):
    shapes = {"enclosed": corners_m, "extended": corners_m if extended_m is None else extended_m}
    layouts = {name: Layout.from_corners(np.array(shape, float)) for name, shape in shapes.items()}
    return Room.for_view(PANORAMA, layouts, camera_height_m=1.45, ceiling_height_m=ceiling_height_m)


def turned(points, angle_rad):
    return np.array(points) @ [
        [np.cos(angle_rad), np.sin(angle_rad)],
        [-np.sin(angle_rad), np.cos(angle_rad)],
    ]


def gap_m(points, others):
    return shapely.hausdorff_distance(shapely.MultiPoint(points), shapely.MultiPoint(others))


def iou(a, b):
    a, b = shapely.Polygon(a), shapely.Polygon(b)
    return a.intersection(b).area / a.union(b).area


def test_the_asymmetric_room_comes_back_whole(room):
    found = fitted(room)
    assert len(found.enclosed.corners_m) == 6
    assert gap_m(found.enclosed.corners, ENCLOSED_M) < 0.01
    assert found.ceiling_height_m == pytest.approx(2.6, abs=0.01)
    assert iou(found.extended.corners, room.extended.corners) > 0.98
    assert [wall.kind for wall in found.extended.walls].count("unseen") == 2
    (opening,), (door,), (window,) = found.openings, found.doors, found.windows
    assert gap_m(opening.ends_m, OPENING_M) < 0.07
    for fixture, label in (door, room.doors[0]), (window, room.windows[0]):
        assert gap_m(fixture.ends_m, label.ends_m) < 0.03
        assert (fixture.bottom_m, fixture.top_m) == pytest.approx((label.bottom_m, label.top_m), abs=0.02)


@given(st.floats(0, 2 * np.pi), st.floats(1.9, 5.5), st.integers(0, 99))
def test_any_yaw_and_ceiling_gives_the_same_square_walls(yaw_rad, ceiling_height_m, seed):
    corners_m = turned(ENCLOSED_M, yaw_rad)
    found = fitted(room_of(corners_m, ceiling_height_m=ceiling_height_m), noise_rad=0.005, seed=seed)
    edges = polygons.edge_vectors(found.enclosed.corners)
    assert len(edges) == 6
    assert np.abs((edges * np.roll(edges, 1, axis=0)).sum(axis=1)).max() < 1e-6
    assert iou(found.enclosed.corners, corners_m) > 0.96
    assert found.ceiling_height_m == pytest.approx(ceiling_height_m, rel=0.02)
    assert not found.openings
    assert found.extended.corners_m == found.enclosed.corners_m


@pytest.mark.parametrize(
    "corners_m",
    [
        [[-2, -2], [3, -2], [3, 0.5], [1.5, 2], [-2, 2]],
        [[-2, -2], [3, -2], [2, 2], [-2, 2]],
        [[-2, -1.5], [3, -1.5], [0, 3]],
        polygons.points_at(np.arange(6) * np.pi / 3 + 0.2, 2.5) + np.array([0.4, 0.1]),
    ],
)
def test_angled_walls_stay_angled(corners_m):
    found = fitted(room_of(turned(corners_m, 0.4))).enclosed
    assert len(found.corners_m) == len(corners_m)
    assert gap_m(found.corners, turned(corners_m, 0.4)) < 0.08


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_hidden_corner_is_completed_with_low_confidence(mirror):
    corners_m = np.array([[-1, -1.5], [5, -1.5], [5, 2.5], [1.2, 2.5], [1.2, 1], [-1, 1]]) * [mirror, 1]
    found = fitted(room_of(corners_m)).enclosed
    assert len(found.corners_m) == 6
    assert iou(found.corners, corners_m) > 0.95
    assert {wall.kind for wall in found.walls} == {"wall"}
    hidden = polygons.edges_under(found.corners, np.array([[1.2 * mirror, 1.8]]))[0][0]
    assert found.walls[hidden].confidence < 0.3 < max(wall.confidence for wall in found.walls)


def test_an_edge_that_is_wholly_open_is_an_opening_even_across_the_seam():
    box = [[-1, -2], [1, -2], [1, 2], [-1, 2]]
    found = fitted(room_of(box, [[-1, -2], [-2, -4], [2, -4], [1, -2], [1, 2], [-1, 2]]))
    (opening,) = found.openings
    assert gap_m(opening.ends_m, box[:2]) < 0.02
    assert sorted(wall.kind for wall in found.enclosed.walls) == ["opening", "wall", "wall", "wall"]


def test_no_door_stands_in_an_opening_or_on_a_window(room):
    door = Fixture(ends_m=((3, -1.8), (3, 0)), bottom_m=0, top_m=2)
    evidence = label_evidence(room.edited(doors=[door], windows=[door]))
    evidence.fixtures[1] *= 0.9
    found = room_from_evidence(evidence, PANORAMA, Known(1.45))
    (opening,), (door,) = found.openings, found.doors
    assert found.windows == []
    assert gap_m(door.ends_m, [(3, -1.8), (3, -1)]) < 0.08
    assert max(y for _, y in door.ends_m) <= min(y for _, y in opening.ends_m) + 1e-9


@pytest.mark.parametrize("slit", [0, 1e-15, 1e-9, 1e-5])
def test_a_slit_or_spike_that_scaling_could_fold_is_removed(slit):
    room = shapely.Polygon(ENCLOSED_M).difference(shapely.box(2, -3, 2 + slit, -1))
    corners = tidy(shapely.affinity.rotate(room.union(shapely.box(-3, 0, 0, slit)), 31, (0, 0)))
    assert shapely.minimum_clearance(shapely.Polygon(corners)) > MIN_CLEARANCE
    assert gap_m(corners, turned(ENCLOSED_M, np.radians(31))) < 1e-3


def test_a_vague_floor_line_in_view_outweighs_a_smaller_chance_of_none(room):
    evidence = label_evidence(room, PHOTO)
    vague = softmax(np.log(evidence.rows[:, 1]) / 8, axis=1)
    evidence.rows[:, 1] = 0.7 * vague
    evidence.rows[:, 1, -1] += 0.3
    found = room_from_evidence(evidence, PHOTO, Known(1.45))
    assert found.camera.height_source == "given"
    assert found.enclosed.corners[:, 1].max() == pytest.approx(2.6, rel=0.05)


def test_ambiguity_marks_the_columns_of_the_opening(room):
    ambiguity = np.array(fitted(room).ambiguity)
    azimuths_rad = PANORAMA.grid.resized(len(ambiguity), 1).azimuths_rad[ambiguity > AMBIGUOUS_DEG]
    assert azimuths_rad[[-1, 0]] == pytest.approx(polygons.azimuths_of(np.array(OPENING_M)), abs=0.05)


def test_confidence_falls_as_the_evidence_blurs(room):
    confidences = [fitted(room, noise_rad=noise_rad).confidence for noise_rad in (0, 0.03, 0.08)]
    assert 1 > confidences[0] > confidences[1] > confidences[2] > 0


@given(
    st.integers(0, 10_000), st.sampled_from([0.02, 0.1, 0.3, 1.0]), st.sampled_from([PANORAMA, PHOTO, SWEEP])
)
def test_any_evidence_gives_a_valid_room(seed, noise_rad, view):
    room = asymmetric_room()
    one, other = (label_evidence(room, view, noise_rad, seed + i) for i in range(2))
    rows = np.stack([one.rows[0], other.rows[1]])
    sure_and_wrong = softmax(np.log(rows) * (noise_rad / 0.01) ** 2, axis=2)
    evidence = replace(one, rows=sure_and_wrong if seed % 2 else rows)
    found = room_from_evidence(evidence, view)
    enclosed, extended = found.enclosed.corners, found.extended.corners
    assert shapely.Polygon(extended).buffer(1e-4).contains(shapely.Polygon(enclosed))
    assert Room.model_validate_json(found.to_json()).enclosed.corners_m == found.enclosed.corners_m
    if view.wraps:
        assert polygons.holds_camera(enclosed)
        assert (polygons.cast(extended, ROUND_RAD)[0] >= polygons.cast(enclosed, ROUND_RAD)[0] - 1e-4).all()


@pytest.mark.parametrize("view", [PHOTO, SWEEP])
def test_a_partial_view_is_a_fan_of_real_walls(room, view):
    layout = fitted(room, view).enclosed
    assert not layout.complete
    assert layout.area_m2 is None
    camera = layout.corners_m.index((0.0, 0.0))
    assert layout.walls[camera].kind == layout.walls[camera - 1].kind == "unseen"
    assert [wall.kind for wall in layout.walls].count("unseen") == 2
    gaps_m = polygons.edges_under(ENCLOSED_M, np.roll(layout.corners, -camera, axis=0)[1:])[1]
    assert gaps_m[1:-1].max() < 0.02
    assert gaps_m.max() < 0.3  # At the side of the photo both boundaries have left the frame.
    label_px = shapely.MultiLineString(asymmetric_room(view).enclosed.floor_px)
    assert np.median(shapely.distance(label_px, shapely.points(np.vstack(layout.floor_px)))) < 1.5


def test_a_photo_of_the_floor_has_no_ceiling(room):
    view = replace(PHOTO, hfov_deg=70, pitch_deg=-35)
    found = fitted(room, view)
    assert found.ceiling_height_m is None
    assert found.enclosed.ceiling_px == []
    assert found.enclosed.corners[:, 1].max() == pytest.approx(2.6, abs=0.03)
    unscaled = room_from_evidence(label_evidence(room, view), view, Known(ceiling_m=2.6))
    assert unscaled.camera.height_source in ("assumed", "estimated")


def test_a_photo_of_the_ceiling_rests_on_an_assumed_height(room):
    view = replace(PHOTO, hfov_deg=70, pitch_deg=25)
    found = fitted(room, view)
    assert found.camera.height_source == "assumed_ceiling"
    assert found.enclosed.floor_px == []
    # The assumed ceiling happens to be this room's.
    assert found.enclosed.corners[:, 1].max() == pytest.approx(2.6, abs=0.03)


@pytest.mark.parametrize("pitch_deg", [0, -75, 75])
def test_a_photo_with_no_boundary_is_refused(room, pitch_deg):
    with pytest.raises(RoomshapeError, match="floor or the ceiling"):
        fitted(room, replace(PHOTO, hfov_deg=30, pitch_deg=pitch_deg))


@pytest.mark.parametrize(
    "types", [("enclosed",), ("extended", "enclosed"), ("enclosed", "extended", "third")]
)
def test_curves_alone_are_enough_for_any_layout_types(room, types):
    canvas = blank_canvas(PANORAMA, "whole")
    curves_rad = label_curves(room, canvas.grid.azimuths_rad, types)
    evidence = Evidence.from_outputs({"curves_rad": curves_rad}, canvas, types)
    found, raw = (
        room_from_evidence(evidence, PANORAMA, Known(1.45)),
        raw_room_from_evidence(evidence, PANORAMA),
    )
    assert set(found.layouts) == set(raw.layouts) == {"enclosed", "extended", *types}
    assert gap_m(found.enclosed.corners, ENCLOSED_M) < 0.02
    assert len(found.openings) == ("extended" in types)
    assert iou(raw.enclosed.corners * 1.45 / raw.camera.height_m, ENCLOSED_M) > 0.995
    assert raw.ceiling_height_m / raw.camera.height_m == pytest.approx(2.6 / 1.45)


@pytest.mark.parametrize("view", [replace(PANORAMA, pitch_deg=10, roll_deg=-6), PHOTO])
def test_furniture_is_outlined_in_the_images_own_pixels(room, view):
    evidence = label_evidence(room, view)
    toward = np.array([0.3, 0.9, -0.3]) / np.linalg.norm([0.3, 0.9, -0.3])
    surfaces = np.zeros((4, *evidence.seen.shape), np.float32)
    surfaces[3] = evidence.grid.rays() @ toward > np.cos(0.2)
    (ring,) = room_from_evidence(replace(evidence, surfaces=surfaces), view).furniture_px
    assert np.arccos(view.rays(np.array(ring)) @ toward) == pytest.approx(0.2, abs=0.03)
