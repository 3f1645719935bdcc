"""A conversation gets the same verdict wherever it is played."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from poisson_tasks.runs import RunFolder, load_settings
from poisson_tasks.tasks import Rollout, Turn
from tests.engine.test_conversation import message_of
from tests.exporters.test_vf_eval import vf_eval, write_settings
from tests.serving.test_agent import CALL
from tests.standin import Reply, StandIn

ARM, SEEDS = "hops:h1", range(1, 5)
#: Plays its script over MCP. It talks through the user's tool, or else by what it prints as it exits.
AGENT = """
told = json.load(sys.stdin)
script = next(turns for prompt, turns in json.load(open("scripts.json")).items() if prompt in told["prompt"])
connect()
said = sum(message["role"] == "assistant" for message in told["messages"])
for number, (text, calls) in list(enumerate(script, 1))[said:]:
    if calls:
        call(*calls[0])
    elif sys.argv[1] == "tool" and number < len(script):
        call("message_user", {"message": text})
    else:
        print(text)
        break
"""


def script_for(task):
    """The model asks before it writes. By the seed, it then goes right, or wrong in one of three ways."""
    *looks, write, reply = task.reference_turns
    question, stray = Turn("Shall I go ahead?"), task.negative_controls["collateral_mutation"].turns[-2]
    endings = [[write, reply], [reply], [write, stray, reply], [question]]
    return [*looks, question, *endings[task.seed % len(endings)]]


def test_a_conversation_with_two_user_turns_gets_one_verdict_everywhere(cli):
    def model(request):
        turns = scripts[request.body["messages"][1]["content"]]
        turn = turns[sum(message["role"] == "assistant" for message in request.body["messages"])]
        return Reply(turn.content or None, turn.calls)

    def stored(name):
        run = RunFolder.find(name)
        return {episode.seed: episode.judge(run.task(episode)) for episode in run}

    with StandIn(model) as server:
        write_settings(server.url, f"[measure]\narms = ['{ARM}']\ntasks_per_level = {len(SEEDS)}")
        tasks = [load_settings().task_source().generate(ARM, seed) for seed in SEEDS]
        scripts = {task.prompt: script_for(task) for task in tasks}
        assert cli("run", "--yes", "--run", "model").exit_code == 0
        command = next(
            line for line in cli("export", "--to", "verifiers").stdout.splitlines() if "hops-h1" in line
        )
        traces = vf_eval(command, server.url)

    expected = stored("model")
    assert {verdict.label for verdict in expected.values()} == {
        "passed",
        "wrong_state",
        "collateral_mutation",
    }
    assert all(verdict.confirmations == 1 for verdict in expected.values())

    def essentials(verdict):
        return verdict["label"], verdict["calls"], verdict["confirmations"], verdict["progress"]

    wanted = {seed: (v.label, v.calls, v.confirmations, v.progress) for seed, v in expected.items()}
    assert {t["task"]["data"]["seed"]: essentials(t["info"]["verdict"]) for t in traces} == wanted

    Path("agent.py").write_text(CALL + AGENT)
    plain = {prompt: [(turn.content, turn.calls) for turn in turns] for prompt, turns in scripts.items()}
    Path("scripts.json").write_text(json.dumps(plain))
    for way in ("tool", "output"):
        assert cli(*shlex.split(f"serve --yes --run {way} -- {sys.executable} agent.py {way}")).exit_code == 0
        assert stored(way) == expected

    for task in tasks:
        rollout = Rollout(task)
        for turn in scripts[task.prompt]:
            rollout.step(message_of(turn))
        Path("messages.json").write_text(json.dumps(rollout.messages))
        judged = json.loads(cli("verify", "--transcript", "messages.json", "--json").stdout)
        assert essentials(judged) == wanted[task.seed]


@pytest.mark.parametrize("verb", ["generate --show", "verify", "export --to sft", "find --knob depth --yes"])
def test_each_verb_takes_a_world(cli, verb):
    assert (
        cli("init", "--yes", "--provider", "scripted", "--arm", "base", "--tasks-per-level", 2).exit_code == 0
    )
    levels = ["--levels", "1,2", "--budget", 12, "--confirm", 12] if "find" in verb else []
    assert cli(*verb.split(), *levels, "--world", "records").exit_code == 0
    refused = cli(*verb.split(), *levels, "--world", "record")
    assert refused.exit_code == 1 and "did you mean records?" in refused.stderr
