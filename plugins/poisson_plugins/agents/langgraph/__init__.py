"""LangGraph: a graph over `messages`, such as LangChain's `create_agent` makes, with its sub-graphs."""

from typing import Any

from poisson_plugins.agents import is_instance
from poisson_tasks import hookimpl
from poisson_tasks.own import Definition
from poisson_tasks.serving import AdaptedAgent, AgentAdapter


class GraphAdapter(AgentAdapter):
    name = "langgraph"
    title = "a graph of LangGraph"

    def recognises(self, agent: object) -> bool:
        return is_instance(agent, "langgraph.pregel", "Pregel") or is_instance(
            agent, "langgraph.graph", "StateGraph"
        )

    async def adapt(self, agent: Any, context: Any) -> AdaptedAgent:
        from poisson_plugins.agents.langgraph.playing import GraphAgent

        return GraphAgent(agent)

    def definition(self, tool: object) -> Definition | None:
        if not is_instance(tool, "langchain_core.tools", "BaseTool"):
            return None
        from poisson_plugins.agents.langgraph.reading import definition_of

        return definition_of(tool)


@hookimpl
def poisson_agent_adapters() -> list[AgentAdapter]:
    return [GraphAdapter()]
