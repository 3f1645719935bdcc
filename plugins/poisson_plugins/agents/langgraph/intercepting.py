"""LangChain's tools and chat models, wrapped once so that in an episode every route ends in the simulation.

A node may hold a tool anywhere, so no copy of a graph would be safe. Outside a run, each wrapper only
passes its call on.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, cached_property, wraps
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool, StructuredTool, Tool
from langchain_core.tracers.context import register_configure_hook
from langgraph.prebuilt import ToolNode

from poisson_plugins.agents.langgraph import reading
from poisson_tasks import runs
from poisson_tasks.serving import LiveEpisode, ModelCall, current_episode

_ABOUT_TOOLS = ("tools", "tool_choice", "parallel_tool_calls")
#: What a simulated tool takes over from the real one.
_KEPT = ("name", "description", "handle_validation_error", "callbacks", "tags", "metadata", "return_direct")


class Watcher(BaseCallbackHandler):
    """Reports an episode's model calls. `simulated` and `kept` are the names of the graph's tools."""

    raise_error = run_inline = True
    ignore_chain = ignore_agent = ignore_retriever = ignore_retry = ignore_custom_event = True

    def __init__(self, episode: LiveEpisode, simulated: set[str], kept: set[str]) -> None:
        self.episode, self._simulated, self._kept = episode, simulated, kept
        self._calls: dict[UUID, tuple[ModelCall, set[str | None]]] = {}

    @cached_property
    def added(self) -> dict[str, Any]:
        """The tools that the task adds. Like any other, each is simulated before its body is reached."""
        return {
            tool.name: StructuredTool(
                name=tool.name, description=tool.description, args_schema=tool.parameters, func=dict
            )
            for tool in self.episode.added_tools
        }

    def offered(self, model: Any, bound: list[Any]) -> list[Any]:
        """What a model is shown. One that has any of the task's tools is also given those that it adds."""
        shown, names = [], set()
        for tool in bound:
            name = reading.name_in(tool)
            if reading.is_hosted(tool):
                self.episode.stop(reading.hosted_refusal(tool))
            elif name and not (name in self._simulated or name in self._kept or name in self.added):
                self.episode.stop(reading.unknown_refusal(name))
            elif name not in self._simulated or self.episode.offers(name):
                shown.append(tool)
                names.add(name)
        if self.added and names & self._simulated and names.isdisjoint(self.added):
            shown += model.bind_tools([tool.definition() for tool in self.episode.added_tools]).kwargs[
                "tools"
            ]
        return shown

    def on_chat_model_start(self, serialized: Any, messages: Any, *, run_id: UUID, **details: Any) -> None:
        sent, about = details.get("invocation_params") or {}, details.get("metadata") or {}
        prompt = "\n\n".join(message.text for message in messages[0] if message.type == "system")
        call = self.episode.before_model(about.get("ls_model_name") or "", prompt, about.get("ls_max_tokens"))
        self._calls[run_id] = call, {reading.name_in(tool) for tool in sent.get("tools") or ()}

    def on_llm_end(self, response: Any, *, run_id: UUID, **details: Any) -> None:
        if run_id not in self._calls:
            return
        (call, shown), message = self._calls.pop(run_id), response.generations[0][0].message
        used = message.usage_metadata or {}
        prompt, reply = used.get("input_token_details", {}), used.get("output_token_details", {})
        usage = runs.Usage(
            used.get("input_tokens", 0),
            used.get("output_tokens", 0),
            prompt.get("cache_read") or 0,
            reply.get("reasoning") or 0,
            cache_write_tokens=prompt.get("cache_creation") or 0,
        )
        made = [(each["name"], each["args"]) for each in message.tool_calls]
        self.episode.after_model(call, usage, made, {name for name in shown if name})
        for each in message.invalid_tool_calls:
            self.episode.rejected(each["name"] or "", each["args"])

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **details: Any) -> None:
        if isinstance(error, Exception) and run_id in self._calls:
            self.episode.model_failed(error, self._calls.pop(run_id)[0])


WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class _Simulated(BaseTool):
    """Validates a call as the real tool does, and has the episode answer it."""

    real: Any
    episode: Any

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> Any:
        real, sent = self.real, tool_input
        if isinstance(real.args_schema, dict):
            return (sent, None), {}
        # What the graph injects, such as its state, is no part of the call.
        fields = getattr(real.tool_call_schema, "model_fields", None) or real.args
        if real.args_schema is None and isinstance(real, Tool):
            fields = ["__arg1"]
        sent = {next(iter(fields), ""): sent} if isinstance(sent, str) else sent
        sent = {key: value for key, value in sent.items() if key in fields}
        try:
            positional, received = real._to_args_and_kwargs(tool_input, tool_call_id)
        except ValueError:
            self.episode.rejected(self.name, sent)
            raise
        return (sent, None if positional else received), {}

    def _run(self, sent: Any, received: Any) -> Any:
        return self.episode.call(self.name, sent, received)

    async def _arun(self, sent: Any, received: Any) -> Any:
        return self._run(sent, received)


def _simulating(run: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(run)
    def simulating(tool: Any, *arguments: Any, **named: Any) -> Any:
        if (episode := current_episode()) and reading.is_simulated(tool):
            if not episode.defines(tool.name):
                episode.stop(
                    f"the agent used a tool that was not found in it, {tool.name}; define it up front"
                )
            tool = _Simulated(real=tool, episode=episode, **{key: getattr(tool, key) for key in _KEPT})
        return run(tool, *arguments, **named)

    return simulating


def _offering(generate: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(generate)
    def offering(model: Any, *arguments: Any, **named: Any) -> Any:
        is_bound = named.get("tools") and "ls_structured_output_format" not in named
        if current_episode() and (watcher := WATCHER.get()) and is_bound:
            named["tools"] = watcher.offered(model, named["tools"])
            if not named["tools"]:
                # Servers refuse an empty list, and these keys without one.
                named = {key: value for key, value in named.items() if key not in _ABOUT_TOOLS}
        return generate(model, *arguments, **named)

    return offering


@cache
def intercept() -> None:
    for name in ("run", "arun"):
        setattr(BaseTool, name, _simulating(getattr(BaseTool, name)))
    for name in ("generate", "agenerate", "stream", "astream"):
        setattr(BaseChatModel, name, _offering(getattr(BaseChatModel, name)))
    held = ToolNode.tools_by_name.fget

    def tools_by_name(node: Any) -> Any:
        watcher = WATCHER.get()
        return held(node) | watcher.added if watcher and watcher.added else held(node)

    ToolNode.tools_by_name = property(tools_by_name)
    register_configure_hook(WATCHER, inheritable=True)
