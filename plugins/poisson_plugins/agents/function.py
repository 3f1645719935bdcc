"""A plain function, `agent(messages, tools) -> str`, which is called for each turn of the user."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.bundle import Tool
from poisson_tasks.serving import AdaptedAgent, AgentAdapter

if TYPE_CHECKING:
    from poisson_tasks.serving import LiveEpisode


class _Answer(str):
    """What a tool answers. An async agent may await it, or not."""

    def __await__(self) -> Generator[None, None, str]:
        yield from ()
        return str(self)


class SimulatedTool:
    """A tool of the task. Call it with keyword arguments."""

    def __init__(self, tool: Tool, episode: LiveEpisode) -> None:
        self.name = self.__name__ = tool.name
        self.description, self.parameters = tool.description, tool.parameters
        self._episode = episode

    def __call__(self, /, **arguments: Any) -> str:
        return _Answer(self._episode.call(self.name, arguments))


class _Function(AdaptedAgent):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))

    async def play(self, episode: LiveEpisode) -> None:
        import asyncio

        tools = [SimulatedTool(tool, episode) for tool in episode.added_tools]
        while True:
            arguments = episode.messages, list(tools)
            reply = (
                self._function(*arguments)
                if self._is_async
                else await asyncio.to_thread(self._function, *arguments)
            )
            if episode.reply(await reply if inspect.isawaitable(reply) else reply) is None:
                return


class FunctionAdapter(AgentAdapter):
    name = "function"
    title = "a function `agent(messages, tools)`"
    fallback = True

    def recognises(self, agent: object) -> bool:
        return callable(agent) and not isinstance(agent, type)

    async def adapt(self, agent: Any, context: Any) -> AdaptedAgent:
        try:
            inspect.signature(agent).bind("messages", "tools")
        except TypeError:
            raise Refusal("it must take (messages, tools); if it builds an agent, name its result") from None
        if inspect.isgeneratorfunction(agent) or inspect.isasyncgenfunction(agent):
            raise Refusal("it yields its reply; name a function that returns it")
        if context is not None:
            raise Refusal("a function is given no context; drop --agent-context")
        return _Function(agent)


@hookimpl
def poisson_agent_adapters() -> list[AgentAdapter]:
    return [FunctionAdapter()]
