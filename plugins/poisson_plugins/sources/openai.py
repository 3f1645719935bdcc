"""Function lists: OpenAI's Chat Completions and Responses, and the same list as Anthropic, Gemini and
Bedrock spell it. A list may be bare, in a request, or a tool or a request to a line.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from poisson_plugins.sources.arguments import KEYS, arguments_of
from poisson_tasks import hookimpl
from poisson_tasks.errors import Refusal
from poisson_tasks.own import Definition, Refused, ToolSource, text_at

if TYPE_CHECKING:
    from poisson_tasks.own import Document

_LISTS = ("tools", "functions", "functionDeclarations", "function_declarations")
_REQUESTS = ("body", "request", "toolConfig")
_WRAPPERS = ("function", "toolSpec")
_ANSWERS = ("output_schema", "outputSchema", "responseJsonSchema", "response_json_schema", "response")


class FunctionList(ToolSource):
    name = "openai"
    reads = "a list of functions for OpenAI, Anthropic or Gemini"
    fallback = True

    def recognises(self, data: Any) -> bool:
        return any(
            text_at(entry, "name") and not entry.keys().isdisjoint((*KEYS, "description", "type"))
            for entry in _entries(data)
        )

    def read(self, document: Document) -> Iterator[Definition | Refused]:
        for number, entry in enumerate(_entries(document.data), 1):
            name, kind = text_at(entry, "name"), text_at(entry, "type") or "function"
            if kind != "function" and _first(entry, (*KEYS, "arguments")) is None:
                yield Refused(name or kind, f"it is a {kind} tool, not a function with arguments in JSON")
            elif not name:
                yield Refused(f"entry {number}", "it is not a function with a name")
            else:
                try:
                    arguments = arguments_of(entry)
                except Refusal as refusal:
                    yield Refused(name, str(refusal))
                else:
                    yield Definition(name, text_at(entry, "description"), arguments, _first(entry, _ANSWERS))


def _entries(data: Any) -> Iterator[Any]:
    """Each tool, out of whatever lists and wrappers hold it."""
    if isinstance(data, list):
        for item in data:
            yield from _entries(item)
    elif not isinstance(data, dict):
        yield data
    elif lists := [data[key] for key in (*_LISTS, "function") if isinstance(data.get(key), list)]:
        yield from _entries(lists)
    elif wrapped := [data[key] for key in _WRAPPERS if isinstance(data.get(key), dict)]:
        yield {"type": "function"} | wrapped[0]
    elif "name" not in data and (
        held := [data[key] for key in (*_REQUESTS, "tools") if isinstance(data.get(key), dict)]
    ):
        yield from _entries(held)
    elif "messages" not in data:
        yield data


def _first(entry: Any, keys: tuple[str, ...]) -> Any:
    values = map(entry.get, keys) if isinstance(entry, dict) else ()
    return next((value for value in values if value is not None), None)


@hookimpl
def poisson_tool_sources() -> list[ToolSource]:
    return [FunctionList()]
