import json
import math
import random
import shlex
from pathlib import Path

import pytest

from checks.find_accuracy import compare, searched
from poisson_tasks.runs import Settings, make_plan
from poisson_tasks.search import Search
from poisson_tasks.search.strategy import most_episodes
from poisson_tasks.tasks import read_bundles
from tests.standin import Reply, StandIn

SCRIPTED = '[model]\nprovider = "scripted"\nname = "{}"\n'


def episodes():
    (path,) = Path("runs").glob("*/episodes.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_it_lands_on_the_level_or_its_neighbour_with_under_half_a_sweeps_episodes():
    hits, _, hits_of_a_sweep_twice_as_long, _ = compare(16, 1.5, 0.95, 0.5, trials=80)
    assert hits >= max(0.9, hits_of_a_sweep_twice_as_long)


@pytest.mark.parametrize(
    ("rates", "caveats"),
    [
        ([1 / (1 + math.exp(level - 4)) for level in range(8)], ()),
        ([0.5] * 8, ("flat",)),
        ([1.0] * 8, ("flat", "out of range")),
        ([0.0] * 8, ("flat", "out of range")),
        ([0.9, 0.6, 0.3, 0.1, 0.1, 0.3, 0.7, 0.95], ("not monotonic",)),
        ([0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95], ("not monotonic",)),
    ],
)
def test_it_says_what_shape_the_dial_has(rates, caveats):
    found = [searched(random.Random(trial), rates, 0.5) for trial in range(20)]
    assert sum(result.caveats == caveats for result in found) >= 17
    assert all(sum(probe.episodes for probe in result.probes) <= most_episodes(180, 40) for result in found)


def test_a_dial_that_falls_but_not_far_enough_is_out_of_range():
    found = searched(random.Random(1), [1, 0.95, 0.8, 0.7, 0.6], 0.2)
    assert (found.level, found.caveats) == (4, ("out of range",))


def test_it_reports_a_level_from_fresh_tasks_and_a_command_that_works(cli):
    Path("tasks.toml").write_text(SCRIPTED.format("noisy"))
    result = cli("find", "--knob", "depth", "--hold", "ladder:l32", "--yes", "--json")
    found, played = json.loads(result.stdout), episodes()
    assert len({episode["seed"] for episode in played}) == len(played)
    first = found["search_episodes"]
    fresh = [episode for episode in played if first < episode["seed"] <= first + 40]
    assert {episode["arm"] for episode in fresh} == {found["arm"]}
    assert found["strict"]["rate"] == sum(episode["label"] == "passed" for episode in fresh) / 40
    assert cli(*shlex.split(found["generate"].replace("10000", "3"))[1:]).exit_code == 0
    (written,) = Path("tasks").iterdir()
    assert {(task.arm_id, task.split) for task in read_bundles(written)} == {(found["arm"], "train")}


def test_a_model_that_always_passes_is_told_so(cli):
    Path("tasks.toml").write_text(SCRIPTED.format("reference"))
    told = cli("find", "--knob", "depth", "--yes").stdout
    assert "The dial is flat" in told
    assert "every level is too easy" in told


def test_the_allowance_fits_seeds_beyond_those_that_were_planned():
    base = Settings().changed(model={"provider": "scripted", "name": "reference"})
    plan = make_plan(Search("haystack", levels=(1, 2000)).settings(base))
    pages, stages, reply = 40, 2, 1
    assert plan.manifest.max_model_calls >= pages + stages + reply


def test_a_leaky_search_does_not_call_its_rate_strict(cli):
    Path("tasks.toml").write_text(SCRIPTED.format("reference") + '[measure]\nstrictness = "leaky"\n')
    assert "leaky pass rate" in cli("find", "--knob", "depth", "--levels", "1,2", "--yes").stdout


def test_a_model_that_makes_no_calls_is_not_taken_for_a_hard_dial(cli):
    with StandIn(lambda request: Reply("I cannot.")) as server:
        cli("init", "--yes", "--provider", "vllm", "--model", "m", "--base-url", server.url)
        assert (
            json.loads(cli("find", "--knob", "depth", "--yes", "--json").stdout)["caveats"][0] == "no calls"
        )


def test_it_stops_at_the_cap_and_resumes_without_repeating(cli):
    with StandIn() as server:
        model = f'provider = "openai-compatible"\nname = "m"\nbase_url = "{server.url}"\napi_key_env = ""'
        Path("tasks.toml").write_text(f"[model]\n{model}\n")
        find = ["find", "--knob", "depth", "--levels", "1,2,3", "--confirm", 12]
        assert cli(*find).exit_code == 1
        assert cli(*find, "--dry-run").exit_code == 0
        assert not server.requests
        assert cli(*find, "--yes", "--token-cap", 40_000).exit_code == 3
        before = episodes()
        assert cli(*find, "--yes").exit_code == 0
        assert episodes()[: len(before)] == before != []
        assert len({episode["seed"] for episode in episodes()}) == len(episodes())
        calls = len(server.requests)
        assert cli(*find, "--yes").exit_code == 0
        assert len(server.requests) == calls


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--knob depht", "did you mean depth"),
        ("--knob depth --target 50", "between 0 and 1"),
        ("--knob depth --levels 3", "two or more levels"),
        ("--knob depth --levels 1,20", "needs ladder:l32"),
        ("--knob depth --hold depth:d1", "set twice"),
        ("--knob depth --hold block:k8", "needs block:k16"),
        ("--knob depth --budget 0", "at least 12"),
    ],
)
def test_a_search_that_cannot_work_is_refused(cli, options, said):
    Path("tasks.toml").write_text(SCRIPTED.format("noisy"))
    result = cli("find", "--yes", *options.split())
    assert (result.exit_code, said in result.stderr, Path("runs").exists()) == (1, True, False)


def test_no_level_is_recommended_from_replies_that_the_users_limit_cut_off(cli):
    def thinks_at_the_third_call(request):
        if len(request.answers) == 2 and request.reply.calls:
            return Reply("", usage=(request.size // 4, 500), finish_reason="length")
        return None

    with StandIn(thinks_at_the_third_call) as server:
        cli(
            "init",
            "--yes",
            "--provider",
            "vllm",
            "--model",
            "m",
            "--base-url",
            server.url,
            "--max-tokens",
            500,
        )
        find = ["find", "--knob", "depth", "--levels", "1,2,3,5", "--yes"]
        told, found = cli(*find).stdout, json.loads(cli(*find, "--json").stdout)
    assert told.startswith("No level of depth is recommended") and "generate" not in told
    assert (found["caveats"], found["arm"], found["generate"]) == (["cut off"], None, None)


def test_rightly_declining_without_a_call_is_no_sign_of_a_broken_server(cli):
    Path("tasks.toml").write_text(SCRIPTED.format("reference"))
    words = ["--knob", "decline", "--levels", "0,1", "--budget", 12, "--confirm", 12, "--yes", "--json"]
    caveats = json.loads(cli("find", *words).stdout)["caveats"]
    assert sum(not any(turn.get("calls") for turn in episode["turns"]) for episode in episodes()) >= 3
    assert "no calls" not in caveats
