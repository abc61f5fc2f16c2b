import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import ENCLOSED_M, asymmetric_room

from roomshape.app.editing import fixtures, outline
from roomshape.app.editing.annexes import Parts
from roomshape.app.editing.validity import RefusedEditError
from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.room import Fixture, Layout, Opening, Room, Wall


def shape(layout):
    return shapely.Polygon(layout.corners)


def room_with(enclosed_m, beyond_m=(), openings_m=(), view=None, **fields):
    whole = shapely.union_all(
        [shapely.Polygon(ring).buffer(1e-7, join_style="mitre") for ring in (enclosed_m, *beyond_m)]
    )
    layouts = {
        "enclosed": Layout.from_corners(np.array(enclosed_m, float)),
        "extended": Layout.from_corners(polygons.outline(whole, 1e-5).round(4)),
    }
    openings = [Opening(ends_m=ends_m) for ends_m in openings_m]
    return Room.for_view(view or View(1024, 512), layouts, ceiling_height_m=2.6, openings=openings, **fields)


BOX_M = [(-2, -1), (3, -1), (3, 2), (-2, 2)]


def two_openings():
    east, north = [(3, 0), (5, 0), (5, 1), (3, 1)], [(-2, 2), (-1, 2), (-1, 5), (-2, 5)]
    return room_with(BOX_M, [east, north], [((3, 0), (3, 1)), ((-2, 2), (-1, 2))])


def opening_round_a_corner():
    return room_with(
        BOX_M, [[(3, 1), (6, 2), (6, 4), (2, 4), (1, 2), (3, 2)]], [((3, 1), (3, 2)), ((3, 2), (1, 2))]
    )


def opening_in_line_with_a_wall_behind_it():
    return room_with(BOX_M, [[(3, -4), (5, -4), (5, 2), (3, 2)]], [((3, -1), (3, 2))])


def turned_room():
    turn = np.array([[np.cos(0.4), np.sin(0.4)], [-np.sin(0.4), np.cos(0.4)]])
    enclosed_m = np.array([(-2, -1), (3, -1), (3, 1), (1.8, 2.3), (-2, 2.3)]) @ turn
    beyond_m = np.array([(-2, 0), (-2, 1), (-4, 2), (-4, 0)]) @ turn
    door = Fixture(ends_m=(np.array([(0, -1), (0.9, -1)]) @ turn).tolist(), bottom_m=0, top_m=2)
    return room_with(enclosed_m.round(4), [beyond_m], [beyond_m[:2].round(4).tolist()], doors=[door])


def photo_room():
    walls = [Wall(kind="unseen"), Wall(), Wall(), Wall(kind="unseen")]
    fan = Layout.from_corners(np.array([[0, 0], [2, 2.5], [2, 4], [-3.2, 4]]), walls, complete=False)
    view = View(800, 600, "perspective", 77.3, -8)
    return Room.for_view(view, {"enclosed": fan, "extended": fan}, ceiling_height_m=2.5)


WHOLE_ROOMS = [
    asymmetric_room(),
    two_openings(),
    opening_round_a_corner(),
    turned_room(),
    opening_in_line_with_a_wall_behind_it(),
]
ROOMS = [*WHOLE_ROOMS, photo_room(), photo_room().edited(ceiling_height_m=None)]


def assert_consistent(room, before):
    assert Room.model_validate_json(room.to_json()).layouts == room.layouts
    enclosed, extended, chosen = shape(room.enclosed), shape(room.extended), shape(room.layout())
    assert polygons.holds_camera(room.enclosed.corners) == polygons.holds_camera(before.enclosed.corners)
    assert enclosed.distance(shapely.Point(0, 0)) < 1e-3
    assert extended.buffer(0.005).contains(chosen) and chosen.buffer(0.005).contains(enclosed)
    assert {layout.complete for layout in room.layouts.values()} == {before.enclosed.complete}
    if not room.openings:
        assert room.extended.corners_m == room.enclosed.corners_m
    if not any(opening.open for opening in room.openings):
        assert "chosen" not in room.layouts
    for span in (*room.doors, *room.windows, *room.openings):
        assert polygons.edges_under(room.enclosed.corners, np.linspace(*span.ends_m, 3))[1].max() < 0.005
        assert span.width_m == pytest.approx(np.linalg.norm(np.subtract(*span.ends_m)), abs=1e-3)
    for fixture in (*room.doors, *room.windows):
        assert 0 <= fixture.bottom_m < fixture.top_m <= (room.ceiling_height_m or np.inf)
    assert (room.ceiling_height_m or np.inf) > room.camera.height_m
    assert room.layouts == room.edited().layouts  # The pixel boundaries are up to date.


def any_edit(room, kind, pick, by_m, snap):
    """One edit of some part that the room has."""
    parts = Parts.of(room)
    rings = [(None, parts.base), *((i, a.beyond) for i, a in enumerate(parts.annexes) if a.beyond)]
    annex, layout = rings[pick % 3 % len(rings)]
    index = pick % len(layout.walls)
    near_m, group = layout.corners[index] + by_m, ("doors", "windows")[pick % 2]
    count = len(getattr(room, group))
    match kind:
        case "corner":
            return outline.move_corner(room, index, near_m, annex=annex, snap=snap)
        case "wall":
            return outline.move_wall(room, index, by_m, annex=annex, snap=snap)
        case "add corner":
            return outline.add_corner(room, index, near_m, annex=annex)
        case "remove corner":
            return outline.remove_corner(room, index, annex=annex)
        case "open" if room.openings:
            return outline.set_open(room, snap, pick % len(room.openings))
        case "add opening":
            return outline.add_opening(room, near_m)
        case "remove opening" if room.openings:
            return outline.remove_opening(room, pick % len(room.openings))
        case "add fixture":
            return fixtures.add_fixture(room, group, near_m)
        case "move fixture" if count:
            return fixtures.move_fixture(room, group, pick % count, by_m)
        case "resize fixture" if count:
            return fixtures.resize_fixture(
                room, group, pick % count, end=(int(snap), near_m), top_m=2 + by_m[0]
            )
        case "ceiling":
            return fixtures.set_ceiling(room, 2.5 + by_m[0])
    return room


KINDS = ["corner", "wall"] * 3 + ["add corner", "remove corner", "open", "add opening", "remove opening"]
KINDS += ["add fixture", "move fixture", "resize fixture", "ceiling"]
# Round numbers put corners exactly on other walls, where polygon operations are most fragile.
OFFSETS = st.one_of(st.floats(-3, 3), st.integers(-8, 8).map(lambda n: n / 2))
STEPS = st.tuples(st.sampled_from(KINDS), st.integers(0, 59), st.tuples(OFFSETS, OFFSETS), st.booleans())


@settings(max_examples=100)
@given(st.integers(0, len(ROOMS) - 1), st.lists(STEPS, min_size=3, max_size=8))
def test_no_run_of_edits_makes_an_invalid_room(start, steps):
    room = ROOMS[start]
    for kind, pick, by_m, snap in steps:
        text = room.to_json()
        try:
            edited = any_edit(room, kind, pick, np.array(by_m), snap)
        except RefusedEditError:
            edited = room
        assert room.to_json() == text  # Undo relies on the earlier room staying as it was.
        assert_consistent(edited, room)
        if kind in ("corner", "wall", "add corner", "remove corner"):
            assert (len(edited.doors), len(edited.windows)) == (len(room.doors), len(room.windows))
        room = edited


@given(
    st.integers(0, len(WHOLE_ROOMS) - 1),
    st.integers(0, 5),
    st.floats(-0.25, 0.25),
    st.floats(-0.25, 0.25),
    st.booleans(),
)
def test_a_small_move_is_taken_and_loses_no_opening(start, corner, x_m, y_m, snap):
    room = ROOMS[start]
    corner %= len(room.enclosed.walls)
    to_m = room.enclosed.corners[corner] + [x_m, y_m]
    moved = outline.move_corner(room, corner, to_m, snap=snap)
    assert np.linalg.norm(moved.enclosed.corners[corner] - to_m) < (0.12 if snap else 1e-9)
    assert [bool(annex.beyond) for annex in Parts.of(moved).annexes] == [True] * len(room.openings)
    assert moved.extended.area_m2 - moved.enclosed.area_m2 > 0.6 * (
        room.extended.area_m2 - room.enclosed.area_m2
    )


@pytest.mark.parametrize("room", WHOLE_ROOMS)
def test_taking_a_room_apart_and_joining_it_changes_nothing(room):
    joined = Parts.of(room).joined(room.extended, only_open=False)
    np.testing.assert_allclose(joined.corners, room.extended.corners, atol=1e-3)
    assert [w.kind for w in joined.walls] == [w.kind for w in room.extended.walls]


def test_openings_open_one_by_one():
    room = two_openings()
    east, north = outline.set_open(room, True, 0), outline.set_open(room, True, 1)
    assert (east.layout().area_m2, north.layout().area_m2) == pytest.approx((17, 18), abs=1e-3)
    assert east.layout().corners[:, 0].max() == pytest.approx(5)
    both = outline.set_open(east, True, 1)
    assert both.layouts["chosen"].corners_m == room.extended.corners_m
    assert (east.enclosed, east.extended) == (room.enclosed, room.extended)
    assert outline.set_open(both, False) == room


def test_two_openings_into_one_space_share_it():
    room = opening_round_a_corner()
    gains_m2 = [outline.set_open(room, True, i).layout().area_m2 - 15 for i in (0, 1)]
    assert gains_m2 == pytest.approx([4.5, 6], abs=1e-2)


def test_a_label_without_openings_gets_them_from_its_layouts():
    label = two_openings().edited(openings=[])
    assert sorted(o.width_m for o in outline.set_open(label, True).openings) == [1, 1]


def test_a_label_with_one_layout_keeps_only_that_one(room):
    label = room.edited(layouts={"extended": room.enclosed}, openings=[])
    assert list(outline.move_wall(label, 0, np.array([0, -0.5])).layouts) == ["extended"]


def test_a_square_corner_takes_its_walls_along(room):
    moved = outline.move_corner(room, 0, np.array([-2.0, -2.3]))
    expected_m = [[-2, -2.3], [3, -2.3], [3, 1], [1, 1], [1, 2.6], [-2, 2.6]]
    np.testing.assert_allclose(moved.enclosed.corners, expected_m)
    assert moved.extended.area_m2 - moved.enclosed.area_m2 == pytest.approx(3.51, abs=1e-3)


def test_without_snapping_only_the_corner_moves(room):
    moved = outline.move_corner(room, 0, np.array([-1.55, -2.3]), snap=False)
    np.testing.assert_allclose(moved.enclosed.corners, [[-1.55, -2.3], *ENCLOSED_M[1:]])


def test_a_skewed_corner_snaps_square(room):
    skewed = outline.move_corner(room, 0, np.array([-2.0, -2.5]), snap=False)
    squared = outline.move_corner(skewed, 0, np.array([-1.55, -1.96]))
    np.testing.assert_allclose(squared.enclosed.corners, ENCLOSED_M, atol=1e-9)


def test_half_a_wall_makes_a_step_and_pushed_back_unmakes_it():
    split = outline.add_corner(room_with(BOX_M), 0, np.array([1.0, -1.2]))
    stepped = outline.move_wall(split, 1, np.array([0.3, -1.0]))
    np.testing.assert_allclose(
        stepped.enclosed.corners, [(-2, -1), (1, -1), (1, -2), (3, -2), (3, 2), (-2, 2)]
    )
    np.testing.assert_allclose(outline.move_wall(stepped, 2, np.array([0, 0.95])).enclosed.corners, BOX_M)


def test_doors_and_openings_stay_where_the_picture_shows_them(room):
    moved = outline.move_wall(outline.move_wall(room, 0, np.array([0, -0.4])), 1, np.array([0.3, 0]))
    np.testing.assert_allclose(moved.doors[0].ends_m, [(-1.2, -2.4), (-0.12, -2.4)])
    assert (moved.doors[0].bottom_m, moved.doors[0].top_m) == pytest.approx((0, 1.45 + 0.6 * 1.2))
    np.testing.assert_allclose(sorted(moved.openings[0].ends_m), [(3.3, -1.1), (3.3, 0.55)], atol=1e-5)
    assert moved.windows == room.windows


def test_a_corridor_in_line_with_a_wall_moves_with_it():
    moved = outline.move_wall(two_openings(), 3, np.array([-0.5, 0]))
    assert shape(moved.extended).area == pytest.approx(16.5 + 2 + 4.5, abs=1e-2)


def test_a_wall_behind_an_opening_changes_only_the_extended_layout(room):
    room = outline.set_open(room, True)
    far = int(polygons.edges_under(Parts.of(room).annexes[0].beyond.corners, np.array([[4.8, 0]]))[0][0])
    moved = outline.move_wall(room, far, np.array([1.2, 0]), annex=0)
    assert moved.enclosed == room.enclosed
    assert (
        moved.layouts["chosen"].corners[:, 0].max() == moved.extended.corners[:, 0].max() == pytest.approx(6)
    )


def test_openings_are_added_and_removed(room):
    added = outline.add_opening(room, np.array([0.0, 2.5]))
    np.testing.assert_allclose(sorted(added.openings[1].ends_m), [(-0.5, 2.6), (0.5, 2.6)], atol=1e-5)
    assert added.layout().corners.max(axis=0) == pytest.approx([3, 4.1], abs=1e-5)
    walled = outline.remove_opening(outline.remove_opening(added, 1), 0)
    assert walled.extended.corners_m == room.enclosed.corners_m and not walled.openings


def test_a_door_that_was_predicted_over_an_opening_can_be_moved_off_it(room):
    room = room.edited(doors=[Fixture(ends_m=((3, -1.2), (3, -0.4)), bottom_m=0, top_m=2)])
    moved = fixtures.move_fixture(room, "doors", 0, np.array([0, -0.1]))
    np.testing.assert_allclose(moved.doors[0].ends_m, [(3, -1.3), (3, -0.5)])


def test_a_low_ceiling_cuts_the_windows_and_keeps_the_scale(room):
    low = fixtures.set_ceiling(room, 2.1)
    assert (low.windows[0].top_m, low.doors[0].top_m, low.enclosed.area_m2) == (2.1, 2.05, 17.5)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda r: outline.move_corner(r, 0, np.array([2.0, 3.0]), snap=False), "cross"),
        (lambda r: outline.move_wall(r, 0, np.array([0, 2.5])), "camera"),
        (lambda r: outline.move_corner(r, 0, np.array([np.nan, 0])), "cross"),
        (lambda r: outline.move_wall(r, 0, np.array([0, -900.0])), "200 m"),
        (lambda r: outline.move_corner(photo_room(), 0, np.array([0, -1.0])), "camera"),
        (lambda r: outline.add_corner(r, 0, ENCLOSED_M[0]), "already"),
        (lambda r: fixtures.set_ceiling(r, 1.2), "above the camera"),
        (lambda r: fixtures.add_fixture(r, "doors", np.array([-0.5, -2.0])), "in the way"),
        (lambda r: fixtures.resize_fixture(r, "windows", 0, top_m=0.5), "above the sill"),
    ],
)
def test_a_refusal_names_its_cause(room, edit, cause):
    with pytest.raises(RefusedEditError, match=cause):
        edit(room)
