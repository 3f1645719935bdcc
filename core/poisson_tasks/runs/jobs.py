"""What the runner hands out and takes back: a job, and how it was played."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, NamedTuple

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine import Finding
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.models.usage import Usage

if TYPE_CHECKING:
    from poisson_tasks.runs.plan import Plan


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
    #: Entered once for the run; it gives the function that plays an episode.
    connect: Callable[["Plan"], AbstractAsyncContextManager[Play]]
    #: Episodes at once, unless the settings give a number.
    concurrency: int = 1
    #: A hash of its code, which keeps the episodes of two versions in separate runs.
    code_id: str | None = None


class Stop(Exception):
    """The run cannot go on now, and can be resumed. The message is one line with the cause and the cure."""
