"""Reading logged conversations of Chat Completions, the Responses API or Anthropic's Messages.

A log is JSON or JSON Lines. Each record is a list of messages, a request, or a request with its response;
a file of bare messages is one conversation.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from poisson_tasks import Refusal
from poisson_tasks.engine import parse_arguments
from poisson_tasks.errors import suggest
from poisson_tasks.files import read_text
from poisson_tasks.jsontext import dumps
from poisson_tasks.own import Document
from poisson_tasks.text import brief

#: Where a record keeps its messages, in the order of the conversation.
_HOLDERS = ("request", "body", "params", "messages", "conversation", "input", "items", "response", "result")
_REPLY_HOLDERS = ("message", "output")
_COLLECTIONS = ("conversations", "data", "logs")
_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_ITEM_TYPES = ("function_call", "function_call_output", "reasoning")
_TEXT_TYPES = ("text", "input_text", "output_text")
_MEDIA_TYPES = ("image", "image_url", "input_image", "input_audio", "file", "input_file", "document")


class Event(NamedTuple):
    """One thing that happened. `text` is what was said or answered, or a call's tool."""

    kind: Literal["system", "user", "media", "reply", "call", "answer", "error"]
    text: str = ""
    #: What ties an answer to its call.
    id: str = ""
    #: A call's arguments, or None if they were not a JSON object.
    arguments: dict[str, Any] | None = None


def read_logs(paths: Sequence[Path]) -> list[list[Event]]:
    """Each conversation once. A log of every request holds its earlier states too, which are left out."""
    found: list[list[Event]] = []
    for path in paths:
        data = Document(read_text(path).encode(), str(path)).data
        try:
            read = list(_conversations(data))
        except Refusal as refusal:
            raise Refusal(f"{path}: {refusal}") from None
        if not (spoken := [events for events in read if any(event.kind == "user" for event in events)]):
            kinds = "Chat Completions or Anthropic `messages`, or the `input` and `output` of Responses"
            raise Refusal(f"{path} holds no message of a user; give a log with {kinds}")
        found += spoken
    keyed = {tuple(map(dumps, events)): events for events in found}
    # In sorted order, a conversation that another continues is just before one that does.
    ordered = sorted(keyed)
    begun = {one for one, other in pairwise(ordered) if other[: len(one)] == one}
    return [events for key, events in keyed.items() if key not in begun]


def _conversations(data: Any) -> Iterator[list[Event]]:
    if isinstance(data, dict):
        data = next((data[key] for key in _COLLECTIONS if isinstance(data.get(key), list)), [data])
    records = data if isinstance(data, list) else []
    by_response: dict[str, list[Event]] = {}
    for record in [records] if any(map(_is_a_message, records)) else records:
        earlier = by_response.get(_found(record, "previous_response_id", "request", "response"), [])
        events = [*earlier, *_events(record)]
        if id := _found(record, "id", "response"):
            by_response[id] = events
        yield events


def _found(record: Any, key: str, *holders: str) -> str:
    """The text under `key` in one of the record's `holders`, or else in the record."""
    places = [*map(record.get, holders), record] if isinstance(record, dict) else []
    return next((str(place[key]) for place in places if isinstance(place, dict) and place.get(key)), "")


def _is_a_message(value: Any) -> bool:
    return isinstance(value, dict) and ("role" in value or value.get("type") in _ITEM_TYPES)


def _events(value: Any) -> Iterator[Event]:
    if isinstance(value, list):
        for item in value:
            yield from _events(item)
    elif _is_a_message(value):
        yield from _of_message(value)
    elif isinstance(value, dict):
        if system := _text(value.get("system") or value.get("instructions")):
            yield Event("system", system)
        for key in (*_HOLDERS, *_REPLY_HOLDERS):
            if isinstance(held := value.get(key), str) and key in ("input", "output"):
                yield Event("user" if key == "input" else "reply", held)
            else:
                yield from _events(held)
        if isinstance(choices := value.get("choices"), list):
            yield from _events(choices[:1])


def _of_message(message: dict[str, Any]) -> Iterator[Event]:
    role, content = str(message.get("role") or "").strip().lower(), message.get("content")
    if message.get("type") == "function_call":
        yield _call(message.get("call_id"), message)
    elif message.get("type") == "function_call_output":
        yield Event("answer", _answer(message.get("output")), str(message.get("call_id") or ""))
    elif role in ("tool", "function"):
        yield Event("answer", _answer(content), str(message.get("tool_call_id") or ""))
    elif role in ("system", "developer"):
        yield Event("system", _text(content))
    elif role in ("user", "assistant"):
        blocks = [block for block in _listed(content) if isinstance(block, dict)]
        for block in blocks:
            if block.get("type") == "tool_result":
                answer, id = _answer(block.get("content")), str(block.get("tool_use_id") or "")
                yield Event("error" if block.get("is_error") else "answer", answer, id)
            elif block.get("type") in _MEDIA_TYPES:
                yield Event("media")
        if text := _text(content).strip():
            yield Event("user" if role == "user" else "reply", text)
        yield from (_call(block.get("id"), block) for block in blocks if block.get("type") == "tool_use")
        for made in [*_listed(message.get("tool_calls")), *_listed(message.get("function_call"))]:
            if isinstance(made, dict):
                function = made.get("function")
                yield _call(made.get("id"), function if isinstance(function, dict) else made)
    elif role:
        raise Refusal(f"no API has the role {brief(role)!r}; {suggest(role, _ROLES)}")


def _call(id: Any, call: dict[str, Any]) -> Event:
    sent = call.get("arguments", call.get("input", call.get("args")))
    arguments = parse_arguments(sent)
    return Event("call", str(call.get("name") or ""), str(id or ""), arguments)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _text(content: Any) -> str:
    """The text of a message, which may be in parts."""
    parts = (
        p.get("text") if isinstance(p, dict) and p.get("type") in _TEXT_TYPES else p for p in _listed(content)
    )
    return "\n".join(part for part in parts if isinstance(part, str))


def _answer(content: Any) -> str:
    """A tool's answer as text, whether it was logged as text, in parts or as JSON."""
    is_in_parts = all(
        isinstance(p, dict) and p.get("type") in _TEXT_TYPES + _MEDIA_TYPES for p in _listed(content)
    )
    return _text(content) if isinstance(content, str) or (is_in_parts and content != []) else dumps(content)
