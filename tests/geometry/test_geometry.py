import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from rooms import ENCLOSED_M

from roomshape.geometry import polygons
from roomshape.geometry.boundaries import boundary_polylines_px, elevation_of, horizon_depth
from roomshape.geometry.camera import View, tilt_from_up, tilt_rotation
from roomshape.geometry.sphere import SphereGrid, angles_from_rays, rays_from_angles

tilts = st.floats(-40, 40)
views = st.one_of(
    st.builds(View, st.just(1024), st.just(512), pitch_deg=tilts, roll_deg=tilts),
    st.builds(
        View,
        st.integers(8, 900),
        st.integers(8, 900),
        st.just("perspective"),
        st.floats(20, 120),
        tilts,
        tilts,
    ),
    st.builds(
        View,
        st.just(900),
        st.just(300),
        hfov_deg=st.floats(90, 340),
        pitch_deg=tilts,
        top_deg=st.floats(10, 60),
        bottom_deg=st.floats(-60, -10),
        cylindrical=st.booleans(),
    ),
)


@st.composite
def rooms(draw):
    """Unions of boxes round the camera, turned: most have hidden corners."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    boxes = [shapely.box(*-rng.uniform(0.5, 2, 2), *rng.uniform(0.5, 2, 2))]
    boxes += [shapely.box(*low, *(low + rng.uniform(1, 4, 2))) for low in rng.uniform(-4, 2, (4, 2))]
    return polygons.outline(shapely.affinity.rotate(shapely.union_all(boxes), rng.uniform(0, 360), (0, 0)))


@given(st.floats(-3.1, 3.1), st.floats(-1.5, 1.5))
def test_angles_survive_a_round_trip(azimuth_rad, elevation_rad):
    assert angles_from_rays(rays_from_angles(azimuth_rad, elevation_rad)) == pytest.approx(
        (azimuth_rad, elevation_rad), abs=1e-9
    )


@given(views)
def test_projection_inverts_rays_for_any_batch_shape(view):
    xy_px = np.random.default_rng(0).uniform(0, 1, (3, 5, 2)) * [view.width - 1, view.height - 1]
    back_px, inside = view.project(3.7 * view.rays(xy_px))
    assert inside.shape == (3, 5) and inside.all()
    np.testing.assert_allclose(back_px, xy_px, atol=1e-5)


@given(tilts, tilts)
def test_tilt_is_recovered_from_the_zenith(pitch_deg, roll_deg):
    assert tilt_from_up(tilt_rotation(pitch_deg, roll_deg)[2]) == pytest.approx(
        (pitch_deg, roll_deg), abs=1e-7
    )


def test_the_frames_are_right_forward_up():
    np.testing.assert_allclose(View(1024, 512).rays(np.array([767.5, 255.5])), [1, 0, 0], atol=1e-9)
    looking_up = View(101, 101, "perspective", 90, pitch_deg=30)
    np.testing.assert_allclose(looking_up.rays(np.array([50.0, 50])), [0, 0.75**0.5, 0.5], atol=1e-9)
    assert not looking_up.project(np.array([0.0, -1, 0]))[1]


@given(rooms())
def test_horizon_depth_ends_on_the_outline_and_crosses_no_wall(corners_m):
    azimuth_rad = SphereGrid(37, 1).azimuths_rad
    ends_m = polygons.points_at(azimuth_rad, polygons.cast(corners_m, azimuth_rad)[0])
    assert polygons.edges_under(corners_m, ends_m)[1].max() < 1e-7
    sight_lines = shapely.linestrings([[(0, 0), end * 0.99999] for end in ends_m])
    assert shapely.contains(shapely.Polygon(corners_m), sight_lines).all()


@given(rooms())
def test_the_visible_part_lies_inside_and_looks_the_same(corners_m):
    visible_m, azimuth_rad = polygons.visible_polygon(corners_m), SphereGrid(90, 1).azimuths_rad
    assert polygons.is_simple(visible_m) and polygons.signed_area(visible_m) > 0
    assert shapely.Polygon(visible_m).difference(shapely.Polygon(corners_m)).area < 1e-3
    np.testing.assert_allclose(*(polygons.cast(c, azimuth_rad)[0] for c in (visible_m, corners_m)), rtol=1e-3)


@given(st.floats(0.1, 50), st.sampled_from([-1.6, 0.9]))
def test_horizon_depth_inverts_elevation(distance_m, rise_m):
    assert horizon_depth(elevation_of(distance_m, rise_m), rise_m) == pytest.approx(distance_m)


def test_horizon_depth_is_finite_at_and_beyond_the_horizon():
    assert horizon_depth(np.array([0.0, 0.3]), -1.0) == pytest.approx([100, 100], rel=1e-3)


@given(rooms(), views)
def test_boundary_pixels_look_at_the_foot_of_a_wall(corners_m, view):
    for line_px in boundary_polylines_px(corners_m, np.ones(len(corners_m), bool), -1.5, view):
        rays = view.rays(line_px)
        assert polygons.edges_under(corners_m, rays[:, :2] * -1.5 / rays[:, 2:])[1].max() < 1e-5
        assert not view.wraps or np.abs(np.diff(line_px[:, 0])).max() < view.width / 2


def test_unseen_edges_are_not_drawn():
    seen = np.arange(6) == 4  # The wall straight ahead, from x = 1 to x = -1.5.
    (line_px,) = boundary_polylines_px(ENCLOSED_M, seen, -1.5, View(360, 180))
    ends_deg = np.degrees(np.arctan2([-1.5, 1], 2.6))
    np.testing.assert_allclose(line_px[[0, -1], 0], 179.5 + ends_deg, atol=0.01)
