"""Playing an agent of the OpenAI Agents SDK.

An agent as a tool holds its agent in a closure, so a clone would leave it the real tools. Instead, the one
method by which any agent gets its tools is wrapped, and in an episode it gives simulated copies.
"""

import copy
import json
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial, wraps
from typing import Any

import agents
from agents import AgentBase, FunctionTool, RunConfig, Runner
from agents.function_schema import function_schema
from pydantic import ValidationError

from poisson_plugins.agents.openai_agents import reading
from poisson_plugins.agents.openai_agents.metering import Meter
from poisson_tasks.serving import AdaptedAgent, LiveEpisode, current_episode

_REFUSALS = (
    agents.InputGuardrailTripwireTriggered,
    agents.OutputGuardrailTripwireTriggered,
    agents.ToolInputGuardrailTripwireTriggered,
    agents.ToolOutputGuardrailTripwireTriggered,
    agents.ModelRefusalError,
)


@dataclass
class _Playing:
    """What an episode keeps: whose it is, and by agent, the names of the tools that it was last given."""

    agent: "OpenAIAgent"
    shown: dict[int, set[str]] = field(default_factory=dict)


_PLAYING: ContextVar[_Playing] = ContextVar("playing")


class OpenAIAgent(AdaptedAgent):
    """A `team`, led by its first agent. `mcp_tools` has the tools of each agent's servers, by its id."""

    def __init__(self, team: list[Any], mcp_tools: dict[int, list[Any]]) -> None:
        self._first, self.mcp_tools = team[0], mcp_tools
        held = [tool for each in team for tool in (*each.tools, *self.mcp_tools.get(id(each), ()))]
        tools = list(filter(reading.is_simulated, held))
        self.definitions = [reading.definition_of(tool) for tool in tools]
        # The SDK's own invokers serve agents as tools too.
        bodies = map(reading.body_of, tools)
        self.bodies = [body for body in bodies if not type(body).__module__.startswith("agents.")]
        self.models = [reading.model_name(each) for each in team]
        # Each tool is kept beside its copy, so that no other can come to have its id.
        self._copies = {id(tool): (tool, _copy_of(tool)) for tool in held if isinstance(tool, FunctionTool)}
        _intercept()

    def copy_of(self, tool: Any) -> Any:
        """What an episode is given for `tool`. One copy serves them all."""
        if id(tool) in self._copies:
            return self._copies[id(tool)][1]
        return _copy_of(tool) if isinstance(tool, FunctionTool) else tool

    async def play(self, episode: LiveEpisode) -> None:
        _PLAYING.set(_Playing(self))
        agent, items = self._first, [item for message in episode.messages[1:] for item in _items(message)]
        config = RunConfig(tracing_disabled=True)
        while True:
            try:
                result = await Runner.run(
                    agent, items, context=episode.context, max_turns=None, run_config=config
                )
            except _REFUSALS as refusal:
                # Declining is an answer, and is right for some tasks.
                episode.reply(str(refusal))
                return
            if (words := episode.reply(result.final_output)) is None:
                return
            agent, items = result.last_agent, [*result.to_input_list(), {"role": "user", "content": words}]


def _items(message: dict[str, Any]) -> list[dict[str, Any]]:
    """A Chat Completions message as the Responses API takes it."""
    if message["role"] == "tool":
        return [
            {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        ]
    calls = message.get("tool_calls", ())
    return [{"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls] or [
        message
    ]


def _copy_of(tool: Any) -> Any:
    """`tool` with approval given and, unless it is an agent, with the simulation for a body."""
    twin = copy.copy(tool)
    twin.needs_approval = False
    if reading.is_simulated(tool):
        function = getattr(tool, "__wrapped__", None)
        named = {"name_override": tool.name, "use_docstring_info": False, "strict_json_schema": False}
        model = (
            function_schema(function, **named).params_pydantic_model
            if hasattr(function, "__code__")
            else None
        )
        twin.on_invoke_tool = partial(_simulate, tool.name, model)
        twin.custom_data_extractor = twin.output_json_schema = twin._output_type_adapter = None
    return twin


async def _simulate(name: str, model: Any, context: Any, arguments: str) -> str:
    episode = current_episode()
    assert episode
    try:
        received = dict(model.model_validate(json.loads(arguments or "{}"))) if model else None
    except (ValidationError, ValueError) as error:
        episode.rejected(name, arguments)
        failure = agents.ModelBehaviorError(f"Invalid JSON input for tool {name}: {error}")
        return str(agents.default_tool_error_function(context, failure))
    return episode.call(name, arguments or "{}", received)


def _episode() -> LiveEpisode | None:
    """The episode that is being played, if it is one of this adapter's."""
    episode = current_episode()
    return episode if _PLAYING.get(None) else None


@cache
def _intercept() -> None:
    """Wrap the SDK, once. Outside a run each wrapper only passes its call on."""
    all_tools, mcp_tools = AgentBase.get_all_tools, AgentBase.get_mcp_tools
    run, run_streamed = Runner.run, Runner.run_streamed

    @wraps(mcp_tools)
    async def listed_mcp_tools(agent: Any, context: Any) -> Any:
        if _episode() is None:
            return await mcp_tools(agent, context)
        return _PLAYING.get().agent.mcp_tools.get(id(agent), [])

    @wraps(all_tools)
    async def simulated_tools(agent: Any, context: Any) -> Any:
        tools = await all_tools(agent, context)
        return _offered(episode, agent, tools) if (episode := _episode()) else tools

    @wraps(run)
    async def metered_run(*arguments: Any, hooks: Any = None, **named: Any) -> Any:
        if (episode := _episode()) is None:
            return await run(*arguments, hooks=hooks, **named)
        meter = Meter(episode, hooks, _PLAYING.get().shown)
        try:
            return await run(*arguments, hooks=meter, **named)
        except Exception as error:
            # The failure of an agent as a tool would reach the caller's model as mere text.
            episode.model_failed(error, meter.call, ends_episode=True)
            raise

    @wraps(run_streamed)
    def metered_stream(*arguments: Any, hooks: Any = None, **named: Any) -> Any:
        if (episode := _episode()) is None:
            return run_streamed(*arguments, hooks=hooks, **named)
        meter = Meter(episode, hooks, _PLAYING.get().shown)
        stream = run_streamed(*arguments, hooks=meter, **named)
        stream.run_loop_task.add_done_callback(meter.note_end)
        return stream

    AgentBase.get_all_tools, AgentBase.get_mcp_tools = simulated_tools, listed_mcp_tools
    Runner.run, Runner.run_streamed = staticmethod(metered_run), staticmethod(metered_stream)


def _offered(episode: LiveEpisode, agent: Any, tools: list[Any]) -> list[Any]:
    """An agent that has any of the task's tools is also given those that the task adds."""
    # An agent that a guardrail or a hook starts has not been seen before.
    if why := reading.obstacle(agent):
        episode.stop(why)
    playing = _PLAYING.get()
    kept = [tool for tool in tools if not reading.is_simulated(tool) or episode.offers(tool.name)]
    given = [playing.agent.copy_of(tool) for tool in kept]
    for added in episode.added_tools if any(map(reading.is_simulated, kept)) else ():
        invoke = partial(_simulate, added.name, None)
        given.append(FunctionTool(added.name, added.description, added.parameters, invoke, False))
    handoffs = (
        getattr(each, "tool_name", None) or agents.Handoff.default_tool_name(each) for each in agent.handoffs
    )
    playing.shown[id(agent)] = {*handoffs, *(tool.name for tool in given)}
    return given
