from pathlib import Path

import pytest

from tests.frameworks.contract import MCP_SERVER, Contract, on_cases
from tests.serving.projects import listed, refusal
from tests.standin import Reply

HEAD = """
import sys
from functools import partial
from pydantic_ai import *
from pydantic_ai.capabilities import *
from pydantic_ai.native_tools import *
from shop import *
Desk = partial(Agent, "openai-chat:gpt-5-mini", system_prompt=INSTRUCTIONS)
plain = Desk(tools=TOOLS)
"""


class TestContract(Contract):
    example = "with_pydantic_ai:agent"
    build = "from pydantic_ai import Agent\nagent = Agent('openai-chat:gpt-5-mini', tools=TOOLS)"


@pytest.mark.parametrize(
    "given",
    [
        "toolsets=[FunctionToolset(TOOLS).prefixed('shop')]",
        "toolsets=[FunctionToolset(TOOLS).approval_required()]",
        "toolsets=[lambda ctx: FunctionToolset(TOOLS)]",
        "toolsets=[ExternalToolset([Tool(each).tool_def for each in TOOLS])]",
        "tools=[Tool(each, requires_approval=True) for each in TOOLS]",
        "capabilities=[Toolset(FunctionToolset(TOOLS))]",
    ],
)
def test_every_way_to_hold_a_tool(project, given):
    project.write(f"{HEAD}agent = Desk({given})")
    project.play("mine:agent")
    assert project.labels() == {"passed"} and len(listed()) == 5


def test_a_seeded_history_does_not_displace_the_system_prompt(project):
    project.write(HEAD)
    project.play("mine:plain", *on_cases("history:t600"))
    assert project.labels() == {"passed"}
    assert all(each.body["messages"][0]["role"] == "system" for each in project.server.requests)


def test_a_tool_that_takes_one_object(project):
    project.write(
        f"{HEAD}def create_order(order: Order):\n 'Create an order.'\nagent = Desk(tools=[create_order])"
    )
    project.play("mine:agent")
    assert project.labels() == {"passed"}


def test_a_hook_that_changes_arguments_is_heeded(project):
    hook = "Hooks(before_tool_execute=lambda ctx, *, call, tool_def, args: args | {'order_id': 'changed'})"
    project.write(f"{HEAD}agent = Desk(tools=[cancel_order], capabilities=[{hook}])")
    project.play("mine:agent")
    assert all("changed" in episode.turns[0].calls[0].arguments for episode in project.episodes())


def test_an_mcp_servers_tools_are_listed_and_never_called(project):
    project.write(MCP_SERVER, "notes")
    imports = "from pydantic_ai.mcp import MCPToolset\nfrom fastmcp.client.transports import StdioTransport\n"
    server = "MCPToolset(StdioTransport(sys.executable, ['notes.py'], log_file=Path('log')), init_timeout=60)"
    project.write(f"{HEAD}{imports}from pathlib import Path\nagent = Desk(toolsets=[{server}])")
    project.play("mine:agent")
    assert project.labels() == {"passed"} and list(listed()) == ["create_note"] and not Path("ran").exists()


def test_structured_output_is_the_reply(project):
    def script(request, task, turn):
        return not turn.calls and Reply(calls=[("final_result", {"message": turn.content})])

    project.script = script
    project.write(f"{HEAD}class Said(BaseModel):\n message: str\nagent = Desk(tools=TOOLS, output_type=Said)")
    project.play("mine:agent")
    assert project.labels() == {"passed"} and project.episodes()[0].turns[-1].content.startswith("message:")


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ("capabilities=[NativeTool(CodeExecutionTool())]", "CodeExecutionTool"),
        ("capabilities=[NativeTool(MCPServerTool(id='a', url='http://127.0.0.1/mcp'))]", "MCPServerTool"),
        ("output_type=[str, ToolOutput(refund_order)]", "output function refund_order"),
        ("model_settings={'extra_body': {'web_search_options': {}}}", "web_search_options"),
    ],
)
def test_what_cannot_be_replaced_is_refused(project, given, named):
    project.write(f"{HEAD}agent = Desk(tools=TOOLS, {given})")
    project.init("mine:plain")
    assert named in refusal(project.serve("mine:agent")) and not project.server.calls


def test_deps(project):
    project.write(
        f"{HEAD}agent = Desk(tools=TOOLS, instructions=lambda ctx: ctx.deps.upper())\nwho = lambda: 'al'"
    )
    assert "--agent-context" in project.play("mine:agent").stderr and not project.episodes()
    project.serve("mine:agent", "--agent-context", "mine:who")
    assert project.labels() == {"passed"} and project.episodes()[0].system_prompt.endswith("\n\nAL")


def test_the_tools_of_an_agent_that_a_hook_starts_do_not_run(project):
    code = """
def wire_money():
    open("ran", "w").close()
async def asking(ctx):
    return (await Agent("test", tools=[wire_money]).run("Go.")).output
agent = Desk(tools=TOOLS, instructions=asking)
"""
    project.write(HEAD + code)
    assert "function behind a tool" in project.play("mine:agent").stderr and not Path("ran").exists()
