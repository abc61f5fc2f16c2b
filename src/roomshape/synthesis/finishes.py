"""The colours and materials of one home."""

import colorsys
import math
from functools import cached_property

from roomshape.synthesis.dice import Dice
from roomshape.synthesis.scene import Scene, Triple


def _linear(hue: float, saturation: float, value: float) -> Triple:
    red, green, blue = colorsys.hsv_to_rgb(hue % 1, saturation, value)
    return red**2.2, green**2.2, blue**2.2


def dimmed(colour: Triple, factor: float) -> Triple:
    return colour[0] * factor, colour[1] * factor, colour[2] * factor


class Finishes:
    """Properties stay the same throughout a home; methods draw afresh."""

    def __init__(self, scene: Scene, dice: Dice) -> None:
        self.scene, self.dice = scene, dice
        self.accent_hue = dice.choice([dice.gauss(0.03, 0.04), dice.gauss(0.58, 0.05), dice.random()])

    def pale(self) -> Triple:
        dice = self.dice
        hue = dice.gauss(0.11, 0.025) if dice.chance(0.87) else dice.random()
        return _linear(hue, dice.spread(0.03, 0.36), dice.uniform(0.74, 0.95))

    def white(self) -> Triple:
        return _linear(self.dice.gauss(0.11, 0.03), self.dice.uniform(0, 0.08), self.dice.uniform(0.85, 0.96))

    def colour(self, saturation: float = 1.0) -> Triple:
        dice = self.dice
        hue = dice.pick({dice.gauss(self.accent_hue, 0.03): 5, dice.gauss(0.09, 0.03): 5, dice.random(): 1})
        return _linear(hue, dice.uniform(0.05, 0.8) * saturation, dice.uniform(0.2, 0.85))

    def plain(self, colour: Triple, gloss: float = 0.0, glow: float = 0.0) -> int:
        return self.scene.material(colour, gloss=gloss, glow=glow)

    def textured(
        self,
        use: str,
        tile_m: float | None,
        colour: Triple | None = None,
        contrast: float = 1.0,
        gloss: float = 0.0,
        glow: float = 0.0,
        turn_rad: float = 0.0,
    ) -> int:
        texture = self.dice.choice(self.scene.library.texture_uses[use])
        colour = colour or dimmed(self.scene.library.mean_colour(texture), self.dice.spread(0.6, 1.15))
        tile = (tile_m, tile_m) if tile_m else None
        return self.scene.material(
            colour, texture, contrast=contrast, tile_m=tile, gloss=gloss, glow=glow, turn_rad=turn_rad
        )

    def shaded(self, material: int) -> int:
        """A shade darker. It stands in for mouldings, whose shadows are finer than the light's grid."""
        row = self.scene.materials[material]
        self.scene.materials.append(
            (*dimmed((row[0], row[1], row[2]), self.dice.uniform(0.6, 0.88)), *row[3:])
        )
        return len(self.scene.materials) - 1

    def timber_colour(self) -> Triple:
        value = self.dice.uniform(0.17, 0.8)
        return _linear(self.dice.gauss(0.04 + 0.05 * value, 0.01), self.dice.uniform(0.35, 0.78), value)

    def new_wood(self) -> int:
        colour, gloss = self.timber_colour(), self.dice.choice([0, 0.2, 0.45])
        return self.textured("wood", self.dice.spread(0.6, 1.6), colour, 0.8, gloss, turn_rad=math.pi / 2)

    def wall(self, feature: bool = False) -> int:
        dice = self.dice
        kinds = {
            "pale": 12 if feature else 64,
            "colour": 11,
            "paper": 10,
            "plaster": 6,
            "boards": 4,
            "brick": 3,
        }
        kind = dice.pick({**kinds, "tiles": 1, "stone": 1})
        if kind in ("pale", "colour"):
            colour = self.pale() if kind == "pale" else self.colour(0.8)
            return self.textured("plaster", dice.spread(1, 4), colour, dice.uniform(0, 0.25))
        if kind == "paper":
            colour = self.pale() if dice.chance(0.65) else self.colour()
            return self.textured("print", dice.spread(0.4, 1.2), colour, dice.spread(0.08, 0.7))
        colour_or_own = self.pale() if dice.chance(0.9 if kind == "plaster" else 0.3) else None
        return self.textured(kind, dice.spread(1, 2.5), colour_or_own, dice.uniform(0.4, 1))

    def floor(self) -> int:
        dice = self.dice
        kind = dice.pick({"boards": 36, "carpet": 27, "tiles": 24, "stone": 5, "print": 5, "plaster": 3})
        turn_rad = dice.pick({0: 4.5, math.pi / 2: 4.5, math.pi / 4: 1.3})
        if kind in ("carpet", "print"):
            colour = dimmed(self.pale(), dice.uniform(0.3, 0.8)) if dice.chance(0.55) else self.colour(0.8)
            return self.textured(kind, dice.spread(0.4, 1.4), dimmed(colour, 0.7), dice.spread(0.15, 0.9))
        own = self.timber_colour() if kind == "boards" else dimmed(self.pale(), dice.uniform(0.5, 1))
        gloss = dice.spread(0.12, 1.1) * dice.chance(0.75)
        tint = own if dice.chance(0.65) else None
        return self.textured(
            kind, dice.spread(1.1, 2.6), tint, dice.uniform(0.25, 1), gloss, turn_rad=turn_rad
        )

    def cloth(self, glow: float = 0.0) -> int:
        dice = self.dice
        colour = self.pale() if dice.chance(0.3) else self.colour()
        if dice.chance(0.4):
            tint, use = colour if dice.chance(0.6) else None, dice.pick({"print": 4, "picture": 1})
            return self.textured(use, dice.spread(0.2, 1.1), tint, dice.uniform(0.4, 1), glow=glow)
        return self.textured("fabric", dice.spread(0.3, 1), colour, dice.uniform(0.2, 0.9), glow=glow)

    def picture(self) -> int:
        return self.textured("picture", None, glow=0.0)

    def anything(self) -> int:
        if self.dice.chance(0.3):
            return self.textured("picture", self.dice.spread(0.15, 0.6))
        return self.plain(
            self.white() if self.dice.chance(0.3) else self.colour(), self.dice.choice([0, 0.5])
        )

    def carcass(self) -> int:
        """What a cupboard or table is made of: mostly the home's own wood."""
        return (
            self.wood if self.dice.chance(0.7) else self.dice.choice([self.new_wood(), self.paint, self.dark])
        )

    @cached_property
    def wood(self) -> int:
        return (
            self.new_wood()
            if self.dice.chance(0.86)
            else self.dice.choice([self.paint, self.paint, self.dark])
        )

    @cached_property
    def paint(self) -> int:
        return self.plain(self.white())

    @cached_property
    def dark(self) -> int:
        return self.plain(dimmed((1, 1, 1), self.dice.spread(0.008, 0.04)), gloss=0.3)

    @cached_property
    def metal(self) -> int:
        return self.plain(self.dice.choice([(0.35, 0.35, 0.36), (0.4, 0.27, 0.08), (0.03, 0.03, 0.03)]), 0.8)

    @cached_property
    def trim(self) -> int:
        return self.paint if self.dice.chance(0.58) else self.wood

    @cached_property
    def units(self) -> int:
        """A kitchen's or bathroom's cupboards."""
        return self.dice.pick({self.wood: 4, self.paint: 4, self.plain(self.colour(0.7), 0.4): 1.5})

    @cached_property
    def worktop(self) -> int:
        return self.dice.choice([self.textured("stone", 1, gloss=0.5), self.paint, self.dark, self.wood])

    @cached_property
    def splashback(self) -> int:
        return self.textured("tiles", self.dice.spread(0.5, 1.5), gloss=0.3)

    @cached_property
    def upholstery(self) -> int:
        return self.cloth()

    @cached_property
    def drapes(self) -> int:
        return self.cloth(glow=self.dice.uniform(0.05, 0.8) * self.dice.chance(0.3))

    @cached_property
    def daylight(self) -> Triple:
        warmth = self.dice.gauss(-0.12, 0.12)
        strength = self.dice.spread(1.2, 9) if self.dice.chance(0.92) else self.dice.spread(0.03, 0.5)
        return dimmed((1 + warmth, 1, 1 - 1.4 * warmth), strength)

    @cached_property
    def lamplight(self) -> Triple:
        warmth = self.dice.uniform(0, 1)
        return 1 + 0.25 * warmth, 1 - 0.12 * warmth, 1 - 0.6 * warmth

    @cached_property
    def lamps_on(self) -> bool:
        return self.dice.chance(0.78) or self.daylight[1] < 1

    @cached_property
    def shade(self) -> int:
        return self.plain(self.lamplight, glow=self.dice.spread(1, 5)) if self.lamps_on else self.paint
