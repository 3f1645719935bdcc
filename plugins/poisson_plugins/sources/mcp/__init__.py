"""MCP: the result of `tools/list`, bare, in its JSON-RPC envelope, or in pages."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from poisson_plugins.sources.arguments import arguments_of
from poisson_tasks import hookimpl
from poisson_tasks.bundle import Idiom
from poisson_tasks.errors import Refusal
from poisson_tasks.own import Definition, Effect, Note, Refused, ToolSource, text_at

if TYPE_CHECKING:
    from poisson_tasks.own import Document

#: Where clients' configuration files list their servers.
_SERVERS = ("mcpServers", "servers", "mcp_servers", "context_servers", "mcp")


class McpListing(ToolSource):
    name = "mcp"
    reads = "an MCP tools/list result"
    idiom = Idiom(failure='{"content":[{"type":"text","text":$message}],"isError":true}')
    lists_servers = True

    def recognises(self, data: Any) -> bool:
        # The Python SDK writes snake case unless told otherwise; Anthropic's lists have no annotations.
        return _is_configuration(data) or any(
            isinstance(tool, dict)
            and (
                "inputSchema" in tool
                or ("annotations" in tool and tool.keys() & {"input_schema", "arguments"})
            )
            for page in _pages(data)
            for tool in page["tools"]
        )

    def read(self, document: Document) -> Iterator[Definition | Refused | Note]:
        if _is_configuration(document.data):
            cure = "give `init` a server's command, as in --mcp-command 'python server.py', or its --mcp-url"
            raise Refusal(f"{document.label} configures MCP servers, and does not list their tools; {cure}")
        pages = list(_pages(document.data))
        if pages and all(page.get("nextCursor", page.get("next_cursor")) is not None for page in pages):
            yield Note("the listing has a nextCursor and no last page, so some tools may be missing")
        for number, tool in enumerate((tool for page in pages for tool in page["tools"]), 1):
            if not (name := text_at(tool, "name")):
                yield Refused(f"entry {number}", "it is not a tool with a name")
                continue
            try:
                arguments = arguments_of(tool)
            except Refusal as refusal:
                yield Refused(name, str(refusal))
                continue
            hints = tool.get("annotations")
            yield Definition(
                name,
                text_at(tool, "description"),
                arguments,
                tool.get("outputSchema", tool.get("output_schema")),
                _effect(hints if isinstance(hints, dict) else {}),
                text_at(tool, "title") or text_at(hints, "title"),
            )

    def list_server(self, command: str, timeout: float) -> Any:
        from poisson_plugins.sources.mcp.server import list_tools

        return list_tools(command, timeout)

    def list_url(self, url: str, token: str, timeout: float) -> Any:
        from poisson_plugins.sources.mcp.remote import list_tools

        return list_tools(url, token, timeout)


def _is_configuration(data: Any) -> bool:
    if not isinstance(data, dict) or "paths" in data or isinstance(data.get("tools"), list):
        return False
    return any(isinstance(data.get(key), dict) for key in _SERVERS)


def _pages(data: Any) -> Iterator[dict[str, Any]]:
    """Each page, out of any envelope. A bare tool is a page to itself; other messages are passed over."""
    if isinstance(data, list):
        for item in data:
            yield from _pages(item)
    elif not isinstance(data, dict) or data.keys().isdisjoint(("tools", "result", "jsonrpc")):
        yield {"tools": [data]}
    elif isinstance(page := data.get("result", data), dict) and isinstance(page.get("tools"), list):
        yield page


def _effect(hints: dict[str, Any]) -> Effect:
    read_only = hints.get("readOnlyHint", hints.get("read_only_hint"))
    if read_only is True:
        return "read"
    destructive = hints.get("destructiveHint", hints.get("destructive_hint"))
    return "write" if read_only is False or destructive is True else "unknown"


@hookimpl
def poisson_tool_sources() -> list[ToolSource]:
    return [McpListing()]
