"""init, doctor and run, as a user types them."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from poisson_tasks.registration import register
from poisson_tasks.runs import RunFolder, load_settings
from tests.runs.support import KEY
from tests.standin import Reply, StandIn, error


def tool(name, description, *arguments):
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in arguments}}
    return {"name": name, "description": description, "parameters": schema | {"required": list(arguments)}}


TOOLS = [
    tool("get_order", "Look up an order.", "order_id"),
    tool("open_ticket", "Open a support ticket.", "customer_id", "subject"),
    tool("close_ticket", "Close a support ticket.", "ticket_id"),
]


@pytest.fixture
def server(cli):
    with StandIn(key=KEY) as server:
        where = ("--provider", "vllm", "--base-url", server.origin, "--api-key-env", "TEST_KEY")
        assert (
            cli("init", "--yes", "--model", "stand-in", "--temperature", 0, "--check-key", *where).exit_code
            == 0
        )
        yield server


def errors(result):
    return [line for line in result.stderr.splitlines() if line.startswith("error:")]


def test_a_first_look_from_init_to_card(cli, server):
    result = cli("run", "--yes")
    assert result.exit_code == 0 and "is complete: 30 of 30" in result.stdout.splitlines()[0]
    assert "Plan: 30 episodes" in result.stderr and server.calls == 150
    assert server.requests[0].body["temperature"] == 0
    again = json.loads(cli("run", "--json").stdout)
    assert again["complete"] and server.calls == 150
    assert again["card"]["run"]["decoding"] == {"temperature": 0, "max_tokens": 2048}


def test_nothing_is_called_or_written_without_a_yes(cli, server):
    refused, plan = cli("run"), json.loads(cli("run", "--dry-run", "--json").stdout)
    assert refused.exit_code == 1 and "--yes" in errors(refused)[0]
    assert (plan["episodes"], plan["calls"]["fewest"], plan["estimate"]["dollars"]) == (30, 150, None)
    assert server.calls == 0 and not Path("runs").exists()


def test_the_cap_exits_3_and_raising_it_resumes(cli, server):
    stopped = cli("run", "--yes", "--token-cap", 60_000)
    assert stopped.exit_code == 3 and "raise --token-cap" in errors(stopped)[0]
    assert cli("run", "--yes").exit_code == 0 and len(list(Path("runs").iterdir())) == 1


def test_run_mends_a_damaged_line_that_card_refuses(cli):
    cli("init", "--provider", "scripted")
    cli("run", "--yes", "--run", "r")
    path = Path("runs/r/episodes.jsonl")
    whole = path.read_bytes()
    path.write_bytes(b"junk\n" + whole)
    assert "line 1: not an episode" in cli("card").stderr
    assert cli("run").exit_code == 0 and path.read_bytes() == whole


def test_an_endpoint_that_is_down_is_one_line(cli):
    with StandIn() as server:
        cli("init", "--yes", "--provider", "ollama", "--model", "m", "--base-url", server.url)
    for words, code in ((["run", "--yes"], 3), (["doctor"], 4)):
        result = cli(*words)
        (line,) = errors(result)
        assert result.exit_code == code and f"cannot reach {server.origin}; start the server" in line
    assert cli("doctor", "--offline").exit_code == 0


def test_a_registration_is_followed_and_named(cli):
    study = register("short", "depth", [1, 2], [7, 8])
    study.write("study.json")
    cli("init", "--provider", "scripted")
    assert cli("run", "--yes", "--registration", "study.json").exit_code == 0
    manifest = RunFolder.find().manifest
    assert (manifest.registration, manifest.registration_id, manifest.seeds) == ("short", study.hash, (7, 8))


def test_doctor_is_ready_only_if_a_call_works(cli, server, monkeypatch):
    assert cli("doctor").stdout.startswith("Ready") and server.calls == 2
    server.script, server.models = lambda request: error(404, "no such model"), ["stand-in-2"]
    assert "did you mean stand-in-2?" in errors(cli("doctor"))[0]
    monkeypatch.setenv("TEST_KEY", "sk-another-key")
    result = cli("doctor", "--json")
    assert result.exit_code == 4 and json.loads(result.stdout)["checks"][-1]["name"] == "endpoint"


def test_doctor_fixes_the_file(cli):
    Path("tasks.toml").write_text('[model]\nprovder = "scripted"\n')
    assert cli("doctor").exit_code == 4
    assert cli("doctor", "--fix").exit_code == 0


def test_init_keeps_an_old_file(cli):
    Path("tasks.toml").write_text("# mine\n")
    assert cli("init", "--yes").exit_code == 1
    assert cli("init", "--yes", "--force").exit_code == 0
    assert Path("tasks.toml.bak").read_text() == "# mine\n"
    assert len(Path("tasks.toml").read_text().splitlines()) < 25


def test_init_prefers_a_provider_whose_key_is_set_and_names_a_retired_model(cli, monkeypatch):
    assert "retired" in cli("init", "--yes", "--provider", "openai", "--model", "gpt-4.1-nano").stdout
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    cli("init", "--yes", "--force")
    assert load_settings().model.provider == "gemini" and KEY not in Path("tasks.toml").read_text()


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("--provider olama", "did you mean ollama?"),
        ("--provider ollama", "needs a model"),
        ("--provider openai-compatible --model m", "needs an endpoint"),
        ("--provider scripted --model clever", "no script is called"),
        ("--price 1,2", "write --price as I,C,O"),
        ("--top-p 2", "--top-p: should be less than or equal to 1"),
        ("--knob depth --levels 1,99", "depth has no level 99"),
        ("--arm depth:d9", "needs ladder:l16"),
        ("--own-read get_order", "--own-file: it is missing"),
        ("--system-prompt none.txt", "cannot read none.txt"),
    ],
)
def test_init_refuses_in_one_line_and_writes_nothing(cli, project, options, says):
    result = cli("init", "--yes", *options.split())
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1 and says in line and not list(project.iterdir())


@pytest.mark.parametrize(
    "options",
    [
        "--provider vllm --model 'a \"b\"' --api-key-env '' --no-price --seeds 1-9 --recipe planning",
        "--model m --price 1,0.1,4 --knob depth --levels 1 3 --controls --temperature 0 --spend-cap 2.5",
        "--own-file tools.json --own-read 'get_*' --own-intent 'open_ticket=Raise a case: now' "
        "--own-flow open_ticket.id:close_ticket.ticket_id --arm depth:d1 --arm depth:d2",
    ],
)
def test_show_command_writes_the_same_file_again(cli, options):
    Path("tools.json").write_text(json.dumps(TOOLS))
    assert cli("init", "--yes", *shlex.split(options)).exit_code == 0
    written = Path("tasks.toml").read_text()
    assert cli(*shlex.split(cli("doctor", "--show-command").stdout)[1:], "--force").exit_code == 0
    assert Path("tasks.toml").read_text() == written


def test_own_tools_get_a_plan_that_they_can_carry(cli):
    Path("tools.json").write_text(json.dumps(TOOLS))
    options = ("--provider", "scripted", "--model", "reference", "--own-read", "get_*")
    assert "1 read" in cli("init", "--own-file", "tools.json", *options).stdout
    dials = json.loads(cli("doctor", "--json").stdout)["dials"]
    assert dials["faults"]["4"] is None and "flow" in dials["depth"]["8"]
    assert cli("run", "--yes").exit_code == 0
    assert {episode.label for episode in RunFolder.find()} == {"passed"}


def test_an_mcp_server_is_started_only_with_consent(cli):
    command = shlex.join([sys.executable, "-c", "open('started', 'w')"])
    assert "--yes" in cli("init", "--provider", "scripted", "--mcp-command", command).stderr
    assert not Path("started").exists()


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("\r\r\r\r", {"provider": "openai", "model": "gpt-6-luna", "recipe": "first-look"}),
        (
            "j\r'tools.json'\rk\r\r",
            {"own_file": Path("tools.json"), "provider": "scripted", "model": "noisy"},
        ),
        ("\r\x03", None),
    ],
)
def test_the_questions(keys, expected):
    from prompt_toolkit.application import create_app_session
    from prompt_toolkit.input import create_pipe_input
    from prompt_toolkit.output import DummyOutput

    from poisson_tasks.cli.questions import ask_settings

    Path("tools.json").write_text(json.dumps(TOOLS))
    with create_pipe_input() as typed, create_app_session(typed, DummyOutput()):
        typed.send_text(keys)
        typed.close()
        try:
            answers = ask_settings({})
        except KeyboardInterrupt:
            answers = None
    assert answers == expected


@pytest.mark.parametrize("resumed", [False, True])
def test_the_closing_card_is_the_one_that_the_records_give(cli, resumed):
    slips = [Reply("No."), Reply(calls=[("nothing", '{"\\ud83d')]), Reply("cut \ud83d"), error(400)]
    with StandIn(lambda r: slips[r.number // 7 % 4] if r.number % 7 == 0 else None) as server:
        model = ("--provider", "vllm", "--model", "stand-in", "--base-url", server.url)
        cli("init", "--yes", *model, "--price", "1,1,3", "--attempts", 2)
        if resumed:
            assert cli("run", "--yes", "--token-cap", 50_000).exit_code == 3
        closing = json.loads(cli("run", "--yes", "--json").stdout)["card"]
    assert closing["causes"] and closing["instrument_failures"]
    assert closing == json.loads(cli("card", "--json").stdout)
