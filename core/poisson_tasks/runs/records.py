"""What a run folder holds: `run.json`, and a line of `episodes.jsonl` for each finished episode."""

from typing import Any, Final

from msgspec import Struct

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine import Finding, Verdict, verify
from poisson_tasks.outcomes import Label

RUN_FORMAT_VERSION: Final = 1


class Usage(Struct, frozen=True, omit_defaults=True):
    """Tokens used. Cached tokens are among the prompt's, and reasoning tokens among the completion's."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    #: Whether the server left some usage out, so that it was counted here instead.
    estimated: bool = False


class Episode(Struct, frozen=True, kw_only=True):
    """One finished attempt at a task. What was not measured is None."""

    arm: str
    seed: int
    attempt: int
    label: Label
    task_id: str
    turns: tuple[Turn, ...]
    turn_limit_hit: bool = False
    #: The `api_error` or `wall_timeout` that ended it.
    failure: Finding | None = None
    usage: Usage | None = None
    dollars: float | None = None
    seconds: float | None = None

    def judge(self, bundle: Bundle) -> Verdict:
        """The verdict on the transcript, whatever `label` says."""
        return verify(bundle, self.turns, turn_limit_hit=self.turn_limit_hit, failure=self.failure)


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
    arms: tuple[str, ...]
    seeds: tuple[int, ...]
    attempts: int
    strictness: str = "strict"
    split: str = "eval"
    generator_version: str
    max_model_calls: int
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
