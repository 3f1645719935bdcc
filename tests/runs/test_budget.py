"""Prices, the plan's estimate, and the cap."""

import json
import math
import random
from pathlib import Path

import pytest

from poisson_tasks import Refusal, cards
from poisson_tasks.models.prices import listed_price
from poisson_tasks.runs import Expectation, Settings, Usage, listing, make_plan, run
from tests.runs.support import chat, held_until, one_episode, settings_for
from tests.standin import Raw, StandIn, error

PRICED = {"price": {"input": 2, "cached": 0.5, "output": 10}}


def plan_of(limits=None, **model):
    return make_plan(Settings().changed(model={"provider": "openai"} | model, limits=limits or {}))


def test_cached_and_reasoning_tokens_are_priced_once():
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    usage |= {
        "prompt_tokens_details": {"cached_tokens": 600},
        "completion_tokens_details": {"reasoning_tokens": 70},
    }
    episode = one_episode(lambda request: chat({"content": "No."}, usage=usage), model=PRICED)[0]
    assert episode.usage == Usage(1000, 100, 600, 70)
    assert episode.dollars == pytest.approx((400 * 2 + 600 * 0.5 + 100 * 10) / 1e6)


def test_a_long_prompt_is_priced_at_its_tier():
    entry = {
        "input_cost_per_token": 1,
        "output_cost_per_token": 2,
        "input_cost_per_token_above_200k_tokens": 3,
    }
    price = listed_price(entry | {"cache_creation_input_token_cost": 5})
    assert [price.of(Usage(prompt, 1)) for prompt in (200_000, 200_001)] == [200_002, 600_005]
    assert price.at_most(10, 1) == 52


def test_the_plan_counts_calls_and_takes_its_price_from_the_table():
    plan = plan_of(name="gpt-5-nano")
    assert (plan.episodes, plan.calls.fewest, plan.calls.most) == (30, 10 * (2 + 4 + 9), 30 * 32)
    assert plan.calls.fewest <= plan.calls.expected <= plan.calls.most
    assert plan.price.tiers[0].input == listing(["gpt-5-nano"])["input_cost_per_token"]
    assert plan.cap.dollars == 1


def test_the_default_cap_is_twice_the_estimate():
    plan = plan_of(name="gpt-5-nano", price={"input": 30, "output": 100})
    assert plan.cap.dollars == math.ceil(2 * plan.estimate.dollars) > 1


@pytest.mark.parametrize(
    "model",
    [
        {"name": "no-such-model"},
        {"name": "gpt-5-nano", "price": False},
        {"provider": "ollama", "name": "llama3"},
    ],
)
def test_an_unknown_price_is_capped_in_tokens(model):
    plan = plan_of(**model)
    assert (plan.estimate.dollars, plan.cap.dollars, plan.cap.tokens) == (None, None, 3_000_000)
    with pytest.raises(Refusal, match="cap in dollars cannot hold"):
        plan_of({"spend_cap": 5}, **model)


def test_measured_episodes_replace_the_guess():
    settings = Settings().changed(
        model={"provider": "vllm", "name": "m"} | PRICED, measure={"arms": ["depth:d1"]}
    )
    plan = make_plan(settings, expected={"depth:d1": Expectation(5, 10_000, 500, "a card")})
    assert (plan.calls.expected, plan.estimate.tokens) == (50, 105_000)
    assert plan.estimate.dollars == pytest.approx(10 * (10_000 * 2 + 500 * 10) / 1e6)


def greedy(request):
    """Every call takes as much as a call can."""
    request.reply.usage = (request.size | 1, 2048)


@pytest.mark.parametrize("cap", [{"token_cap": 2_500_000, "spend_cap": 99}, {"spend_cap": 9.0}])
def test_the_cap_holds_at_256_at_once_and_over_resumptions(cap):
    with StandIn(held_until(101, greedy), delay=0.05, record=False) as server:
        settings = settings_for(server, tasks=300, model=PRICED, concurrency=256, **cap)
        for _ in range(2):
            outcome = run(settings)
            dollars = ((server.tokens - 2048 * server.calls) * 2 + 2048 * server.calls * 10) / 1e6
            share = server.tokens / cap["token_cap"] if "token_cap" in cap else dollars / cap["spend_cap"]
            assert "cap" in outcome.stopped and 0.99 < share <= 1
            assert (outcome.spent.tokens, outcome.spent.dollars) == (server.tokens, pytest.approx(dollars))
        raised = run(settings.changed(limits={name: most * 10 for name, most in cap.items()}))
    assert raised.complete and raised.folder.path == outcome.folder.path
    assert server.most_at_once > 100


def test_a_low_cap_finishes_episodes_rather_than_starting_them_all():
    with StandIn() as server:
        plan = make_plan(settings_for(server, ["depth:d8"], 100, concurrency=100, token_cap=200_000))
        outcome = run(plan)
    assert any("over the cap" in note for note in plan.notes)
    assert sum(episode.usage.tokens for episode in outcome.folder) > 0.85 * server.tokens > 150_000


def test_a_cap_below_one_call_sends_nothing():
    with StandIn() as server:
        assert "--token-cap" in run(settings_for(server, token_cap=2000)).stopped
    assert server.calls == 0


def test_a_call_that_may_have_been_billed_counts_at_its_worst():
    chance = random.Random(1)
    with StandIn(lambda request: Raw(hang_up=True) if chance.random() < 0.3 else None) as server:
        outcome = run(settings_for(server, tasks=5, retries=20, concurrency=1))
    assert outcome.spent.tokens > server.tokens + (server.calls - 15) * 2048 > server.tokens


def test_a_reply_that_the_server_kept_back_counts_at_its_worst():
    with StandIn(lambda request: error(500, "error parsing tool call")) as server:
        assert run(settings_for(server)).spent.tokens > server.requests[0].size + 2048


def test_what_was_spent_at_an_unknown_price_is_never_free():
    price = {"price": {"input": 1, "output": 1}}
    with StandIn() as server:
        assert run(settings_for(server, tasks=9, model=price, token_cap=20_000)).spent.dollars > 0
        assert run(settings_for(server, tasks=9, token_cap=30_000)).spent.dollars is None
        assert run(settings_for(server, tasks=9, model=price)).spent.dollars == pytest.approx(
            server.tokens / 1e6
        )


def test_the_estimate_draws_on_a_published_card_of_the_same_model(cli, monkeypatch):
    def script(request):
        request.reply.usage = (700, 50)

    with StandIn(script) as server:
        cards.publish(run(settings_for(server, tasks=2)).folder.path, Path("shelf"), "measured")
    monkeypatch.setattr(cards.shipped, "PLACES", (Path("shelf"),))

    def plan(model):
        cli("init", "--yes", "--force", "--provider", "vllm", "--model", model, "--arm", "depth:d2")
        return json.loads(cli("run", "--dry-run", "--json").stdout), cli("run", "--dry-run").stdout

    data, text = plan("stand-in")
    assert (data["calls"]["expected"], data["estimate"]["tokens"]) == (10 * 3, 10 * 3 * 750)
    assert "the card measured" in text and "the card measured" not in plan("another")[1]


@pytest.mark.parametrize(
    ("model", "too_long"),
    [
        ({"provider": "vllm", "name": "any"}, []),
        ({"provider": "vllm", "name": "any", "context_window": 2048}, ["history:t2400", "history:t9000"]),
        ({"provider": "vllm", "name": "any", "context_window": 65536}, []),
        ({"provider": "openai", "name": "gpt-4"}, ["history:t9000"]),
    ],
)
def test_the_plan_warns_of_a_prompt_larger_than_the_window(model, too_long):
    arms = ["history:t0", "history:t2400", "history:t9000"]
    notes = make_plan(Settings().changed(model=model, measure={"arms": arms, "tasks_per_level": 1})).notes
    assert [arm for arm in arms if any(f"{arm} opens with" in note for note in notes)] == too_long
