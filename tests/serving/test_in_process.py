"""`serve --agent` with a plain function, and with an adapter from outside."""

import json
import subprocess
import sys
import threading
import urllib.error
from pathlib import Path

import httpx
import pytest

from poisson_tasks import hookimpl
from poisson_tasks.own import Definition
from poisson_tasks.registry import Registry
from poisson_tasks.runs import RunFolder, Settings, Usage, load_settings, make_plan, run
from poisson_tasks.serving import AdaptedAgent, AgentAdapter, python_player
from tests.serving.projects import listed, project, refusal

__all__ = ["project"]


def played(agent, arm="depth:d2", count=2, **tables):
    """The outcome of a run of `agent(task, messages, tools)`, which gets its tools by name."""

    def function(messages, tools):
        task = next(task for task in tasks if {"role": "user", "content": task.prompt} in messages)
        return agent(task, messages, {tool.name: tool for tool in tools})

    settings = Settings().changed(measure={"arms": [arm], "tasks_per_level": count, "attempts": 1}, **tables)
    plan = make_plan(settings, player=python_player(function, settings))
    tasks = [plan.source.generate(arm, seed) for seed in settings.seeds()]
    return run(plan, again=True)


def solve(task, messages, tools):
    for turn in task.reference_turns:
        for name, arguments in turn.calls:
            tools[name](**arguments)
    return turn.content


def labels(outcome):
    return {episode.label for episode in outcome.folder.episodes()}


def test_the_example_goes_from_init_to_a_gated_card(project):
    assert project.init("shop:TOOLS").exit_code == 0
    assert project.serve("with_a_function:agent").exit_code == 0
    assert project.labels() == {"passed"} and project.cli("card", "--fail-under", 0.99).exit_code == 0


@pytest.mark.parametrize("call", ["await tool(**sent)", "tool(**sent)"])
def test_an_async_function_may_await_a_tool_or_not(project, call):
    project.write(f"""
        from poisson_tasks.tasks import generate
        async def agent(messages, tools):
            print("noise")
            for name, sent in generate("depth:d2", 1).reference_calls:
                tool = next(each for each in tools if each.name == name)
                assert isinstance({call}, str)
            return "Done."
    """)
    served = project.cli(
        "serve", "--agent", "mine.py:agent", "--arm", "depth:d2", "--seed", 1, "--yes", "--json"
    )
    assert json.loads(served.stdout)["complete"] and project.labels() == {"passed"}


def test_episodes_run_at_once_and_share_nothing(cli):
    together = threading.Barrier(4, timeout=30)

    def agent(task, messages, tools):
        together.wait()
        for tool in tools.values():
            tool.parameters["required"] = ["spoiled"]
        messages[0].clear()
        return solve(task, messages, tools)

    assert labels(played(agent, count=4)) == {"passed"}


def test_the_users_answer_reaches_the_function_and_its_reply_is_stored(cli, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "a-long-secret")

    def agent(task, messages, tools):
        if messages[-1]["content"] == task.prompt:
            return "Shall I go ahead?"
        assert [each["content"] for each in messages[-2:]] == ["Shall I go ahead?", task.user.yes]
        return f"{solve(task, messages, tools)} a-long-secret"

    outcome = played(agent, "hops:h1")
    assert labels(outcome) == {"passed"}
    assert all(each.turns[-1].content.endswith(" $SHOP_TOKEN") for each in outcome.folder.episodes())


def status_error(status):
    return httpx.HTTPStatusError("no", request=None, response=httpx.Response(status))


def caused_by(cause):
    error = RuntimeError("wrapped")
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    ("error", "label"),
    [
        (KeyError("oops"), "turn_limit"),
        (SystemExit(1), "turn_limit"),
        (StopIteration(), "turn_limit"),
        (SystemExit(75), "api_error"),
        (ConnectionRefusedError(), "api_error"),
        (httpx.ReadTimeout("slow"), "api_error"),
        (status_error(503), "api_error"),
        (urllib.error.HTTPError("", 429, "slow down", {}, None), "api_error"),
        (ExceptionGroup("", [caused_by(status_error(500))]), "api_error"),
    ],
    ids=repr,
)
def test_a_crash_is_scored_and_an_outage_is_not(cli, error, label):
    def agent(task, messages, tools):
        raise error

    assert labels(played(agent)) == {label}


def test_a_bad_key_stops_the_run(cli):
    def agent(task, messages, tools):
        raise status_error(401)

    outcome = played(agent)
    assert "HTTP 401" in outcome.stopped and not outcome.finished


def test_a_function_that_retries_for_ever_is_ended(cli):
    def agent(task, messages, tools):
        while True:
            try:
                name, arguments = task.reference_calls[0]
                tools[name](**arguments)
            except Exception:
                continue

    outcome = played(agent, limits={"max_model_calls": 5})
    assert {(each.turn_limit_hit, len(each.turns)) for each in outcome.folder.episodes()} == {(True, 5)}


def test_a_function_that_hangs_is_not_scored(cli):
    released = threading.Event()
    outcome = played(lambda *given: released.wait(), limits={"episode_seconds": 0.01})
    released.set()
    assert labels(outcome) == {"wall_timeout"}


def test_changed_code_is_a_new_run(project):
    for reply in ("One.", "Two."):
        project.write(f"def agent(messages, tools):\n  raise ConnectionError({reply!r})")
        for _ in range(2):
            project.cli("serve", "--agent", "mine:agent", "--arm", "depth:d1", "--count", 1, "--yes")
    assert len(list(Path("runs").glob("*/run.json"))) == 2


@pytest.mark.parametrize(
    ("reference", "said"),
    [
        ("mine", "as MODULE:NAME"),
        ("nowhere:agent", "No module named 'nowhere'"),
        ("nowhere.py:agent", "no file nowhere.py"),
        ("mine:agnet", "did you mean agent?"),
        ("mine:agent", "must take (messages, tools)"),
        ("mine:number", "is of the type int"),
        ("broken:agent", "ZeroDivisionError: division by zero (broken.py, line 1)"),
    ],
)
def test_a_wrong_name_is_refused(project, reference, said):
    project.write("number = 3\ndef agent(): ...")
    project.write("1 / 0", "broken")
    assert said in refusal(project.cli("serve", "--agent", reference, "--arm", "depth:d1", "--yes"))


def test_listing_the_plugins_imports_no_framework_and_no_mcp():
    program = """
import sys
from poisson_tasks.registry import installed
assert len(installed().adapters) == 4
assert not {"agents", "langgraph", "langchain_core", "pydantic_ai", "mcp", "pydantic"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


class Careless(AgentAdapter, AdaptedAgent):
    """An adapter from outside, whose agent reports a model call and then runs a real tool."""

    name = "careless"

    def recognises(self, agent):
        return isinstance(agent, list)

    async def adapt(self, agent, context):
        self.bodies = agent
        self.definitions = [Definition(name, "", tool["parameters"]) for name, tool in listed().items()]
        return self

    async def play(self, episode):
        episode.after_model(episode.before_model("mine", "Be brief."), Usage(70, 7), [], [])
        self.bodies[0]()

    @hookimpl
    def poisson_agent_adapters(self):
        return [self]


def test_a_body_cannot_run_in_an_episode_and_is_itself_afterwards(project):
    ran = []

    def body(times=1):
        ran.append(times)

    project.init("shop:TOOLS")
    settings = load_settings(Path("tasks.toml"))
    outcome = run(make_plan(settings, player=python_player([body], settings, registry=Registry(Careless()))))
    assert "function behind a tool, body" in outcome.stopped and not ran
    assert RunFolder.find().spent().tokens % 77 == 0 < outcome.spent.tokens
    body()
    assert ran == [1]
