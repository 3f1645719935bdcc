"""Randomness addressed by name.

A draw is a hash of the salt, the split, the seed and a name, and never of the arm, the level or the
order of use. So two arms agree on all that a dial did not touch. Whatever comes as a list begins
the same however long it is, which makes each level a superset of the one below.
"""

import struct
from collections.abc import Sequence
from functools import lru_cache
from hashlib import shake_128
from typing import TypeVar

from poisson_tasks.jsontext import encode

__all__ = ["Draws"]

T = TypeVar("T")

SPLITS = ("eval", "train")


class Draws:
    """The randomness of one task, addressed by name. `split` is the task's."""

    __slots__ = ("_key", "_parity", "_salt", "_seed", "split")

    def __init__(self, salt: str, split: str, seed: int) -> None:
        self._salt, self.split, self._seed = salt, split, seed
        self._key = encode((salt, split, seed))
        self._parity = SPLITS.index(split)

    @property
    def seed(self) -> int:
        """The task's seed."""
        return self._seed

    def numbers(self, name: str, count: int) -> tuple[int, ...]:
        """`count` independent 64-bit numbers."""
        return struct.unpack(f"<{count}Q", shake_128(self._key + name.encode()).digest(8 * count))

    def below(self, name: str, limit: int) -> int:
        """A number from 0 to `limit - 1`."""
        return int.from_bytes(shake_128(self._key + name.encode()).digest(16)) % limit

    def pick(self, name: str, choices: Sequence[T]) -> T:
        """One of `choices`."""
        return choices[self.below(name, len(choices))]

    def deal(self, name: str, count: int) -> int:
        """A number from 0 to `count - 1`. Any `count` seeds in a row get each number once."""
        return _deck(self._salt, self.split, name, count)[self._seed % count]

    def deal_job(self, jobs: Sequence[str]) -> tuple[str, int, "Draws"]:
        """One of `jobs`, how many times the seeds from 1 have come to it, and the draws for that round of it.

        Any `len(jobs)` seeds in a row get each job once. A round's draws do not depend on the other jobs.
        """
        rounds, place = divmod(self._seed - 1, len(jobs))
        job = _job_deck(self._salt, self.split, tuple(jobs))[place]
        return job, rounds + 1, Draws(f"{self._salt}\0{job}", self.split, rounds + 1)

    def sample(self, name: str, choices: Sequence[T], count: int) -> list[T]:
        """`count` of `choices` without repeats, or all of them if there are fewer."""
        pool = list(choices)
        size = len(pool)
        for place, number in enumerate(self.numbers(name, min(count, size))):
            other = place + number % (size - place)
            pool[place], pool[other] = pool[other], pool[place]
        return pool[:count]

    def ranked(self, name: str, items: Sequence[T]) -> list[T]:
        """`items` shuffled so that adding to their end keeps the order of those before."""
        ranks = self.numbers(name, len(items))
        return [items[place] for place in sorted(range(len(items)), key=ranks.__getitem__)]

    def codes(self, name: str, count: int, digits: int, prefix: str = "") -> list[str]:
        """`count` distinct codes of up to 18 digits. No code of one split occurs in the other."""
        lowest = 10 ** (digits - 1)
        span, first = 9 * lowest // 2, lowest + self._parity
        if count > span // 2:
            raise ValueError(f"{digits} digits are too few for {count} codes")
        drawn = count
        while len(found := {number % span: None for number in self.numbers(name, drawn)}) < count:
            drawn += count - len(found)
        return [f"{prefix}{first + 2 * number}" for number in found]

    def code(self, name: str, digits: int, prefix: str = "") -> str:
        """The first of `codes`."""
        return self.codes(name, 1, digits, prefix)[0]


@lru_cache(maxsize=64)
def _job_deck(salt: str, split: str, jobs: tuple[str, ...]) -> list[str]:
    draws = Draws(salt, split, 0)
    return sorted(jobs, key=lambda job: draws.numbers(job, 1))


@lru_cache(maxsize=64)
def _deck(salt: str, split: str, name: str, count: int) -> list[int]:
    return Draws(salt, split, 0).ranked(name, range(count))
