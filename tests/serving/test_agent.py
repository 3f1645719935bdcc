"""`serve -- COMMAND`: a run that is played by the user's own agent."""

import json
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from poisson_tasks.runs import RunFolder
from poisson_tasks.tasks import generate
from tests.standin import StandIn

EXAMPLES = Path(__file__).parents[2] / "examples"
CALL = """
import json, os, sys, time, urllib.request
def call(name, arguments):
    params = {"name": name, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    request = urllib.request.Request(os.environ["POISSON_MCP_URL"], json.dumps(message).encode(), headers)
    return urllib.request.urlopen(request).read()
"""


@pytest.fixture
def serve(cli):
    """Runs a script as the agent, and gives the command's result and the run's episodes."""

    def run(script, *options, arm="depth:d1"):
        Path("agent.py").write_text(CALL + script)
        words = ["--arm", arm, "--count", 1, "--run", "mine", "--yes", *options]
        return cli("serve", *words, "--", sys.executable, "agent.py"), list(
            RunFolder(Path("runs/mine")).episodes()
        )

    return run


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_the_example_agent_gets_a_card(cli):
    words = ["--arm", "depth:d3", "--arm", "faults:f2", "--count", 2, "--yes"]
    assert cli("serve", *words, "--", sys.executable, EXAMPLES / "agent.py").exit_code == 0
    arms = json.loads(cli("card", "--json").stdout)["arms"]
    passes = [(arm["arm"], arm["scored"], arm["labels"]["passed"]) for arm in arms]
    assert passes == [("depth:d3", 2, 2), ("faults:f2", 2, 2)]


def test_the_agent_is_told_the_request_and_nothing_that_names_the_task(serve):
    script = "json.dump([json.load(sys.stdin), dict(os.environ)], open('told.json', 'w'))"
    result, (episode,) = serve(script, arm="history:t300")
    task, (briefing, variables) = generate("history:t300", 1), json.loads(Path("told.json").read_text())
    told = {"mcp_url": briefing["mcp_url"], "prompt": task.prompt, "system_prompt": task.system_prompt}
    assert briefing == {"format_version": 1, **told, "messages": task.messages()}
    ours = {name: value for name, value in variables.items() if name.startswith("POISSON_")}
    assert ours == {f"POISSON_{name.upper()}": value for name, value in told.items()}
    assert (result.exit_code, episode.label) == (0, "wrong_state")
    assert "starts from `messages`" in result.stderr


def test_what_the_agent_prints_is_not_judged_and_is_shown_under_debug(serve):
    name, arguments = generate("depth:d1", 1).reference_calls[0]
    result, (episode,) = serve(f"call({name!r}, {arguments!r}); print('<tool_call>\\x1b[2J')", "--debug")
    assert episode.label == "passed"
    assert "<tool_call>\\x1b[2J" in result.stderr


def test_calls_do_not_go_to_the_users_proxy(serve, monkeypatch):
    name, arguments = generate("depth:d1", 1).reference_calls[0]
    with StandIn() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "intranet")
        _, (episode,) = serve(f"assert 'intranet' in os.environ['NO_PROXY']; call({name!r}, {arguments!r})")
    assert episode.label == "passed"


def test_a_crash_is_not_scored_and_is_played_again_on_resuming(serve, monkeypatch):
    monkeypatch.setenv("AGENT_API_KEY", "made-up-for-this-test")
    result, (episode,) = serve("sys.exit('bad key ' + os.environ['AGENT_API_KEY'])")
    assert (result.exit_code, episode.label) == (3, "api_error")
    assert episode.failure.reason == "the agent exited with code 1: bad key $AGENT_API_KEY"
    result, (episode,) = serve("")
    assert (result.exit_code, episode.label) == (0, "wrong_state")


def test_an_agent_that_never_stops_calling_is_ended_at_the_allowance(serve):
    name, arguments = generate("depth:d1", 1).reference_calls[0]
    _, (episode,) = serve(f"while True: call({name!r}, {arguments!r})")
    assert (episode.label, len(episode.turns)) == ("turn_limit", 32)


def test_an_agent_that_hangs_is_ended_and_not_scored(serve):
    Path("tasks.toml").write_text("version = 1\n[limits]\nepisode_seconds = 0.2\n")
    _, (episode,) = serve("time.sleep(600)")
    assert episode.label == "wall_timeout"


def test_what_an_agent_leaves_running_is_ended(serve):
    _, (episode,) = serve(
        "import subprocess; open('pid', 'w').write(str(subprocess.Popen(['sleep', '600']).pid))"
    )
    assert episode.label == "wrong_state"
    assert not is_running(Path("pid").read_text())


@pytest.mark.parametrize("name", ["INT", "TERM"])
def test_no_agent_outlives_an_interrupted_run(tmp_path, name):
    agent = ["sh", "-c", f"echo $$ > pid; kill -{name} $PPID; exec sleep 600"]
    words = [sys.executable, "-m", "poisson_tasks", "serve", "--arm", "depth:d1", "--count", "1", "--yes"]
    # A shell's background job would hand down an ignored SIGINT.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    assert subprocess.run([*words, "--", *agent], cwd=tmp_path, preexec_fn=heed).returncode == 130
    assert not is_running((tmp_path / "pid").read_text().strip())


def test_nothing_starts_without_consent(cli):
    result = cli("serve", "--arm", "depth:d1", "--", "touch", "started")
    assert (result.exit_code, Path("started").exists()) == (1, False)
    assert "--yes" in result.stderr
