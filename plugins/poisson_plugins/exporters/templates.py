"""Messages in the form that Hugging Face's chat templates take."""

from collections.abc import Iterable
from typing import Any

from poisson_tasks.jsontext import loads

Message = dict[str, Any]


def for_templates(messages: Iterable[Message]) -> list[Message]:
    """With each call's arguments as an object, text where there is no content, and a name on each answer."""
    names: dict[str, str] = {}
    converted = []
    for message in messages:
        if calls := message.get("tool_calls"):
            names |= {call["id"]: call["function"]["name"] for call in calls}
            message = message | {
                "content": message.get("content") or "",
                "tool_calls": [*map(_parsed, calls)],
            }
        elif message["role"] == "tool":
            message = message | {"name": names[message["tool_call_id"]]}
        converted.append(message)
    return converted


def _parsed(call: Message) -> Message:
    function = call["function"]
    return call | {"function": {"name": function["name"], "arguments": loads(function["arguments"])}}
