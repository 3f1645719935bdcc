"""A weighted mix of arms, in which the seed alone decides the arm."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from poisson_tasks.draws import Draws
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import ArmSpec, arm_from_id

_RESOLUTION = 2**53


@dataclass(frozen=True)
class Mix:
    """`arms`, each drawn in proportion to its weight."""

    arms: tuple[ArmSpec, ...]
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        if not self.arms or len(self.arms) != len(self.weights):
            raise Refusal("a mix needs at least one arm, and a weight for each")
        if min(self.weights) <= 0 or not math.isfinite(sum(self.weights)):
            raise Refusal("each weight of a mix must be a number above 0")

    @classmethod
    def parse(cls, terms: Iterable[str], **options: Any) -> "Mix":
        """From terms such as "depth:d3=2" and "faults:f2", which weighs 1. `options` are `arm_from_id`'s."""
        parts = [term.partition("=") for term in terms]
        arms = tuple(arm_from_id(id, **options) for id, _, _ in parts)
        try:
            weights = tuple(float(weight) if equals else 1.0 for _, equals, weight in parts)
        except ValueError:
            raise Refusal("write a weight as a number after the arm, as in depth:d3=2") from None
        return cls(arms, weights)

    def arm_for(self, seed: int) -> ArmSpec:
        """The arm that `seed` gets."""
        bounds = list(accumulate(self.weights))
        point = Draws("", self.arms[0].split, seed).below("mix", _RESOLUTION) / _RESOLUTION * bounds[-1]
        return self.arms[min(bisect_right(bounds, point), len(bounds) - 1)]
