"""The OpenAI Agents SDK: an `Agent`, with its hand-offs, its agents as tools and its MCP servers."""

from typing import Any

from poisson_plugins.agents import is_instance
from poisson_tasks import hookimpl
from poisson_tasks.own import Definition
from poisson_tasks.serving import AdaptedAgent, AgentAdapter


class OpenAIAdapter(AgentAdapter):
    name = "openai-agents"
    title = "an Agent of the OpenAI Agents SDK"

    def recognises(self, agent: object) -> bool:
        return is_instance(agent, "agents", "Agent")

    async def adapt(self, agent: Any, context: Any) -> AdaptedAgent:
        from poisson_plugins.agents.openai_agents.playing import OpenAIAgent
        from poisson_plugins.agents.openai_agents.reading import mcp_tools_of, team_of

        team = team_of(agent)
        return OpenAIAgent(
            team, {id(each): await mcp_tools_of(each, context) for each in team if each.mcp_servers}
        )

    def definition(self, tool: object) -> Definition | None:
        if not is_instance(tool, "agents", "FunctionTool"):
            return None
        from poisson_plugins.agents.openai_agents.reading import definition_of

        return definition_of(tool)


@hookimpl
def poisson_agent_adapters() -> list[AgentAdapter]:
    return [OpenAIAdapter()]
