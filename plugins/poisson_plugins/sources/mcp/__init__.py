"""MCP: the result of `tools/list`, bare, in its JSON-RPC envelope, or in pages."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Idiom
from poisson_tasks.own import Definition, Effect, Refused, ToolSource, text_at

if TYPE_CHECKING:
    from poisson_tasks.own import Document


class McpListing(ToolSource):
    name = "mcp"
    reads = "an MCP tools/list result"
    idiom = Idiom(failure='{"content":[{"type":"text","text":$message}],"isError":true}')

    def recognises(self, data: Any) -> bool:
        # The Python SDK writes snake case unless told otherwise; Anthropic's lists have no annotations.
        return any(
            isinstance(entry, dict)
            and ("inputSchema" in entry or {"input_schema", "annotations"} <= entry.keys())
            for entry in _entries(data)
        )

    def read(self, document: Document) -> Iterator[Definition | Refused]:
        for number, entry in enumerate(_entries(document.data), 1):
            if not (name := text_at(entry, "name")):
                yield Refused(f"entry {number}", "it is not a tool with a name")
                continue
            hints = entry.get("annotations")
            yield Definition(
                name,
                text_at(entry, "description"),
                entry.get("inputSchema", entry.get("input_schema")),
                entry.get("outputSchema", entry.get("output_schema")),
                _effect(hints if isinstance(hints, dict) else {}),
                text_at(entry, "title") or text_at(hints, "title"),
            )

    def list_server(self, command: str, timeout: float) -> Any:
        from poisson_plugins.sources.mcp.server import list_tools

        return {"tools": list_tools(command, timeout)}


def _entries(data: Any) -> Iterator[Any]:
    """Each tool, out of whatever pages and envelopes hold it. Other messages are passed over."""
    if isinstance(data, list):
        for item in data:
            yield from _entries(item)
    elif isinstance(data, dict) and isinstance(data.get("tools"), list):
        yield from data["tools"]
    elif isinstance(data, dict) and "result" in data:
        if isinstance(data["result"], dict) and "tools" in data["result"]:
            yield from _entries(data["result"])
    elif not isinstance(data, dict) or "jsonrpc" not in data:
        yield data


def _effect(hints: dict[str, Any]) -> Effect:
    read_only = hints.get("readOnlyHint", hints.get("read_only_hint"))
    if read_only is True:
        return "read"
    destructive = hints.get("destructiveHint", hints.get("destructive_hint"))
    return "write" if read_only is False or destructive is True else "unknown"


@hookimpl
def poisson_tool_sources() -> list[ToolSource]:
    return [McpListing()]
