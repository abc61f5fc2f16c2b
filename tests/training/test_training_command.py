import json
import os
import signal
import subprocess
import sys
import time

import pytest
import torch
from small_networks import PAPER, write_rooms

from roomshape.cli import main
from roomshape.errors import RoomshapeError
from roomshape.geometry.camera import View
from roomshape.training import fine_tuning, onnx_export
from roomshape.training.models import load_model
from roomshape.training.recipe import load_recipe, recipe_names

SMALL = [f"--set=network.{key}={json.dumps(value)}" for key, value in PAPER.items()]
SMALL += ["--set=workers=0", "--set=batch_size=2", "--set=accelerator=cpu"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name, view in (("panoramas", None), ("photos", View(96, 96, "perspective", 100))):
        write_rooms(folder / name / "train", 4, view)
        write_rooms(folder / name / "val", 3, view)
    return folder


@pytest.fixture
def train(capsys, monkeypatch):
    """Runs the command without the export, which is slow and has tests of its own."""
    monkeypatch.setattr(onnx_export, "export_onnx", lambda _, path: path.touch())

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(["train", *map(str, arguments)])
        return ending.value.code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("name", [name for name in recipe_names() if name != "default"])
def test_the_papers_recipes_hold_their_optimiser_settings(name):
    recipe = load_recipe(name)
    assert recipe.seed == {"bi-layout": 123, "ulayout": 594277}[recipe.preset] and name.startswith(
        recipe.preset
    )
    for stage in recipe.stages:
        assert (stage.optimizer, stage.learning_rate, stage.schedule, stage.clip_norm) == (
            "adam",
            1e-4,
            "constant",
            None,
        )
        assert stage.augment.limit_stretch == (recipe.preset == "ulayout")


def test_settings_change_as_a_shell_passes_them():
    changes = [
        "network.layout_types=[a, b,c]",
        "network.fusion = film",
        "steps=9",
        "zind.epochs=2",
        "augment.yaw=false",
    ]
    recipe = load_recipe("bi-layout-zind-all-then-matterport", changes)
    assert recipe.network == {"layout_types": ["a", "b", "c"], "fusion": "film"}
    assert [(s.steps, s.epochs, s.augment.yaw) for s in recipe.stages] == [(None, 2, False), (9, None, False)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bi-layuot"], "not a folder, a file or a recipe (bi-layout"),
        (["ulayout-d", "--data", "lsun=x"], "needs --data matterport=FOLDER"),
        (["ulayout-d", "--data", "x"], "reads matterport, lsun"),
        (["ulayout-d", "--set", "epohcs=3"], "epohcs: no such setting"),
        (["ulayout-d", "--set", "epochs.x=3"], "no such setting"),
        (["ulayout-d", "--set", "epochs"], "KEY=VALUE"),
        (["ulayout-d", "--set", "network.width=100"], "must divide"),
        (["ulayout-d", "--set", "network.fusion=add"], "fusion: no such setting"),
        ([__file__], "not a TOML recipe"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(train, tmp_path, arguments, message):
    code, output = train(*arguments, "-o", tmp_path / "run")
    assert code == 1 and message in output and output.count("\n") == 1
    assert not (tmp_path / "run").exists()


def test_a_layout_type_without_labels_is_not_left_untrained(train, tmp_path):
    write_rooms(tmp_path / "train", 1, types=["enclosed"])
    write_rooms(tmp_path / "val", 1)
    code, output = train("bi-layout-matterport", "--data", tmp_path, "-o", tmp_path / "run", *SMALL)
    assert code == 1 and "no 'extended' labels" in output


def test_stages_follow_each_other_and_a_finished_run_is_protected(train, data, tmp_path):
    folders = f"--data=matterport={data / 'panoramas'}", f"--data=LSUN={data / 'photos'}"
    command = "ulayout-c", *folders, "-o", tmp_path, *SMALL
    code, output = train(*command, "--set=epochs=1")
    assert code == 0 and "panoramas: validation IoU" in output and "photos: validation IoU" in output
    first, second = (load_model(tmp_path / stage).network for stage in ("panoramas", "photos"))
    torch.testing.assert_close(
        first.panorama_compression.state_dict(), second.panorama_compression.state_dict()
    )
    assert not torch.equal(first.head.weight, second.head.weight)
    assert train(*command, "--set=epochs=1", "--set=workers=1")[1].count("already done") == 2
    assert "trained with other epochs" in train(*command, "--set=epochs=2")[1]
    assert "holds another model" in train("ulayout-d", *command[1:])[1]
    assert torch.equal(load_model(tmp_path).network.head.weight, second.head.weight)


@pytest.mark.skipif(os.name != "posix", reason="kills a process group")
def test_two_processes_train_together_and_resume_after_a_kill(data, tmp_path):
    script = tmp_path / "main.py"
    script.write_text(
        "import os, sys, torch\n"
        "from roomshape.cli import main\n"
        "from roomshape.training import loop, run\n"
        "run._publish = lambda *_: None\n"
        "def save(stage):\n"
        f"    torch.save(list(stage.parameters()), {str(tmp_path / 'rank')!r} + str(stage.global_rank))\n"
        "loop._Stage.on_train_end = save\n"
        "main()\n"
    )
    command = [
        sys.executable,
        script,
        "train",
        "bi-layout-zind-all",
        "--data",
        data / "panoramas",
        "-o",
        tmp_path,
    ]
    command += [
        *SMALL,
        "--set=devices=2",
        "--set=steps=12",
        "--set=validate_every_steps=6",
        "--set=checkpoint_minutes=0",
    ]
    options = {"env": os.environ | {"OMP_NUM_THREADS": "1"}, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **options) as killed:
        while not (tmp_path / "zind" / "last.ckpt").exists():
            assert killed.poll() is None, killed.stderr.read()
            time.sleep(0.02)
        os.killpg(killed.pid, signal.SIGKILL)
    assert not (tmp_path / "rank0").exists()
    resumed = subprocess.run(command, timeout=600, **options)
    assert resumed.returncode == 0, resumed.stderr
    assert (
        resumed.stderr.count("resuming") == resumed.stderr.count("12/12") == 1
        and " 1/12" not in resumed.stderr
    )
    torch.testing.assert_close(*(torch.load(tmp_path / f"rank{rank}") for rank in (0, 1)), rtol=0, atol=0)
    assert load_model(tmp_path / "zind").info.preset == "bi-layout"


def test_the_held_out_part_is_apart_and_bad_labels_are_counted(tmp_path, data, capsys):
    write_rooms(tmp_path, 7)
    (tmp_path / "room 0.png").unlink()
    (tmp_path / "room 1.json").write_text("{")
    for asked, count in ((None, 1), (0.4, 2), (3, 3), (0, 0)):
        train, held = fine_tuning.split(tmp_path, None, asked, ["enclosed"])
        assert len(held) == count and sorted(train.names + held.names) == [f"room {i}" for i in range(2, 7)]
    assert "5 labelled images, 2 skipped" in capsys.readouterr().err
    with pytest.raises(RoomshapeError, match="leaves none"):
        fine_tuning.split(tmp_path, None, 5, ["enclosed"])
    assert list(map(len, fine_tuning.split(data / "photos", None, None, ["enclosed"]))) == [4, 3]


def test_a_stage_can_end_between_its_first_and_last_weights(train, data, tmp_path):
    command = "ulayout-a", "--data", data / "panoramas", *SMALL, "--set=steps=1"
    train(*command, "-o", tmp_path / "start")
    train(*command, "-o", tmp_path / "mixed", "--from", tmp_path / "start", "--set=start_share=0.75")
    paths = "start", "mixed/panoramas/last.ckpt", "mixed"
    start, trained, mixed = (load_model(tmp_path / path).network.head.weight for path in paths)
    assert not torch.equal(start, trained)
    torch.testing.assert_close(mixed - start, (trained - start) / 4, atol=1e-7, rtol=0)
