"""`serve -- COMMAND`: a run that is played by the user's own agent."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from poisson_tasks.runs import RunFolder
from poisson_tasks.tasks import generate
from tests.standin import StandIn

EXAMPLES = Path(__file__).parents[2] / "examples"
CALL = """
import json, os, sys, time, urllib.request
def call(name, arguments):
    return send("tools/call", {"name": name, "arguments": arguments})
def connect():
    return send("tools/list", {})
def send(method, params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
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
        return cli("serve", *words, "--", sys.executable, "agent.py"), list(RunFolder.find().episodes())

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
    script = "connect(); json.dump([json.load(sys.stdin), dict(os.environ)], open('told.json', 'w'))"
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


@pytest.mark.parametrize("crash", ["sys.exit('too many retries')", "os.kill(os.getpid(), 9)"])
def test_an_agent_that_connects_and_crashes_has_failed_even_at_the_goal(serve, cli, crash):
    name, arguments = generate("depth:d1", 1).reference_calls[0]
    result, (episode,) = serve(f"call({name!r}, {arguments!r}); {crash}")
    assert (result.exit_code, episode.label) == (0, "turn_limit")
    assert "the agent crashed" in cli("card").stdout


@pytest.mark.parametrize("script", ["import no_such_module", "pass"])
def test_an_agent_that_never_connects_stops_the_run(serve, script):
    result, episodes = serve(script)
    assert (result.exit_code, episodes) == (3, [])
    assert "never connected" in result.stderr


def test_a_long_reply_is_kept_whole(serve):
    _, (episode,) = serve("connect(); print('It comes to 30.' + ' And so on.' * 900)")
    assert episode.turns[-1].content.startswith("It comes to 30.")


def test_an_agent_that_has_connected_before_may_make_no_call(serve):
    script = "os.path.exists('seen') or connect(); open('seen', 'w')"
    result, episodes = serve(script, "--attempts", 2, "--concurrency", 1)
    assert (result.exit_code, [episode.label for episode in episodes]) == (0, ["wrong_state"] * 2)


def test_an_outage_that_the_agent_reports_is_not_scored_and_the_run_resumes(serve):
    script = "open('agent.log', 'a').write('up?'); connect() if os.path.exists('up') else sys.exit(75)"
    result, (episode,) = serve(script)
    assert (result.exit_code, episode.label) == (3, "api_error")
    Path("up").touch()
    Path("tasks.toml").write_text("version = 1\n[limits]\nepisode_seconds = 99\n")
    result, (episode,) = serve(script)
    assert (result.exit_code, episode.label, RunFolder.find().path.name) == (0, "wrong_state", "mine")


def test_no_secret_of_a_crash_or_the_command_is_stored_or_shown(cli, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://app:tulip-field@db.test/shop")
    script = CALL + "connect(); sys.exit(f'{os.environ[\"DATABASE_URL\"]} refused tulip-field')"
    Path("agent.py").write_text(script)
    agent = [sys.executable, "agent.py", "--password", "otter-lane"]
    shown = cli("serve", "--arm", "depth:d1", "--count", 1, "--yes", "--", *agent).output
    stored = "".join(path.read_text() for path in Path("runs").glob("*/*.json*"))
    assert "$DATABASE_URL refused" in stored
    assert not any(secret in shown + stored for secret in ("tulip-field", "otter-lane"))


@pytest.mark.parametrize(("most", "overlapping"), [(1, False), (6, True)])
def test_concurrency_is_how_many_agents_run_at_once(serve, most, overlapping):
    Path("here").mkdir()
    waiting = "while len(os.listdir('here')) < 6: time.sleep(0.01)" if overlapping else "os.rmdir(mine)"
    mine = "f'here/{os.getpid()}'" if overlapping else "'here/only'"
    Path("tasks.toml").write_text("version = 1\n[limits]\nepisode_seconds = 30\n")
    script = f"mine = {mine}; os.mkdir(mine); connect()\n{waiting}"
    result, episodes = serve(script, "--attempts", 6, "--concurrency", most)
    assert [episode.label for episode in episodes] == ["wrong_state"] * 6
    assert f"{most} at once" in result.stderr


@pytest.mark.parametrize("named", [(), ("--run", "mine")])
def test_a_finished_run_is_played_again(cli, monkeypatch, named):
    name, arguments = generate("depth:d1", 1).reference_calls[0]
    Path("agent.py").write_text(CALL + f"connect(); os.environ['MENDED'] and call({name!r}, {arguments!r})")
    for mended, passed in (("", 0), ("yes", 1)):
        monkeypatch.setenv("MENDED", mended)
        words = ["--arm", "depth:d1", "--count", 1, "--yes", "--json", *named]
        (arm,) = json.loads(cli("serve", *words, "--", sys.executable, "agent.py").stdout)["card"]["arms"]
        assert arm["labels"].get("passed", 0) == passed
    assert len(list(Path("runs").iterdir())) == 2


@pytest.mark.parametrize("part", ["lib/brain.py", "prompts/system.md"])
def test_a_stopped_run_is_not_resumed_by_another_version_of_the_agent(serve, part):
    Path(part).parent.mkdir()
    Path(part).write_text("old")
    script = "connect(); os.path.exists('down') and sys.exit(75); open('down', 'w')"
    assert serve(script, "--attempts", 2, "--concurrency", 1)[0].exit_code == 3
    Path(part).write_text("new")
    for _ in range(2):
        _, episodes = serve(script, "--attempts", 2, "--concurrency", 1)
        assert RunFolder.find().path.name == "mine-2"
        assert [episode.label for episode in episodes] == ["api_error"] * 2


def test_a_change_to_the_agent_during_a_run_stops_it(serve):
    result, episodes = serve("connect(); open('agent.py', 'a').write('#')")
    assert (result.exit_code, episodes) == (3, [])
    assert "agent.py changed during the run" in result.stderr


def test_a_system_prompt_too_long_for_a_variable_is_on_standard_input(serve):
    Path("system.txt").write_text("Be careful. " * 12_000)
    Path("tasks.toml").write_text('version = 1\n[tasks]\nsystem_prompt_file = "system.txt"\n')
    for script in ("assert len(json.load(sys.stdin)['system_prompt']) > 143_000", "pass"):
        _, (episode,) = serve(f"connect(); {script}")
        assert episode.label == "wrong_state"
    result, episodes = serve("connect(); os.environ.get('POISSON_SYSTEM_PROMPT')")
    assert (result.exit_code, episodes) == (3, [])
    assert "read it from standard input" in result.stderr


def test_an_agent_that_never_stops_calling_is_ended_at_the_allowance(serve):
    name, arguments = generate("depth:d1", 1).reference_calls[0]
    _, (episode,) = serve(f"while True: call({name!r}, {arguments!r})")
    assert (episode.label, len(episode.turns)) == ("turn_limit", 32)


def test_an_agent_that_hangs_is_ended_and_not_scored(serve):
    Path("tasks.toml").write_text("version = 1\n[limits]\nepisode_seconds = 2\n")
    _, (episode,) = serve("connect(); time.sleep(600)")
    assert episode.label == "wall_timeout"


def test_what_an_agent_leaves_running_is_ended(serve):
    _, (episode,) = serve(
        "connect(); import subprocess; open('pid', 'w').write(str(subprocess.Popen(['sleep', '600']).pid))"
    )
    assert episode.label == "wrong_state"
    assert not is_running(Path("pid").read_text())


@pytest.mark.parametrize("name", ["INT", "TERM"])
def test_no_agent_outlives_an_interrupted_run(tmp_path, name):
    agent = ["sh", "-c", f"echo $$ > pid; kill -{name} $PPID; exec sleep 600"]
    words = [sys.executable, "-m", "poisson_tasks", "serve", "--arm", "depth:d1", "--count", "1", "--yes"]
    assert subprocess.run([*words, "--", *agent], cwd=tmp_path).returncode == 130
    assert not is_running((tmp_path / "pid").read_text().strip())


def test_nothing_starts_without_consent(cli):
    result = cli("serve", "--arm", "depth:d1", "--", "touch", "started")
    assert (result.exit_code, Path("started").exists()) == (1, False)
    assert "--yes" in result.stderr
