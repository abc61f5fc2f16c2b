from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from label_files import horizonnet_folder
from rooms import ENCLOSED_M

from roomshape.cli import main
from roomshape.datasets import open_dataset
from roomshape.datasets.labels import panorama_label
from roomshape.datasets.relabel import apply_choice, chosen_by, propose
from roomshape.evaluation.iou import iou_2d
from roomshape.geometry import polygons

ROOM = shapely.box(-1.5, -1, 1, 1.4)
# A second room, reached through a gap in a wall that has some thickness.
TWO_ROOMS = polygons.outline(ROOM | shapely.box(1, 0.2, 1.1, 1) | shapely.box(1.1, -1, 3, 2.5))


def relabel(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(["relabel", *map(str, arguments)])
    return exit.value.code


@pytest.mark.parametrize("outline", [TWO_ROOMS, polygons.visible_polygon(TWO_ROOMS)])
def test_the_best_proposal_closes_the_gap_in_the_wall(outline):
    proposals = propose(panorama_label({"extended": outline}, 0.7, None))
    assert iou_2d(proposals[0].corners_m / 1.6, polygons.outline(ROOM)) > 0.98
    assert [proposal.cuts_m for proposal in proposals].count(()) == 1


def test_a_label_without_an_occlusion_is_left_alone():
    assert propose(panorama_label({"extended": ENCLOSED_M}, 0.7, None)) == []


def test_a_choice_gives_the_enclosed_layout_and_names_the_chooser(room):
    best = propose(room)[0]
    chosen = apply_choice(room, best)
    assert iou_2d(chosen.enclosed.corners, ENCLOSED_M) > 0.999
    assert chosen.extended == room.extended
    assert chosen.openings[0].width_m == pytest.approx(1.5)
    automatic = apply_choice(room, best, automatic=True)
    assert [chosen_by(one) for one in (room, chosen, automatic)] == [None, "person", "automatic"]


@given(st.lists(st.tuples(*[st.integers(-5, 4)] * 2, *[st.integers(1, 6)] * 2), max_size=7), st.floats(0, 3))
def test_every_proposal_is_a_valid_part_of_the_label_round_the_camera(boxes, turn_rad):
    shape = shapely.union_all([shapely.box(x, y, x + w, y + h) for x, y, w, h in [(-1, -1, 2, 2), *boxes]])
    turn = np.array([[np.cos(turn_rad), np.sin(turn_rad)], [-np.sin(turn_rad), np.cos(turn_rad)]])
    room = panorama_label({"extended": (polygons.outline(shape) + np.array([0.3, 0.15])) @ turn}, 0.7, None)
    for proposal in propose(room):
        assert polygons.is_simple(proposal.corners_m)
        assert polygons.holds_camera(proposal.corners_m)
        assert shapely.Polygon(room.extended.corners).buffer(0.05).covers(shapely.Polygon(proposal.corners_m))


def test_the_command_marks_its_own_choice_and_keeps_a_persons(tmp_path, capsys):
    source, out = horizonnet_folder(tmp_path / "in", ["<two> & more"], TWO_ROOMS), tmp_path / "out"
    horizonnet_folder(source, ["plain"])
    assert relabel(source, out) == 0
    two, plain = (example.room for example in open_dataset(out))
    assert (chosen_by(two), chosen_by(plain)) == ("automatic", None)
    assert plain.enclosed == plain.extended
    captions = ElementTree.parse(out / "<two> & more.proposals.svg").findall(".//{*}text")
    assert len(captions) == len(propose(two))

    uncut = next(i for i, caption in enumerate(captions, 1) if "no cut" in "".join(caption.itertext()))
    assert relabel(source, out, "--choose", f"<two> & more={uncut}") == 0
    assert relabel(source, out) == 0
    two = open_dataset(out)[0].room
    assert (chosen_by(two), two.enclosed.area_m2) == ("person", two.extended.area_m2)
    assert relabel(source, out, "--choose", "plain=1") == 1
    assert "none numbered 1" in capsys.readouterr().err


def test_an_enclosed_label_that_came_with_the_data_stays(tmp_path, room):
    room.save(tmp_path / "in" / "a.json")
    assert relabel(tmp_path / "in", tmp_path / "out") == 0
    assert open_dataset(tmp_path / "out")[0].room == room
