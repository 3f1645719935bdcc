"""Each API, through the real client code."""

import json

import pytest

from poisson_tasks import Refusal
from poisson_tasks.models.model import model_of
from poisson_tasks.registry import installed
from poisson_tasks.runs import Settings, Usage, make_plan, run
from poisson_tasks.runs.checkup import served_models
from tests.runs.support import KEY, all_text, first, one_episode, settings_for
from tests.standin import Raw, Reply, StandIn, error
from tests.standin.dialects import SIGNATURE

CONVERSATION = ("tools", "messages", "input", "contents")
THOUGHT = {"id": "r", "object": "response", "created_at": 1, "model": "m"}
THOUGHT |= {"output": [{"type": "reasoning", "id": "rs", "summary": []}]}
CUT_OFF = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
ROUTES = {
    "chat": {"provider": "openai", "name": "gpt-4o-mini"},
    "responses": {"provider": "openai", "name": "gpt-5-pro"},
    "anthropic": {"provider": "anthropic", "name": "claude-haiku-4-5"},
    "gemini": {"provider": "gemini", "name": "gemini-2.5-flash-lite"},
    "litellm": {"provider": "litellm", "name": "mistral/mistral-small-latest"},
    "litellm's sdk route": {"provider": "litellm", "name": "openai/gpt-4o-mini"},
}


@pytest.fixture(params=ROUTES)
def route(request):
    return request.param


@pytest.fixture
def model(route):
    return ROUTES[route] | {"api_key_env": "TEST_KEY"}


def test_a_first_look(route, model):
    with StandIn(key=KEY) as server:
        settings = settings_for(
            server, ["depth:d1", "depth:d3", "depth:d8"], 1 if "litellm" in route else 10, model
        )
        outcome = run(settings)
    last = server.requests[-1]
    assert outcome.complete and {episode.label for episode in outcome.folder} == {"passed"}
    assert last.api == ("chat" if "litellm" in route else route) and "/v1/v1" not in last.path
    assert outcome.spent.tokens == server.tokens and outcome.spent.dollars > 0
    assert "2048" in json.dumps({key: value for key, value in last.body.items() if key not in CONVERSATION})
    assert (SIGNATURE in json.dumps(last.body)) == (last.api != "chat")


def test_seeded_history_and_faults(model):
    assert one_episode(None, model=model, arms=["faults:f2,history:t300"])[0].label == "passed"


@pytest.mark.parametrize("response", [error(500), error(200), Raw({}), Raw("<html>"), Raw(hang_up=True)])
def test_one_retry_policy(model, response):
    assert one_episode(first(response), model=model)[0].label == "passed"
    episode, _, server = one_episode(lambda request: response, model=model, retries=1)
    assert (episode.label, server.calls) == ("api_error", 2)


def test_missing_usage_is_never_free(model):
    def script(request):
        request.reply.usage = ()

    episode = one_episode(script, model=model)[0]
    assert episode.label == "passed" and episode.usage.estimated and episode.dollars > 0


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        (Reply(f"cut \ud83d {KEY}"), "wrong_state"),
        (Reply(""), "wrong_state"),
        (Reply(calls=[("no.such tool", {})]), "malformed_call"),
    ],
)
def test_a_models_failure_stays_the_models(model, project, reply, label):
    episode = one_episode(lambda request: Reply("Done.") if request.answers else reply, model=model)[0]
    assert episode.label == label and KEY not in all_text(project)


def test_geminis_malformed_call_is_the_models():
    model = ROUTES["gemini"] | {"api_key_env": ""}
    episode, _, server = one_episode(lambda r: Reply(finish_reason="MALFORMED_FUNCTION_CALL"), model=model)
    assert episode.label == "malformed_call" and "x-goog-api-key" not in server.requests[0].headers


@pytest.mark.parametrize(
    ("route", "response", "label"),
    [
        (
            "gemini",
            {"candidates": [{"content": {"parts": [{"functionCall": {"name": "x"}}]}}]},
            "malformed_call",
        ),
        ("gemini", {"candidates": [{"finishReason": "MAX_TOKENS"}]}, "wrong_state"),
        ("gemini", {"candidates": [{"finishReason": "SAFETY"}]}, "api_error"),
        (
            "anthropic",
            {"type": "message", "content": [], "stop_reason": "model_context_window_exceeded"},
            "api_error",
        ),
        ("responses", THOUGHT | {"status": "completed"}, "wrong_state"),
        ("responses", THOUGHT | CUT_OFF, "wrong_state"),
        ("responses", THOUGHT | {"status": "failed"}, "api_error"),
    ],
)
def test_odd_replies_of_the_native_apis(model, response, label):
    script = lambda request: Reply("Done.") if request.answers else Raw(response)  # noqa: E731
    assert one_episode(script, model=model, retries=0, decoding={"max_tokens": 2048})[0].label == label


def test_cached_and_thinking_tokens_of_the_native_apis():
    counts = {"promptTokenCount": 900, "cachedContentTokenCount": 300, "candidatesTokenCount": 10}
    counts |= {"thoughtsTokenCount": 200, "totalTokenCount": 1110}
    gemini = {"candidates": [{"finishReason": "STOP"}], "usageMetadata": counts}
    counts = {"input_tokens": 100, "cache_read_input_tokens": 700, "cache_creation_input_tokens": 200}
    anthropic = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    anthropic |= {"stop_reason": "end_turn", "usage": counts | {"output_tokens": 50}}
    for route, response, usage in (
        ("gemini", gemini, Usage(900, 210, 300, 200)),
        ("anthropic", anthropic, Usage(1000, 50, 700, cache_write_tokens=200)),
    ):
        assert one_episode(first(Raw(response)), model=ROUTES[route] | {"api_key_env": ""})[0].usage == usage


def test_a_bad_key_and_a_redirect_stop_the_run(model):
    with StandIn(key="sk-another") as server:
        stopped = run(settings_for(server, model=model)).stopped
    assert "check the key" in stopped and KEY not in stopped
    with StandIn() as other, StandIn(lambda request: Raw("", 307, {"Location": other.url})) as server:
        assert "redirect" in run(settings_for(server, model=model)).stopped
    assert other.most_at_once == 0


@pytest.mark.parametrize("route", ["chat", "anthropic", "gemini", "litellm"])
def test_temperature_zero_is_sent_and_recorded(model):
    with StandIn() as server:
        outcome = run(settings_for(server, model=model, decoding={"temperature": 0}))
    body, recorded = server.requests[0].body, outcome.folder.manifest.decoding
    assert recorded["temperature"] == 0 and recorded.items() <= body.get("generationConfig", body).items()


@pytest.mark.parametrize(
    ("model", "decoding"),
    [
        (
            {"provider": "anthropic", "name": "claude-haiku-4-5"},
            {"reasoning_effort": "high", "max_tokens": 2048},
        ),
        ({"provider": "gemini", "name": "gemini-3.5-flash-lite"}, {"temperature": 0}),
        ({"provider": "openai", "name": "gpt-6-luna"}, {"reasoning_effort": "low", "top_p": 0.5}),
    ],
)
def test_a_setting_that_cannot_be_sent_is_refused(model, decoding):
    with pytest.raises(Refusal, match=r"change \[decoding\]"):
        make_plan(Settings().changed(model=model, decoding=decoding))


@pytest.mark.parametrize(
    ("name", "effort", "api"),
    [("gpt-6-luna", "low", "responses"), ("gpt-6-luna", "none", "chat"), ("gpt-5-nano", "low", "chat")],
)
def test_openai_models_take_the_route_that_they_need(name, effort, api):
    model = {"provider": "openai", "name": name, "api_key_env": ""}
    request = one_episode(None, model=model, decoding={"reasoning_effort": effort})[2].requests[0]
    assert request.api == api and f'"{effort}"' in json.dumps(request.body)


@pytest.mark.parametrize("route", ["chat", "anthropic", "gemini"])
def test_the_endpoint_lists_its_models(model):
    with StandIn(key=KEY, models=["a", "b"]) as server:
        assert served_models(model_of(settings_for(server, model=model))) == ["a", "b"]


def test_each_offered_model_is_priced():
    for name in ("openai", "anthropic", "gemini"):
        assert installed().providers[name].model
        assert model_of(Settings().changed(model={"provider": name})).price.tiers[0].input < 1e-6
