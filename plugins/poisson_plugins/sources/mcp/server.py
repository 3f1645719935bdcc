"""Listing a server's tools: start it, page through `tools/list`, and stop it. No tool is called."""

import asyncio
import logging
import os
import re
import shlex
import tempfile
from typing import Any

from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.shared.exceptions import MCPError
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp.types import CONNECTION_CLOSED, PaginatedRequestParams

from poisson_tasks import Refusal
from poisson_tasks.jsontext import encode
from poisson_tasks.own import MAX_TOOLS
from poisson_tasks.text import brief, printable

#: So many pages in a row with no new tool mean that there is no last page.
_MOST_BARREN_PAGES = 100

# The SDK logs a traceback for each line of a server's start-up banner.
logging.getLogger("mcp").addHandler(logging.NullHandler())


def list_tools(command: str, timeout: float) -> dict[str, Any]:
    """The tools of the server that `command` starts, as one page. It has a cursor if it may lack some."""
    server = _server(command)
    tools: dict[bytes, Any] = {}
    with tempfile.TemporaryFile("w+", errors="replace", dir=".") as log:
        try:
            cursor = asyncio.run(collect(stdio_client(server, log), timeout, tools))
        except Exception as error:
            log.seek(0)
            last = [line for line in log if line.strip()][-1:]
            said = f" (its last message: {brief(last[0], 200)})" if last else ""
            fault = f"the MCP server `{brief(command, 100)}` {_fault(error, timeout)}{said}"
            raise Refusal(printable(fault)) from error
    return as_page(tools, cursor, f"`{brief(command, 100)}`")


def as_page(tools: dict[bytes, Any], cursor: str | None, server: str) -> dict[str, Any]:
    """What was collected, as one result of `tools/list`."""
    if not tools:
        raise Refusal(printable(f"the MCP server {server} lists no tools"))
    return {"tools": list(tools.values())} | ({} if cursor is None else {"nextCursor": cursor})


def _server(command: str) -> StdioServerParameters:
    """The command split as a shell would split it, with its leading NAME=VALUE words as variables."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise Refusal(f"--mcp-command cannot be split into words: {str(error).lower()}") from None
    environment = dict(os.environ)
    while words and re.match(r"\w+=", words[0]):
        name, _, value = words.pop(0).partition("=")
        environment[name] = value
    if not words:
        raise Refusal('--mcp-command names no program; give one, as in "python server.py"')
    program, *arguments = map(os.path.expanduser, words)
    return StdioServerParameters(
        command=program, args=arguments, env=environment, encoding_error_handler="replace"
    )


class _Collector(JSONRPCDispatcher[Any]):
    """Takes each page's tools as they were sent. The SDK would reject a whole page for one bad tool."""

    tools: dict[bytes, Any]

    async def send_raw_request(self, method: str, *others: Any, **named: Any) -> dict[str, Any]:
        result = await super().send_raw_request(method, *others, **named)
        if method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        self.tools.update((encode(tool), tool) for tool in result["tools"])
        return result | {"tools": []}


async def collect(transport: Any, timeout: float, tools: dict[bytes, Any]) -> str | None:
    """Put the server's tools in `tools`. Returns a cursor if some may be missing."""
    async with transport as streams:
        collector = _Collector(*streams)
        collector.tools = tools
        async with ClientSession(dispatcher=collector) as session, asyncio.timeout(timeout):
            try:
                await session.initialize()
            except MCPError as error:
                if error.code == CONNECTION_CLOSED:
                    raise
                await session.discover()  # The newest protocol has no handshake.
            return await _page_through(session, tools)


async def _page_through(session: ClientSession, tools: dict[bytes, Any]) -> str | None:
    """Ask for every page. If there seems to be no last one, the cursor at which this gave up."""
    cursor = None
    seen: set[str | None] = set()
    barren = 0
    while len(tools) <= MAX_TOOLS:
        known, params = len(tools), None if cursor is None else PaginatedRequestParams(cursor=cursor)
        seen.add(cursor)
        try:
            cursor = (await session.list_tools(params=params)).next_cursor
        except MCPError as error:
            # An empty cursor is a cursor, but some servers mean the end by it, and refuse it.
            if cursor != "" or error.code == CONNECTION_CLOSED:
                raise
            return cursor
        barren = barren + 1 if len(tools) == known else 0
        if cursor is None or (barren and cursor in seen) or barren > _MOST_BARREN_PAGES:
            return cursor
    raise Refusal(f"it has more than {MAX_TOOLS:,}")


def _fault(error: BaseException, timeout: float) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return (
            f"did not list its tools in {timeout:g} s; check that it speaks MCP on standard input and output"
        )
    if isinstance(error, OSError):
        return f"cannot be started: {error.strerror}"
    if isinstance(error, MCPError) and error.code == CONNECTION_CLOSED:
        return "stopped before it listed its tools; run the command by itself to see why"
    return f"did not list its tools: {brief(str(error), 200)}"
