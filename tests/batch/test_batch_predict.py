import csv
import errno
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from roomshape import Room
from roomshape.batch import Settings, predict_file


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def images_by_result(folder):
    return {p.stem: os.path.relpath(Room.load(p).image.path) for p in Path(folder).glob("*.json")}


def height_m(path):
    return Room.load(path).camera.height_m


def move_a_corner(path):
    result = json.loads(Path(path).read_text())
    result["layouts"]["enclosed"]["corners_m"][0][0] -= 0.5
    Path(path).write_text(json.dumps(result, indent=2), newline="\r\n")


def correct_in_app(path):
    Room.load(path).edited(corrected=True).save(path)


def test_writes_the_default_files_and_a_summary(run, shoot):
    shoot("a.jpg")
    ended = run("predict a.jpg -o out --camera-height 145cm")
    assert (ended.status, ended.err) == (0, "")
    assert sorted(p.name for p in Path("out").glob("[!.]*")) == ["a.json", "a.overlay.jpg", "a.svg"]
    assert json.loads(Path("out/a.json").read_text())["image"]["path"] == "../a.jpg"
    for text in ("17.5 ±", "1: 4.50 ±", "6: 4.60 ±", "2.60 ±", "1.50 ±", "given camera height of 1.45 m"):
        assert text in ended.out


def test_each_bad_file_gets_one_line_and_the_rest_is_done(run, shoot):
    whole = shoot("good.png").read_bytes()
    for name, content in {"empty.jpg": b"", "cut.png": whole[:60], "text.jpg": b"hello"}.items():
        Path(name).write_bytes(content)
    bad = ["missing.jpg", "empty.jpg", "cut.png", "text.jpg"]
    ended = run("predict -o out", *bad, "good.png")
    errors = [line for line in ended.err.splitlines() if line.startswith("error")]
    assert [line.count(name) for name, line in zip(bad, errors, strict=True)] == [1] * 4
    assert (ended.status, images_by_result("out")) == (1, {"good": "good.png"})


@pytest.mark.parametrize(
    "options",
    [
        "-o out --export stl",
        "-o out --camera-height tall",
        "-o out --camera-height 1.5 --ceiling-height 2.5",
        "-o out --camera-height 5 --units imperial",
        "-o out --camera-height 145",
        "-o out --fov 0",
        "-o out --fov nan",
        "-o out --layout inner",
        "-o a.jpg",
        "",
    ],
)
def test_wrong_usage_does_no_work(run, shoot, options):
    shoot("a.jpg")
    ended = run(f"predict a.jpg {options}")
    assert (ended.status, ended.out, list(contents("."))) == (2, "", ["a.jpg"])


def test_a_missing_extra_names_its_install_command(run, shoot, monkeypatch):
    shoot("a.jpg")
    for name in ["ray", *(name for name in sys.modules if name.startswith("ray."))]:
        monkeypatch.setitem(sys.modules, name, None)
    ended = run("predict a.jpg -o out --ray local")
    assert ended.status == 1
    assert ended.err.count("\n") == 1 and 'pip install "roomshape[ray]"' in ended.err


def test_a_rerun_redoes_only_what_changed(run, shoot, estimator):
    for name in ("in/a.jpg", "in/up/B.JPG"):
        shoot(name)
    assert run("predict in -o out").measured == ["B.JPG", "a.jpg"]
    first, written_ns = contents("out"), Path("out/up/B.svg").stat().st_mtime_ns
    Path("in/a.jpg").touch()
    assert "2 skipped" in run("predict in in/a.jpg -o out").err

    Path("out/a.svg").unlink()
    assert run("predict in -o out").measured == []
    assert Path("out/a.svg").read_bytes() == first["a.svg"]
    assert Path("out/up/B.svg").stat().st_mtime_ns == written_ns
    assert run("predict in -o out --units imperial").measured == []
    assert Path("out/a.svg").read_bytes() != first["a.svg"]

    shoot("in/a.jpg", 120)
    assert run("predict in -o out").measured == ["a.jpg"]
    assert len(run("predict in -o out --ceiling-height 3").measured) == 2
    assert Room.load("out/a.json").ceiling_height_m == pytest.approx(3)
    estimator.model_id = "another"
    assert len(run("predict in -o out --ceiling-height 3").measured) == 2


def test_moved_images_and_reformatted_results_are_still_done(run, shoot):
    shoot("in/a.jpg")
    run("predict in -o out --export json")
    Path("out/a.json").write_text(json.dumps(json.loads(Path("out/a.json").read_text()), indent=4))
    Path("in").rename("moved")
    assert run("predict moved -o out --export json").measured == []
    assert images_by_result("out") == {"a": "moved/a.jpg"}
    assert run("predict moved -o out --export json --camera-height 1").measured == ["a.jpg"]


@pytest.mark.parametrize("correct", [move_a_corner, correct_in_app])
def test_a_corrected_result_is_kept_and_drawn(run, shoot, correct):
    shoot("a.jpg")
    run("predict a.jpg -o out --export json")
    correct("out/a.json")
    corrected = Path("out/a.json").read_bytes()
    ended = run("predict a.jpg -o out --camera-height 1 --export json,svg")
    assert (ended.status, ended.measured, Path("out/a.json").read_bytes()) == (0, [], corrected)
    run("export out/a.json -o plan --export svg")
    assert Path("out/a.svg").read_bytes() == Path("plan/a.svg").read_bytes()
    run("predict a.jpg -o out --camera-height 1 --overwrite")
    assert height_m("out/a.json") == pytest.approx(1)


def test_a_correction_made_during_the_run_is_kept(run, shoot, estimator):
    shoot("a.jpg")
    run("predict a.jpg -o out --export json")
    estimator.meanwhile = lambda: correct_in_app("out/a.json")
    assert run("predict a.jpg -o out --camera-height 1").status == 1
    assert Room.load("out/a.json").corrected and not Path("out/a.svg").exists()


def test_a_new_picture_under_a_corrected_name_gets_its_own_result(run, shoot):
    shoot("a.jpg")
    run("predict a.jpg -o out --export json")
    correct_in_app("out/a.json")
    shoot("a.jpg", 120)
    assert [run("predict a.jpg -o out --export json").measured for _ in range(2)] == [["a.jpg"], []]
    assert sorted(map(height_m, Path("out").glob("*.json"))) == pytest.approx([1.2, 1.45])


def test_an_edit_with_a_typo_is_kept_and_a_cut_off_copy_is_mended(run, shoot):
    shoot("a.jpg")
    run("predict a.jpg -o out --export json")
    result = Path("out/a.json")
    whole = result.read_text()
    result.write_text(typo := whole.replace('"doors":', '"doors"'))
    ended = run("predict a.jpg -o out --export json")
    assert (ended.status, result.read_text()) == (1, typo) and "a.json" in ended.err
    result.write_text(whole[:500])
    assert (run("predict a.jpg -o out --export json").status, result.read_text()) == (0, whole)


def test_other_peoples_files_are_left_alone(run, shoot):
    shoot("in/a.jpg")
    shoot("in/b.jpg")
    Path("in/a.json").write_text('{"shapes": []}')
    Path("in/b.svg").write_text("<svg>a sketch</svg>")
    before = contents("in")
    ended = run("predict in -o in")
    assert ended.status == 1 and "b.svg" in ended.err
    assert before.items() <= contents("in").items()
    run("predict in -o in --overwrite")
    assert Path("in/a.json").read_bytes() == before["a.json"]
    assert Room.load("in/a-jpg.json").image.path.endswith("a.jpg")


def test_an_edited_export_is_kept(run, shoot):
    shoot("a.jpg")
    run("predict a.jpg -o out --export svg")
    Path("out/a.svg").write_text(edited := Path("out/a.svg").read_text() + "<!-- sofa -->")
    assert run("predict a.jpg -o out --export svg").status == 0
    assert run("predict a.jpg -o out --export svg --units imperial").status == 1
    assert Path("out/a.svg").read_text() == edited


@pytest.mark.parametrize("out", ["in", "in/out"])
def test_outputs_are_not_taken_as_inputs(run, shoot, out):
    shoot("in/a.jpg")
    Path("in/._a.jpg").write_bytes(b"resource fork")
    line = f"predict -o {out} --export overlay,mask,depth,obj"
    assert run(line, "in").status == 0
    first = contents("in")
    for inputs in (["in"], [str(p) for p in Path("in").rglob("[!.]*.??g") if p.suffix != ".svg"]):
        ended = run(line, *inputs)
        assert (ended.status, ended.measured, contents("in")) == (0, [], first)


def test_an_input_named_like_an_output_is_not_replaced(run, shoot):
    shoot("a.jpg")
    photo = shoot("a.overlay.jpg", 120).read_bytes()
    for _ in range(2):
        assert run("predict a.jpg a.overlay.jpg -o . --overwrite").measured == ["a.jpg", "a.overlay.jpg"]
    assert Path("a.overlay.jpg").read_bytes() == photo


@pytest.mark.parametrize("together", [True, False])
def test_inputs_sharing_a_stem_each_keep_a_result(run, shoot, together):
    names = ["x/a.jpg", "x/a.png", "y/a.jpg", "z/A.jpg", "w/y/a.jpg", "v/a-png.jpg"]
    for i, name in enumerate(names):
        shoot(name, 120 + i)
    for inputs in [names] if together else [[name] for name in names]:
        assert run("predict -o out --export json", *inputs).status == 0
    results = images_by_result("out")
    assert sorted(results.values()) == sorted(names) and results["a"] == "x/a.jpg"
    assert len({stem.lower() for stem in results}) == len(names)
    assert run("predict -o out --export json", *names[::-1]).measured == []
    shutil.rmtree("x")
    shoot("u/a.jpg", 160)
    run("predict u -o out --export json")
    assert results.items() < images_by_result("out").items()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_awkward_names(run, shoot):
    for name in ("in/" + "é" * 125 + ".jpg", "in/caf\udce9.jpg", "in/a\x1b[31m\n.jpg", "in/v1.2 [b].jpg"):
        shoot(name)
    Path("in/loop").symlink_to(".")
    ended = run("predict in -o out --export svg,csv")
    assert (ended.status, len(list(Path("out").rglob("*.svg")))) == (0, 4) and "\x1b" not in ended.out
    assert run("predict in -o out --export svg,csv").measured == []


def test_a_folder_gives_one_csv_and_one_pdf(run, shoot):
    for name in ("in/hall.jpg", "in/up/hall.jpg", "in/rooms.jpg"):
        shoot(name)
    run("predict in/hall.jpg -o out --export json")
    assert run("predict in -o out --export csv,pdf").status == 0
    [table], [_] = Path("out").rglob("*.csv"), Path("out").rglob("*.pdf")
    rows = list(csv.reader(table.read_text("utf-8-sig").splitlines()))
    assert [row[0] for row in rows[1:]] == ["hall.jpg", "rooms.jpg", "up/hall.jpg"]
    first = contents("out")
    run("predict in -o out --export csv,pdf")
    assert contents("out") == first


def test_one_tripod_gives_panoramas_one_height(run, shoot):
    shoot("in/a.jpg", 140)
    shoot("in/b.jpg", 150)
    shoot("in/photo.jpg", 110, (40, 30))
    line = "predict in -o out --same-tripod --export json"
    assert len(run(line).measured) == 3
    assert 1.41 < height_m("out/a.json") == height_m("out/b.json") < 1.49
    assert height_m("out/photo.json") == pytest.approx(1.1)
    assert "3 skipped" in run(line).err
    shoot("in/c.jpg", 150)
    assert run(line).measured == ["c.jpg"]
    run(line.replace("out", "fresh"))
    assert height_m("out/a.json") == height_m("out/c.json") == height_m("fresh/a.json")
    run("predict in -o out --export json")
    assert height_m("out/a.json") == pytest.approx(1.4)


@pytest.mark.parametrize("room_for", range(4))
def test_a_full_disk_leaves_whole_files_and_a_rerun_finishes(run, shoot, monkeypatch, room_for):
    shoot("in/a.jpg")
    shoot("in/b.jpg")
    line = "predict in --export json,svg -o"
    run(line, "clean")
    run(line, "out", "--camera-height", "1")
    old, new = contents("out"), contents("clean")
    writes, write_bytes = iter(range(100)), Path.write_bytes

    def filling(path, content):
        if next(writes) < room_for:
            return write_bytes(path, content)
        write_bytes(path, content[:99])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", filling)
        ended = run(line, "out")
    assert ended.status == 1 and ended.err.count("No space left") == 1
    assert all(data in (old[name], new[name]) for name, data in contents("out").items() if name[0] != ".")
    (killed := Path("out/.0.roomshape-partial")).touch()
    os.utime(killed, (0, 0))
    assert run(line, "out").status == 0
    assert {**contents("out"), ".roomshape-ledger": b""} == {**new, ".roomshape-ledger": b""}


def test_one_file_from_python(shoot, estimator, tmp_path):
    image, settings = shoot("a.jpg"), Settings(formats=("json",))
    outcomes = [predict_file(image, tmp_path, estimator, settings) for _ in range(2)]
    assert [outcome.status for outcome in outcomes] == ["done", "skipped"]
    assert outcomes[0].room.model_dump() == outcomes[1].room.model_dump()
