"""What real servers send, and whose fault it is."""

import asyncio
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poisson_tasks.models.replies import read_reply
from poisson_tasks.runs import Fault, fault_of, run
from tests.runs.support import calling, chat, first, one_episode, settings_for
from tests.standin import Raw, Reply, StandIn, error


def each_call(change):
    return lambda request: chat({"tool_calls": [change(request)]}) if request.reply.calls else None


def test_calls_run_whatever_the_finish_reason():
    assert one_episode(each_call(calling))[0].label == "passed"


@pytest.mark.parametrize("id", ["", None, "same", 7, "call00001"])
def test_bad_call_ids_go_back_distinct(id):
    episode, _, server = one_episode(each_call(lambda request: calling(request, id=id)))
    sent = [m["tool_call_id"] for m in server.requests[-1].body["messages"] if m["role"] == "tool"]
    assert episode.label == "passed"
    assert len(set(sent)) == 2 and all(sent)


def test_arguments_may_be_an_object():
    def as_object(request):
        return {"function": dict(zip(("name", "arguments"), request.reply.calls[0], strict=True))}

    assert one_episode(each_call(as_object))[0].label == "passed"


@pytest.mark.parametrize(
    ("arguments", "clause"), [("", 4), (None, 4), ('{"token": "E', 2), ("[1]", 2), (5, 2)]
)
def test_bad_arguments_are_malformed_and_the_history_stays_valid(arguments, clause):
    def script(request):
        if request.number > 1:
            return Reply("Done.")
        return chat(
            {"tool_calls": [{"function": {"name": request.reply.calls[0][0], "arguments": arguments}}]}
        )

    episode, verdict, server = one_episode(script)
    assert (episode.label, verdict.findings[0].clause) == ("malformed_call", clause)
    assert server.requests[1].body["messages"][-2]["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize("field", ["content", "reasoning_content", "reasoning"])
def test_a_call_left_in_the_text_is_clause_one(field):
    def script(request):
        return chat({field: f"<tool_call>{json.dumps(calling(request)['function'])}</tool_call>"})

    episode, verdict, _ = one_episode(script)
    assert (episode.label, verdict.findings[0].clause) == ("malformed_call", 1)


@pytest.mark.parametrize(
    ("provider", "written", "label"),
    [("ollama", 40, "malformed_call"), ("ollama", 1, "passed"), ("vllm", 40, "passed")],
)
def test_a_call_that_ollama_drops_is_not_taken_for_a_closing_reply(provider, written, label):
    def script(request):
        return None if request.reply.calls else Reply("", usage=(990, written))

    assert one_episode(script, model={"provider": provider})[0].label == label


SERVER_FAULTS = [
    error(500, "Context size has been exceeded."),
    error(200, "upstream failed"),
    Raw({"choices": []}),
    Raw({"choices": [{"message": None}]}),
    Raw("<html>Bad gateway</html>"),
    Raw("[]"),
    Raw(b"\xff\xfe"),
    Raw(hang_up=True),
    chat({"content": "Half a"}, "error"),
    chat({"content": None}, "tool_calls"),
    chat({"content": ""}, None),
    error(500),
    error(529, "Overloaded"),
]


@pytest.mark.parametrize("response", SERVER_FAULTS)
def test_a_server_fault_is_tried_again_and_then_an_api_error(response):
    assert one_episode(first(response))[0].label == "passed"
    episode, _, server = one_episode(lambda request: response, retries=2)
    assert (episode.label, server.calls) == ("api_error", 3)


def test_a_rejected_request_is_not_tried_again():
    episode, _, server = one_episode(lambda request: error(400, "Unsupported value: 'temperature'"))
    assert (episode.label, server.calls) == ("api_error", 1)
    assert "temperature" in episode.failure.reason


@pytest.mark.parametrize("text", ["cut \ud83d", "\x00\x1b[2J", "a" * 300_000, "<|endoftext|>", "\u2028\n"])
def test_any_text_is_scored_and_stored(text):
    def script(request):
        calls = [calling(request)] if request.reply.calls else None
        return chat({"content": text, "tool_calls": calls}, usage=None)

    episode = one_episode(script)[0]
    assert episode.label == "passed"
    assert episode.turns[-1].content == text.replace("\ud83d", "\ufffd")


def test_missing_usage_is_estimated_and_charged():
    def script(request):
        request.reply.usage = ()

    episode = one_episode(script, model={"price": {"input": 1, "output": 1}})[0]
    assert episode.usage.estimated and episode.usage.prompt_tokens > 2000
    assert episode.dollars == pytest.approx(episode.usage.tokens / 1e6)


def test_opaque_fields_go_back_untouched():
    def script(request):
        call = calling(request, extra_content={"signature": "abc"})
        return chat({"content": None, "reasoning_content": "Hm.", "opaque": [1], "tool_calls": [call]})

    sent = one_episode(lambda r: script(r) if r.number == 1 else None)[2].requests[1].body["messages"][-2]
    assert (sent["reasoning_content"], sent["opaque"]) == ("Hm.", [1])
    assert sent["tool_calls"][0]["extra_content"] == {"signature": "abc"}


def test_retry_after_is_honoured():
    times = []

    def script(request):
        times.append(time.monotonic())
        return error(429, "slow down", {"Retry-After": "0.2"}) if request.number == 1 else None

    assert one_episode(script)[0].label == "passed"
    assert times[1] - times[0] >= 0.2


def test_fewer_calls_go_out_while_rate_limited():
    refused = []

    async def script(request):
        if server.at_once > 4:
            refused.append(request)
            return error(429, "Rate limit reached")
        return await asyncio.sleep(0.005)

    with StandIn(script) as server:
        assert run(settings_for(server, tasks=64, concurrency=32)).complete
    assert len(refused) < 192


@pytest.mark.parametrize(
    ("response", "cure"),
    [
        (error(429, "You exceeded your current quota", code="insufficient_quota"), "add credit"),
        (error(400, "Your credit balance is too low"), "add credit"),
        (error(401, "Incorrect API key"), "check the key"),
        (error(404, "model 'x' not found"), "model's name"),
        (error(400, "x does not support tools"), "tool parser"),
        (error(429, "later", {"Retry-After": "7200"}), "7,200 s"),
    ],
)
def test_a_fatal_answer_stops_the_run_at_once_and_resumably(response, cure):
    with StandIn(lambda request: response if request.number > 3 else None) as server:
        settings = settings_for(server, tasks=20, concurrency=1)
        stopped = run(settings)
        assert cure in stopped.stopped and (stopped.finished, server.calls) == (1, 4)
        server.script = None
        resumed = run(settings)
    assert resumed.complete and (resumed.kept, resumed.finished) == (1, 20)


def test_geminis_limit_by_the_minute_is_no_lack_of_credit():
    said = '{"error": {"message": "You exceeded your current quota", "quotaId": "%s", "retryDelay": "7s"}}'
    by_minute = fault_of(429, said % "RequestsPerMinute")
    assert (by_minute.kind, by_minute.wait) == ("rate", 7)
    assert fault_of(429, said % "RequestsPerDay").kind == "fatal"


def test_an_episode_ends_with_its_allowance():
    episode, _, server = one_episode(None, max_model_calls=2)
    assert (episode.label, server.calls) == ("turn_limit", 2)


@pytest.mark.parametrize("limit", ["call_seconds", "episode_seconds"])
def test_a_slow_server_is_a_wall_timeout(limit):
    episode = one_episode(lambda request: asyncio.sleep(30), **{limit: 0.05})[0]
    assert episode.label == "wall_timeout" and limit in episode.failure.reason


_NAMES = ("choices", "message", "tool_calls", "function", "name", "arguments", "content", "usage", "error")
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_NAMES), inner, max_size=3),
)


@given(_VALUES, _VALUES, _VALUES)
def test_any_response_is_a_reply_or_a_fault(whole, message, function):
    calls = {"tool_calls": [{"function": function}], "content": message}
    for response in (whole, *({"choices": [{"message": m}], "usage": whole} for m in (message, calls))):
        try:
            turn = read_reply(response).turn
        except Fault as fault:
            assert fault.kind == "server"
        else:
            assert all(isinstance(text, str) for call in turn.calls for text in (turn.content, *call))
