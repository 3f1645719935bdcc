"""Prompts and replies that outgrow the server's context window, and whose fault that is."""

import pytest

from tests.runs.support import one_episode
from tests.standin import Reply, error

OVERFLOW = error(400, "the request exceeds the available context size", type="exceed_context_size_error")


@pytest.mark.parametrize("window", [1024, 2048, 1500])
def test_a_prompt_cut_to_the_window_is_an_instrument_failure(window):
    def script(request):
        request.reply.usage = (window, 20)

    episode = one_episode(script, arms=["history:t4800"])[0]
    assert episode.label == "api_error" and "context window" in episode.failure.reason


def test_a_prompt_that_stops_growing_was_cut():
    def script(request):
        request.reply.usage = (min(request.size // 4, 1400), 20)

    assert "context window" in one_episode(script, arms=["depth:d8"])[0].failure.reason


@pytest.mark.parametrize("counts", [(100, 100, 100), (1200, 1200, 1200), (960, 1024, 1090)])
def test_honest_and_constant_counts_are_no_cut(counts):
    def script(request):
        request.reply.usage = (counts[len(request.answers)], 20)

    assert one_episode(script)[0].label == "passed"


@pytest.mark.parametrize(
    ("usage", "ending", "label"),
    [
        ((4080, 16), "length", "api_error"),
        ((4080, 15), "length", "api_error"),
        ((4080, 16), "stop", "wrong_state"),
        ((2048, 2048), "length", "wrong_state"),
        ((1300, 16), "length", "wrong_state"),
    ],
)
def test_a_reply_cut_off_by_the_window_is_not_the_models_failure(usage, ending, label):
    reply = Reply("I will now", (), usage, ending)
    assert one_episode(lambda request: reply, decoding={"max_tokens": 2048})[0].label == label


@pytest.mark.parametrize(("calls", "label"), [(0, "api_error"), (2, "api_error"), (3, "turn_limit")])
def test_overflow_is_the_models_only_after_surplus_calls(calls, label):
    made = []

    def script(request):
        made.extend(request.reply.calls)
        return OVERFLOW if len(request.answers) == calls else Reply(calls=made[:1])

    assert one_episode(script)[0].label == label
