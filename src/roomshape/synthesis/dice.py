"""Seeded random choices."""

import math
import random
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class Dice(random.Random):
    """Seed with text such as "plan 7", so that each part of a scene has a stream of its own."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def spread(self, low: float, high: float) -> float:
        """Uniform in the logarithm: the natural spread of sizes and strengths."""
        return low * math.exp(self.random() * math.log(high / low))

    def around(self, mean: float, deviation: float, low: float, high: float) -> float:
        return min(max(self.gauss(mean, deviation), low), high)
