from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image
from rooms import asymmetric_room

from roomshape.capture import read_image
from roomshape.cli import main
from roomshape.estimation.scale import with_camera_height, with_ceiling_height
from roomshape.geometry.camera import View


class StandInEstimator:
    """Sees the asymmetric room everywhere, from a height in centimetres that the image's red gives."""

    model_id = "stand-in"
    info = SimpleNamespace(layout_types=("enclosed", "extended"))

    def __init__(self):
        self.measured = []
        self.meanwhile = lambda: None

    def capture(self, source, fov=None, projection=None):
        rgb = read_image(source)
        height, width = rgb.shape[:2]
        view = View(width, height) if width == 2 * height else View(width, height, "perspective", fov or 80)
        return SimpleNamespace(rgb=rgb, path=Path(source), view=view)

    def measure(self, capture, camera_height=None, ceiling_height=None):
        self.measured.append(capture.path.name)
        self.meanwhile()
        room = asymmetric_room(capture.view, capture.path)
        if ceiling_height:
            return with_ceiling_height(room, ceiling_height)
        if camera_height:
            return with_camera_height(room, camera_height)
        return with_camera_height(room, int(capture.rgb[0, 0, 0]) / 100, "estimated")


@dataclass
class Ended:
    status: int
    out: str
    err: str
    measured: list


@pytest.fixture
def estimator(monkeypatch):
    estimator = StandInEstimator()
    monkeypatch.setattr("roomshape.cli.predict.load_estimator", lambda *_: estimator)
    return estimator


@pytest.fixture
def run(estimator, capsys, monkeypatch, tmp_path):
    """The command, in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        estimator.measured = []
        with pytest.raises(SystemExit) as ended:
            main([*line.split(), *more])
        return Ended(ended.value.code or 0, *capsys.readouterr(), sorted(estimator.measured))

    return run


@pytest.fixture
def shoot(tmp_path):
    def shoot(name, height_cm=145, size=(64, 32)):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", size, (height_cm, 90, 60)).save(path, "PNG")
        return path

    return shoot
