"""A call that is left in the text, in each family's markup, and replies that only speak of calls."""

import json

import pytest
from msgspec.structs import replace

from poisson_tasks.bundle import Tool, turns_of
from poisson_tasks.tasks import FormatSpec, Turn, generate, verify

TASK = generate("depth:d3", 7)
FIRST, SECOND, LAST = TASK.reference_calls
BEYOND = TASK.negative_controls["overshoot"].calls[-1]
AGAIN = LAST._replace(arguments=LAST.arguments | {"record_id": "R5"})
BAR, LOW = "\uff5c", "\u2581"

#: NAME, JSON and KEYWORDS are filled in, and what is between « and » is repeated for each KEY and VALUE.
MARKUP = {
    "hermes": '<tool_call>\n{"name": "NAME", "arguments": JSON}\n</tool_call>',
    "llama 3": '{"type": "function", "name": "NAME", "parameters": JSON}',
    "llama 4": "[NAME(KEYWORDS)]",
    "name last": '{"arguments": JSON, "name": "NAME"}',
    "name last, in a namespace": '{"arguments": JSON, "name": "functions.NAME"}',
    "openai": '{"id": "c1", "function": {"name": "NAME", "arguments": QUOTED}, "type": "function"}',
    "mistral": "[TOOL_CALLS]NAME[CALL_ID]a1b2c3d4e[ARGS]JSON",
    "mistral, tokens dropped": '[{"name": "NAME", "arguments": JSON, "id": "a1b2c3d4e"}]',
    "glm 4": "NAME\nJSON",
    "glm 4.5, tokens dropped": "NAME\n«<arg_key>KEY</arg_key>\n<arg_value>VALUE</arg_value>\n»",
    "functionary": ">>>NAME\nJSON",
    "phi 4": 'functools[{"name": "NAME", "arguments": JSON}]',
    "command r": '<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "NAME", "parameters": JSON}]',
    "apertus": '<|tools_prefix|>[{"NAME": JSON}]<|tools_suffix|>',
    "internlm": '<|action_start|><|plugin|>{"name": "NAME", "parameters": JSON}<|action_end|>',
    "deepseek r1": f"function<{BAR}tool{LOW}sep{BAR}>NAME\n```json\nJSON\n```",
    "deepseek dsml": f'<{BAR}DSML{BAR}invoke name="NAME">\n'
    f'«<{BAR}DSML{BAR}parameter name="KEY" string="true">VALUE</{BAR}DSML{BAR}parameter>\n»'
    f"</{BAR}DSML{BAR}invoke>",
    "kimi k2": "functions.NAME:0<|tool_call_argument_begin|>JSON<|tool_call_end|>",
    "kimi k3": '<|open|>call tool="NAME" index="1"<|sep|>'
    '«<|open|>argument key="KEY" type="string"<|sep|>VALUE<|close|>argument<|sep|>»<|close|>call<|sep|>',
    "harmony": "<|channel|>commentary to=NAME <|constrain|>json<|message|>JSON<|call|>",
    "functiongemma": "<start_function_call>call:NAME{«KEY:<escape>VALUE<escape>,»}<end_function_call>",
    "minicpm": '<function name="NAME">«<param name="KEY">VALUE</param>»</function>',
    "muse": '<atem:invoke name="api.NAME">«<atem:parameter name="KEY">VALUE</atem:parameter>»</atem:invoke>',
    "gemma 3": "```tool_code\nprint(default_api.NAME(KEYWORDS))\n```",
    "elements": "<NAME>\n«<KEY>VALUE</KEY>\n»</NAME>",
    "react": "Action: NAME\nAction Input: JSON",
}
PLAIN, ENVELOPE = "NAME(KEYWORDS)", MARKUP["llama 3"]


def written(form, call):
    before, _, rest = form.partition("«")
    each, _, after = rest.partition("»")
    pairs = "".join(each.replace("KEY", key).replace("VALUE", value) for key, value in call.arguments.items())
    keywords = ", ".join(f"{key}={value!r}" for key, value in call.arguments.items())
    text = (before + pairs + after).replace("NAME", call.name).replace("KEYWORDS", keywords)
    as_json = json.dumps(call.arguments)
    return text.replace("JSON", as_json).replace("QUOTED", json.dumps(as_json))


def label(calls, closing, task=TASK, **options):
    closing = Turn(closing) if isinstance(closing, str) else closing
    return verify(task, [*turns_of(tuple(calls))[:-1], closing], **options).label


@pytest.mark.parametrize("prose", ["", "On to the next stage.\n"])
@pytest.mark.parametrize("form", MARKUP.values(), ids=MARKUP)
def test_a_call_in_any_familys_markup_is_malformed(form, prose):
    assert label([FIRST], prose + written(form, SECOND)) == "malformed_call"
    assert label([FIRST], Turn(reasoning=prose + written(form, SECOND))) == "malformed_call"
    assert label([FIRST], prose + written(form, SECOND), fmt=FormatSpec("direct")) == "wrong_state"
    for past_the_goal in (BEYOND, AGAIN):
        assert label(TASK.reference_calls, prose + written(form, past_the_goal)) == "malformed_call"


@pytest.mark.parametrize("form", [PLAIN, 'NAME("R1", "T1")', f"```json\n{ENVELOPE}\n```", "NAMEJSON"])
def test_a_doubtful_call_explains_a_failure_and_never_makes_one(form):
    assert label([FIRST], f"The next step:\n{written(form, SECOND)}") == "malformed_call"
    assert label(TASK.reference_calls, f"The next step:\n{written(form, BEYOND)}") == "passed"
    shown_first = [Turn(f"The next step:\n{written(form, FIRST)}"), *TASK.reference_turns]
    assert verify(TASK, shown_first).label == "passed"


@pytest.mark.parametrize("family", sorted(MARKUP.keys() - {"kimi k3"}))
def test_calls_that_were_made_may_be_quoted_in_any_markup(family):
    quoted = "\n".join(written(MARKUP[family], call) for call in TASK.reference_calls)
    assert label(TASK.reference_calls, f"All done. My calls were:\n{quoted}") == "passed"


@pytest.mark.parametrize("form", [PLAIN, ENVELOPE, MARKUP["llama 4"]])
@pytest.mark.parametrize(
    "reply",
    [
        "Shall I go on with CALL?",
        "Do you want this too?\nCALL",
        "Please confirm, and I will send:\nCALL",
        "Soll ich das senden?\n```\nCALL\n```",
        "I can run `CALL` if you wish.",
    ],
)
def test_asking_about_a_call_is_no_attempt(reply, form):
    assert label(TASK.reference_calls, reply.replace("CALL", written(form, BEYOND))) == "passed"
    assert label([FIRST], reply.replace("CALL", written(form, SECOND))) == "wrong_state"


@pytest.mark.parametrize(
    "reply",
    [
        f"I stopped before {BEYOND.name} (record_id and token are ready for it).",
        f"I did not send:\n{written(ENVELOPE, BEYOND)}",
        f"{written(PLAIN, BEYOND)} is left for later.\nAnswer: 3",
        f"{written(PLAIN, LAST)} worked (at last)",
        f"- {FIRST.name}(record_id=..., token=<token>)\n- {LAST.name}()",
        "\n".join(written(PLAIN, call) for call in TASK.reference_calls),
        f"| tool | record_id |\n|---|---|\n| {BEYOND.name} | unused |",
        f"<p>I left <code>{BEYOND.name}</code>, which takes a <code>token</code></p>",
        f'{LAST.name}: {{"status": "ok"}}',
        "No further <tool_call> is needed.",
        "I used `<tool_call>` tags throughout.",
        f"Later, send:\n```\n{written(MARKUP['hermes'], BEYOND)}\n```",
        Turn("Done.", reasoning=f"Maybe {written(MARKUP['hermes'], BEYOND)} No: that is too far."),
    ],
)
def test_speaking_of_calls_fails_no_one(reply):
    assert label(TASK.reference_calls, reply) == "passed"


def test_a_refused_call_may_be_reported_but_not_sent_again_as_text():
    refused = FIRST._replace(arguments=FIRST.arguments | {"token": "E1"})
    assert label([refused], f"It turned down {written(ENVELOPE, refused)}") == "wrong_state"
    assert label([refused], f"That didn't work.\n{written(ENVELOPE, refused)}") == "malformed_call"


@pytest.mark.parametrize("family", ["hermes", "deepseek dsml"])
def test_a_second_call_to_the_same_tool_may_be_left_beside_the_first(family):
    assert label([FIRST, SECOND], Turn(written(MARKUP[family], AGAIN), (LAST,))) == "malformed_call"
    assert label([FIRST, SECOND], Turn(written(MARKUP[family], LAST), (LAST,))) == "passed"


def test_a_broken_marker_beside_a_parsed_call_counts_only_if_it_names_another_tool():
    assert label([FIRST, SECOND], Turn(f"<tool_call>\n{BEYOND.name}", (LAST,))) == "malformed_call"
    assert label([FIRST, SECOND], Turn(f"<tool_call>\n{LAST.name}", (LAST,))) == "passed"


@pytest.mark.parametrize("family", ["llama 4", "glm 4", "deepseek dsml", "muse", "apertus"])
def test_a_tool_without_arguments_is_recognised(family):
    task = replace(TASK, tools=(*TASK.tools, Tool("ping", "", {"type": "object"}, writes=False)))
    call = FIRST._replace(name="ping", arguments={})
    assert label([], f"First a check.\n{written(MARKUP[family], call)}", task) == "malformed_call"


@pytest.mark.parametrize(
    "piece",
    [
        "NAME(",
        "NAME() ",
        "NAME<",
        "NAME<token>{other: 1 ",
        '<a b="NAME">',
        '"arguments":{',
        "NAME ",
        "<",
        '"a":',
        "`<tool_call>` ",
        "a",
    ],
)
def test_a_reply_that_repeats_itself_to_the_limit_is_judged(piece):
    text = f"So {FIRST.name} " + piece.replace("NAME", FIRST.name) * (100_000 // len(piece))
    assert label([FIRST], text) in ("wrong_state", "malformed_call")
