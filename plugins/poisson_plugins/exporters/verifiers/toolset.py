"""The tool block over MCP, for any other harness. verifiers runs this file once for each episode."""

import asyncio
import json
import sys
from typing import Any

import verifiers.v1 as vf

from poisson_tasks.export import bundle_from_data


class ServedCalls(vf.State):
    #: Each call that the server played: the tool's name, and the arguments as JSON text.
    calls: list[tuple[str, str]] = []


class ExportToolset(vf.Toolset[vf.ToolsetConfig, ServedCalls]):
    TOOL_PREFIX = None

    async def setup_task(self, task: Any) -> None:
        self._bundle = bundle_from_data(task)

    def register(self, mcp: Any) -> None:
        """Replace the server's own listing and calling, which derive schemas from Python signatures."""
        from poisson_tasks.serving import ServedEpisode, mcp_call, mcp_tools

        # The task's stop condition is what bounds the episode.
        episode, one_at_a_time = ServedEpisode(self._bundle, sys.maxsize), asyncio.Lock()

        def play(name: str, arguments: Any) -> Any:
            result = mcp_call(episode, name, arguments)
            self.state.calls = [*self.state.calls, (name, json.dumps(arguments))]
            return result

        async def list_tools() -> Any:
            return mcp_tools(episode.bundle)

        async def call_tool(name: str, arguments: Any, context: Any = None) -> Any:
            # verifiers keeps whichever copy of the state is pushed last.
            async with one_at_a_time:
                return await self._with_state(play)(name, arguments)

        mcp.list_tools, mcp.call_tool = list_tools, call_tool


if __name__ == "__main__":
    ExportToolset.run()
