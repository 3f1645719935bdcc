"""What a run folder holds: `run.json`, `spent.json`, and a line of `episodes.jsonl` for each episode."""

import math
from typing import Any, Final

from msgspec import UNSET, Struct, UnsetType

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine import Finding, Verdict, verify
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.models.usage import Usage
from poisson_tasks.outcomes import Label

RUN_FORMAT_VERSION: Final = 1
#: The format of a run on own tools, whose file of tasks holds each distinct tool once.
SHARED_TOOLS_FORMAT: Final = 2
#: Among the reasons why a call was made again, the one that is no error of the server's.
ROOM_WIDENED: Final = "a reply was cut off before the model had been given all its room"

#: An arm's id, a seed and an attempt.
EpisodeKey = tuple[str, int, int]


class Amount(Struct, frozen=True):
    """A spending, an estimate or a cap. None is unknown, or no cap."""

    tokens: int | None = None
    dollars: float | None = None

    def __str__(self) -> str:
        tokens = "" if self.tokens is None else f"{self.tokens:,} tokens"
        if self.dollars is None:
            return tokens
        # A small sum keeps two digits, so that it never reads as nothing.
        places = max(2, 1 - math.floor(math.log10(round(self.dollars, 9) or 1)))
        dollars = f"${self.dollars:,.{places}f}"
        return f"{dollars} and {tokens}" if tokens else dollars


class DroppedTry(Struct, frozen=True):
    """An earlier try at an episode, which an instrument failure ended after so many `turns`."""

    reason: str
    turns: int


class Episode(Struct, frozen=True, kw_only=True):
    """One finished attempt at a task. What was not measured is None."""

    arm: str
    seed: int
    attempt: int
    label: Label
    task_id: str
    turns: tuple[Turn, ...]
    turn_limit_hit: bool = False
    #: The `api_error` or `wall_timeout` that ended it, or the `turn_limit` of an agent that crashed.
    failure: Finding | None = None
    usage: Usage | None = None
    dollars: float | None = None
    seconds: float | None = None
    #: The instrument failure that ended it when the model had already failed, so that it is scored.
    interrupted: str | None = None
    #: How many of its calls were made again, by what was wrong with them.
    retried: dict[str, int] = {}
    dropped: tuple[DroppedTry, ...] = ()
    #: What an agent's model was told in place of the task's system prompt.
    system_prompt: str | UnsetType = UNSET

    @property
    def key(self) -> EpisodeKey:
        return self.arm, self.seed, self.attempt

    def judge(self, bundle: Bundle) -> Verdict:
        """The verdict on the transcript, whatever `label` says."""
        return verify(bundle, self.turns, turn_limit_hit=self.turn_limit_hit, failure=self.failure)


class Dial(Struct, frozen=True):
    """What a card needs to know of a varied dial when its plugin is not there to ask."""

    varies: str
    tests_stopping: bool = False


class Manifest(Struct, frozen=True, kw_only=True):
    """What a run was planned to be, and what its results rest on."""

    format_version: int = RUN_FORMAT_VERSION
    name: str
    #: When it began, in ISO 8601 and UTC.
    started: str
    provider: str
    model: str
    endpoint: str | None = None
    #: Whether a script played instead of a model.
    scripted: bool = False
    #: The decoding settings as they were sent.
    decoding: dict[str, Any] = {}
    #: The most that max_tokens rises to for a reply that needs it; None where the user set max_tokens.
    reply_ceiling: int | UnsetType | None = UNSET
    arms: tuple[str, ...]
    #: Each of `arms`, parsed.
    specs: tuple[ArmSpec, ...] = ()
    dials: dict[str, Dial] = {}
    seeds: tuple[int, ...]
    attempts: int
    strictness: str = "strict"
    split: str = "eval"
    generator_version: str
    max_model_calls: int
    #: A hash of the ids of all planned tasks.
    tasks_id: str = ""
    #: What the episodes are for, where that is not simply to play the whole plan.
    purpose: str | None = None
    #: A hash of the salt, which is itself never stored; None without one.
    salt_id: str | None = None
    #: A hash of the user's system prompt; None for the world's own.
    system_prompt_id: str | None = None
    #: The user's tool set, and a hash of its names and schemas; None on the ledger.
    tool_set: str | None = None
    tool_set_id: str | None = None
    #: The version of each package whose plugins took part.
    plugins: dict[str, str] = {}
    #: The name and hash of the registration that the run follows.
    registration: str | None = None
    registration_id: str | None = None
    #: A hash of the code of the agent that played, if one did.
    code_id: str | UnsetType = UNSET
    #: The world's name, and a hash of the user's file for it.
    world: str | UnsetType = UNSET
    world_file_id: str | UnsetType = UNSET
    #: On own tools, each tool that no task asks for, with the reason.
    not_asked: dict[str, str] | UnsetType = UNSET
    #: On own tools, "read" or "write" for each tool whose effect nobody has stated.
    guessed_effects: dict[str, str] | UnsetType = UNSET
    #: By arm, the user's cases that have too few calls for its dials to reach their levels.
    shortfalls: dict[str, list[str]] | UnsetType = UNSET

    @property
    def world_name(self) -> str:
        """The world of its tasks. A run that names none is from when there were only these two."""
        return self.world or ("own" if self.tool_set else "ledger")

    def differences(self, other: "Manifest") -> list[str]:
        """The fields that keep the two runs' episodes from being mixed."""
        fields = (field for field in self.__struct_fields__ if field not in _INCIDENTAL)
        differing = [field for field in fields if getattr(self, field) != getattr(other, field)]
        # A run that recorded no ceiling does not say whose its max_tokens was.
        ceilings = self.reply_ceiling, other.reply_ceiling
        if UNSET not in ceilings and ceilings.count(None) == 1 and "decoding" not in differing:
            differing.append("decoding")
        return differing


#: What may differ within one run. `tasks_id` covers the world.
_INCIDENTAL = (
    "name",
    "started",
    "plugins",
    "dials",
    "specs",
    "world",
    "reply_ceiling",
    "format_version",
    "not_asked",
    "guessed_effects",
)
