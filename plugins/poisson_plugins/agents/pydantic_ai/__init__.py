"""pydantic-ai: an `Agent`, with its toolsets and capabilities."""

from typing import Any

from poisson_plugins.agents import is_instance
from poisson_tasks import hookimpl
from poisson_tasks.own import Definition
from poisson_tasks.serving import AdaptedAgent, AgentAdapter


class PydanticAdapter(AgentAdapter):
    name = "pydantic-ai"
    title = "an Agent of pydantic-ai"

    def recognises(self, agent: object) -> bool:
        return is_instance(agent, "pydantic_ai.agent", "AbstractAgent")

    async def adapt(self, agent: Any, context: Any) -> AdaptedAgent:
        from poisson_plugins.agents.pydantic_ai.playing import PydanticAgent
        from poisson_plugins.agents.pydantic_ai.reading import check, tools_of

        check(agent)
        return PydanticAgent(agent, await tools_of(agent, context))

    def definition(self, tool: object) -> Definition | None:
        if not is_instance(tool, "pydantic_ai", "Tool"):
            return None
        from poisson_plugins.agents.pydantic_ai.reading import definition_of

        return definition_of(tool)


@hookimpl
def poisson_agent_adapters() -> list[AgentAdapter]:
    return [PydanticAdapter()]
