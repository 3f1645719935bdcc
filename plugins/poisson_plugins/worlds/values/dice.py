"""A run of choices under one name, for a value that takes an unknown number of them."""

from collections.abc import Sequence
from typing import TypeVar

from poisson_tasks.draws import Draws

T = TypeVar("T")

_BATCH = 16
_WORD = 2**64


class Dice:
    """Choices drawn from `draws` under `name`."""

    __slots__ = ("_batches", "_draws", "_left", "_name", "odds")

    def __init__(self, draws: Draws, name: str) -> None:
        self._draws, self._name, self._batches = draws, name, 0
        self._left: list[int] = []
        #: One in how many guesses would get all the choices made since this was last set to 1.
        self.odds = 1.0

    def below(self, limit: int) -> int:
        """A number from 0 to `limit - 1`."""
        if not self._left:
            self._left = list(self._draws.numbers(self._next_name(), _BATCH))
        self.odds *= limit if limit < _WORD else _WORD
        return self._left.pop() % limit

    def between(self, low: int, high: int) -> int:
        """A number from `low` to `high`."""
        return low + self.below(high - low + 1)

    def code(self, digits: int) -> str:
        """From 2 to 18 digits that never come up in the other split."""
        self.odds *= 4.5 * 10 ** (digits - 1)
        return self._draws.code(self._next_name(), digits)

    def pick(self, choices: Sequence[T]) -> T:
        """One of `choices`."""
        return choices[self.below(len(choices))]

    def sample(self, choices: Sequence[T], count: int) -> list[T]:
        """`count` of `choices` without repeats, or all of them if there are fewer."""
        left = list(choices)
        return [left.pop(self.below(len(left))) for _ in range(min(count, len(left)))]

    def _next_name(self) -> str:
        self._batches += 1
        return f"{self._name}#{self._batches}"
