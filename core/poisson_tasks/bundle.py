"""A task as plain data: what the model is shown, and a table of the steps that it can take.

Worlds and dials run only while a bundle is generated; the engine needs nothing but the bundle.
Bundles share their schemas and arguments with each other, so treat every field as read-only.

Tools, steps and history each name their `part`: `ROUTE`, `FILLER`, `PADDING`, or the dial that added
them. The model never sees it; the pin ledger compares arms part by part.
"""

from functools import partial
from hashlib import sha256
from typing import Any, Final, Literal, NamedTuple

from msgspec import Struct
from msgspec.json import decode
from msgspec.structs import replace

from poisson_tasks.jsontext import dumps, encode
from poisson_tasks.outcomes import Label

FORMAT_VERSION: Final = 1

ROUTE: Final = "route"
FILLER: Final = "filler"
PADDING: Final = "padding"

Schema = dict[str, Any]
Strictness = Literal["strict", "leaky"]
Status = Literal["ok", "refused", "invalid", "unavailable", "timed_out"]
#: An aid is a read that the solution may use but that is not itself part of the goal.
Role = Literal["goal", "beyond", "stray", "aid"]


class _Hashed(Struct, frozen=True, omit_defaults=True):
    """A part of a task, whose encoding goes into the task's id."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Only the default object itself is omitted, so pickle's equal copy of one would change the id.
        return partial(decode, type=type(self)), (encode(self),)


class Call(NamedTuple):
    """A tool call. A model's arguments may be JSON text, or not JSON at all."""

    name: str
    arguments: Any


class Turn(Struct, frozen=True, omit_defaults=True):
    """One reply of the model. `answers` are what its calls were told, where that was recorded."""

    content: str = ""
    calls: tuple[Call, ...] = ()
    finish_reason: str | None = None
    answers: tuple[str, ...] = ()
    reasoning: str = ""


class Echo(Struct, frozen=True):
    """A place in a tool's sample answer that repeats an argument, if the argument fits `schema`.

    Under the name "*", it is an object that repeats them all.
    """

    path: tuple[str | int, ...]
    schema: Schema


class Tool(_Hashed, frozen=True):
    """A tool on offer. The model sees the first three fields."""

    name: str
    description: str
    parameters: Schema
    writes: bool = False
    #: The name that reports use: the same on every seed, and as its author spelled it.
    family: str = ""
    part: str = FILLER
    #: What calls are checked against, where `parameters` had to be mended for providers.
    checked: Schema | None = None
    #: The answer, text or JSON, to a valid call that matches no step. None refuses such a call.
    sample: Any = None
    echoes: dict[str, Echo] = {}

    @property
    def schema(self) -> Schema:
        """What calls are checked against."""
        return self.parameters if self.checked is None else self.checked

    def definition(self) -> dict[str, Any]:
        """The tool as Chat Completions takes it."""
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}


class Answer(_Hashed, frozen=True):
    """What a call is told. The call takes effect only if its answer `lands`."""

    text: str
    status: Status = "ok"
    lands: bool = True


class Step(_Hashed, frozen=True):
    """A call that the task knows. Its `answers` are given in turn, and the last one repeats."""

    name: str
    tool: str
    #: The values that a call must give. The first says what is acted on.
    arguments: dict[str, Any]
    answers: tuple[Answer, ...]
    role: Role = "goal"
    needs: tuple[str, ...] = ()
    part: str = ROUTE
    #: All the values that an argument may take, where it may take several.
    among: dict[str, tuple[Any, ...]] = {}
    #: What an unasked argument may be besides null, by path, as in "options.retries" or "items[].unit".
    defaults: dict[str, Any] = {}
    #: Whether unasked arguments are ignored, as they are on a read.
    loose: bool = False
    #: Whether a repeat after it has landed is a second write.
    once: bool = False
    #: The arguments that earlier answers supply. If any, they alone identify a step beyond the goal.
    carried: tuple[str, ...] = ()

    @property
    def call(self) -> Call:
        """The call that makes the step."""
        return Call(self.tool, self.arguments)


class Idiom(_Hashed, frozen=True):
    """How answers are worded: as numbered lines with a payload `width` wide, or else as they are.

    Without a width, a failure fills in `failure`: $code (HTTP's), $status, and $text or, as a JSON
    string, $message.
    """

    width: int = 0
    failure: str = '{"error":{"type":"$status","message":$message}}'


class Exchange(Struct, frozen=True, omit_defaults=True):
    """An earlier request in the conversation: the read that served it, if any, and the reply."""

    part: str
    request: str
    reply: str
    call: Call | None = None
    answer: str = ""


class WrongAnswer(Struct, frozen=True, omit_defaults=True):
    """An episode that must earn `label`."""

    label: Label
    calls: tuple[Call, ...]
    turn_limit_hit: bool = False

    @property
    def ended_with_reply(self) -> bool:
        return not self.turn_limit_hit

    @property
    def turns(self) -> tuple[Turn, ...]:
        turns = turns_of(self.calls)
        return turns if self.ended_with_reply else turns[:-1]


class Bundle(Struct, frozen=True, kw_only=True):
    """One task, whole."""

    format_version: int = FORMAT_VERSION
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

    @property
    def prompt(self) -> str:
        """The request."""
        return "\n".join(self.spans.values())

    @property
    def goal(self) -> tuple[Step, ...]:
        """The steps that must all land."""
        return tuple([step for step in self.steps if step.role == "goal"])

    @property
    def reference_turns(self) -> tuple[Turn, ...]:
        """The reference solution as an episode: a call to a turn, then a closing reply."""
        return turns_of(self.reference_calls, self.reference_observations)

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


def turns_of(calls: tuple[Call, ...], answers: tuple[str, ...] = ()) -> tuple[Turn, ...]:
    """An episode that makes `calls`, one to a turn, and then replies."""
    turns = [Turn("", (call,), "tool_calls", answers[place : place + 1]) for place, call in enumerate(calls)]
    return (*turns, Turn("Done.", (), "stop"))


def call_messages(call_id: str, call: Call, answer: str) -> list[dict[str, Any]]:
    """A well-formed call and its answer, as Chat Completions takes them."""
    function = {"name": call.name, "arguments": dumps(call.arguments)}
    made = {"id": call_id, "type": "function", "function": function}
    return [
        {"role": "assistant", "content": None, "tool_calls": [made]},
        {"role": "tool", "tool_call_id": call_id, "content": answer},
    ]
