"""Every tool that an agent can reach, through hand-offs and agents as tools, and a refusal for the rest."""

from collections.abc import Iterator
from contextlib import AsyncExitStack
from typing import Any

from agents import Agent, AgentBase, FunctionTool, Handoff, RunContextWrapper, ToolSearchTool
from agents.models import get_default_model

from poisson_plugins.agents import HOSTED_KEYS
from poisson_tasks import Refusal
from poisson_tasks.own import Definition
from poisson_tasks.serving import answer_schema


def body_of(tool: Any) -> Any:
    """The user's function behind a tool."""
    return getattr(tool, "__wrapped__", tool.on_invoke_tool)


def definition_of(tool: Any) -> Definition:
    output = tool.output_json_schema or answer_schema(getattr(tool, "__wrapped__", None))
    return Definition(tool.name, tool.description, tool.params_json_schema, output)


def agent_behind(tool: Any) -> Any:
    """The agent that `Agent.as_tool` made this tool from, or None."""
    return getattr(tool, "_agent_instance", None)


def is_simulated(tool: Any) -> bool:
    return isinstance(tool, FunctionTool) and agent_behind(tool) is None


def model_name(agent: Any) -> str:
    model = agent.model or get_default_model()
    return str(getattr(model, "model", model if isinstance(model, str) else type(model).__name__))


def obstacle(agent: Any) -> str | None:
    """Why a tool of this one agent would really run, with the cure."""
    who = f"the agent {agent.name!r}"
    for tool in agent.tools:
        # A search only reveals the definitions of function tools.
        if not isinstance(tool, FunctionTool | ToolSearchTool):
            return f"{who} has a {type(tool).__name__}, which cannot be simulated; name a clone without it"
    if getattr(agent, "prompt", None):
        return f"{who} has a stored prompt, which may bring hosted tools; give it instructions instead"
    extras = agent.model_settings.extra_body, agent.model_settings.extra_args
    if keys := [key for extra in extras if isinstance(extra, dict) for key in HOSTED_KEYS if key in extra]:
        return f"{who} sends {keys[0]} in its model settings, which cannot be simulated; take that out"
    if any(kind.__name__ == "SandboxAgent" for kind in type(agent).__mro__):
        return f"{who} works in a sandbox, which cannot be simulated; name an Agent with function tools"
    if type(agent).get_all_tools is not AgentBase.get_all_tools:
        return f"{who} overrides get_all_tools, so its tools cannot be replaced; list them in `tools`"
    return None


def team_of(first: Any) -> list[Any]:
    """`first`, and every agent that it can hand off to or call."""
    team = [first]
    for agent in team:
        if why := obstacle(agent):
            raise Refusal(why)
        for other in _reached_by(agent):
            if not any(other is known for known in team):
                team.append(other)
    return team


def _reached_by(agent: Any) -> Iterator[Any]:
    yield from filter(None, map(agent_behind, agent.tools))
    for target in agent.handoffs:
        reference = getattr(target, "_agent_ref", None) if isinstance(target, Handoff) else None
        if not isinstance(other := reference() if reference else target, Agent):
            raise Refusal(f"the hand-off {target.tool_name} hides its agent's tools; make it with handoff()")
        yield other


async def mcp_tools_of(agent: Any, context: Any) -> list[Any]:
    """The tools of the agent's MCP servers, which are connected this once, to list them."""
    async with AsyncExitStack() as stack:
        for server in agent.mcp_servers:
            await server.connect()
            stack.push_async_callback(server.cleanup)
        return list(await agent.get_mcp_tools(RunContextWrapper(context)))
