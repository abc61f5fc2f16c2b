import json
import re
from pathlib import Path

import pytest

from roomshape import Room


@pytest.fixture(autouse=True)
def results(run, shoot):
    shoot("in/a.jpg", 140)
    shoot("in/b.jpg", 160)
    run("predict in -o out --export json")


def test_gives_what_predict_gives(run):
    run("predict in -o out")
    Path("out/settings.json").write_text("[]")
    assert run("export out -o copy").status == 0
    for name in ("a.json", "a.svg", "b.overlay.jpg"):
        assert Path("copy", name).read_bytes() == Path("out", name).read_bytes()


@pytest.mark.parametrize("typed", ["3=4.20m", "3 = 4,2 m", "a:3=420cm"])
def test_one_wall_sets_the_scale(run, typed):
    run("export out/a.json -o final --export json --wall 3=5")
    assert run("export out/a.json -o final --export json --wall", typed).status == 0
    room = Room.load("final/a.json")
    assert [wall.length_m for wall in room.enclosed.walls[:3]] == pytest.approx([9.45, 6.3, 4.2])
    assert Path(room.image.path).samefile("in/a.jpg")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("out/a.json --wall 0=4", 2),
        ("out/a.json --wall 4.2m", 2),
        ("out/a.json --wall 7=4", 1),
        ("out/a.json --wall 1=4 --camera-height 1", 2),
        ("out --wall 1=4", 2),
        ("out --wall 1=4 --same-tripod", 2),
        ("out --wall c:1=4", 2),
        ("out/a.json --layout inner", 1),
        ("in/a.jpg", 1),
        ("in", 1),
    ],
)
def test_refusals_write_nothing(run, line, status):
    assert run(f"export -o final {line}").status == status
    assert not Path("final").exists()


@pytest.mark.parametrize("line", ["out --wall b:1=4.5", "out/b.json out/a.json --wall 1=4.5"])
def test_one_wall_scales_a_whole_shoot(run, line):
    run(f"export -o final --export json --same-tripod {line}")
    assert [Room.load(f"final/{stem}.json").camera.height_m for stem in "ab"] == pytest.approx([1.45] * 2)


def test_the_input_is_replaced_only_when_asked_and_a_measured_plan_outlives_a_rerun(run):
    saved, line = Path("out/a.json").read_bytes(), "export out/a.json -o out --wall 1=6"
    assert run(line, "--export", "json").status == 1
    assert run(line).status == 0
    plan = Path("out/a.svg").read_bytes()
    run("predict in -o out")
    assert (Path("out/a.json").read_bytes(), Path("out/a.svg").read_bytes()) == (saved, plan)
    assert run(line, "--overwrite").status == 0
    run("predict in -o out --camera-height 1")
    assert Room.load("out/a.json").enclosed.walls[0].length_m == pytest.approx(6)


def test_a_measurement_is_shown_as_typed_until_the_scale_changes(run):
    assert "3: 4.23 m " in run("export out/a.json -o final --export json,svg --wall 3=4.23").out
    assert Path("final/a.svg").read_text(encoding="utf-8").count(">4.23 m<") == 2
    again = run("export final/a.json -o again --export json --ceiling-height 2.53").out
    assert "2.53 m\n" in again and re.search(r"3: [\d.]+ ± ", again)


def test_a_copy_that_was_corrected_is_kept(run):
    run("export out/a.json -o final --export json")
    Room.load("final/a.json").edited(corrected=True).save("final/a.json")
    assert run("export out/a.json -o final --export json --wall 1=6").status == 1
    assert Room.load("final/a.json").corrected


def test_results_sharing_a_stem_each_get_their_files(run, shoot):
    shoot("attic/a.jpg", 120)
    run("predict attic -o attic --export json")
    for result in ("out/a.json", "attic/a.json") * 2:
        assert run("export -o plans --export svg", result).status == 0
    assert sorted(path.name for path in Path("plans").glob("*.svg")) == ["a-attic.svg", "a.svg"]


def test_boundaries_follow_corners_moved_in_a_text_editor(run):
    result = json.loads(Path("out/a.json").read_text())
    result["layouts"]["enclosed"]["corners_m"][0][0] -= 0.5
    Path("out/a.json").write_text(json.dumps(result), encoding="utf-8-sig")
    run("export out/a.json -o final --export json")
    redrawn = json.loads(Path("final/a.json").read_text())
    assert redrawn["layouts"]["enclosed"]["floor_px"] != result["layouts"]["enclosed"]["floor_px"]
