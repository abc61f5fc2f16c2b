import numpy as np
import pytest
from scipy.io import savemat

from roomshape.datasets import open_dataset
from roomshape.datasets.convert import write_dataset
from roomshape.evaluation.lsun_errors import regions
from roomshape.evaluation.scoring import score
from roomshape.geometry.camera import View
from roomshape.room import Layout, Room

VIEW = View(640, 480, "perspective", 75, -6, 1)
# The camera faces the corner at (0.6, 4), off centre.
CORNERS_M = np.array([[0.6, 4], [-5.4, -0.5], [-0.9, -6.5], [5.1, -2]])
TRUTH = Room.for_view(VIEW, {"enclosed": Layout.from_corners(CORNERS_M)}, ceiling_height_m=2.5)


@pytest.fixture
def folder(tmp_path):
    (ceiling,), (floor,) = TRUTH.enclosed.ceiling_px, TRUTH.enclosed.floor_px
    top, foot = VIEW.project(np.array([[0.6, 4, 0.9], [0.6, 4, -1.6]]))[0]
    points = np.array([top, ceiling[0], ceiling[-1], foot, floor[0], floor[-1]]) + 1
    rows = [("two", 5, points), ("floor", 4, points[[3, 4, 0, 5]]), ("walls", 10, points[[0, 3]])]
    fields = [(name, object) for name in ("image", "scene", "type", "point", "resolution")]
    records = np.array([(name, "bedroom", kind, xy, [480, 640]) for name, kind, xy in rows], fields)
    (tmp_path / "lsun" / "layout_seg").mkdir(parents=True)
    savemat(tmp_path / "lsun" / "validation.mat", {"validation": records})
    savemat(tmp_path / "lsun" / "layout_seg" / "two.mat", {"layout": 7 - regions(TRUTH, "enclosed")})
    return tmp_path / "lsun"


def test_the_camera_is_recovered_from_the_points(folder):
    dataset = open_dataset(folder, "val")
    assert (dataset.names, dataset.skipped[0].name) == (["floor", "two"], "walls")
    floor_only, room = (example.room for example in dataset)
    assert (floor_only.ceiling_height_m, floor_only.enclosed.ceiling_px) == (None, [])
    assert (room.camera.hfov_deg, room.camera.pitch_deg) == pytest.approx((75, -6), abs=1)
    assert room.ceiling_height_m == pytest.approx(2.5, abs=0.05)
    assert not room.enclosed.complete
    assert np.linalg.norm(room.enclosed.corners - [0.6, 4], axis=1).min() < 0.1


def test_the_true_room_scores_perfectly_also_after_conversion(folder, tmp_path):
    write_dataset(open_dataset(folder), tmp_path / "ours", "roomshape")
    for source in (folder, tmp_path / "ours"):
        metrics = score(TRUTH, open_dataset(source)[1].room).layouts["enclosed"]
        ious = [
            metrics[f"{surface}_iou{canvas}"] for surface in ("floor", "ceiling") for canvas in ("", "_90")
        ]
        assert min(ious) > 0.99
        assert max(metrics["lsun_pixel_error"], metrics["lsun_corner_error"]) < 0.002
