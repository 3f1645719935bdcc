"""Prompt caching, the flex tier and reported costs, against stand-ins that keep the provider's own bill."""

from itertools import count

import pytest

from poisson_tasks import Refusal
from poisson_tasks.runs import Settings, make_plan, run
from tests.providers.support import model
from tests.runs.support import chat, one_episode, settings_for
from tests.standin import StandIn, billing, error

OPUS = model("anthropic", "claude-opus-5-5")
FIRST_LOOK = ("depth:d1", "depth:d3", "depth:d8")


def opus(**options):
    return billing.Anthropic(4, 0.2, 20, minimum=512, **options)


def billed(biller, chosen, script=None, arms=("depth:d2",), **options):
    """The plan, the outcome and the server of a run whose spending agrees with the provider's bill."""
    with StandIn(script, biller=biller, delay=0.01) as server:
        outcome = run(plan := make_plan(settings_for(server, arms, model=chosen, **options)), again=True)
    assert outcome.spent.dollars == pytest.approx(biller.dollars)
    if outcome.complete:
        assert sum(episode.dollars for episode in outcome.folder) == pytest.approx(biller.dollars)
    return plan, outcome, server


def greedy(request):
    request.reply.usage = (request.size | 1, 2048)


def refusing_caching(request):
    if "cache_control" in str(request.body):
        return error(400, "cache_control: Extra inputs are not permitted")
    return None


def test_caching_halves_a_first_look_and_a_gateway_that_refuses_it_is_served_without():
    _, cached, _ = billed(opus(), OPUS, arms=FIRST_LOOK)
    _, plain, _ = billed(opus(), OPUS, refusing_caching, arms=FIRST_LOOK)
    assert cached.complete and plain.complete
    assert cached.spent.dollars < plain.spent.dollars / 2
    # The three episodes start together, and only one of them pays to write the tools.
    assert sorted(episode.usage.cache_write_tokens > 900 for episode in cached.folder) == [False, False, True]


def test_the_estimate_allows_for_caching_and_the_default_cap_does_not_count_on_it():
    plan, outcome, server = billed(opus(reply_tokens=200), OPUS, arms=FIRST_LOOK)
    assert plan.estimate.dollars / plan.calls.expected == pytest.approx(
        outcome.spent.dollars / server.calls, rel=0.15
    )
    hard = make_plan(plan.settings.changed(measure={"arms": ["depth:d24,ladder:l32"], "tasks_per_level": 9}))
    assert hard.cap.dollars >= 2 * hard.uncached.dollars > 4 * hard.estimate.dollars


def test_a_prompt_under_the_models_minimum_is_estimated_and_counted_as_uncached():
    plan, outcome, _ = billed(billing.Anthropic(1, 0.1, 5, 4096), model("anthropic", "claude-haiku-4-5"))
    assert plan.estimate == plan.uncached
    assert [episode.usage.cached_tokens for episode in outcome.folder] == [0]


@pytest.mark.parametrize(
    "price", [{}, {"name": "unlisted", "price": {"input": 4, "cached": 0.2, "output": 20}}]
)
def test_the_cap_holds_where_every_call_misses_the_cache_and_pays_the_premium(price):
    biller = opus(reply_tokens=2048, clock=count(step=billing.SECONDS_TO_LIVE).__next__)
    _, outcome, _ = billed(biller, OPUS | price, tasks=9, decoding={"max_tokens": 2048}, spend_cap=0.4)
    assert "--spend-cap" in outcome.stopped and 0.3 < biller.dollars <= 0.4


@pytest.mark.parametrize(
    "chosen",
    [
        model("openai", "gpt-6-luna"),
        model("openai", "responses/gpt-6-luna"),
        model("litellm", "openai/gpt-6-luna"),
    ],
)
def test_the_flex_tier_halves_the_estimate_and_the_bill(chosen):
    usual, standard, server = billed(billing.OpenAI(0.1, 0.5), chosen)
    assert "service_tier" not in server.requests[0].body
    plan, flex, _ = billed(billing.OpenAI(0.1, 0.5), chosen | {"service_tier": "flex"})
    assert plan.estimate.dollars == pytest.approx(usual.estimate.dollars / 2)
    assert flex.spent.dollars == pytest.approx(standard.spent.dollars / 2, rel=0.02)
    assert plan.player.call_seconds == 900
    assert plan.manifest.differences(usual.manifest) == ["endpoint"]


def test_the_cap_holds_where_flex_is_asked_for_and_the_standard_tier_serves():
    biller, chosen = (
        billing.OpenAI(0.1, 0.5, "default"),
        model("openai", "gpt-6-luna") | {"service_tier": "flex"},
    )
    options = {"tasks": 30, "decoding": {"max_tokens": 2048}, "concurrency": 30, "spend_cap": 0.02}
    assert billed(biller, chosen, greedy, **options)[1].stopped
    assert 0.017 < biller.dollars <= 0.02


def test_a_flex_call_that_finds_no_capacity_is_free_and_is_made_again():
    def busy(request):
        return error(429, "Resource Unavailable", code="resource_unavailable") if request.number < 6 else None

    chosen = model("openai", "gpt-6-luna") | {"service_tier": "flex"}
    assert billed(billing.OpenAI(0.1, 0.5), chosen, busy)[1].complete


@pytest.mark.parametrize("provider", ["anthropic", "gemini", "vllm", "scripted"])
def test_a_service_tier_is_refused_where_it_would_not_be_sent(provider):
    with pytest.raises(Refusal, match="drop service_tier"):
        make_plan(Settings().changed(model={"provider": provider, "name": "any", "service_tier": "flex"}))


@pytest.mark.parametrize("chosen", [model("openrouter", "lab/new"), model("litellm", "openrouter/lab/new")])
def test_openrouters_reported_cost_counts_and_a_cap_in_dollars_holds_with_no_price(chosen):
    plan, outcome, server = billed(billing.OpenRouter((30, 90)), chosen)
    assert outcome.complete and plan.cap.dollars is None and "provider" not in server.requests[0].body
    biller = billing.OpenRouter((5, 25), (30, 90))
    options = {"tasks": 12, "decoding": {"max_tokens": 2048}, "concurrency": 12, "spend_cap": 1.0}
    assert billed(biller, chosen, greedy, **options)[1].stopped
    assert 0.85 < biller.dollars <= 1
    assert "give the model's price" in billed(billing.OpenRouter((30, 90)), chosen, spend_cap=1.0)[1].stopped


def test_claude_on_openrouter_has_its_makers_price_and_is_cached():
    plan, _, server = billed(billing.OpenRouter((4, 20)), model("openrouter", "anthropic/claude-opus-5.5"))
    body = server.requests[0].body
    assert plan.estimate.dollars < plan.uncached.dollars
    assert body["provider"] == {"max_price": {"prompt": 8, "completion": 40}}
    assert (
        body["cache_control"] == body["messages"][0]["content"][0]["cache_control"] == {"type": "ephemeral"}
    )


@pytest.mark.parametrize(
    ("said", "dollars"),
    [
        ({"cost": 0.25}, 0.25),
        ({"cost": 0.25, "cost_details": {"upstream_inference_cost": 0.25}}, 0.25),
        ({"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}, 0.21),
        *(({"cost": cost}, 0.001) for cost in (0, -1, None, "free", True, {"total": 3})),
        ({"cost": 0.01, "is_byok": True, "cost_details": "none"}, 0.001),
    ],
)
def test_a_reported_cost_replaces_the_price_only_if_it_is_a_whole_bill(said, dollars):
    usage = {"prompt_tokens": 990, "completion_tokens": 10} | said
    priced = {"price": {"input": 1, "output": 1}}
    episode = one_episode(lambda request: chat({"content": "No."}, usage=usage), model=priced)[0]
    assert episode.dollars == pytest.approx(dollars)
