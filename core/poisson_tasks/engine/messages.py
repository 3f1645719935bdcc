"""Chat Completions messages: reading a model's reply, and writing it back in a form that any server takes."""

import re
from collections.abc import Mapping
from typing import Any

from poisson_tasks.bundle import Call, Turn
from poisson_tasks.engine.arguments import parse_arguments
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import dumps, encode_loosely, whole
from poisson_tasks.text import brief

Message = dict[str, Any]

_LEGAL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
#: The kinds of content that hold no call. Any other, such as Anthropic's tool_use, may hide one.
_TEXT_PARTS = ("text", "refusal", "thinking")


def as_message(reply: Any) -> Message:
    """An assistant message as a dictionary, from one or from an SDK's object."""
    message = reply.model_dump(exclude_none=True) if hasattr(reply, "model_dump") else reply
    if not isinstance(message, Mapping) or message.get("role", "assistant") != "assistant":
        raise Refusal(f"a reply is an assistant message of Chat Completions, not {brief(repr(reply))}")
    if "choices" in message:
        raise Refusal("that is a whole response; give its choices[0].message")
    if message.get("function_call") and not message.get("tool_calls"):
        rest = {name: value for name, value in message.items() if name != "function_call"}
        return rest | {"tool_calls": [{"function": message["function_call"]}]}
    return dict(message)


def turn_of(message: Message, finish_reason: str | None = None) -> Turn:
    """What an assistant message says and calls."""
    try:
        calls = tuple([_call(made["function"]) for made in message.get("tool_calls") or ()])
    except (LookupError, TypeError, AttributeError):
        raise Refusal('each of tool_calls needs a "function", with a name and arguments') from None
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    thought = whole(reasoning) if isinstance(reasoning, str) else ""
    return Turn(text_of(message.get("content") or message.get("refusal")), calls, finish_reason, (), thought)


def text_of(content: Any) -> str:
    """A message's content as text, whether it is text already or a list of parts."""
    if content is None or isinstance(content, str):
        return whole(content or "")
    if not isinstance(content, list):
        return encode_loosely(content).decode()
    parts = [part if isinstance(part, Mapping) else {"text": part} for part in content]
    if kinds := [part["type"] for part in parts if part.get("type", "text") not in _TEXT_PARTS]:
        raise Refusal(f"content of type {brief(str(kinds[0]))!r} is not Chat Completions text; convert it")
    return "".join(text_of(part.get("text")) for part in parts)


def _call(function: Mapping[str, Any]) -> Call:
    name = function.get("name")
    return Call(whole(name) if isinstance(name, str) else "", function.get("arguments"))


class MessageWriter:
    """Writes an episode's turns as messages, in which every call has an id of its own."""

    def __init__(self) -> None:
        self._ids: set[str] = set()

    def messages(self, turn: Turn, sent: Message | None = None) -> list[Message]:
        """A played turn, and what it was told. The opaque fields of the message that was `sent` stay."""
        if not turn.calls:
            kept = {name: value for name, value in (sent or {}).items() if name != "tool_calls"}
            reply = kept | {"role": "assistant", "content": turn.content}
            return [reply, *({"role": "user", "content": words} for words in turn.answers)]
        sent = sent or {"content": turn.content or None, "tool_calls": [{}] * len(turn.calls)}
        calls = [self._mended(*pair) for pair in zip(sent["tool_calls"], turn.calls, strict=True)]
        written = [sent | {"role": "assistant", "tool_calls": calls}]
        for call, answer in zip(calls, turn.answers, strict=True):
            written.append({"role": "tool", "tool_call_id": call["id"], "content": answer})
        return written

    def _mended(self, sent: Message, call: Call) -> Message:
        """A call as any server takes it back: with an id, a legal name and valid arguments."""
        id, (name, arguments) = sent.get("id"), call
        number = len(self._ids)
        while not isinstance(id, str) or not id.strip() or id in self._ids:
            id, number = f"call{number:05}", number + 1
        self._ids.add(id)
        parsed = parse_arguments(arguments)
        if not parsed or not isinstance(arguments, str) or "\\u" in arguments:
            arguments = dumps(parsed or {})
        mended = {"name": name if _LEGAL_NAME.fullmatch(name) else "invalid_name", "arguments": arguments}
        return sent | {"id": id, "type": "function", "function": sent.get("function", {}) | mended}
