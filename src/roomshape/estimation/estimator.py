"""The class that users call."""

import os

import numpy as np

from roomshape.capture import Capture, ImageSource, Judgement, open_capture, refuse_outdoors
from roomshape.capture.canvas import Canvas, canvas_for, squashed
from roomshape.capture.decode import naming
from roomshape.estimation.assembly import room_from_evidence
from roomshape.estimation.contract import SCENES, squashed_window
from roomshape.estimation.evidence import Evidence
from roomshape.estimation.heights import Known
from roomshape.estimation.raw import raw_room_from_evidence
from roomshape.estimation.runtime import Network
from roomshape.estimation.second_look import both_looks, merged
from roomshape.geometry.sphere import Floats, Pixels
from roomshape.lengths import parse_length_m
from roomshape.room import Room

Length = float | str | None


class Estimator:
    """A loaded model. Keep one for many images; threads may share it.

    `model` is an ONNX file or a training run's folder, and by default the shipped weights. `device` is
    "auto", "cpu", "cuda" or "cuda:N". `threads` limits the cores that the network uses.
    """

    def __init__(
        self, model: str | os.PathLike[str] | None = None, device: str = "auto", threads: int | None = None
    ) -> None:
        self._network = Network(model, device.strip().lower(), threads)
        self.info = self._network.info

    @property
    def model_id(self) -> str:
        """A hash of the model file's content."""
        return self._network.content_hash

    def predict(
        self,
        source: ImageSource,
        *,
        camera_height: Length = None,
        ceiling_height: Length = None,
        fov: float | None = None,
        projection: str | None = None,
    ) -> Room:
        """The room in a path, bytes, PIL image or RGB array.

        Heights are metres or text such as "145cm". `fov` is in degrees across the image's width.
        """
        capture = self.capture(source, fov=fov, projection=projection)
        room = self.measure(capture, camera_height=camera_height, ceiling_height=ceiling_height)
        if capture.path is None and isinstance(source, bytes):
            room._source = source
        elif capture.path is None:
            room._source = source.copy() if hasattr(source, "copy") else capture.rgb
        return room

    def capture(
        self, source: ImageSource, *, fov: float | None = None, projection: str | None = None
    ) -> Capture:
        """The decoded image and its camera."""
        judge = self._judge if "camera" in self._network.outputs else None
        return open_capture(source, projection=projection, hfov_deg=fov, judge=judge)

    def measure(
        self,
        capture: Capture,
        *,
        camera_height: Length = None,
        ceiling_height: Length = None,
        evidence: Evidence | None = None,
    ) -> Room:
        """The fitted room. Passing the capture's `evidence` saves running the network again."""
        known = Known(*(None if h is None else parse_length_m(h) for h in (camera_height, ceiling_height)))
        evidence = evidence or self.evidence(capture)
        with naming(capture.path):
            room = room_from_evidence(evidence, capture.view, known, rgb=capture.rgb, image_path=capture.path)
        return self._signed(room, capture)

    def raw_room(self, capture: Capture, *, evidence: Evidence | None = None) -> Room:
        """The network's curves as polygons, with no walls fitted."""
        evidence = evidence or self.evidence(capture)
        with naming(capture.path):
            return self._signed(raw_room_from_evidence(evidence, capture.view, capture.path), capture)

    def evidence(self, capture: Capture) -> Evidence:
        canvas = canvas_for(capture.rgb, capture.view, self.info.canvas)
        with naming(capture.path):
            if capture.view.wraps and self.info.preset == "default":
                outputs = merged(self._network.run_batch(both_looks(canvas.rgb), canvas.grid.edges_rad))
            else:
                outputs = self._network.run(canvas.rgb, canvas.grid.edges_rad)
        if canvas.bend is not None:
            bent, canvas = canvas, canvas_for(capture.rgb, capture.view, "cut")
            outputs = {"curves_rad": _straightened(outputs["curves_rad"], bent, canvas)}
        evidence = Evidence.from_outputs(outputs, canvas, self.info.layout_types)
        if capture.view.wraps and evidence.scene is not None:
            refuse_outdoors(float(evidence.scene[SCENES.index("outdoors")]), capture.path)
        return evidence

    def _judge(self, rgb: Pixels) -> Judgement:
        outputs = self._network.run(squashed(rgb), squashed_window(rgb.shape[1], rgb.shape[0]))
        return Judgement.from_outputs(outputs["scene"], outputs["camera"])

    def _signed(self, room: Room, capture: Capture) -> Room:
        room.provenance |= {"model": self.model_id, "preset": self.info.preset}
        if capture.path is None:
            room._source = capture.rgb
        return room


def _straightened(curves_rad: Floats, bent: Canvas, level: Canvas) -> Floats:
    """Curves found on uLayout's approximate canvas, in the true angles of `level`'s columns."""
    drawn_rad = bent.grid.resized(curves_rad.shape[-1], 1).azimuths_rad
    straight = []
    for curve_rad in curves_rad.reshape(-1, len(drawn_rad)):
        azimuths_rad, elevations_rad = bent.true_angles(drawn_rad, curve_rad)
        order = np.argsort(azimuths_rad)
        straight.append(np.interp(level.grid.azimuths_rad, azimuths_rad[order], elevations_rad[order]))
    return np.reshape(straight, (*curves_rad.shape[:-1], -1))
