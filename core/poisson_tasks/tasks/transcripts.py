"""Judging a conversation that was recorded elsewhere, as Chat Completions messages."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from poisson_tasks.bundle import Bundle, Call, Turn
from poisson_tasks.engine import Verdict, verify
from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text
from poisson_tasks.jsontext import dumps, encode_loosely, loads
from poisson_tasks.text import brief


class _Function(msgspec.Struct):
    name: str
    arguments: Any = None


class _ToolCall(msgspec.Struct):
    function: _Function
    id: str | None = None


class _Part(msgspec.Struct):
    # Any other part, such as Anthropic's tool_use, may hold a call that would go unseen.
    type: Literal["text", "refusal", "thinking"] = "text"
    text: str = ""


class _Message(msgspec.Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | dict[str, Any] | None = None
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None
    tool_call_id: str | None = None
    reasoning_content: str | None = None
    reasoning: Any = None

    @property
    def text(self) -> str:
        if isinstance(self.content, dict):
            return dumps(self.content)
        whole = (
            "".join(part.text for part in self.content) if isinstance(self.content, list) else self.content
        )
        return (whole or "").replace("\r\n", "\n").strip()


class ChatTranscript:
    """Messages that may start with a task's own, or come after them."""

    def __init__(self, messages: Sequence[Any], name: str = "the transcript") -> None:
        self._name = name
        try:
            self._messages = msgspec.convert(loads(encode_loosely(messages)), list[_Message])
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
        """The verdict on what follows the request."""
        turns = _turns(self._messages[self._start(task) :])
        if not turns:
            raise Refusal(f"{self._name} has no assistant message after the request")
        return verify(task, turns, ended_with_reply=not turns[-1].calls)

    def _start(self, task: Bundle) -> int | None:
        request = task.prompt.strip()
        said = ((place, message) for place, message in enumerate(self._messages) if message.role == "user")
        return next((place for place, message in said if request in message.text), None)


def _turns(messages: Sequence[_Message]) -> list[Turn]:
    groups: list[tuple[_Message, list[_Message]]] = []
    for message in messages:
        if message.role == "assistant":
            groups.append((message, []))
        elif message.role in ("tool", "function") and groups:
            groups[-1][1].append(message)
    return [_turn(reply, results) for reply, results in groups]


def _turn(reply: _Message, results: list[_Message]) -> Turn:
    made = reply.tool_calls or ([_ToolCall(reply.function_call)] if reply.function_call else [])
    calls = tuple(Call(call.function.name, call.function.arguments) for call in made)
    reasoning = reply.reasoning_content or reply.reasoning
    turn = Turn(reply.text, calls, reasoning=reasoning if isinstance(reasoning, str) else "")
    by_id = {result.tool_call_id: result for result in results}
    if len(by_id) == len(results) and all(id in [call.id for call in made] for id in by_id):
        results = []
        for call in made:
            if call.id not in by_id:
                break
            results.append(by_id.pop(call.id))
    return replace(turn, answers=tuple(result.text for result in results))
