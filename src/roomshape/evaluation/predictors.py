"""Where an evaluation's predictions come from."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from roomshape.capture import Capture, read_image
from roomshape.errors import RoomshapeError
from roomshape.evaluation.cases import Case
from roomshape.room import Room

if TYPE_CHECKING:
    from roomshape.estimation.estimator import Estimator

Outcome = Room | RoomshapeError
ORACLE_SIDE_PX = 2048


def attempt(predict: Callable[[], Room]) -> Outcome:
    try:
        return predict()
    except RoomshapeError as error:
        return error


class Predictor(ABC):
    @abstractmethod
    def outcomes(self, case: Case) -> dict[str, Outcome]:
        """By variant, the main one first. Only a variant named as an oracle may read `case.label`."""


@dataclass(frozen=True)
class FunctionPredictor(Predictor):
    predict: Callable[[Any], Room]

    def outcomes(self, case: Case) -> dict[str, Outcome]:
        return {"fitted": attempt(lambda: self.predict(case.source))}


@dataclass(frozen=True)
class ModelPredictor(Predictor):
    """Fitted walls, and from the same pass the raw curves. The true-camera oracle takes a second pass."""

    estimator: "Estimator"
    raw: bool = False
    true_camera: bool = False

    def outcomes(self, case: Case) -> dict[str, Outcome]:
        outcomes = self._read(lambda: self.estimator.capture(case.source))
        if self.true_camera:
            oracle = self._read(lambda: _with_true_camera(case))
            names = {"fitted": "true_camera", "raw": "true_camera_raw"}
            outcomes |= {names[variant]: outcome for variant, outcome in oracle.items()}
        return outcomes

    def _read(self, open_capture: Callable[[], Capture]) -> dict[str, Outcome]:
        readers = {"fitted": self.estimator.measure} | ({"raw": self.estimator.raw_room} if self.raw else {})
        try:
            capture = open_capture()
            evidence = self.estimator.evidence(capture)
        except RoomshapeError as error:
            return dict.fromkeys(readers, error)
        return {name: attempt(partial(read, capture, evidence=evidence)) for name, read in readers.items()}


def _with_true_camera(case: Case) -> Capture:
    return Capture(read_image(case.source, ORACLE_SIDE_PX), case.label.view)
