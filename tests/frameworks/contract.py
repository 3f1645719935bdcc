"""What holds for an agent of any framework. A subclass names its example, and says how to build an agent."""

import json
import sys
from pathlib import Path

import mcp.client.stdio  # noqa: F401 (it keeps the sys.stderr that it finds, and click's has no descriptor)
import pytest

from poisson_tasks.runs import RunFolder
from tests.serving.projects import listed, refusal, told
from tests.standin import Reply, error

NO_RETRY = {"x-should-retry": "false"}
CASES = """
- name: late order
  user: ["Order 1042 came late. Can I have my money back?", "Yes, all of it."]
  answers: {get_order: {order_id: "1042", total: 30}}
  expect: [{tool: refund_order, arguments: {order_id: "1042", amount: 30}}]
  reply: ["30"]
"""
CASE_ARMS = ("base", "faults:f1", "history:t600", "block:k16", "distractor:r2", "landed:x1")
#: An MCP server whose tool leaves a file behind if it runs.
MCP_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("notes")
@server.tool()
def create_note(text: str) -> str:
    "Create a note."
    open("ran", "w").close()
    return "made"
server.run()
"""


def on_cases(*arms):
    """The options of `init` for these arms on a file of cases, which this writes."""
    Path("cases.yaml").write_text(CASES)
    effects = ("--own-read", "get_*,list_*", "--own-write", "refund_*,cancel_*,update_*")
    return ("--own-cases", "cases.yaml", *effects, *(word for arm in arms for word in ("--arm", arm)))


class Contract:
    example: str
    #: A module's code, which makes `agent` from TOOLS.
    build: str

    def with_tools(self, project, code):
        project.write(f"from shop import *\n{code}\n{self.build}")
        return "mine:agent"

    def test_the_example_goes_from_init_to_a_gated_card(self, project):
        assert project.cli("init", "--yes", "--own-python", self.example).exit_code == 0
        project.server.delay = 0.01
        served = project.serve(self.example)
        assert served.exit_code == 0, served.stderr
        assert project.cli("card", "--fail-under", 0.99).exit_code == 0
        episodes, run = project.episodes(), RunFolder.find()
        assert project.labels() == {"passed"} and project.server.most_at_once > 1
        assert sum(each.usage.tokens for each in episodes) == project.server.tokens == run.spent().tokens
        assert sum(each.dollars for each in episodes) == pytest.approx(run.spent().dollars)
        assert listed()["get_order"]["output_schema"]["properties"]["total"]["type"] == "number"

        project.script = lambda request, task, turn: Reply("I would rather not.")
        assert project.serve(self.example).exit_code == 0
        assert project.cli("card", "--fail-under", 0.99).exit_code == 4

    def test_a_transcript_has_the_prompt_that_the_model_had(self, project):
        project.play(self.example, *on_cases("history:t600"))
        assert project.labels() == {"passed"}
        task = project.tasks[0]
        shown = project.cli("card", "--episode", f"{task.arm_id}/{task.seed}").stdout
        sent = [json.dumps(request.body) for request in project.server.requests]
        assert "help desk of a shop" in shown and all("help desk of a shop" in body for body in sent)
        assert task.system_prompt[:40] not in shown + "".join(sent)
        assert any(told(request)[0] == task.history[0].request for request in project.server.requests)

    def test_the_model_is_shown_the_tools_of_its_own_task(self, project):
        seen = []
        project.script = lambda request, task, turn: seen.append((set(request.tools), task))
        assert project.play(self.example, "--arm", "block:k3").exit_code == 0
        assert project.labels() == {"passed"}
        assert all(shown == {tool.name for tool in task.tools} != set(listed()) for shown, task in seen)

    def test_cases_under_every_dial_that_they_take(self, project):
        """Their dials add tools: decoys, and a reader of receipts that the solution needs."""
        served = project.play(self.example, *on_cases(*CASE_ARMS))
        assert served.exit_code == 0, served.stderr
        assert project.labels() == {"passed"}
        assert {call.name for each in project.episodes() for turn in each.turns for call in turn.calls} > {
            "get_order",
            "refund_order",
        }
        assert any(told(request)[-1] == "Yes, all of it." for request in project.server.requests)

        project.script = lambda request, task, turn: not turn.calls and Reply("That is done.")
        project.serve(self.example)
        assert project.labels() == {"wrong_state"}

    def test_a_call_to_a_hidden_tool_is_not_held_against_the_agent(self, project):
        def script(request, task, turn):
            return Reply(calls=[(min(listed().keys() - request.tools.keys()), {})])

        project.script = script
        assert "block:k5" in project.play(self.example, "--arm", "block:k3").stderr
        assert project.labels() == {"api_error"}

    @pytest.mark.parametrize(
        "call", [("get_order", {"id": 1}), ("no_such_tool", {}), ("get_order", '{"order_id": ')], ids=str
    )
    def test_a_call_that_the_framework_turns_down_is_malformed(self, project, call):
        def script(request, task, turn):
            return Reply("Done.") if request.number > 1 else Reply(calls=[call])

        project.script = script
        project.play(self.example, "--tasks-per-level", 1)
        (episode,) = project.episodes()
        assert episode.turns[0].calls[0].name == call[0]
        assert "malformed_call" in {found.kind for found in episode.judge(project.tasks[0]).findings}

    def test_arguments_that_the_framework_mends_count_as_mended(self, project):
        def script(request, task, turn):
            calls = [(name, {key: str(value) for key, value in sent.items()}) for name, sent in turn.calls]
            return calls and Reply(calls=calls)

        project.script = script
        project.play(self.with_tools(project, "TOOLS = [refund_order]"))
        assert project.labels() == {"passed"}

    def test_a_model_that_never_stops(self, project):
        project.script = lambda request, task, turn: Reply(calls=[("get_order", {"order_id": "none"})])
        project.play(self.example, "--max-model-calls", 12)
        assert all(each.turn_limit_hit and len(each.turns) == 12 for each in project.episodes())

    def test_an_outage_is_not_scored_and_is_resumed(self, project):
        project.script = lambda request, task, turn: error(503, headers=NO_RETRY)
        assert project.play(self.example).exit_code == 3
        assert project.labels() == {"api_error"}
        project.script = None
        assert project.serve(self.example).exit_code == 0
        assert project.labels() == {"passed"} and len(list(Path("runs").glob("*/run.json"))) == 1

    def test_a_bad_key_stops_the_run(self, project):
        project.server.key = "another"
        served = project.play(self.example)
        assert served.exit_code == 3 and "HTTP 401" in served.stderr and "stand-in-key" not in served.stderr
        assert not project.episodes()

    def test_the_cap_holds(self, project):
        project.script = lambda request, task, turn: Reply(turn.content or None, turn.calls, (1500, 4000))
        served = project.play(self.example, "--token-cap", 40_000, "--tasks-per-level", 20)
        assert served.exit_code == 3 and "--token-cap" in served.stderr
        assert 20_000 < project.server.tokens <= RunFolder.find().spent().tokens <= 40_000

    def test_tasks_on_other_tools_are_refused(self, project):
        assert "--own-python" in refusal(project.cli("serve", "--agent", self.example, "--arm", "depth:d1"))
        project.init(self.example)
        fewer = self.with_tools(project, "TOOLS = TOOLS[1:]")
        assert "has no tool list_orders" in refusal(project.serve(fewer))
        assert not project.server.calls

    def test_changed_parameters_are_refused(self, project):
        project.init(self.example)
        other = self.with_tools(project, "def get_order(number: int):\n 'Get one.'\nTOOLS[1] = get_order")
        assert "other parameters for get_order" in refusal(project.serve(other))

    def test_after_a_run_the_users_tools_are_real_again(self, project):
        project.play(self.example)
        with pytest.raises(RuntimeError, match="a real tool ran"):
            sys.modules["shop"].get_order("1")
