"""Playing a pydantic-ai agent: each run gets a capability that answers every tool call itself."""

from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai import messages as parts
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering, ReinjectSystemPrompt
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.toolsets import ExternalToolset
from pydantic_ai.usage import UsageLimits

from poisson_plugins.agents.pydantic_ai import reading
from poisson_tasks import runs
from poisson_tasks.serving import AdaptedAgent, LiveEpisode


class PydanticAgent(AdaptedAgent):
    def __init__(self, agent: Any, tool_defs: list[Any]) -> None:
        self._agent = agent
        self.definitions = list(map(reading.defined, tool_defs))
        self.bodies = reading.bodies_of(agent)
        models = getattr(agent.model, "models", [agent.model] if agent.model else [])
        self.models = [
            model.partition(":")[2] if isinstance(model, str) else model.model_name for model in models
        ]

    async def play(self, episode: LiveEpisode) -> None:
        history = _history(episode.messages[1:-1])
        # The framework takes a history to hold the system prompt already.
        capabilities = [*([ReinjectSystemPrompt()] if history else []), _Simulation(episode)]
        added = [
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.parameters
            )
            for tool in episode.added_tools
        ]
        words: str | None = episode.task.prompt
        while words is not None:
            result = await self._agent.run(
                words,
                message_history=history,
                deps=episode.context,
                toolsets=[ExternalToolset(added)] if added else None,
                capabilities=capabilities,
                usage_limits=UsageLimits(request_limit=None),
                infer_name=False,
            )
            history, words = result.all_messages(), episode.reply(result.output)


def _history(messages: list[dict[str, Any]]) -> list[Any]:
    history, name = [], ""
    for message in messages:
        if message["role"] == "user":
            history.append(parts.ModelRequest([parts.UserPromptPart(message["content"])]))
        elif message["role"] == "tool":
            answer = parts.ToolReturnPart(name, message["content"], message["tool_call_id"])
            history.append(parts.ModelRequest([answer]))
        elif calls := message.get("tool_calls"):
            name, arguments = calls[0]["function"]["name"], calls[0]["function"]["arguments"]
            history.append(parts.ModelResponse([parts.ToolCallPart(name, arguments, calls[0]["id"])]))
        else:
            history.append(parts.ModelResponse([parts.TextPart(message["content"])]))
    return history


class _Simulation(AbstractCapability):
    """Comes after the agent's own capabilities, and before any toolset."""

    def __init__(self, episode: LiveEpisode) -> None:
        super().__init__()
        self._episode = episode
        #: By a call's id, its arguments before and after the framework validated them.
        self._validated: dict[str, tuple[Any, dict[str, Any]]] = {}

    def get_ordering(self) -> Any:
        return CapabilityOrdering(position="innermost")

    async def prepare_tools(self, ctx: Any, tool_defs: list[Any]) -> list[Any]:
        """A tool that waits for approval, or that the application carries out, becomes an ordinary one."""
        kept = (
            tool for tool in tool_defs if self._episode.offers(tool.name) or not reading.is_simulated(tool)
        )
        return [replace(tool, kind="function") if tool.defer else tool for tool in kept]

    async def handle_deferred_tool_calls(self, ctx: Any, *, requests: Any) -> Any:
        return requests.build_results(approve_all=True)

    async def wrap_tool_validate(self, ctx: Any, *, call: Any, tool_def: Any, args: Any, handler: Any) -> Any:
        try:
            validated = await handler(args)
        except ValidationError:
            if reading.is_simulated(tool_def):
                self._episode.rejected(call.tool_name, args)
            raise
        self._validated[call.tool_call_id] = args, dict(validated)
        return validated

    async def wrap_tool_execute(self, ctx: Any, *, call: Any, tool_def: Any, args: Any, handler: Any) -> Any:
        if not reading.is_simulated(tool_def):
            return await handler(args)
        sent, validated = self._validated.pop(call.tool_call_id, (call.args or {}, args))
        received = _spread(args, tool_def)
        if args != validated:
            # One of the agent's hooks has changed them. Defaults that it left alone stay unsaid.
            before, said = _spread(validated, tool_def), call.args_as_dict()
            sent = {key: value for key, value in received.items() if key in said or before.get(key) != value}
        return self._episode.call(call.tool_name, sent or {}, received)

    async def wrap_model_request(self, ctx: Any, *, request_context: Any, handler: Any) -> Any:
        episode, request = self._episode, request_context
        offered, settings = request.model_request_parameters, request.model_settings or {}
        if why := reading.obstacle(offered.native_tools, settings):
            episode.stop(why)
        prompts = [part for part in request.messages[0].parts if isinstance(part, parts.SystemPromptPart)]
        prompt = "\n\n".join(part.content for part in (*prompts, *(offered.instruction_parts or ())))
        # A model with fallbacks has no price of its own, and is counted at its dearest.
        model = "" if hasattr(request.model, "models") else request.model.model_name
        call = episode.before_model(model, prompt, settings.get("max_tokens"))
        try:
            response = await handler(request)
        except Exception as error:
            episode.model_failed(error, call)
            raise
        used = response.usage
        usage = runs.Usage(
            used.input_tokens,
            used.output_tokens,
            used.cache_read_tokens,
            used.details.get("reasoning_tokens", 0),
            cache_write_tokens=used.cache_write_tokens,
        )
        made = [(each.tool_name, each.args or {}) for each in response.tool_calls]
        episode.after_model(call, usage, made, offered.tool_defs)
        return response


def _spread(args: dict[str, Any], tool_def: Any) -> dict[str, Any]:
    """Validated arguments by the model's names for them, since a lone object's fields are shown unwrapped."""
    if len(args) == 1 and list(args) != list(tool_def.parameters_json_schema.get("properties", args)):
        (only,) = args.values()
        if hasattr(only, "model_dump"):
            return dict(only.model_dump(by_alias=True))
        if args.keys().isdisjoint(tool_def.parameters_json_schema["properties"]):
            return dict(only if isinstance(only, dict) else getattr(only, "__dict__", args))
    return args
