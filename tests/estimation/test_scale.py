import numpy as np
import pytest
from label_evidence import label_evidence
from rooms import asymmetric_room

from roomshape.errors import RoomshapeError
from roomshape.estimation import scale
from roomshape.estimation.assembly import room_from_evidence
from roomshape.estimation.heights import Known
from roomshape.geometry.camera import View
from roomshape.room import Room


@pytest.mark.parametrize(
    ("rescale", "source"),
    [
        (lambda room: scale.with_camera_height(room, 2.9), "given"),
        (lambda room: scale.with_ceiling_height(room, 5.2), "ceiling"),
        (lambda room: scale.with_wall_length(room, 0, 9.0), "wall"),
    ],
)
def test_one_measurement_scales_everything_but_the_picture(room, rescale, source):
    doubled = rescale(room)
    assert doubled.camera.height_source == source
    assert doubled.extended.corners == pytest.approx(2 * room.extended.corners)
    assert (doubled.ceiling_height_m, doubled.doors[0].top_m) == pytest.approx((5.2, 4.1))
    assert np.vstack(doubled.enclosed.floor_px) == pytest.approx(np.vstack(room.enclosed.floor_px), abs=0.011)


def test_measurements_that_cannot_set_the_scale_are_refused(room):
    unseen = [wall.kind for wall in room.extended.walls].index("unseen")
    for message, attempt in {
        "walls 1 to 6": lambda: scale.with_wall_length(room, 6, 3.0),
        "no wall 0": lambda: scale.with_wall_length(room, -1, 3.0),
        "edge of the view": lambda: scale.with_wall_length(room, unseen, 3.0, "extended"),
        "no ceiling": lambda: scale.with_ceiling_height(room.edited(ceiling_height_m=None), 2.5),
        "check its unit": lambda: Known(camera_m=145),
        "camera height of nan": lambda: scale.with_camera_height(room, float("nan")),
        "not both": lambda: Known(1.5, 2.5),
        "no rooms": lambda: scale.pooled_camera_height([]),
    }.items():
        with pytest.raises(RoomshapeError, match=message):
            attempt()


def test_doors_and_ceiling_find_a_low_camera(room):
    low = room.edited(camera=room.camera.model_copy(update={"height_m": 1.1}))
    found = room_from_evidence(label_evidence(low), low.view)
    assert found.camera.height_source == "estimated"
    assert found.camera.height_m == pytest.approx(1.1, rel=0.06)
    tolerance = scale.relative_tolerance(found)
    assert scale.relative_tolerance(Room.model_validate_json(found.to_json())) == tolerance
    assert scale.relative_tolerance(scale.with_camera_height(found, 1.1)) < tolerance
    assert tolerance < scale.relative_tolerance(scale.with_camera_height(found, 1.6, "assumed"))


def test_a_ceiling_alone_scales_by_its_distance_from_the_camera():
    view = View(800, 600, "perspective", 70, 25)
    evidence = label_evidence(asymmetric_room(view))
    assumed = room_from_evidence(evidence, view)
    for rescaled, known in [
        (scale.with_camera_height(assumed, 1.2), Known(camera_m=1.2)),
        (scale.with_ceiling_height(assumed, 3.0), Known(ceiling_m=3.0)),
    ]:
        direct = room_from_evidence(evidence, view, known)
        assert rescaled.camera == direct.camera
        assert rescaled.ceiling_height_m == pytest.approx(direct.ceiling_height_m)
        assert rescaled.enclosed.corners.max() == pytest.approx(direct.enclosed.corners.max(), rel=0.01)


def test_pooling_shrugs_off_an_outlier_and_obeys_a_measurement(room):
    rooms = [scale.with_camera_height(room, h, "estimated") for h in (1.38, 1.4, 1.42, 1.41, 2.6)]
    assert scale.pooled_camera_height(iter(rooms)) == pytest.approx(1.4, abs=0.05)
    assert scale.pooled_camera_height([*rooms, room]) == pytest.approx(1.45)
