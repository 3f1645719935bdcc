"""What a card keeps of each task, which is all that pairing it with another run's takes."""

from hashlib import sha256

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from poisson_tasks.bundle import Bundle
from poisson_tasks.jsontext import encode

_DIGEST_LENGTH = 12


class TaskResult(Struct):
    """One task's scored attempts, and how many of them did each thing."""

    seed: int
    task_id: str
    attempts: int = 0
    strict: int = 0
    leaky: int = 0
    overshoot: int = 0
    #: Reached the goal, did not go past it, and ended with a reply.
    stopped: int = 0
    #: Failed with a reply that ran into the token limit; unset if none did.
    cut_off: int | UnsetType = UNSET
    #: A hash of all that the user asks; unset on a card of format 1.
    request: str | UnsetType = UNSET
    #: On own tools, its case or else the tool that it asks for, and what names its job under any name.
    tool: str | UnsetType = UNSET
    job: str | UnsetType = UNSET
    #: What an attempt took on average; unset where that was not measured.
    seconds: float | UnsetType = UNSET
    dollars: float | UnsetType = UNSET

    @classmethod
    def of(cls, task: Bundle, seed: int) -> "TaskResult":
        """The result of `task` before any attempt."""
        said = [task.prompt, *(cue.text for cue in (task.user.cues if task.user else ()))]
        return cls(seed, task.task_id, request=digest(said), tool=task.case or task.asks_for, job=task.job)

    def passes(self, strictness: str) -> int:
        """The attempts that passed."""
        return self.leaky if strictness == "leaky" else self.strict

    def share(self, strictness: str) -> float:
        """The share of attempts that passed."""
        return self.passes(strictness) / self.attempts

    def costing(self, seconds: float | None, dollars: float | None) -> "TaskResult":
        """A copy that has these costs."""
        return replace(
            self, seconds=UNSET if seconds is None else seconds, dollars=UNSET if dollars is None else dollars
        )


class Cost(Struct, frozen=True):
    """What an episode takes on average. None was not measured."""

    calls: float | None = None
    wasted_calls: float | None = None
    tokens: float | None = None
    seconds: float | None = None
    dollars: float | None = None


def digest(value: object) -> str:
    """A short hash of JSON data, by which two cards tell whether it changed."""
    return sha256(encode(value)).hexdigest()[:_DIGEST_LENGTH]
