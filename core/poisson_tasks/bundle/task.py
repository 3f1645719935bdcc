"""The task itself, and the wrong answers that it ships."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any, Final, Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from poisson_tasks.bundle.matchers import Matcher
from poisson_tasks.bundle.store import Store
from poisson_tasks.bundle.talk import (
    CLOSING_REPLY,
    Call,
    Closing,
    Exchange,
    Spoken,
    Turn,
    User,
    call_messages,
    turns_of,
)
from poisson_tasks.bundle.tools import Idiom, Step, Tool
from poisson_tasks.jsontext import encode
from poisson_tasks.outcomes import Label

#: The formats of a stored task that this release reads. A task has the first that can hold it.
FORMAT_VERSIONS: Final = (1, 2)

#: Whether a pass takes a clean episode, or only reaching the goal.
Strictness = Literal["strict", "leaky"]


class WrongAnswer(Struct, frozen=True, omit_defaults=True):
    """An episode that must earn `label`. Its `turns` are its calls and its replies."""

    label: Label
    calls: tuple[Call, ...]
    turn_limit_hit: bool = False
    replies: tuple[Spoken, ...] = ()

    @classmethod
    def of(cls, label: Label, turns: Sequence[Turn], turn_limit_hit: bool = False) -> "WrongAnswer":
        """The wrong answer that plays `turns`. If they end on a call, it ends with a plain reply."""
        calls: list[Call] = []
        replies = []
        for turn in turns if turns and not turns[-1].calls else (*turns, *turns_of(())):
            calls += turn.calls
            if not turn.calls:
                replies.append(Spoken(len(calls), turn.content))
        is_plain = replies == [(len(calls), CLOSING_REPLY)]
        return cls(label, tuple(calls), turn_limit_hit, () if is_plain else tuple(replies))

    @property
    def ended_with_reply(self) -> bool:
        return not self.turn_limit_hit

    @property
    def turns(self) -> tuple[Turn, ...]:
        turns = turns_of(self.calls, replies=self.replies)
        return turns if self.ended_with_reply else turns[:-1]


class Bundle(Struct, frozen=True, kw_only=True):
    """One task, whole: what the model is shown, and all that judging an episode takes."""

    format_version: int = FORMAT_VERSIONS[0]
    task_id: str = ""
    arm_id: str
    seed: int
    split: str
    generator_version: str
    strictness: Strictness = "strict"
    world: str
    system_prompt: str
    history: tuple[Exchange, ...] = ()
    #: The request, as named lines.
    spans: dict[str, str]
    tools: tuple[Tool, ...]
    idiom: Idiom
    steps: tuple[Step, ...]
    reference_calls: tuple[Call, ...]
    reference_observations: tuple[str, ...] = ()
    negative_controls: dict[str, WrongAnswer] = {}
    #: On a control arm, the tokens of the task that it stands in for, or its own if they are more.
    matched_tokens: int | None = None
    # Format 2 has the rest. Each is unset where a task lacks it, which keeps it out of that task's id.
    store: Store | UnsetType = UNSET
    user: User | UnsetType = UNSET
    closing: Closing | UnsetType = UNSET
    reference_replies: tuple[Spoken, ...] | UnsetType = UNSET
    #: Whether each shortcut that its dials declare passes it. One that fails is among its wrong answers.
    shortcuts: dict[str, bool] | UnsetType = UNSET
    #: On own tools, the `family` of the tool that the request is for.
    asks_for: str | UnsetType = UNSET
    #: On own tools, as in "cancel_order#2". Tasks of one arm and job pose the same problem, whatever their
    #: seeds, and whichever tools have been renamed, added or described anew between them.
    job: str | UnsetType = UNSET
    #: The name of the team's own case that it plays.
    case: str | UnsetType = UNSET
    #: What the last reply must state, anywhere in it.
    statements: tuple[Matcher, ...] | UnsetType = UNSET

    @property
    def prompt(self) -> str:
        """The request."""
        return "\n".join(self.spans.values())

    @property
    def goal(self) -> tuple[Step, ...]:
        """The steps that must all land or, on a store, the writes by which the reference does the job."""
        return tuple([step for step in self.steps if step.role == "goal"])

    @property
    def requested(self) -> tuple[Step, ...]:
        """The steps that the request asks for, whether or not it can be carried out."""
        return tuple([step for step in self.steps if step.role == "goal" or step.called_off])

    @property
    def reference_length(self) -> int:
        """The turns of the reference solution before its last reply."""
        return len(self.reference_calls) + len(self.reference_replies or [CLOSING_REPLY]) - 1

    @property
    def reference_turns(self) -> tuple[Turn, ...]:
        """The reference solution as an episode: a call to a turn, and its replies."""
        return turns_of(self.reference_calls, self.reference_observations, self.reference_replies or ())

    def messages(self) -> list[dict[str, Any]]:
        """The conversation that the model starts from, as Chat Completions takes it."""
        messages: list[dict[str, Any]] = [{"role": "system", "content": self.system_prompt}]
        for number, exchange in enumerate(self.history):
            messages.append({"role": "user", "content": exchange.request})
            if exchange.call:
                messages += call_messages(f"past{number:05}", exchange.call, exchange.answer)
            messages.append({"role": "assistant", "content": exchange.reply})
        messages.append({"role": "user", "content": self.prompt})
        return messages

    def content_id(self) -> str:
        """What `task_id` must be: the hash of everything but the strictness."""
        return sha256(encode(replace(self, task_id="", strictness="strict"))).hexdigest()
