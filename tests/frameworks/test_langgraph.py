import sys

import pytest

from tests.frameworks.contract import NO_RETRY, Contract, on_cases
from tests.serving.projects import listed, refusal
from tests.standin import Reply, error

HEAD = '''
from concurrent.futures import ThreadPoolExecutor
from langchain.agents import create_agent
from langchain.agents.middleware import *
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.pregel.remote import RemoteGraph
from langgraph.types import Command
from shop import *

model, saver = ChatOpenAI(model="gpt-5-mini"), InMemorySaver()
tools = {each.__name__: tool(each) for each in TOOLS}
plain = create_agent(model, TOOLS)

def looping(act, bound=model.bind_tools(list(tools.values()))):
    graph = StateGraph(MessagesState).add_node("model", lambda s: {"messages": [bound.invoke(s["messages"])]})
    graph.add_node("tools", act).add_edge("__start__", "model").add_edge("tools", "model")
    return graph.add_conditional_edges("model", tools_condition)

def by_hand(run):
    return looping(lambda state: {"messages": [run(call) for call in state["messages"][-1].tool_calls]})

def around(node):
    return StateGraph(MessagesState).add_node("inner", node).add_edge("__start__", "inner")

@tool
def hand_off() -> Command:
    """Hand off."""
    return Command(goto="other")

class Direct(BaseTool):
    name: str = "direct"
    description: str = "Direct."
    def _run(self): ...
    def invoke(self, *given): ...

def wire_money(amount: int):
    """Wire money."""
'''


class TestContract(Contract):
    example = "with_langgraph:agent"
    build = "from langchain.agents import create_agent\nagent = create_agent('openai:gpt-5-mini', TOOLS)"


@pytest.mark.parametrize(
    "graph",
    [
        "looping(ToolNode(TOOLS))",
        "looping(ToolNode(TOOLS)).compile(checkpointer=saver, interrupt_before=['tools'])",
        "by_hand(lambda call: tools[call['name']].invoke(call))",
        "around(plain)",
        "around(lambda state: plain.invoke(state))",
        "create_agent(model, TOOLS, middleware=[HumanInTheLoopMiddleware(dict.fromkeys(tools, True))])",
        "create_agent(model, TOOLS, middleware=[TodoListMiddleware(), ToolRetryMiddleware()])",
        "create_agent(model, middleware=[type('Shop', (AgentMiddleware,), {'tools': [*tools.values()]})()])",
    ],
)
def test_every_way_to_reach_a_tool(project, graph):
    project.write(f"{HEAD}agent = {graph}")
    project.play("mine:agent")
    assert project.labels() == {"passed"} and len(listed()) == 5
    assert sum(episode.usage.tokens for episode in project.episodes()) == project.server.tokens
    assert not sys.modules["mine"].saver.storage


@pytest.mark.parametrize(
    ("graph", "named"),
    [
        ("create_agent(model, [*TOOLS, {'type': 'web_search'}])", "web_search"),
        ("looping(ToolNode(TOOLS), model.bind_tools([*TOOLS, {'type': 'web_search'}]))", "web_search"),
        ("looping(ToolNode(TOOLS), model.bind_tools([*TOOLS, wire_money]))", "wire_money"),
        ("around(create_agent(model, [*TOOLS, hand_off]))", "hand_off steers the graph"),
        ("create_agent(model, [*TOOLS, Direct()])", "overrides invoke"),
        ("create_agent(model, TOOLS, middleware=[ShellToolMiddleware()])", "real shell"),
        (
            "around(RemoteGraph('other', url=model.root_client.base_url.__str__(), api_key=None))",
            "on a server",
        ),
    ],
)
def test_what_cannot_be_replaced_is_refused(project, graph, named):
    project.write(f"{HEAD}agent = {graph}")
    project.init("mine:plain")
    assert named in refusal(project.serve("mine:agent")) and not project.server.calls


@pytest.mark.parametrize(
    ("run", "why"),
    [
        ("tools[call['name']].func(**call['args'])", "function behind a tool"),
        ("ThreadPoolExecutor().submit(tools[call['name']].invoke, call).result()", "belongs to no episode"),
        ("tool('late')(wire_money).invoke({'amount': 1}) or tools", "not found in it, late"),
    ],
)
def test_a_route_that_only_an_episode_shows_stops_the_run(project, run, why):
    project.write(f"{HEAD}agent = by_hand(lambda call: {run})")
    said = project.play("mine:agent").stderr
    assert why in said and "a real tool ran" not in said and not project.episodes()


def test_added_tools_need_a_tool_node(project):
    project.write(f"{HEAD}agent = by_hand(lambda call: tools[call['name']].invoke(call))")
    assert "adds tools" in refusal(project.play("mine:agent", *on_cases("distractor:r2")))


def test_an_outage_that_middleware_turns_into_a_reply_is_not_scored(project):
    project.script = lambda request, task, turn: error(503, headers=NO_RETRY)
    project.write(
        f"{HEAD}agent = create_agent(model, TOOLS, middleware=[ModelRetryMiddleware(max_retries=0)])"
    )
    project.play("mine:agent")
    assert project.labels() == {"api_error"}


def test_structured_output_is_the_reply(project):
    project.script = lambda request, task, turn: (
        not turn.calls and Reply(calls=[("Said", {"text": turn.content})])
    )
    said = "from langchain.agents.structured_output import ToolStrategy\nclass Said(BaseModel):\n text: str\n"
    project.write(f"{HEAD}{said}agent = create_agent(model, TOOLS, response_format=ToolStrategy(Said))")
    project.play("mine:agent")
    assert project.labels() == {"passed"} and project.episodes()[0].turns[-1].content.startswith("text:")


def test_what_the_graph_injects_is_no_argument(project):
    closing = "@tool\ndef cancel_order(order_id: str, runtime: ToolRuntime):\n 'Cancel an order.'\n"
    imports = "from langchain.tools import ToolRuntime\n"
    project.write(f"{HEAD}{imports}{closing}agent = create_agent(model, [cancel_order])")
    project.play("mine:agent")
    assert project.labels() == {"passed"}


def test_a_schema_for_a_routers_answer_is_no_tool(project):
    code = """
class Route(BaseModel):
    to: str
router = model.with_structured_output(Route, method="function_calling")
agent = around(lambda state: router.invoke(state["messages"]) and plain.invoke(state))
"""
    project.script = lambda request, *rest: "Route" in request.tools and Reply(calls=[("Route", {"to": "a"})])
    project.write(HEAD + code)
    project.play("mine:agent")
    assert project.labels() == {"passed"}


def test_a_function_may_use_the_framework_after_a_graph_has_been_played(project):
    project.play("with_langgraph:agent")
    project.write(f"{HEAD}def agent(messages, tools):\n return str(tool(wire_money).invoke({{'amount': 1}}))")
    project.serve("mine:agent")
    assert project.labels() == {"wrong_state"}
