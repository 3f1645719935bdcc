"""A quick run of choices under one name. A task on this world makes some hundreds."""

from collections.abc import Container, Iterator, Sequence
from itertools import count
from typing import TypeVar

from poisson_tasks.draws import Draws

T = TypeVar("T")

_BATCH = 64


class Stream:
    """Choices drawn from `draws` under `name`. Each depends on how many came before it."""

    __slots__ = ("number",)

    def __init__(self, draws: Draws, name: str) -> None:
        #: Gives the next 64-bit number.
        self.number = _numbers(draws, name).__next__

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.number() % len(choices)]

    def other(self, choices: Sequence[T], besides: Container[T]) -> T:
        """One of `choices` that is not among `besides`, or any if all are."""
        start, size = self.number(), len(choices)
        if (choice := choices[start % size]) not in besides:
            return choice
        # A second draw keeps the neighbours of an excluded value from being the likelier.
        start = self.number()
        for place in range(start, start + size):
            if (later := choices[place % size]) not in besides:
                return later
        return choice

    def chance(self, percent: int) -> bool:
        return self.number() % 100 < percent

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self.number())


def _numbers(draws: Draws, name: str) -> Iterator[int]:
    for batch in count():
        yield from draws.numbers(f"{name}#{batch}", _BATCH)
