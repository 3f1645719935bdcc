import json
from pathlib import Path

import pytest

from tests.frameworks.contract import MCP_SERVER, NO_RETRY, Contract
from tests.serving.projects import listed, refusal, told
from tests.standin import Raw, Reply, error
from tests.standin.dialects import write_responses

HEAD = """
import sys
from agents import *
from shop import *
tools = [function_tool(each, needs_approval=True) for each in TOOLS]
desk = Agent(name="desk", instructions=INSTRUCTIONS, tools=tools)
"""


class TestContract(Contract):
    example = "with_openai_agents:agent"
    build = "from agents import *\nagent = Agent(name='desk', tools=list(map(function_tool, TOOLS)))"


@pytest.mark.parametrize("target", ["desk", "handoff(desk, on_handoff=lambda context: None)"])
def test_a_hand_off(project, target):
    def script(request, task, turn):
        return "get_order" not in request.tools and Reply(calls=[("transfer_to_desk", {})])

    project.script = script
    project.write(f"{HEAD}agent = Agent(name='front', instructions='Route.', handoffs=[{target}])")
    project.play("mine:agent")
    assert project.labels() == {"passed"}
    assert project.episodes()[0].system_prompt.startswith("Route.\n\nYou work at")


def delegating(request, task, turn):
    if request.body.get("stream"):
        response = write_responses(request, Reply(turn.content, turn.calls, (50, 5)))
        event = {"type": "response.completed", "sequence_number": 0, "response": response}
        return Raw(f"data: {json.dumps(event)}\n\n", headers={"Content-Type": "text/event-stream"})
    if "ask_desk" not in request.tools:
        return None
    return (
        Reply(told(request)[-1]) if request.answers else Reply(calls=[("ask_desk", {"input": task.prompt})])
    )


@pytest.mark.parametrize("how", ["", "on_stream=lambda event: None"])
def test_an_agent_as_a_tool(project, how):
    project.script = delegating
    project.write(f"{HEAD}agent = Agent(name='front', tools=[desk.as_tool('ask_desk', 'Ask.', {how})])")
    project.play("mine:agent")
    assert project.labels() == {"passed"} and "ask_desk" not in listed()
    streamed = 55 * sum(bool(request.body.get("stream")) for request in project.server.requests)
    assert sum(episode.usage.tokens for episode in project.episodes()) == project.server.tokens + streamed

    project.script = lambda request, *rest: (
        delegating(request, *rest) if "ask_desk" in request.tools else error(503, headers=NO_RETRY)
    )
    project.serve("mine:agent")
    assert project.labels() == {"api_error"}


def test_an_mcp_servers_tools_are_listed_and_never_called(project):
    project.write(MCP_SERVER, "notes")
    server = (
        "MCPServerStdio({'command': sys.executable, 'args': ['notes.py']}, client_session_timeout_seconds=60)"
    )
    project.write(f"{HEAD}from agents.mcp import *\nagent = Agent(name='notes', mcp_servers=[{server}])")
    project.play("mine:agent")
    assert project.labels() == {"passed"} and list(listed()) == ["create_note"] and not Path("ran").exists()


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ("tools=[WebSearchTool()]", "WebSearchTool"),
        ("handoffs=[desk.clone(tools=[LocalShellTool(print)])]", "LocalShellTool"),
        ("tools=[desk.clone(tools=[FileSearchTool(['a'])]).as_tool('t', 't')]", "FileSearchTool"),
        ("prompt={'id': 'pmpt_1'}", "stored prompt"),
        ("model_settings=ModelSettings(extra_body={'web_search_options': {}})", "web_search_options"),
        ("handoffs=[Handoff('go', 'Go.', {}, print, 'desk')]", "hand-off go"),
    ],
)
def test_what_cannot_be_replaced_is_refused(project, given, named):
    project.write(f"{HEAD}agent = Agent(name='front', {given})")
    project.init("mine:desk")
    assert named in refusal(project.serve("mine:agent")) and not project.server.calls


def test_a_body_that_the_agents_code_calls_does_not_run(project):
    project.write(f"{HEAD}agent = desk.clone(instructions=lambda context, agent: get_order('1'))")
    said = project.play("mine:agent").stderr
    assert "function behind a tool, get_order" in said and "a real tool ran" not in said


def test_a_context(project):
    project.write(
        f"{HEAD}agent = desk.clone(instructions=lambda run, agent: run.context['who'])\nwho = {{'who': 'Al'}}"
    )
    assert "--agent-context" in project.play("mine:agent").stderr and not project.episodes()
    project.serve("mine:agent", "--agent-context", "mine:who")
    assert {(each.label, each.system_prompt) for each in project.episodes()} == {("passed", "Al")}


def test_a_guardrail_that_trips_is_the_agents_answer(project):
    guard = "InputGuardrail(lambda *given: GuardrailFunctionOutput(None, True), run_in_parallel=False)"
    project.write(f"{HEAD}agent = desk.clone(input_guardrails=[{guard}])")
    project.play("mine:agent")
    assert project.labels() == {"wrong_state"}
