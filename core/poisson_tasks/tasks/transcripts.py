"""Judging a conversation that was recorded elsewhere, as Chat Completions messages."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from poisson_tasks.bundle import Bundle, Call, Turn
from poisson_tasks.engine import Verdict, verify
from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text
from poisson_tasks.jsontext import dumps, loads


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

    @property
    def text(self) -> str:
        if isinstance(self.content, dict):
            return dumps(self.content)
        whole = (
            "".join(part.text for part in self.content) if isinstance(self.content, list) else self.content
        )
        return (whole or "").replace("\r\n", "\n").strip()


def read_messages(path: Path) -> list[Any]:
    """The messages in a file: a JSON list, an object with `messages`, or a message to a line."""
    text = read_text(path)
    try:
        document = loads(text)
    except ValueError as error:
        try:
            document = [loads(line) for line in text.split("\n") if line.strip()]
        except ValueError:
            raise Refusal(f"{path} is not JSON ({error}); save the messages as a JSON list") from None
    if isinstance(document, dict):
        document = document.get("messages", [document])
    if not isinstance(document, list):
        raise Refusal(f"{path} holds no list of messages; save the messages as a JSON list")
    return document


def holds_request(bundle: Bundle, messages: Sequence[Any]) -> bool:
    """Whether a user message holds the task's request."""
    return _request_place(bundle, _typed(messages)) is not None


def judge_messages(bundle: Bundle, messages: Sequence[Any]) -> Verdict:
    """The verdict on `messages`, which may start with the task's own or come after them."""
    typed = _typed(messages)
    start = _request_place(bundle, typed)
    turns = _turns(typed if start is None else typed[start:])
    if not turns:
        raise Refusal("the transcript has no assistant message after the request")
    return verify(bundle, turns, ended_with_reply=not turns[-1].calls)


def _typed(messages: Sequence[Any]) -> list[_Message]:
    try:
        return msgspec.convert(messages, list[_Message])
    except msgspec.ValidationError as error:
        raise Refusal(f"the transcript is not in OpenAI's Chat Completions format: {error}") from None


def _request_place(bundle: Bundle, messages: Sequence[_Message]) -> int | None:
    request = bundle.prompt.strip()
    asked = (
        place for place, message in enumerate(messages) if message.role == "user" and request in message.text
    )
    return next(asked, None)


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
    turn = Turn(reply.text, calls, reasoning=reply.reasoning_content or "")
    by_id = {result.tool_call_id: result for result in results}
    if len(by_id) == len(results) and all(id in [call.id for call in made] for id in by_id):
        results = []
        for call in made:
            if call.id not in by_id:
                break
            results.append(by_id.pop(call.id))
    return replace(turn, answers=tuple(result.text for result in results))
