"""What the runner hands out and takes back: a job, and how it was played."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine import Finding
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.runs.records import Usage


class Job(NamedTuple):
    """One episode to play. Attempts count from 1."""

    arm: ArmSpec
    seed: int
    attempt: int = 1


class Played(NamedTuple):
    """An episode before it is judged. The fields are `Episode`'s."""

    turns: tuple[Turn, ...]
    turn_limit_hit: bool = False
    failure: Finding | None = None
    usage: Usage | None = None
    dollars: float | None = None
    seconds: float | None = None


Play = Callable[[Bundle, Job], Awaitable[Played]]


class Player(NamedTuple):
    """Plays episodes in place of a provider, under the names that the card will show. No cap applies."""

    provider: str
    model: str
    play: Play
    concurrency: int = 1


class Stop(Exception):
    """The run cannot go on now, and can be resumed. The message is one line with the cause and the cure."""
