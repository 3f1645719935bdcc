"""Whose fault an odd reply is, in the words that real servers use."""

import json

import pytest

from poisson_tasks.cards import build_card
from poisson_tasks.runs import fault_of, run
from tests.runs.support import calling, chat, first, one_episode, settings_for
from tests.standin import Raw, Reply, StandIn, error

GROQ = {"error": {"message": "Failed to call a function.", "code": "tool_use_failed"}}
UNPARSED = [
    # Ollama
    error(500, "error parsing tool call: raw='{\"body\"', err=unexpected end of JSON input"),
    error(500, "XML syntax error on line 8: element <function> closed by </parameter>"),
    error(500, "failed to parse XML: XML syntax error on line 1: element <tool_call> closed by </arg_key>"),
    error(500, "expected element type <function> but have <parameter>"),
    error(500, "failed to parse JSON: invalid character '}' after object key"),
    error(500, "invalid character 'x' after top-level value"),
    error(500, "tool 'no_such' not found"),
    error(500, "empty function name"),
    error(500, "incomplete GLM tool call: empty argument name"),
    error(500, "parse Glimmer call to move: missing ATEM invoke wrapper"),
    # llama.cpp
    error(500, "Failed to parse input at pos 12: the request <tool_call>"),
    error(500, "The model produced output that does not match the expected peg-gemma4 format"),
    error(500, "Failed to parse tool call arguments as JSON: [json.exception.parse_error.101]"),
    # vLLM, Groq, Bedrock
    error(500, 'unexpected tokens remaining in message header: Some("to=functions.move")'),
    error(400, "Unexpected token 12606 while expecting start token 200006"),
    Raw(GROQ, 400),
    error(400, "Parsing failed.", code="output_parse_failed"),
    error(424, "Model produced invalid sequence as part of ToolUse."),
    # OpenRouter, and Gemini's Chat Completions
    error(400, "Provider returned error", metadata={"raw": json.dumps(GROQ)}),
    Raw({"choices": [{"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL"}]}),
    Raw({"choices": [{"message": {}, "finish_reason": "error", "error": {"message": "tool_use_failed"}}]}),
    chat({}, "function_call_filter: MALFORMED_FUNCTION_CALL"),
    # No known server's.
    error(502, "the model's function call was malformed"),
    error(422, "could not decode the generated JSON"),
    chat({"content": ""}, "tool_call_parse_error"),
]


@pytest.mark.parametrize("response", UNPARSED)
def test_a_call_that_the_server_cannot_parse_is_the_models_failure(response):
    episode, _, server = one_episode(first(response))
    assert (episode.label, server.calls) == ("malformed_call", 1)
    assert episode.usage.estimated


@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [
        (400, "We could not parse the JSON body of your request.", "rejected"),
        (400, "Failed to parse tool_calls in messages[2]", "rejected"),
        (400, "invalid tool call arguments", "rejected"),
        (400, "invalid character 'x' looking for beginning of value", "rejected"),
        (400, "Function call is missing a thought_signature in functionCall parts.", "rejected"),
        (400, 'bad field in {"tool_calls":[{"function":{"name":"parse_file"}}]}', "rejected"),
        (400, 'Error: "auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser', "fatal"),
        (500, "Failed to parse grammar for tool call", "server"),
        (500, "invalid character '<' looking for beginning of value", "server"),
        (500, "model runner has unexpectedly stopped: unexpected EOF", "server"),
        (500, "failed to decode the batch", "server"),
    ],
)
def test_what_the_server_cannot_parse_of_ours_is_not_the_models_failure(status, message, kind):
    assert fault_of(status, json.dumps({"error": {"message": message}})).kind == kind


@pytest.mark.parametrize(("period", "kind"), [("second", "rate"), ("minute", "rate"), ("day", "fatal")])
def test_cerebras_rate_limit_is_no_lack_of_credit(period, kind):
    said = {"message": f"Requests per {period} limit exceeded", "code": "request_quota_exceeded"}
    assert fault_of(429, json.dumps(said)).kind == kind


@pytest.mark.parametrize(
    "response",
    [
        chat({"content": "One moment."}, "tool_calls"),
        chat({"content": "I will"}, "network_error"),
        chat({"content": ""}, "something_new"),
        Raw(
            {
                "choices": [
                    {"message": {"content": "I"}, "finish_reason": "stop", "native_finish_reason": "abort"}
                ]
            }
        ),
    ],
)
def test_a_reply_that_the_server_abandoned_is_asked_for_again(response):
    episode = one_episode(first(response))[0]
    assert (episode.label, sum(episode.retried.values())) == ("passed", 1)


def test_a_call_left_in_the_text_is_not_asked_for_again_whatever_the_finish_reason():
    episode, _, server = one_episode(first(chat({"content": "<tool_call>{"}, "tool_calls")))
    assert (episode.label, server.calls) == ("malformed_call", 1)


def test_a_reply_that_is_split_over_choices_is_one_reply():
    def script(request):
        if request.reply.calls:
            parts = [{"content": "One moment.", "opaque": "x"}, {"tool_calls": [calling(request)]}]
            return Raw({"choices": [{"message": part, "finish_reason": "tool_calls"} for part in parts]})
        return None

    episode, _, server = one_episode(script)
    sent = server.requests[1].body["messages"][-2]
    assert (episode.label, sent["content"], sent["opaque"]) == ("passed", "One moment.", "x")


@pytest.mark.parametrize(
    ("count", "label"), [(4096, "api_error"), (4003, "api_error"), (8192, "wrong_state")]
)
def test_a_long_history_that_was_cut_is_noticed_on_the_first_call(count, label):
    episode = one_episode(
        lambda request: Reply("What shall I do?", usage=(count, 9)), arms=["history:t8000"]
    )[0]
    assert episode.label == label


def test_the_card_names_each_error_that_was_often_tried_again():
    seen = set()

    def script(request):
        if request.number == 1:
            return error(503, "a rare hiccup")
        if request.answers and request.prompt not in seen:
            seen.add(request.prompt)
            return error(500, f"a new wording at byte {request.number}: '{request.answers[0][:30]}'")
        return None

    with StandIn(script) as server:
        card = build_card(run(settings_for(server, tasks=10)).folder)
    (named,) = [note for note in card.notes if note.startswith("Tried again")]
    assert named.startswith("Tried again 10 times, in 10 episodes: HTTP 500: a new wording")
    assert [(kind.times, kind.episodes) for kind in card.retried] == [(10, 10), (1, 1)]
