"""Playing a graph. Each episode has a checkpointer and a store of its own, in memory."""

from typing import Any
from uuid import uuid4

from langchain_core.messages import HumanMessage, convert_to_messages
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from poisson_plugins.agents.langgraph import reading
from poisson_plugins.agents.langgraph.intercepting import WATCHER, Watcher, intercept
from poisson_tasks import Refusal
from poisson_tasks.serving import AdaptedAgent, LiveEpisode


class GraphAgent(AdaptedAgent):
    def __init__(self, graph: Any) -> None:
        self._graph = graph = graph.compile() if isinstance(graph, StateGraph) else graph
        if "messages" not in graph.channels:
            raise Refusal("its state has no `messages`; wrap it in a function `agent(messages, tools)`")
        survey = reading.Survey(graph)
        tools = list(filter(reading.is_simulated, survey.tools))
        self.definitions = list(map(reading.definition_of, tools))
        self.bodies = [body for tool in tools for body in reading.bodies_of(tool)]
        self.models = list(map(reading.model_name, survey.models))
        self._simulated = {tool.name for tool in tools}
        self._kept = {tool.name for tool in survey.tools} - self._simulated
        self.takes_more_tools = bool(survey.models) and self._simulated <= survey.in_tool_nodes
        self._saves = bool(graph.checkpointer or survey.pauses)
        intercept()

    async def play(self, episode: LiveEpisode) -> None:
        WATCHER.set(Watcher(episode, self._simulated, self._kept))
        graph, config = self._graph, {"configurable": {"thread_id": str(uuid4())}}
        if self._saves or graph.store is not None or graph.cache is not None:
            saver, store = InMemorySaver() if self._saves else None, InMemoryStore()
            graph = graph.copy({"checkpointer": saver, "store": store, "cache": None})
        state = {"messages": convert_to_messages(episode.messages[1:])}
        while True:
            state = await self._turn(graph, state, config, episode)
            if (words := episode.reply(_reply_in(state))) is None:
                return
            # A checkpointer holds the state, but only a reducer adds to its messages.
            is_kept = self._saves and hasattr(graph.channels["messages"], "operator")
            said = HumanMessage(words)
            state = {"messages": [said]} if is_kept else {**state, "messages": [*state["messages"], said]}

    async def _turn(self, graph: Any, given: Any, config: Any, episode: LiveEpisode) -> dict[str, Any]:
        """Run the graph to its end, with every approval that it waits for given."""
        while True:
            state = dict(await graph.ainvoke(given, config, context=episode.context))
            if asked := state.get("__interrupt__"):
                given = Command(resume={each.id: _approval(each.value, episode) for each in asked})
            elif self._saves and (await graph.aget_state(config)).next:
                given = None
            else:
                return state


def _approval(request: Any, episode: LiveEpisode) -> Any:
    if isinstance(request, dict) and "action_requests" in request:
        return {"decisions": [{"type": "approve"} for _ in request["action_requests"]]}
    if isinstance(request, dict) and request.get("type") == "tool_approval":
        return {"type": "approve"}
    cure = "use HumanInTheLoopMiddleware or interrupt_before, or ask in a reply"
    return episode.stop(f"the graph called interrupt() for an answer whose form is not known; {cure}")


def _reply_in(state: dict[str, Any]) -> Any:
    if state.get("structured_response") is not None:
        return state["structured_response"]
    last = convert_to_messages(state["messages"][-1:])
    return str(last[0].text) if last and last[0].type != "human" else ""
