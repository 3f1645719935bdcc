"""Several models or variants: the same tasks, one question, one cap, and a run for each."""

import asyncio
import json
from collections import Counter
from pathlib import Path

import pytest

from poisson_tasks import Refusal
from poisson_tasks.runs import RunFolder, Settings, load_settings, make_plans, run, run_together
from tests.runs.support import KEY, all_text, settings_for
from tests.standin import Reply, StandIn, error

CHEAP = {"model": {"name": "cheap", "price": {"input": 0.1, "output": 0.1}}}
DEAR = {"model": {"name": "dear", "price": {"input": 10, "output": 10}}}


def init(cli, server, *more, variants=""):
    options = ("--provider", "vllm", "--model", "good", "--base-url", server.url, "--arm", "depth:d2")
    assert cli("init", "--yes", *options, *more).exit_code == 0
    Path("tasks.toml").write_text(Path("tasks.toml").read_text() + variants)


def bad_gives_up(request):
    return Reply("No.") if request.body["model"] == "bad" and request.answers else None


def test_two_models_play_the_same_tasks_and_are_ranked(cli):
    with StandIn(bad_gives_up) as server:
        init(cli, server)
        plan = json.loads(cli("run", "--model", "bad", "--model", "good", "--dry-run", "--json").stdout)
        assert (plan["episodes"], server.calls) == (20, 0)
        assert plan["estimate"]["tokens"] == sum(each["estimate"]["tokens"] for each in plan["runs"])
        played = cli("run", "--model", "bad", "--model", "good", "--yes", "--json")
        calls, again = server.calls, cli("run", "--model", "bad", "--model", "good")
        alone = cli("run")
    result = json.loads(played.stdout)
    bad, good = (RunFolder(each["folder"]) for each in result["runs"])
    assert (played.exit_code, result["spent"]["tokens"]) == (0, server.tokens)
    assert bad.manifest.differences(good.manifest) == ["model"]
    assert [place["model"] for place in result["ranking"]["places"]] == ["good", "bad"]
    assert "2 runs are complete" in again.stdout and result["ranking"]["says"][:30] in again.stdout
    assert f"{good.path} is complete" in alone.stdout and server.calls == calls


def test_variants_override_the_decoding_and_the_prompt_and_name_their_runs(cli):
    Path("terse.txt").write_text("Be terse.")
    variants = """
[[variant]]
name = "usual"
[[variant]]
name = "cold"
decoding = { temperature = 0 }
[[variant]]
name = "terse"
system_prompt_file = "terse.txt"
"""
    with StandIn() as server:
        init(cli, server, "--temperature", "1", "--tasks-per-level", "2", variants=variants)
        result = json.loads(cli("run", "--yes", "--json", "--run", "try").stdout)
        assert "variant" in cli("init", "--yes", "--force", "--provider", "vllm", "--model", "m").stdout
    sent = Counter(
        (r.body["temperature"], r.body["messages"][0]["content"] == "Be terse.") for r in server.requests
    )
    assert sent == {(1, False): 6, (0, False): 6, (1, True): 6}
    assert [each["run"] for each in result["runs"]] == ["try-usual", "try-cold", "try-terse"]
    assert result["ranking"]["tasks"] == 2
    labels = [plan.label for plan in make_plans(load_settings(), ["a", "b"])]
    assert labels == ["a-usual", "a-cold", "a-terse", "b-usual", "b-cold", "b-terse"]


async def dear_is_slow_and_all_are_greedy(request):
    request.reply.usage = (request.size | 1, 2048)
    await asyncio.sleep(0.01 * (request.body["model"] == "dear"))


@pytest.mark.parametrize("variants", [[CHEAP, DEAR], [DEAR, CHEAP]])
@pytest.mark.parametrize("cap", [{"spend_cap": 2.5}, {"token_cap": 500_000, "spend_cap": 99}])
def test_one_cap_holds_over_all_runs_and_resumptions_and_leaves_them_balanced(variants, cap):
    with StandIn(dear_is_slow_and_all_are_greedy) as server:
        options = {"tasks": 25, "decoding": {"max_tokens": 2048}, "concurrency": 4}
        settings = settings_for(server, **options, **cap).with_variants(variants)
        for _ in range(2):
            outcomes = run_together(settings)
            rates = {"cheap": 0.1e-6, "dear": 10e-6}
            dollars = sum(sum(r.reply.usage) * rates[r.body["model"]] for r in server.requests)
            share = server.tokens / cap["token_cap"] if "token_cap" in cap else dollars / cap["spend_cap"]
            assert 0.95 < share <= 1 and all("cap" in outcome.stopped for outcome in outcomes)
            assert sum(outcome.spent.dollars for outcome in outcomes) == pytest.approx(dollars)
            first, second = ({episode.key for episode in outcome.folder} for outcome in outcomes)
            assert len(first ^ second) <= 2 < len(first)
        raised = run_together(settings.changed(limits={name: most * 10 for name, most in cap.items()}))
    assert [(each.complete, each.folder.path) for each in raised] == [(True, o.folder.path) for o in outcomes]
    assert server.calls == 2 * 25 * 3 and server.most_at_once <= 4


def test_a_model_that_cannot_go_on_stops_the_others_before_they_spend_the_cap(cli):
    def script(request):
        return error(404, "no such model") if request.body["model"] == "typo" else None

    with StandIn(script) as server:
        init(cli, server, "--concurrency", "2", "--tasks-per-level", "50")
        result = cli("run", "--yes", "--model", "good", "--model", "typo")
    assert result.exit_code == 3 and "typo (vllm): HTTP 404" in result.stderr
    assert server.calls < 10 and "There is no ranking" in result.stdout


def test_a_price_and_a_key_do_not_follow_to_another_model_or_server():
    with StandIn() as ours, StandIn() as theirs:
        model = {"api_key_env": "TEST_KEY", "price": {"input": 1, "output": 1}}
        variants = [{"name": "same"}, {"model": "other"}, {"model": {"base_url": theirs.url}}]
        plans = make_plans(settings_for(ours, model=model).with_variants(variants))
        assert all(outcome.complete for outcome in run_together(plans))
    assert [plan.price is not None for plan in plans] == [True, False, False]
    assert (plans[0].cap.dollars, plans[0].cap.tokens) == (1, 3_000_000)
    assert all(KEY in request.headers["authorization"] for request in ours.requests)
    assert theirs.requests and not any("authorization" in request.headers for request in theirs.requests)
    assert KEY not in all_text(Path("runs"))


def test_the_default_cap_is_for_all_models_together():
    settings = Settings().changed(
        model={"provider": "openai"}, measure={"tasks_per_level": 1, "attempts": 99}
    )
    plans = make_plans(settings, ["gpt-4o", "gpt-4.1"])
    assert plans[0].cap == plans[1].cap
    assert 0 <= plans[0].cap.dollars - 2 * sum(plan.estimate.dollars for plan in plans) < 1


@pytest.mark.parametrize(
    ("variants", "options", "said"),
    [
        ("", "--model a --model a", "would be the same run"),
        ("", "--model a --model b --spend-cap 5", "a cap in dollars cannot hold"),
        ("", "--model=", "name is empty"),
        ('[[variant]]\nmodel = "b"', "--model a", "--model cannot apply"),
        ("[[variant]]\ntemperature = 0", "", "move it under [variant.decoding]"),
        ('[[variant]]\nname = "../up"', "", "names a folder"),
        ('[variant]\nname = "one"', "", "in double brackets"),
        ('[[variant]]\n[[variant]]\nsystem_prompt_file = "lost.txt"', "", "cannot read lost.txt"),
    ],
)
def test_what_cannot_be_played_together_is_refused_before_any_call(cli, variants, options, said):
    with StandIn() as server:
        init(cli, server, variants=variants)
        result = cli("run", "--yes", *options.split())
    assert (result.exit_code, server.calls, Path("runs").exists()) == (1, 0, False)
    assert said in result.stderr


def test_run_does_not_pass_over_variants():
    with pytest.raises(Refusal, match="run_together"):
        run(Settings().changed(model={"provider": "scripted"}).with_variants([{"model": "reference"}]))
