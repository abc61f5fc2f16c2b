import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rooms import ENCLOSED_M

from roomshape import Room
from roomshape.cli import main
from roomshape.estimation.contract import SURFACES
from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.synthesis import Home, labelled_room
from roomshape.synthesis.assets import load_library
from roomshape.synthesis.frozen import frozen_homes
from roomshape.synthesis.plan import CEILINGS, Gap, Plan, Space
from roomshape.synthesis.render import render


@given(st.integers(0, 10**9))
def test_labels_hold_together(seed):
    room = labelled_room(seed)
    enclosed, extended = (shapely.Polygon(layout.corners) for layout in (room.enclosed, room.extended))
    assert polygons.holds_camera(room.enclosed.corners)
    assert enclosed.difference(extended).area < 0.02
    assert room.openings or room.extended.corners_m == room.enclosed.corners_m
    for span in room.doors + room.windows + room.openings:
        assert polygons.edges_under(room.enclosed.corners, np.array(span.ends_m))[1].max() < 1e-3
    assert all(
        0 <= fixture.bottom_m < fixture.top_m < room.ceiling_height_m for fixture in room.doors + room.windows
    )


@pytest.mark.parametrize("photo", [False, True])
def test_the_floor_is_drawn_where_the_label_says(photo):
    home = Home(
        "bare", given_plan=Plan([Space("closet", ENCLOSED_M, 2.6)], (0.3, -0.4, 1.0), furnished=False)
    )
    pictures = [home.photo(120 * 90, shot) for shot in range(6)] if photo else [home.panorama(View(256, 128))]
    drawn, labelled = [], []
    for picture in pictures:
        rays = picture.room.view.rays(np.stack(np.indices(picture.surfaces.shape)[::-1], axis=-1))
        on_floor_m = rays[..., :2] / np.maximum(-rays[..., 2:], 1e-6)
        visible = shapely.Polygon(polygons.visible_polygon(picture.room.enclosed.corners))
        labelled += shapely.contains_xy(visible, *on_floor_m.reshape(-1, 2).T).tolist()
        drawn += (picture.surfaces == SURFACES.index("floor")).ravel().tolist()
    drawn, labelled = np.array(drawn), np.array(labelled)
    assert not (drawn & ~labelled).any()
    assert drawn.sum() > 0.95 * labelled.sum() > 1000


@pytest.mark.parametrize("ceiling", CEILINGS)
def test_no_ceiling_has_a_hole(ceiling):
    for seed in range(4):
        plan = Plan([Space("living", ENCLOSED_M, 2.6, ceiling)], (0.3, -0.4, 1.5), furnished=False)
        scene = Home(f"roof {seed}", given_plan=plan).scene
        scene.sky[:] = 1e6
        assert render(scene, View(96, 48), plan.eye_m, 0.3)[0].max() < 1e3


def test_a_niche_is_drawn_shut_and_left_out_of_the_label():
    space = Space("living", ENCLOSED_M, 2.6)
    space.sides[0].gaps.append(Gap("niche", "square", 0.5, 1.5, 0.0, 2.0, 0.4))
    home = Home("niche", given_plan=Plan([space], (0.3, -0.4, 1.5), furnished=False))
    home.scene.sky[:] = 1e6
    assert render(home.scene, View(128, 64), home.plan.eye_m, 0.3)[0].max() < 1e3
    room = home.label(View(128, 64))
    assert not room.openings + room.doors + room.windows
    assert room.extended.area_m2 == pytest.approx(space.polygon.area, abs=1e-3)


def test_the_command_repeats_itself_and_writes_our_labels(tmp_path):
    for folder in "ab":
        with pytest.raises(SystemExit) as stop:
            main(["synth", str(tmp_path / folder), "--count", "2", "--width", "128", "--seed", "5"])
        assert not stop.value.code
    first, second = (Room.load(tmp_path / folder / "home-5-000001.json") for folder in "ab")
    pixels = [np.array(Image.open(room.image.path)) for room in (first, second)]
    assert pixels[0].shape == (64, 128, 3) and pixels[0].std() > 5
    assert (pixels[0] == pixels[1]).all() and first.layouts == second.layouts


def test_a_folder_of_assets_is_sorted_by_its_names(tmp_path):
    import trimesh

    (tmp_path / "models").mkdir()
    trimesh.creation.box((2, 0.8, 0.9)).export(tmp_path / "models" / "Sofa_01.OBJ", "obj")
    Image.new("RGB", (32, 32), (255, 0, 0)).save(tmp_path / "Red Carpet.PNG")
    library = load_library(tmp_path)
    (name,) = library.mesh_uses["sofa"]
    assert library.meshes[name].proportions == pytest.approx([2.5, 1.125, 1])
    assert library.mean_colour(library.texture_uses["carpet"][-1]) == (1, 0, 0)


def test_the_test_set_is_frozen_and_varied():
    homes = frozen_homes()
    outlines = [home.plan.spaces[0] for home in homes]
    turns_rad = [np.array([side.frame.turn_rad for side in space.sides]) for space in outlines]
    openings = [any(gap.kind == "opening" for side in space.sides for gap in side.gaps) for space in outlines]
    assert len(homes) == 500 and sum(home.plan.furnished for home in homes) == 250
    assert np.mean([len(space.corners_m) >= 6 for space in outlines]) >= 0.45
    assert np.mean(openings) >= 0.4
    assert np.mean([np.abs(np.sin(2 * turns)).max() > 0.1 for turns in turns_rad]) >= 0.1
    assert sum(space.polygon.area for space in outlines) == pytest.approx(13283.03, abs=0.01)
