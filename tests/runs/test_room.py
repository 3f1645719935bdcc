"""A limit on replies that the user did not set never fails a model that would finish."""

import asyncio
import json
import re

import pytest

from poisson_tasks import Refusal
from poisson_tasks.cards import build_card
from poisson_tasks.runs import run
from tests.runs.support import one_episode, settings_for
from tests.standin import Raw, Reply, StandIn, error

CEILING = 32_768
LOOP = "Let me check that again. " * 200
CUT_OFF = {"chat": "length", "anthropic": "max_tokens", "gemini": "MAX_TOKENS"}


def room_of(request):
    fields = json.dumps({name: value for name, value in request.body.items() if name != "tools"})
    return int(re.search(r'"max_?(?:completion_|output_?)?tokens": (\d+)', fields, re.IGNORECASE)[1])


def thinker(tokens, text=""):
    """A model that is always right, but writes so many tokens before each of its calls but the first."""

    def script(request):
        if request.answers and request.reply.calls:
            if (room := room_of(request)) < tokens:
                return Reply(text, usage=(request.size // 4, room), finish_reason=CUT_OFF[request.api])
            request.reply.usage = (request.size // 4, tokens)
        return None

    return script


def within(window, model, refusal):
    """`model` on a server that refuses a call whose prompt and room do not fit its `window`."""

    def script(request):
        prompt, room = request.size // 4, room_of(request)
        said = refusal.format(window=window, prompt=prompt, least=max(1, window - room + 1))
        return error(400, said) if prompt + room > window else model(request)

    return script


@pytest.mark.parametrize(
    "model",
    [
        {},
        {"provider": "ollama"},
        {"provider": "openai", "name": "gpt-5-nano", "api_key_env": ""},
        {"provider": "anthropic", "name": "claude-haiku-4-5", "api_key_env": ""},
        {"provider": "gemini", "name": "gemini-2.5-flash-lite", "api_key_env": ""},
    ],
)
def test_a_model_that_thinks_gets_room_and_only_one_reply_of_the_run_is_lost(model):
    with StandIn(thinker(25_000)) as server:
        outcome = run(settings_for(server, tasks=3, model=model, concurrency=1))
    assert [episode.label for episode in outcome.folder] == ["passed"] * 3
    assert [room_of(request) for request in server.requests] == [2048] * 2 + [CEILING] * 8
    assert sum(episode.usage.tokens for episode in outcome.folder) == server.tokens
    assert build_card(outcome.folder).notes == ("1 reply was cut off, and asked for again with more room.",)


def test_room_is_given_before_it_is_missed_where_that_can_be_foreseen():
    assert [room_of(request) for request in one_episode(thinker(1500))[2].requests] == [2048, 2048, CEILING]
    claude = {"provider": "anthropic", "name": "claude-haiku-4-5", "api_key_env": ""}
    episode, _, server = one_episode(None, model=claude, decoding={"reasoning_effort": "high"})
    assert episode.label == "passed" and room_of(server.requests[0]) == CEILING


def test_a_reply_that_the_server_keeps_back_for_its_length_gets_room():
    refusal = error(400, "Could not finish the message because max_tokens or model output limit was reached.")
    assert one_episode(lambda request: refusal if room_of(request) < 3000 else None)[0].label == "passed"


def test_a_reply_over_the_ceiling_fails_and_gets_no_second_chance():
    with StandIn(thinker(CEILING + 1)) as server:
        outcome = run(settings_for(server, tasks=5, concurrency=1))
    assert {episode.label for episode in outcome.folder} == {"wrong_state"} and server.calls == 5 * 2 + 1


def test_the_users_own_limit_is_kept_to_and_named_in_place_of_the_dial():
    with StandIn(thinker(3000)) as server:
        settings = settings_for(server, ["depth:d1", "depth:d5"], 10, decoding={"max_tokens": 2048})
        card = build_card(run(settings).folder)
    assert {room_of(request) for request in server.requests} == {2048}
    reading = card.dials[0].readings[0]
    assert reading.answer == "cannot tell" and "bites" not in reading.says
    assert "cut off" in reading.says and "10 of 10 at d5" in reading.says


@pytest.mark.parametrize(
    "refusal",
    [
        "This model's maximum context length is {window} tokens ({prompt} in the messages).",
        "The maximum context length is {window} tokens, and your prompt has at least {least} input tokens.",
        "`inputs` tokens + `max_new_tokens` must be <= {window}",
        "max_tokens is too large",
    ],
)
@pytest.mark.parametrize(("window", "tokens"), [(8192, 4000), (2048, 300)])
def test_a_small_window_gives_what_room_it_has(refusal, window, tokens):
    assert one_episode(within(window, thinker(tokens), refusal))[0].label == "passed"


def test_a_wide_room_is_narrowed_on_a_refusal_in_any_words():
    assert one_episode(within(8192, thinker(4000), "Bad request"))[0].label == "passed"


@pytest.mark.parametrize(("text", "label"), [("Hm.", "api_error"), (LOOP, "wrong_state")])
def test_a_reply_that_outgrows_the_window_is_the_models_failure_only_if_it_loops(text, label):
    assert one_episode(within(8192, thinker(9000, text), "over the context length"))[0].label == label


@pytest.mark.parametrize(("text", "label"), [("Hm.", "wall_timeout"), (LOOP, "wrong_state")])
def test_a_slow_server_gets_no_more_room_than_it_has_time_to_fill(text, label, monkeypatch):
    clock = [0]
    monkeypatch.setattr("poisson_tasks.runs.calls.monotonic", lambda: clock[0])

    def script(request):
        reply = thinker(10**6, text)(request)
        clock[0] += reply.usage[1] / 8 if reply else 1
        return reply

    episode, _, server = one_episode(script, call_seconds=900)
    assert episode.label == label and 2048 < room_of(server.requests[-1]) < 900 * 8


def test_a_small_cap_gives_what_room_it_has():
    with StandIn(thinker(3000)) as server:
        outcome = run(settings_for(server, token_cap=20_000))
    assert [episode.label for episode in outcome.folder] == ["passed"]
    assert all(room_of(request) < 20_000 for request in server.requests)


def test_a_reply_that_the_cap_has_no_room_for_stops_the_run_and_fails_nobody():
    with StandIn(thinker(15_000)) as server:
        stopped = run(settings_for(server, token_cap=20_000))
        assert "--token-cap" in stopped.stopped and not stopped.finished and server.tokens <= 20_000
        before, outcome = server.calls, run(settings_for(server))
    (episode,) = outcome.folder
    assert (episode.label, server.calls - before, episode.usage.tokens) == ("passed", 2, server.tokens)


def test_the_cap_holds_when_every_reply_fills_its_room():
    async def greedy(request):
        request.reply.usage = (request.size | 1, room_of(request))
        await asyncio.sleep(0)

    with StandIn(greedy) as server:
        outcome = run(settings_for(server, tasks=50, concurrency=16, token_cap=900_000))
    assert "cap" in outcome.stopped and 850_000 < server.tokens <= 900_000


def test_a_limit_of_the_users_and_one_of_ours_are_never_mixed():
    with StandIn() as server:
        run(settings_for(server), "r")
        with pytest.raises(Refusal, match="decoding"):
            run(settings_for(server, decoding={"max_tokens": 2048}), "r")


@pytest.mark.parametrize("decoding", [{}, {"max_tokens": 2048}])
def test_a_run_that_recorded_no_ceiling_goes_on(decoding):
    with StandIn(lambda request: Raw("", 503) if request.number > 4 else None) as server:
        settings = settings_for(server, tasks=2, decoding=decoding, concurrency=1, retries=0)
        path = run(settings).folder.path
        (path / "unfinished.jsonl").unlink()
        for file, added in (
            ("run.json", ["reply_ceiling"]),
            ("episodes.jsonl", ["retried", "dropped", "interrupted"]),
        ):
            text = (path / file).read_text()
            records = map(json.loads, [text] if file == "run.json" else text.splitlines())
            older = ({name: record[name] for name in record if name not in added} for record in records)
            (path / file).write_text("".join(json.dumps(record) + "\n" for record in older))
        server.script, before = None, server.calls
        outcome = run(settings)
    assert outcome.complete and (outcome.folder.path, server.calls - before) == (path, 2)
