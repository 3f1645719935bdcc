"""`inspect eval` against the stand-in, and its log in Inspect's viewer."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from inspect_ai import eval as inspect_eval
from inspect_ai.log import read_eval_log
from playwright.sync_api import expect, sync_playwright

from poisson_tasks.export import Export, export
from poisson_tasks.registry import installed
from poisson_tasks.tasks import Rollout
from tests.exporters.talking import ANSWER, SOURCE, arms, episodes
from tests.standin import Reply, StandIn, error

MODEL = "openai-api/local/stand-in"
TASKS = [SOURCE.generate(arm, 5) for arm in arms("eval")]


@pytest.fixture(autouse=True)
def command(tmp_path, monkeypatch):
    """The command that `export` prints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    job = Export(arms("eval"), [5], tmp_path / "exports/inspect", SOURCE)
    return shlex.split(
        export(installed().exporters["inspect"], job).usage[0].replace("PROVIDER/MODEL", MODEL)
    )


def replying(turns_of):
    """A stand-in that plays the turns which `turns_of` gives for a request's task."""

    def script(request):
        messages = request.body["messages"]
        names = [tool["function"]["name"] for tool in request.body["tools"]]
        opening = [message["content"] for message in messages if message["role"] == "user"]
        (task,) = (t for t in TASKS if [tool.name for tool in t.tools] == names and t.prompt in opening)
        turn = turns_of(task)[sum(said["role"] == "assistant" for said in messages[len(task.messages()) :])]
        return Reply(turn.content or None, turn.calls)

    return StandIn(script)


def sample_of(task, server):
    id = f"{task.arm_id} seed {task.seed}"
    (log,) = inspect_eval("exports/inspect/task.py", MODEL, server.url, sample_id=[id], display="none")
    assert log.status == "success", log.error
    return log.samples[0]


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.arm_id)
def test_a_right_policy_earns_1_and_each_wrong_answer_0(task):
    for name, (turns, label) in episodes(task).items():
        with replying(lambda task, turns=turns: turns) as server:
            score = sample_of(task, server).scores["strict"]
        assert (score.answer, score.as_str()) == (label, "C" if label == "passed" else "I"), name


def test_the_model_is_shown_the_conversation_and_every_rule_of_the_schemas():
    for task in TASKS:
        with replying(lambda task: task.reference_turns) as server:
            sample_of(task, server)
        body, rollout = server.requests[-1].body, Rollout(task)
        for turn in task.reference_turns[:-1]:
            rollout.play(turn)
        said = [(message["role"], message["content"] or "") for message in rollout.messages]
        assert [(message["role"], message["content"] or "") for message in body["messages"]] == said
        assert json.dumps(body["tools"]).count("pattern") == json.dumps(rollout.tools).count("pattern")
    assert any("pattern" in json.dumps(Rollout(task).tools) for task in TASKS)


def test_a_task_that_does_not_fit_the_context_is_not_scored():
    with StandIn(
        lambda request: error(400, "maximum context length", code="context_length_exceeded")
    ) as server:
        assert "does not fit" in sample_of(TASKS[0], server).scores["strict"].explanation


def test_the_printed_command_runs_and_the_viewer_shows_its_log(command):
    with replying(lambda task: task.reference_turns) as server:
        subprocess.run([*command, "--model-base-url", server.url, "--display", "plain"], check=True)
    (file,) = Path("logs").iterdir()
    log = read_eval_log(str(file))
    assert (len(log.samples), log.results.scores[0].metrics["accuracy"].value) == (3, 1)
    with subprocess.Popen(["inspect", "view", "--host", "127.0.0.1", "--port", "7575"]) as viewer:
        try:
            wait_for(7575)
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(f"http://127.0.0.1:7575/#/logs/{file.name}")
                page.get_by_text("talk:t1 seed 5").first.click()
                page.get_by_role("tab", name="Messages").click()
                page.get_by_text(ANSWER).first.wait_for()
                # The sample's header has the answer before its messages have been drawn.
                expect(page.locator("body")).to_contain_text(TASKS[0].reference_calls[0].name, timeout=30_000)
                if picture := os.environ.get("VIEWER_PICTURE"):
                    page.screenshot(path=picture)
        finally:
            viewer.terminate()


def wait_for(port):
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
