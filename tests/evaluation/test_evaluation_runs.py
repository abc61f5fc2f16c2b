import json
from pathlib import Path

import numpy as np
import pytest
from label_evidence import blank_canvas, label_outputs, write_model
from label_files import CORNERS, RATIO, corner_pixels, horizonnet_folder, matterport_record, write
from PIL import Image
from rooms import asymmetric_room

from roomshape.capture import Capture
from roomshape.cli import main
from roomshape.datasets import open_dataset
from roomshape.errors import RoomshapeError
from roomshape.evaluation import ModelPredictor, SavedPredictions, evaluate, tables
from roomshape.geometry.camera import View


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as exit:
        main(["evaluate", *map(str, arguments)])
    return exit.value.code, *capsys.readouterr()


def horizonnet_output(corners=CORNERS):
    return {"z0": 50, "z1": -50 / RATIO, "uv": (corner_pixels(corners) / [1024, 512]).tolist()}


def test_a_failed_image_counts_as_zero_in_every_row(tmp_path, room):
    def predict(source):
        if Path(source).stem == "b":
            raise RoomshapeError("not a room")
        return room

    report = evaluate(open_dataset(horizonnet_folder(tmp_path, "abcd")), predict, keep_worst=2)
    assert report.mean() == pytest.approx(0.75, abs=1e-4)
    assert report.mean(layout="oracle") == pytest.approx(0.75, abs=1e-4)
    assert report.mean("under_60") == 0.25
    assert report.failures == {"b": "not a room"}
    assert [worst.case.name for worst in report.worst] == ["b", "a"]
    summary = report.summary["fitted"]
    assert summary["layouts"]["enclosed"]["rmse_m"]["count"] == 3
    assert list(summary["groups"]) == ["6 corners"]
    assert summary["columns"] == {}  # These labels mark no doors, so none is a false alarm.


def test_confidence_is_ranked_against_iou(tmp_path, room):
    def predict(source):
        shrink = 0.6 + int(Path(source).stem) / 10
        layout = type(room.enclosed).from_corners(room.enclosed.corners * shrink)
        return room.edited(layouts={"enclosed": layout}, confidence=shrink**5)

    report = evaluate(open_dataset(horizonnet_folder(tmp_path, "0123")), predict)
    assert report.summary["fitted"]["confidence_rank_correlation"]["iou_2d"] == pytest.approx(1)


class CountingEstimator:
    """Draws the asymmetric room for whatever camera it is given, and counts network passes."""

    def __init__(self):
        self.passes, self.sources = 0, []

    def capture(self, source):
        self.sources.append(source)
        height, width = source.shape[:2]
        return Capture(
            source, View(width, height) if width == 2 * height else View(width, height, "perspective", 80)
        )

    def evidence(self, capture):
        self.passes += 1

    def measure(self, capture, evidence):
        return asymmetric_room(capture.view)

    raw_room = measure


def test_tilt_is_scored_with_one_pass_for_fitted_and_raw_and_one_for_the_oracle(tmp_path):
    estimator, dataset = CountingEstimator(), open_dataset(horizonnet_folder(tmp_path, "ab"))
    report = evaluate(dataset, ModelPredictor(estimator, raw=True, true_camera=True), tilt_deg=15)
    assert (report.variants, estimator.passes) == (["fitted", "raw", "true_camera", "true_camera_raw"], 4)
    assert report.mean() < 0.9
    assert report.mean(variant="true_camera") == pytest.approx(1, abs=1e-4)
    assert "with the true camera (an oracle)" in tables.as_text(report)


def test_views_reach_the_model_as_bare_pixels_and_count_when_the_image_is_lost(tmp_path):
    write(horizonnet_folder(tmp_path, "ab") / "img" / "b.jpg", "")
    estimator = CountingEstimator()
    report = evaluate(open_dataset(tmp_path), ModelPredictor(estimator, true_camera=True), views=2)
    assert [image.name for image in report.images] == ["a#0", "a#1", "b#0", "b#1"]
    assert list(report.failures) == ["b#0", "b#1"]
    assert [type(source) for source in estimator.sources] == [np.ndarray] * 2
    assert report.images[0].scores["true_camera"].camera["pitch_error_deg"] == 0
    assert report.images[0].scores["fitted"].camera["pitch_error_deg"] > 0


def test_our_horizonnets_and_lgt_nets_files_score_alike(tmp_path, room, capsys):
    room.save(tmp_path / "saved" / "img" / "a.json")
    write(tmp_path / "saved" / "b.json", horizonnet_output())
    write(tmp_path / "saved" / "c_pred.json", matterport_record())
    labels = horizonnet_folder(tmp_path / "labels", "abc")
    code, out, _ = run(capsys, labels, "--predictions", tmp_path / "saved", "--json")
    scores = [
        image["scores"]["saved"]["layouts"]["enclosed"]["iou_3d"] for image in json.loads(out)["images"]
    ]
    assert (code, scores) == (0, pytest.approx([1, 1, 1], abs=1e-4))


def test_missing_broken_and_rotated_predictions_are_named(tmp_path, capsys):
    for name, content in {"a.json": "[1", "b.json": horizonnet_output(), "b_VP.txt": "0 0 1"}.items():
        write(tmp_path / "saved" / name, content)
    labels = horizonnet_folder(tmp_path / "labels", "abc")
    code, out, err = run(capsys, labels, "--predictions", tmp_path / "saved")
    assert (code, "3 failed and count as 0" in out) == (1, True)
    for said in (
        "failed a: a.json is not valid JSON",
        "failed b: it was predicted on a rotated",
        "failed c:",
    ):
        assert said in err


def test_the_hard_subset_is_the_union_of_the_baselines_failures(tmp_path, capsys):
    for baseline, poor in (("one", "a"), ("two", "c")):
        for name in "abc":
            write(
                tmp_path / baseline / f"{name}.json",
                horizonnet_output(CORNERS * (0.7 if name == poor else 0.9)),
            )
    hard = ["--hard-from", tmp_path / "one", "--hard-from", tmp_path / "two"]
    labels = horizonnet_folder(tmp_path / "labels", "abc")
    _, out, _ = run(capsys, labels, "--predictions", tmp_path / "one", *hard, "--json")
    assert [image["name"] for image in json.loads(out)["images"]] == ["a", "c"]


def test_the_test_split_is_the_default_and_the_page_keeps_names_as_text(tmp_path, capsys):
    name, page = "<b onclick=x>", tmp_path / "report.html"
    horizonnet_folder(tmp_path / "labels" / "train", ["other"])
    horizonnet_folder(tmp_path / "labels" / "test", [name])
    write(tmp_path / "saved" / f"{name}.json", horizonnet_output(CORNERS / 2))
    arguments = [tmp_path / "labels", "--predictions", tmp_path / "saved", "--html", page]
    for _ in range(2):
        code, out, _ = run(capsys, *arguments)
        assert (code, "test split" in out, "25.00 [25.00, 25.00]" in out) == (0, True, True)
    html = page.read_text()
    assert name not in html
    assert "<b>25.0%</b> &lt;b onclick=x&gt;" in html
    assert html.count("<polygon") == 2
    page.write_text("mine")
    assert (run(capsys, *arguments)[0], page.read_text()) == (1, "mine")


def test_wrong_usage_and_labels_without_images(tmp_path, capsys):
    write(tmp_path / "label" / "a.json", matterport_record())
    assert run(capsys, tmp_path, "--predictions", tmp_path, "--raw")[0] == 2
    code, _, err = run(capsys, tmp_path)
    assert (code, "none of their images" in err) == (1, True)


def test_a_namesake_in_another_folder_is_not_taken_for_the_prediction(tmp_path, room):
    for name in ("labels/x/a", "labels/y/a", "saved/y/a"):
        room.save(tmp_path / f"{name}.json")
    labels = open_dataset(tmp_path / "labels")
    assert list(evaluate(labels, SavedPredictions(tmp_path / "saved", labels)).failures) == ["x/a"]
    with pytest.raises(RoomshapeError, match="no file is named after a label"):
        SavedPredictions(tmp_path / "saved", labels[:1])


def test_the_command_runs_a_model_on_fitted_walls_and_raw_curves(tmp_path, room, capsys):
    write_model(tmp_path / "model.onnx", label_outputs(room, blank_canvas(room.view)))
    rgb = np.random.default_rng(0).integers(256, size=(32, 64, 3), dtype=np.uint8)
    Image.fromarray(np.roll(rgb.repeat(16, 0).repeat(16, 1), 8, axis=1)).save(tmp_path / "a.png")
    asymmetric_room(image_path=tmp_path / "a.png").save(tmp_path / "a.json")
    code, out, err = run(capsys, tmp_path, "--model", tmp_path / "model.onnx", "--raw", "--json")
    summary = json.loads(out)["summary"]
    assert (code, err, list(summary)) == (0, "", ["fitted", "raw"])
    for variant in summary.values():
        assert min(row["iou_3d"]["mean"] for row in variant["layouts"].values()) > 0.93
        assert variant["columns"]["openings"]["f1"] > 0.9
    assert summary["fitted"]["columns"]["doors"]["f1"] > 0.85
