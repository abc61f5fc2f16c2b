"""The rendered test set. Its 500 plans are stored, so that changes to the generator do not move it."""

import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np

from roomshape.synthesis.homes import Home
from roomshape.synthesis.plan import Gap, Plan, Space

PLANS_PATH = Path(__file__).with_name("test-plans.json.gz")


def _space(gaps: list[list[list[Any]]], corners_m: list[list[float]], **fields: Any) -> Space:
    space = Space(corners_m=np.array(corners_m), **fields)
    for side, rows in zip(space.sides, gaps, strict=True):
        side.gaps = [Gap(*row) for row in rows]
    return space


def frozen_homes(assets: Path | None = None) -> list[Home]:
    """Their names, which seed the furnishing, begin with "test"; those of training homes never do."""
    homes = []
    for i, (spaces, eye_m, furnished) in enumerate(json.loads(gzip.decompress(PLANS_PATH.read_bytes()))):
        plan = Plan([_space(**space) for space in spaces], tuple(eye_m), furnished)
        homes.append(Home(f"test-{i:03d}", assets, plan))
    return homes
