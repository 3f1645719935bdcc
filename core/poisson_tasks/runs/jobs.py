"""What the runner hands out and takes back: a job, and how it was played."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import UNSET, UnsetType

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine import Finding, Verdict
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.models.usage import Usage
from poisson_tasks.runs.records import Amount, Episode

if TYPE_CHECKING:
    from poisson_tasks.models.prices import Price
    from poisson_tasks.runs.plan import Plan


class Job(NamedTuple):
    """One episode to play. Attempts count from 1."""

    arm: ArmSpec
    seed: int
    attempt: int = 1


class Played(NamedTuple):
    """An episode before it is stored. The fields are `Episode`'s, but for the last two."""

    turns: tuple[Turn, ...]
    turn_limit_hit: bool = False
    failure: Finding | None = None
    usage: Usage | None = None
    dollars: float | None = None
    seconds: float | None = None
    interrupted: str | None = None
    retried: Mapping[str, int] = MappingProxyType({})
    system_prompt: str | UnsetType = UNSET
    #: Whether `failure` would end another try too. If the model had already failed, it is then scored.
    for_good: bool = False
    #: The verdict on `turns`, if the rollout that played them has it. Otherwise they are played again.
    verdict: Verdict | None = None

    @classmethod
    def of(cls, episode: Episode) -> "Played":
        """How a stored episode was played."""
        return cls(*(getattr(episode, field) for field in _STORED))

    def stored(self) -> dict[str, Any]:
        """The fields that an `Episode` takes."""
        return dict(zip(_STORED, self, strict=False)) | {"retried": dict(self.retried)}


_STORED = Played._fields[: Played._fields.index("for_good")]

Play = Callable[[Bundle, Job], Awaitable[Played]]


class Player(NamedTuple):
    """Plays episodes in place of a provider, under the names that the card will show."""

    provider: str
    model: str
    #: Entered once for the run; it gives the function that plays an episode.
    connect: Callable[["Plan"], AbstractAsyncContextManager[Play]]
    #: Episodes at once, unless the settings give a number.
    concurrency: int = 1
    #: A hash of its code, which keeps the episodes of two versions in separate runs.
    code_id: str | None = None
    #: Refuses a plan that it cannot play fairly, or returns it with its own estimate, cap and notes.
    review: Callable[["Plan"], "Plan"] | None = None
    #: Told, before `connect`, what the run has spent and how to write a new total down. Else no cap applies.
    open_account: Callable[[Amount, Callable[[Amount], None]], None] | None = None
    price: "Price | None" = None


class Stop(Exception):
    """The run cannot go on now, and can be resumed. The message is one line with the cause and the cure."""
