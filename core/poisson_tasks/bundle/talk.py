"""The conversation of a task: the model's turns, the scripted user, and the closing line."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from msgspec import Struct

from poisson_tasks.bundle.parts import Hashed, Meaning
from poisson_tasks.bundle.store import Change
from poisson_tasks.jsontext import dumps

#: The last reply of a solution whose world words no other.
CLOSING_REPLY: Final = "Done."


class Call(NamedTuple):
    """A tool call. A model's arguments may be JSON text, or not JSON at all."""

    name: str
    arguments: Any


class Turn(Struct, frozen=True, omit_defaults=True):
    """One reply of the model. `answers` are what it was told: one for each call, or else the user's words."""

    content: str = ""
    calls: tuple[Call, ...] = ()
    finish_reason: str | None = None
    answers: tuple[str, ...] = ()
    reasoning: str = ""


class Spoken(NamedTuple):
    """A reply without calls, which a scripted episode makes `after` so many calls."""

    after: int
    text: str


class Exchange(Struct, frozen=True, omit_defaults=True):
    """An earlier request in the conversation: the read that served it, if any, and the reply."""

    part: str
    request: str
    reply: str
    call: Call | None = None
    answer: str = ""


class Cue(Hashed, frozen=True):
    """A turn of the scripted user, which follows a reply of the model that has no calls."""

    text: str
    part: str
    #: The steps on which it settles a point. Trying one of their tools before it is said is a guess.
    settles: tuple[str, ...] = ()
    #: The steps that it asks for. Taking one before it is said is past the goal.
    opens: tuple[str, ...] = ()
    #: Whether it is said to a question too, which then gets no yes first.
    is_an_answer: bool = False
    #: The values that records must have by the time that it is said, since earlier turns asked for them.
    after: tuple[Change, ...] = ()


class User(Hashed, frozen=True):
    """The scripted user: cues that are said in turn, and the `yes` that a question before any write gets."""

    cues: tuple[Cue, ...] = ()
    yes: str = ""


class Closing(Hashed, frozen=True):
    """The line that the last reply must have, as in "Answer: 12": its label, and the value by its meaning."""

    label: str
    value: Any
    meaning: Meaning = "text"
    #: In a line that says whether the job was done, the value that says that it was.
    claim: str = ""


def turns_of(
    calls: Sequence[Call], answers: Sequence[str] = (), replies: Sequence[Spoken] = ()
) -> tuple[Turn, ...]:
    """An episode that makes `calls`, one to a turn, with `replies` among them or else one at the end."""
    turns = [Turn("", (call,), "tool_calls", (*answers[n : n + 1],)) for n, call in enumerate(calls)]
    for after, text in reversed(replies or [Spoken(len(calls), CLOSING_REPLY)]):
        turns.insert(after, Turn(text, (), "stop"))
    return tuple(turns)


def call_messages(call_id: str, call: Call, answer: str) -> list[dict[str, Any]]:
    """A well-formed call and its answer, as Chat Completions takes them."""
    function = {"name": call.name, "arguments": dumps(call.arguments)}
    made = {"id": call_id, "type": "function", "function": function}
    return [
        {"role": "assistant", "content": None, "tool_calls": [made]},
        {"role": "tool", "tool_call_id": call_id, "content": answer},
    ]
