"""Judging a conversation that was recorded elsewhere, as Chat Completions messages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine import Rollout, Verdict, verify
from poisson_tasks.engine.messages import Message, as_message, text_of, turn_of
from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text
from poisson_tasks.jsontext import encode_loosely, loads
from poisson_tasks.text import brief


class _Envelope(msgspec.Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    tool_call_id: str | None = None


class _Said(msgspec.Struct):
    """One message, read. `turn` is what it says and calls, and `ids` has an id for each call."""

    role: str
    turn: Turn
    ids: list[Any]
    #: On a tool's answer, the id of the call.
    answers_id: str | None


def _read(message: Message) -> _Said:
    envelope = msgspec.convert(message, _Envelope)
    if envelope.role == "assistant":
        turn = turn_of(message := as_message(message))
    else:
        turn = Turn(text_of(message.get("content")))
    ids = [made.get("id") for made in message["tool_calls"]] if turn.calls else []
    text = turn.content.replace("\r\n", "\n").strip()
    return _Said(envelope.role, replace(turn, content=text), ids, envelope.tool_call_id)


class ChatTranscript:
    """Messages that may start with a task's own, or come after them."""

    def __init__(self, messages: Sequence[Any], name: str = "the transcript") -> None:
        self._name = name
        try:
            self._messages = [*map(_read, msgspec.convert(loads(encode_loosely(messages)), list[Message]))]
        except (ValueError, TypeError, RecursionError) as error:
            fault = brief(str(error), 200)
            raise Refusal(f"{name} is not a list of Chat Completions messages: {fault}") from None

    @classmethod
    def read(cls, path: Path) -> "ChatTranscript":
        """From a file: a JSON list, an object with `messages`, or a message to a line."""
        text = read_text(path)
        try:
            document = loads(text)
        except ValueError as error:
            try:
                document = [loads(line) for line in text.split("\n") if line.strip()]
            except ValueError:
                raise Refusal(f"{path} is not JSON ({error}); save the messages as a JSON list") from None
        return cls(
            document.get("messages", [document]) if isinstance(document, dict) else document, str(path)
        )

    def task_among(self, tasks: Iterable[Bundle]) -> Bundle:
        """The only one of `tasks`, or else the only one whose request the transcript holds."""
        count, asked = 0, {}
        for task in tasks:
            count += 1
            if self._start(task) is not None:
                asked[task.task_id] = task
        if count == 1 or len(asked) == 1:
            return next(iter(asked.values()), task)
        how_many = f"{len(asked)} of these tasks, which share it" if asked else "none of these tasks"
        raise Refusal(
            f"{self._name} holds the request of {how_many}; name its task with one --arm and --seed"
        )

    def judge(self, task: Bundle) -> Verdict:
        """The verdict on what follows the request. From a malformed call on, only the calls count."""
        turns = list(_turns(self._messages[self._start(task) :]))
        if not turns:
            raise Refusal(f"{self._name} has no assistant message after the request")
        turns = _without_farewells(task, turns)
        verdict = verify(task, turns, ended_with_reply=not turns[-1].calls)
        if verdict.strict_label != "replay_mismatch" or self._asks_for_another(task):
            return verdict
        return verify(task, _unanswered_once_malformed(task, turns), ended_with_reply=not turns[-1].calls)

    def _asks_for_another(self, task: Bundle) -> bool:
        """Whether it opens with a request that is not the task's, whose tools would all seem invented."""
        opening = takewhile(lambda message: message.role != "assistant", self._messages)
        return self._start(task) is None and any(message.role == "user" for message in opening)

    def _start(self, task: Bundle) -> int | None:
        request = task.prompt.strip()
        said = ((place, message) for place, message in enumerate(self._messages) if message.role == "user")
        return next((place for place, message in said if request in message.turn.content), None)


def _turns(messages: Sequence[_Said]) -> Iterator[Turn]:
    """The model's turns, each with what followed it."""
    spoken = [message for message in messages if message.role not in ("system", "developer")]
    runs = [list(run) for _, run in groupby(spoken, lambda message: message.role == "assistant")]
    runs = runs[1:] if runs and runs[0][0].role != "assistant" else runs
    for replies, following in zip(runs[::2], [*runs[1::2], []], strict=False):
        # Some programs record a reply's text apart from its calls. No user spoke between the two.
        text: list[str] = []
        for reply in replies:
            text += [reply.turn.content] if reply.turn.content else []
            if reply.turn.calls or reply is replies[-1]:
                told = _answers(reply, following) if reply is replies[-1] else ()
                yield replace(reply.turn, content="\n".join(text), answers=told)
                text = []


def _answers(reply: _Said, following: list[_Said]) -> tuple[str, ...]:
    if not reply.turn.calls:
        words = [message.turn.content for message in following if message.role == "user"]
        return ("\n".join(words),) if words else ()
    results = [message for message in following if message.role != "user"]
    by_id = {result.answers_id: result for result in results}
    if len(by_id) == len(results) and all(id in reply.ids for id in by_id):
        results = [by_id[id] for id in takewhile(by_id.__contains__, reply.ids)]
    return tuple(result.turn.content for result in results)


def _unanswered_once_malformed(task: Bundle, turns: list[Turn]) -> list[Turn]:
    """`turns` without what they were told from the first malformed call on.

    A trainer may answer such a call itself, in its own words. Later answers can then differ too, since the
    task never counted that call.
    """
    unanswered = [replace(turn, answers=()) for turn in turns]
    rollout = Rollout(task, len(turns))
    for place, turn in enumerate(unanswered):
        rollout.play(turn)
        if rollout.verdict_if_it_stops().strict_label == "malformed_call":
            return [*turns[:place], *unanswered[place:]]
    return turns


def _without_farewells(task: Bundle, turns: list[Turn]) -> list[Turn]:
    """`turns` without any talk after the end of the episode, as long as no call is part of it."""
    last_call = max((place for place, turn in enumerate(turns) if turn.calls), default=-1)
    rollout = Rollout(task, len(turns))
    for place, turn in enumerate(turns):
        rollout.play(replace(turn, answers=()))
        if rollout.ended_with_reply and place > last_call:
            return [*turns[:place], replace(turn, answers=())]
    return turns
