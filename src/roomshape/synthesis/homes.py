"""One seeded home, and pictures of it with their labels."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Pixels
from roomshape.room import Room
from roomshape.synthesis.assets import load_library
from roomshape.synthesis.building import build_scene
from roomshape.synthesis.develop import degrade, expose, stitch
from roomshape.synthesis.dice import Dice
from roomshape.synthesis.labels import label
from roomshape.synthesis.plan import Plan, make_plan
from roomshape.synthesis.render import render
from roomshape.synthesis.scene import Scene


@dataclass(frozen=True)
class Picture:
    rgb: Pixels
    surfaces: Pixels  # Indices into `contract.SURFACES`.
    room: Room


def random_photo_view(dice: Dice, pixels: int) -> View:
    """A hand-held camera: mostly a little downwards, now and then at the floor or the ceiling alone."""
    aspect = dice.pick({4 / 3: 5, 3 / 2: 2, 16 / 9: 1.5, 1: 0.4, 2: 0.3, 3 / 4: 4, 2 / 3: 1, 9 / 16: 0.7})
    hfov_deg = dice.uniform(55, 104) if dice.chance(0.85) else dice.uniform(38, 118)
    pitch_deg = dice.uniform(-27, 12) if dice.chance(0.7) else dice.around(-3, dice.choice([3, 22]), -45, 35)
    roll_deg = dice.gauss(0, dice.pick({0.7: 3, 2.5: 6, 7: 1}))
    width = round(math.sqrt(pixels * aspect))
    return View(width, round(width / aspect), "perspective", hfov_deg, pitch_deg, roll_deg)


@dataclass
class Home:
    """Its name is its seed. The plan does not depend on the assets, so labels are the same without them."""

    name: str
    assets: Path | None = None
    given_plan: Plan | None = None

    @cached_property
    def plan(self) -> Plan:
        return self.given_plan or make_plan(self.name)

    @cached_property
    def scene(self) -> Scene:
        return build_scene(self.plan, load_library(self.assets), self.name)

    @property
    def heading_rad(self) -> float:
        return Dice(f"heading {self.name}").uniform(0, math.tau)

    def forget_scene(self) -> None:
        vars(self).pop("scene", None)

    def label(self, view: View) -> Room:
        return label(self.plan, view, self.heading_rad)

    def panorama(self, view: View) -> Picture:
        dice = Dice(f"panorama {self.name}")
        radiance, surfaces = render(self.scene, view, self.plan.eye_m, self.heading_rad)
        rgb = degrade(stitch(expose(radiance, dice), dice), dice)
        return Picture(rgb, surfaces, self.label(view))

    def photo(self, pixels: int, shot: int = 0) -> Picture:
        """The label is still the whole room. Like a person, it tends to face away from the nearest wall."""
        dice = Dice(f"photo {shot} {self.name}")
        view = random_photo_view(dice, pixels)
        corners_m = self.plan.spaces[0].corners_m - self.plan.eye_m[:2]
        headings_rad = [dice.uniform(0, math.tau) for _ in range(dice.choice([1, 1, 3]))]
        heading_rad = headings_rad[polygons.cast(corners_m, -np.array(headings_rad))[0].argmax()]
        radiance, surfaces = render(self.scene, view, self.plan.eye_m, heading_rad)
        rgb = expose(radiance, dice)
        if dice.chance(0.3):
            rgb = np.asarray(cv2.GaussianBlur(rgb, (0, 0), dice.uniform(0.5, 1.1)))
        return Picture(degrade(rgb, dice), surfaces, label(self.plan, view, heading_rad))
