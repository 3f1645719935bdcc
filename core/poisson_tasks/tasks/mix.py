"""A weighted mix of arms, in which the seed alone decides the arm."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, Final

import msgspec

from poisson_tasks.bundle import Bundle
from poisson_tasks.draws import Draws
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import ArmSpec, arm_from_id, arm_id
from poisson_tasks.tasks.source import TaskSource, checked_seed

#: The term that stands for the whole of the recommended mix.
RECOMMENDED: Final = "recommended"
_RESOLUTION = 2**53


class Recommendation(msgspec.Struct, frozen=True):
    """What is recommended for training: a world, and a weight for each arm's id."""

    world: str
    arms: dict[str, float]


@cache
def recommendation() -> Recommendation:
    return msgspec.toml.decode(Path(__file__).with_name("recommended.toml").read_bytes(), type=Recommendation)


@dataclass(frozen=True)
class Mix:
    """`arms`, each drawn in proportion to its weight. One that weighs 0 is never drawn."""

    arms: tuple[ArmSpec, ...]
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        if not self.arms or len(self.arms) != len(self.weights):
            raise Refusal("a mix needs at least one arm, and a weight for each")
        if min(self.weights) < 0 or not 0 < sum(self.weights) < math.inf:
            raise Refusal("each weight of a mix is a number from 0 up, and at least one is above 0")

    @classmethod
    def parse(cls, terms: Iterable[str], **options: Any) -> "Mix":
        """From terms such as "depth:d3=2" and "faults:f2", which weighs 1. `options` are `arm_from_id`'s.

        The term "recommended" stands for that mix's arms, which share its weight.
        """
        weighted = [pair for term in terms for pair in _weighted(term)]
        return cls(tuple(arm_from_id(id, **options) for id, _ in weighted), tuple(w for _, w in weighted))

    @classmethod
    def recommended(cls, split: str = "train", **options: Any) -> "Mix":
        """The mix to train on, which varies dials and levels, and which no script solves unread."""
        return cls.parse([RECOMMENDED], split=split, **options)

    @property
    def terms(self) -> list[str]:
        """What `parse` makes this mix from."""
        return [f"{arm_id(arm)}={weight:.12g}" for arm, weight in zip(self.arms, self.weights, strict=True)]

    def arm_for(self, seed: int) -> ArmSpec:
        """The arm that `seed` gets."""
        return self.arms[drawn_place(self.weights, Draws("", self.arms[0].split, checked_seed(seed)), "mix")]

    def task(self, seed: int) -> Bundle:
        """The task of `seed`, in the first world that can carry every arm."""
        return self._source.generate(self.arm_for(seed), seed)

    @cached_property
    def _source(self) -> TaskSource:
        return TaskSource().for_arms(self.arms)


def drawn_place(weights: Sequence[float], draws: Draws, name: str) -> int:
    """A place in `weights`, drawn in proportion to them."""
    bounds = list(accumulate(weights))
    point = draws.below(name, _RESOLUTION) / _RESOLUTION * bounds[-1]
    return min(bisect_right(bounds, point), bounds.index(bounds[-1]))


def _weighted(term: str) -> list[tuple[str, float]]:
    id, equals, number = term.partition("=")
    try:
        weight = float(number) if equals else 1.0
    except ValueError:
        raise Refusal("write a weight as a number after the arm, as in depth:d3=2") from None
    if id.strip() != RECOMMENDED:
        return [(id, weight)]
    arms = recommendation().arms
    return [(id, weight * share / sum(arms.values())) for id, share in arms.items()]
