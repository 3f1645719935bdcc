"""The verifiers taskset from Python: its config, and episodes under its own harness and another."""

import asyncio
import dataclasses
from collections import Counter
from itertools import islice
from pathlib import Path

import pytest

from poisson_tasks import export
from poisson_tasks.arms import arm_from_id
from poisson_tasks.tasks import generate
from tests.exporters.talking import episodes
from tests.standin import Reply, StandIn, error
from tests.standin.refusals import deepseek, gpt_5_4

TASK = generate("depth:d3", 1)


def taskset(**config):
    return export.ExportTaskset(export.ExportTasksetConfig(**config))


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Plays TASK under verifiers against a scripted stand-in, and gives the traces and the requests."""
    import verifiers.v1 as vf

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("verifiers.v1.runtimes.subprocess.CACHE_DIR", tmp_path)
    monkeypatch.syspath_prepend(Path(__file__).parent)

    async def played(url, count, config):
        env = vf.load_environment(vf.resolve_env_config(config))
        assert env.config.agent.runtime.type == "subprocess"
        context = vf.ModelContext("stand-in", vf.EvalClientConfig(base_url=url, api_key_var=""))
        async with env.serving():
            (task,) = env.taskset
            return [(await env.run_episode(task, context)).traces[0] for _ in range(count)]

    def run(script, count=1, agent=None, on=TASK, **task):
        chosen = {"id": "poisson-tasks", "arm": on.arm_id, "seeds": [on.seed], "task": task}
        with StandIn(script) as server:
            traces = asyncio.run(played(server.url, count, {"taskset": chosen, "agent": agent or {}}))
        return *traces, server.requests

    return run


@pytest.mark.parametrize("id", ["depth:d3", "depth:d1+h8", "depth:d5,block:k32,faults:f2"])
def test_an_arm_is_an_id_or_an_arm_specs_fields(id):
    expected = [generate(id, seed) for seed in (404, 55)]
    for arm in (id, dataclasses.asdict(arm_from_id(id))):
        tasks = list(taskset(arm=arm, seeds=[404, 55]).load())
        assert [task.key for task in tasks] == [bundle.task_id for bundle in expected]
        assert [tool.name for tool in tasks[0].data.tools] == [tool.name for tool in expected[0].tools]
        assert [export.bundle_from_data(task.data) for task in tasks] == expected


def test_a_task_survives_the_wire_to_a_trainers_workers():
    (task,) = taskset(arm="history:t300", seeds=[1])
    data = type(task.data).model_validate(task.data.model_dump(mode="json", exclude_none=True))
    assert type(task)(data).bundle == generate("history:t300", 1)
    assert asyncio.run(task.validate(None))


def test_a_mix_is_endless_weighted_and_on_the_train_split():
    mix = taskset(mix=["depth:d1=3", "faults:f1"], first_seed=1000)
    bundles = [task.bundle for task in islice(mix, 400)]
    assert not mix.bounded
    assert [(bundle.seed, bundle.split) for bundle in bundles] == [
        (seed, "train") for seed in range(1000, 1400)
    ]
    assert 270 < Counter(bundle.arm_id for bundle in bundles)["depth:d1"] < 330
    assert taskset(mix="depth:d1 faults:f1", seeds="5 6").bounded


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({}, "give either"),
        ({"arm": "depth:d1", "mix": ["depth:d2"]}, "give either"),
        ({"arm": "depth:d03"}, "write one as d3"),
        ({"arm": {"dial": "depth"}}, "an ArmSpec's fields"),
        ({"arm": "depth:d1", "seeds": [1, 1]}, "given twice"),
        ({"arm": "depth:d1", "settings": "absent.toml"}, "there is no absent.toml"),
    ],
)
def test_a_wrong_config_names_its_fault(config, said):
    with pytest.raises(ValueError, match=said):
        taskset(**config).load()


def test_where_the_user_talks_back_a_right_policy_earns_1_and_each_wrong_answer_0(play):
    task = generate("hops:h2", 1)
    for name, (turns, label) in episodes(task).items():
        replies = (Reply(turn.content or None, turn.calls) for turn in turns)
        trace, _ = play(lambda request, replies=replies: next(replies), on=task)
        assert (trace.info["verdict"]["strict_label"], trace.reward) == (label, label == "passed"), name


def test_shaping_is_a_term_beside_the_strict_reward(play):
    trace, _ = play(lambda request: Reply("Done.") if len(request.answers) == 2 else None, partial_credit=0.3)
    assert (trace.rewards["strict"].score, trace.reward) == (0, pytest.approx(0.2))


def test_a_passing_fault_of_the_servers_is_tried_again(play):
    trace, _ = play(lambda request: error(503) if request.number == 2 else None)
    assert (trace.reward, trace.num_branches) == (1, 1)


@pytest.mark.parametrize("fault", [error(401), error(400, "maximum context length is 8 tokens")])
def test_a_lasting_fault_of_the_servers_is_an_error_and_no_reward(play, fault):
    trace, _ = play(lambda request: fault if request.answers else None)
    assert (trace.ok, trace.rewards, trace.last_error.type) == (False, {}, "ProviderError")


def test_a_timeout_is_an_error_and_no_reward(play):
    trace, _ = play(lambda request: asyncio.sleep(60), agent={"timeout": {"rollout": 0.1}})
    assert (trace.ok, trace.rewards) == (False, {"strict": None})
    assert "wall_timeout" in trace.last_error.message


@pytest.mark.parametrize(
    ("replies", "label"),
    [
        ([Reply(calls=[(TASK.tools[0].name, "{")])], "malformed_call"),
        ([error(400, "failed to parse tool call")], "malformed_call"),
        ([Reply("<tool_call>review</tool_call>")], "malformed_call"),
        ([Reply(calls=TASK.reference_calls[2:]), error(400, "maximum context length")], "turn_limit"),
    ],
)
def test_a_fault_of_the_models_never_escapes_as_the_servers(play, replies, label):
    trace, _ = play(lambda request: replies[request.number - 1])
    assert (trace.ok, trace.reward, trace.info["verdict"]["label"]) == (True, 0, label)


def test_another_harness_gets_the_exact_block_over_mcp_and_the_same_verdicts(play):
    solution = [(f"mcp__{name}", arguments) for name, arguments in TASK.reference_calls]
    replies = iter(
        [Reply(calls=solution), Reply("Done."), Reply(calls=[("made_up", {}), *solution]), Reply("Done.")]
    )
    passed, malformed, requests = play(lambda request: next(replies), 2, {"harness": {"id": "mcp_harness"}})
    offered = [tool["function"] for tool in requests[0].body["tools"]]
    assert offered == [tool.definition()["function"] | {"name": f"mcp__{tool.name}"} for tool in TASK.tools]
    assert tuple(requests[1].answers) == TASK.reference_observations
    assert (passed.reward, malformed.reward, malformed.metrics["leaky"]) == (1, 0, 1)


@pytest.mark.parametrize("server", [gpt_5_4, deepseek])
def test_the_harness_learns_what_a_server_needs_from_its_refusal(play, server):
    trace, requests = play(server, max_model_calls=4)
    assert (trace.reward, len(requests)) == (1, 5)
