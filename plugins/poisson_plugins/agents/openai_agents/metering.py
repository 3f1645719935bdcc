"""The model calls of one run of the SDK, as its hooks report them."""

from contextlib import suppress
from typing import Any

from agents import RunHooks

from poisson_plugins.agents.openai_agents import reading
from poisson_tasks import runs
from poisson_tasks.serving import EpisodeOver, LiveEpisode, ModelCall


class Meter(RunHooks):
    """Reports one run's model calls, and passes every event on to the hooks that the run was given."""

    def __init__(self, episode: LiveEpisode, hooks: Any, shown: dict[int, set[str]]) -> None:
        self._episode, self._hooks, self._shown = episode, hooks or RunHooks(), shown
        self.call: ModelCall | None = None
        for event in ("on_agent_start", "on_agent_end", "on_handoff", "on_tool_start", "on_tool_end"):
            setattr(self, event, getattr(self._hooks, event))

    def note_end(self, task: Any) -> None:
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            with suppress(EpisodeOver):
                self._episode.model_failed(error, self.call, ends_episode=True)

    async def on_llm_start(self, context: Any, agent: Any, system_prompt: str | None, items: Any) -> None:
        room = agent.model_settings.max_tokens
        self.call = self._episode.before_model(reading.model_name(agent), system_prompt or "", room)
        await self._hooks.on_llm_start(context, agent, system_prompt, items)

    async def on_llm_end(self, context: Any, agent: Any, response: Any) -> None:
        assert self.call
        used, call, self.call = response.usage, self.call, None
        cached, reasoning = (
            used.input_tokens_details.cached_tokens,
            used.output_tokens_details.reasoning_tokens,
        )
        usage = runs.Usage(used.input_tokens, used.output_tokens, cached or 0, reasoning or 0)
        made = [(item.name, item.arguments) for item in response.output if item.type == "function_call"]
        self._episode.after_model(call, usage, made, self._shown.get(id(agent), ()))
        await self._hooks.on_llm_end(context, agent, response)
