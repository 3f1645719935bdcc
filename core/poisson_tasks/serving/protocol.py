"""An episode as an MCP server: the task's tools exactly as a model gets them, and its request as a prompt.

The server is given nothing else to tell. It has no resources, and its name is the same for every task.
"""

from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel import Server

from poisson_tasks.bundle import Bundle
from poisson_tasks.jsontext import dumps
from poisson_tasks.serving.episode import ServedEpisode, user_tool

_PROMPT = types.Prompt(name="task", description="The request, after any earlier conversation.")


def mcp_tools(bundle: Bundle) -> list[types.Tool]:
    """The tool block, and the user. It has no hints, which would tell an agent more than a model is told."""
    return [
        types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters)
        for tool in filter(None, (*bundle.tools, user_tool(bundle)))
    ]


def mcp_call(episode: ServedEpisode, name: str, arguments: Any) -> types.CallToolResult:
    """Play a call."""
    answer, failed = episode.call(name, arguments)
    return types.CallToolResult(content=[types.TextContent(text=answer)], is_error=failed)


def mcp_server(episode: ServedEpisode, instructions: str | None = None) -> Server[Any]:
    """A server that plays `episode`, on any of the SDK's transports."""

    async def list_tools(ctx: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=mcp_tools(episode.bundle))

    async def call_tool(ctx: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        return mcp_call(episode, params.name, params.arguments)

    async def list_prompts(ctx: Any, params: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_PROMPT])

    async def get_prompt(ctx: Any, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if params.name != _PROMPT.name:
            raise MCPError(types.INVALID_PARAMS, f"the one prompt is called {_PROMPT.name!r}")
        return types.GetPromptResult(messages=list(_conversation(episode.bundle)))

    async def count_malformed(ctx: Any, call_next: Callable[[Any], Awaitable[Any]]) -> Any:
        """The SDK refuses arguments that are no object before any handler runs, but they count too."""
        sent = ctx.params or {}
        if ctx.method == "tools/call" and not isinstance(sent.get("arguments"), dict | None):
            episode.call(str(sent.get("name")), sent["arguments"])
        return await call_next(ctx)

    async def note_connection(ctx: Any, call_next: Callable[[Any], Awaitable[Any]]) -> Any:
        episode.connected = True
        return await call_next(ctx)

    server: Server[Any] = Server(
        "poisson-tasks",
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    server.middleware.extend([note_connection, count_malformed])
    return server


def _conversation(bundle: Bundle) -> Iterator[types.PromptMessage]:
    """A prompt holds only the user's and the assistant's words, so earlier calls are spelled out."""
    for exchange in bundle.history:
        yield _said("user", exchange.request)
        if exchange.call:
            yield _said("assistant", f"I called {exchange.call.name} with {dumps(exchange.call.arguments)}.")
            yield _said("user", exchange.answer)
        yield _said("assistant", exchange.reply)
    yield _said("user", bundle.prompt)


def _said(role: types.Role, text: str) -> types.PromptMessage:
    return types.PromptMessage(role=role, content=types.TextContent(text=text))
