"""OpenEnv's own client, in an environment that lacks this package. $SERVER_PYTHON has it."""

import asyncio
import importlib.util
import json
import os
import resource
import subprocess
from contextlib import contextmanager
from urllib.request import urlopen

import pytest
from openenv.core import GenericEnvClient
from openenv.core.env_server.types import EnvironmentMetadata, HealthResponse, SchemaResponse, State

from tests.trainers.manual import ROOT, recipe


@contextmanager
def first_line_of(*words, folder=ROOT):
    command = [os.environ["SERVER_PYTHON"], "-m", *words]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline()
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def served():
    assert importlib.util.find_spec("poisson_tasks") is None
    with first_line_of("tests.trainers.openenv_server") as line:
        yield json.loads(line)


def test_a_right_policy_earns_1_and_each_wrong_answer_0(served):
    assert len(served["cases"]) > 20
    with GenericEnvClient(served["url"]).sync() as env:
        for case in served["cases"]:
            result, actions = env.reset(seed=case["seed"]), iter(case["actions"])
            while not result.done:
                result = env.step(next(actions))
            assert (result.observation["label"], result.reward) == (case["label"], case["label"] == "passed")
        assert State(**env.state()).step_count > 0
        with pytest.raises(RuntimeError, match="call reset"):
            env.step({"content": "More?"})


def test_a_thousand_clients_are_in_their_episodes_at_once(served):
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    case = served["cases"][0]

    async def play():
        clients = [GenericEnvClient(served["url"], connect_timeout_s=60) for _ in range(1000)]
        await asyncio.gather(*(client.connect() for client in clients))
        await asyncio.gather(*(client.reset(seed=case["seed"]) for client in clients))
        for action in case["actions"]:
            results = await asyncio.gather(*(client.step(action) for client in clients))
        await asyncio.gather(*(client.close() for client in clients))
        return [result.reward for result in results]

    assert asyncio.run(play()) == [1] * 1000


def test_its_pages_are_what_openenv_expects(served):
    for path, model in (
        ("health", HealthResponse),
        ("schema", SchemaResponse),
        ("metadata", EnvironmentMetadata),
    ):
        assert model.model_validate_json(urlopen(f"{served['url']}/{path}").read())


def test_the_manuals_recipe_plays_the_commands_curriculum(tmp_path):
    words = ["serve", "--openenv", "--curriculum", "hops,depth", "--curriculum-file", "state.json"]
    replies = iter(["Shall I go ahead?", "I would rather not."])
    names = {"model": lambda messages, tools: {"role": "assistant", "content": next(replies)}}
    with first_line_of("poisson_tasks", *words, folder=tmp_path):
        exec(recipe("openenv.md", "GenericEnvClient"), names)
    assert [said["role"] for said in names["messages"]] == [
        "system",
        "user",
        "assistant",
        "user",
        "assistant",
    ]
    assert names["result"].reward == 0
    windows = json.loads((tmp_path / "state.json").read_text())["windows"].values()
    assert [tally["rollouts"] for window in windows for tally in window["tallies"].values()] == [1]
