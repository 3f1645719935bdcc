"""The exported configs, and verifiers' own command on them against the stand-in."""

import json
import os
import shlex
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

from poisson_tasks.runs import load_settings
from poisson_tasks.tasks import Mix, Turn, verify
from tests.standin import Reply, StandIn
from tests.standin.dialects import SIGNATURE
from tests.standin.refusals import gpt_5_4

SHOP = Path(__file__).parents[2] / "examples" / "shop.yaml"
SALT = "a-private-salt"


def write_settings(url, more=""):
    model = f'provider = "openai-compatible"\nname = "stand-in"\nbase_url = "{url}"\napi_key_env = ""'
    Path("tasks.toml").write_text(f"version = 1\n[model]\n{model}\n{more}")
    return load_settings()


class Model:
    """Plays each task's reference or one of its wrong answers, by seed, and keeps what it said."""

    def __init__(self):
        self.tasks, self.turns = {}, defaultdict(list)

    def __call__(self, request):
        task, made = self.tasks[request.prompt], len(request.answers)
        wrong = {name: answer.calls for name, answer in task.negative_controls.items()}
        # The stand-in, like Ollama, refuses a history that holds broken JSON.
        del wrong["malformed_call_clause_2"]
        wrong["turn_limit"] = [task.reference_calls[0]] * 99
        calls = [*wrong.values()][task.seed // 2 % len(wrong)] if task.seed % 2 else task.reference_calls
        reply = Reply(calls=calls[made : made + 1]) if made < len(calls) else Reply("Done.")
        self.turns[task.task_id].append(Turn(reply.content or "", tuple(reply.calls)))
        return reply


def vf_eval(command, url):
    """Run a printed command, with verifiers' own files kept in the current folder; give its traces."""
    program, *words = shlex.split(command)
    assert "--no-push" in words and url in words
    variables = os.environ | {"HOME": str(Path.cwd()), "NO_PROXY": "127.0.0.1"}
    words += ["--no-rich", "--run.name", "test"]
    subprocess.run([Path(sys.executable).with_name(program), *words], env=variables, check=True)
    return [
        json.loads(line)["traces"][0] for line in Path("outputs/test/traces.jsonl").read_bytes().splitlines()
    ]


@pytest.mark.parametrize(
    "world", ["", f"[tasks]\nsalt = '{SALT}'\n[own]\nfile = '{SHOP}'"], ids=["ledger", "own"]
)
def test_each_reward_is_our_own_verdict_and_the_tool_block_arrives_unchanged(cli, world):
    arms, model = ["depth:d3", "faults:f2", "history:t300"], Model()
    with StandIn(model) as server:
        source = write_settings(server.url, world).task_source()
        mix = Mix.parse(arms, split="train")
        tasks = {task.task_id: task for task in (source.generate(mix.arm_for(n), n) for n in range(1, 25))}
        model.tasks = {task.prompt: task for task in tasks.values()}
        exported = cli("export", "--to", "verifiers", *(f"--arm={arm}" for arm in arms))
        traces = vf_eval(exported.stdout.splitlines()[-1].replace("-n 100", "-n 24"), server.url)

    assert {trace["task"]["key"] for trace in traces} == set(tasks)
    assert {task.arm_id for task in tasks.values()} == set(arms)
    labels = set()
    for trace in traces:
        turns = model.turns[trace["task"]["key"]]
        verdict = verify(tasks[trace["task"]["key"]], turns, ended_with_reply=not turns[-1].calls)
        assert trace["rewards"] == {"strict": {"score": verdict.strict_pass, "weight": 1}}
        measured = verdict.leaky_pass, verdict.progress, verdict.calls, verdict.wasted_calls
        assert trace["metrics"] == dict(
            zip(("leaky", "progress", "calls", "wasted_calls"), measured, strict=True)
        )
        assert trace["info"]["verdict"]["label"] == verdict.label
        labels.add(verdict.label)
    assert labels >= {"passed", "wrong_state", "turn_limit", "malformed_call"}
    assert max(map(len, model.turns.values())) == 32
    for request in server.requests:
        task = model.tasks[request.prompt]
        assert json.dumps(request.body["tools"]) == json.dumps([tool.definition() for tool in task.tools])
        assert request.body["messages"][: len(task.messages())] == task.messages()
    assert not [path for path in Path().glob("[eo]*/**/*.*") if SALT in path.read_text()]


def test_a_config_for_each_arm_with_the_settings_model_and_decoding(cli):
    write_settings(
        "http://127.0.0.1:9/v1", "[measure]\nseeds = [404, 55]\nattempts = 3\n[decoding]\ntemperature = 0.0"
    )
    result = json.loads(cli("export", "--to", "verifiers", "--out", "my configs", "--json").stdout)
    assert [Path(file).stem for file in result["files"]] == ["depth-d1", "depth-d3", "depth-d8", "train-mix"]
    assert [shlex.split(line)[2] for line in result["usage"]] == result["files"]
    assert tomllib.loads(Path("my configs/depth-d3.toml").read_text()) == {
        "push": False,
        "model": "stand-in",
        "num_rollouts": 3,
        "client": {"base_url": "http://127.0.0.1:9/v1", "api_key_var": ""},
        "sampling": {"temperature": 0},
        "env": {
            "taskset": {
                "id": "poisson-tasks",
                "arm": "depth:d3",
                "split": "eval",
                "seeds": [404, 55],
                "world": "ledger",
                "generator_version": "1",
            },
            "agent": {"runtime": {"type": "subprocess"}},
        },
    }


def test_with_no_model_set_the_endpoint_is_still_local(cli):
    assert "--model MODEL" in cli("export", "--to", "verifiers", "--arm", "depth:d1").stdout
    config = tomllib.loads(Path("exports/verifiers/depth-d1.toml").read_text())
    assert config["client"] == {"base_url": "http://localhost:8000/v1", "api_key_var": ""}


def test_openai_gets_no_max_tokens_and_the_user_is_told(cli):
    Path("tasks.toml").write_text(
        'version = 1\n[model]\nprovider = "openai"\nname = "some-model"\n[decoding]\nmax_tokens = 99'
    )
    assert "max_tokens is left out" in cli("export", "--to", "verifiers").stdout
    config = tomllib.loads(Path("exports/verifiers/depth-d1.toml").read_text())
    assert (config["sampling"], config["client"]["api_key_var"]) == ({}, "OPENAI_API_KEY")


@pytest.mark.parametrize("provider", ["ollama", "vllm"])
def test_the_address_is_the_one_that_run_calls(cli, provider):
    cli("init", "--yes", "--provider", provider, "--model", "m", "--base-url", "http://127.0.0.1:9")
    assert "--client.base-url http://127.0.0.1:9/v1" in cli("export", "--to", "verifiers").stdout
    config = tomllib.loads(Path("exports/verifiers/depth-d1.toml").read_text())
    assert config["client"]["base_url"] == "http://127.0.0.1:9/v1"


def test_a_model_that_takes_tools_only_by_responses_is_called_there(cli):
    with StandIn(gpt_5_4) as server:
        options = ["--model", "responses/gpt-5.4", "--base-url", server.url, "--api-key-env", ""]
        options += ["--reasoning-effort", "low", "--max-tokens", 999, "--attempts", 1, "--tasks-per-level", 2]
        cli("init", "--yes", "--provider", "openai", *options, "--arm", "depth:d2,history:t300")
        command = cli("export", "--to", "verifiers").stdout.splitlines()[-2]
        traces = vf_eval(command, server.url)
    assert [trace["rewards"]["strict"]["score"] for trace in traces] == [1, 1] and server.calls == 6
    for body in (request.body for request in server.requests):
        assert (body["model"], body["reasoning"]["effort"], body["max_output_tokens"]) == (
            "gpt-5.4",
            "low",
            999,
        )
        assert {tool["strict"] for tool in body["tools"]} == {False}
    assert SIGNATURE in json.dumps(server.requests[-1].body)
