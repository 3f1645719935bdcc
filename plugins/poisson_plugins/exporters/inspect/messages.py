"""Between Chat Completions, which a `Rollout` speaks, and Inspect's messages and tools."""

from collections.abc import Iterable
from typing import Any, Final

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
)
from inspect_ai.tool import ToolCall, ToolInfo, ToolParams

from poisson_plugins.exporters.templates import Message, for_templates
from poisson_tasks.bundle import Tool
from poisson_tasks.jsontext import dumps

#: The keywords that Inspect passes on to every provider. It drops any other for some or all of them.
_ALWAYS_SENT: Final = frozenset(
    {"type", "format", "description", "default", "enum", "items", "properties", "required", "anyOf"}
    | {"additionalProperties"}
)
#: Stands for arguments that Inspect could not parse, and did not keep.
_NOT_JSON: Final = "{"


def to_inspect(messages: Iterable[Message]) -> list[ChatMessage]:
    return [*map(_inspect_message, for_templates(messages))]


def _inspect_message(message: Message) -> ChatMessage:
    content = message["content"]
    if message["role"] == "tool":
        return ChatMessageTool(
            content=content, tool_call_id=message["tool_call_id"], function=message["name"]
        )
    if message["role"] == "assistant":
        made = message.get("tool_calls", ())
        calls = [
            ToolCall(call["id"], call["function"]["name"], call["function"]["arguments"]) for call in made
        ]
        return ChatMessageAssistant(content=content, tool_calls=calls or None)
    return (ChatMessageSystem if message["role"] == "system" else ChatMessageUser)(content=content)


def from_inspect(reply: ChatMessageAssistant) -> Message:
    calls = [
        {"function": {"name": call.function, "arguments": _NOT_JSON if call.parse_error else call.arguments}}
        for call in reply.tool_calls or ()
    ]
    parts = [] if isinstance(reply.content, str) else reply.content
    reasoning = "\n".join(part.reasoning for part in parts if part.type == "reasoning" and not part.redacted)
    return {"role": "assistant", "content": reply.text, "tool_calls": calls, "reasoning": reasoning}


def told_after(reply: ChatMessageAssistant, told: list[Message]) -> list[ChatMessage]:
    """What a reply was told, under the ids that its calls have in Inspect."""
    if not reply.tool_calls:
        return to_inspect(told)
    return [
        ChatMessageTool(content=answer["content"], tool_call_id=call.id, function=call.function)
        for call, answer in zip(reply.tool_calls, told, strict=True)
    ]


def tool_info(tool: Tool) -> ToolInfo:
    """A tool whose descriptions state the rules that Inspect may drop, since calls are judged by them all."""
    schema = _restated(tool.parameters)
    description = " ".join(filter(None, [tool.description, schema.pop("description", "")]))
    # Inspect would otherwise tell the model that no further argument is allowed.
    parameters = ToolParams.model_validate({"additionalProperties": True} | schema)
    return ToolInfo(name=tool.name, description=description, parameters=parameters)


def _restated(schema: Any) -> dict[str, Any]:
    if not isinstance(schema, dict):
        return {}
    kept = {name: value for name, value in schema.items() if name in _ALWAYS_SENT}
    if "properties" in kept:
        kept["properties"] = {name: _restated(inner) for name, inner in kept["properties"].items()}
    if "anyOf" in kept:
        kept["anyOf"] = [*map(_restated, kept["anyOf"])]
    if "items" in kept:
        kept["items"] = _restated(kept["items"])
    if isinstance(kept.get("additionalProperties"), dict):
        kept["additionalProperties"] = _restated(kept["additionalProperties"])
    if dropped := {name: value for name, value in schema.items() if name not in _ALWAYS_SENT}:
        kept["description"] = f"{kept.get('description', '')} (JSON Schema: {dumps(dropped)})".lstrip()
    return kept
