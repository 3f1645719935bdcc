"""The model is shown all that its calls are judged by, on every route."""

import itertools
import json
import random
import re

import pytest

from poisson_plugins.providers.patterns import for_a_grammar
from poisson_tasks.schemas import checker
from poisson_tasks.tasks import generate
from tests.providers.support import TEXT, declared, model, run_on, tool
from tests.runs.support import one_episode
from tests.standin import error

OPENAI, RESPONSES = model("openai", "gpt-4o-mini"), model("openai", "gpt-5-pro")
ANTHROPIC, GEMINI = model("anthropic", "claude-haiku-4-5"), model("gemini", "gemini-2.5-flash")
COMPATIBLE, OLLAMA = model("openai-compatible", "m"), model("ollama", "m")
AZURE = model("litellm", "azure/gpt-4o")
#: Each is something that litellm removes or respells on some route.
AWKWARD = {
    "strict": {"type": "boolean"},
    "gear": {"type": "integer", "enum": [1, 2, 4]},
    "anything": {"type": "array", "items": {}},
    "either": {"oneOf": [TEXT, {"type": "integer", "multipleOf": 5}]},
    "tags": {"type": "object", "additionalProperties": TEXT},
    "maybe": {"type": ["string", "null"], "enum": ["", "a", None]},
}
LITELLM = ("azure/gpt-4o", "hosted_vllm/m", "xai/grok-4", "mistral/mistral-small-latest", "openrouter/a/b")


def name_of(chosen):
    return f"{chosen['provider']} {chosen['name']}" if "provider" in str(chosen) else None


def own_schema(plan):
    return plan.source.tools.tools[0].parameters


def notes(plan):
    return [note for note in plan.notes if "cannot take" in note]


@pytest.mark.parametrize(
    "chosen",
    [OPENAI, RESPONSES, ANTHROPIC, GEMINI, COMPATIBLE, *(model("litellm", name) for name in LITELLM)],
    ids=name_of,
)
def test_a_schema_arrives_as_it_is_judged(chosen):
    plan, labels, server = run_on([tool("set_up", AWKWARD, additionalProperties=False)], chosen)
    assert labels == {"passed"} and not notes(plan)
    assert all(declared(request) == ("Does set_up.", own_schema(plan)) for request in server.requests)


@pytest.mark.parametrize("chosen", [RESPONSES, model("litellm", "azure/gpt-6-luna")], ids=name_of)
def test_the_responses_api_is_told_that_optional_arguments_stay_optional(chosen):
    (request, *_) = one_episode(None, model=chosen)[2].requests
    assert request.api == "responses" and {tool["strict"] for tool in request.body["tools"]} == {False}


@pytest.mark.parametrize(
    ("chosen", "rule"),
    [
        (OPENAI, {"pattern": r"^\p{L}+$"}),
        (RESPONSES, {"pattern": r"^\p{L}+$"}),
        (AZURE, {"pattern": r"^\p{L}+$"}),
        (COMPATIBLE, {"pattern": "^(?!x).+$"}),
        (OLLAMA, {"maxLength": 9}),
    ],
    ids=name_of,
)
def test_a_rule_with_no_equivalent_is_put_into_words_and_the_plan_says_so(chosen, rule):
    plan, labels, server = run_on([tool("greet", {"word": TEXT | {"description": "A word."} | rule})], chosen)
    word = declared(server.requests[0])[1]["properties"]["word"]
    said, _, stated = word.pop("description").partition("\n\nThe value must also fit this JSON Schema: ")
    assert (labels, word, said, json.loads(stated)) == ({"passed"}, TEXT, "A word.", rule)
    assert f"cannot take {next(iter(rule))} as used in greet" in notes(plan)[0]


def test_a_rule_on_all_the_arguments_is_stated_to_anthropic_in_the_tools_description():
    plan, _, server = run_on([tool("greet", {}, maxProperties=3)], ANTHROPIC)
    description, schema = declared(server.requests[0])
    assert description.endswith('{"maxProperties":3}') and "maxProperties" not in schema and notes(plan)


def test_the_ledger_reaches_ollama_unchanged():
    body = one_episode(None, model=OLLAMA)[2].requests[0].body
    assert body["tools"] == [tool.definition() for tool in generate("depth:d2", 1).tools]


def test_gemini_gets_only_the_loops_that_it_takes_and_every_required_property():
    node, pair = {"$ref": "#/$defs/node"}, {"$ref": "#/$defs/pair"}
    links = {"kids": {"type": "array", "items": node}, "parent": node, "next": {"anyOf": [TEXT, pair]}}
    definitions = {
        "node": {"type": "object", "properties": links, "required": ["kids", "next"]},
        "pair": {"type": "object", "properties": {"a": node, "b": node}, "required": ["a"]},
    }
    one_of = {"type": "object", "anyOf": [{"required": ["x"]}, {"required": ["y"]}]}
    tools = [tool("plant", {"tree": node, "twins": pair, "spot": one_of}, **{"$defs": definitions})]
    plan, labels, server = run_on(tools, GEMINI)
    schema = declared(server.requests[0])[1]
    links, twins = (schema["$defs"][name]["properties"] for name in ("node", "pair"))
    assert (links["kids"]["items"], links["parent"], twins["b"]) == (node, node, node)
    for cut, reference in ((links["next"]["anyOf"][1], pair), (twins["a"], node)):
        assert list(cut) == ["description"] and reference["$ref"] in cut["description"]
    assert all(list(part["properties"]) == part["required"] for part in schema["properties"]["spot"]["anyOf"])
    assert labels == {"passed"} and "$ref" in notes(plan)[0]


@pytest.mark.parametrize(
    ("chosen", "refusals"), [(COMPATIBLE, 0), (model("litellm", "openai/m"), 1)], ids=name_of
)
def test_llama_cpp_gets_anchored_patterns(chosen, refusals):
    def llama_cpp(request):
        if not re.fullmatch(r"\^.*\$", declared(request)[1]["properties"]["code"]["pattern"]):
            said = "Unable to generate parser for this template. Automatic parser generation failed: "
            return error(
                400, f"{said}JSON schema conversion failed:\nPattern must start with '^' and end with '$'"
            )
        return None

    plan, labels, server = run_on([tool("label", {"code": TEXT | {"pattern": r"\d"}})], chosen, llama_cpp)
    assert (labels, server.calls, notes(plan)) == ({"passed"}, 2 + refusals, [])


def test_a_pattern_for_a_grammar_takes_the_same_texts():
    pieces = re.findall(
        r"\S+", r"a b . \d \w \W \D \. \- \/ [a\-1] [^\d] [\w.-] [\^a] (a|1) (?:ab) | ^ $ * +? ? {2} \s \b"
    )
    texts = ["".join(text) for size in range(4) for text in itertools.product("ab1-.^\né٣", repeat=size)]
    draws, compared = random.Random(1), 0
    for _ in range(400):
        pattern = "".join(draws.choices(pieces, k=draws.randint(1, 4)))
        try:
            original = checker({"pattern": pattern})
        except ValueError:
            continue
        if rewritten := for_a_grammar(pattern):
            compared += 1
            assert re.fullmatch(r"\^.*\$", rewritten) and not re.search(r"\\[dwsbDW/-]|\(\?", rewritten)
            assert list(map(checker({"pattern": rewritten}), texts)) == list(map(original, texts)), pattern
    assert compared > 200


@pytest.mark.parametrize("pattern", ["^AC[0-9a-f]{32}$", "^(0|[1-9][0-9]*)$", r"^a\.b\$$"])
def test_a_pattern_that_a_grammar_takes_is_left_alone(pattern):
    assert for_a_grammar(pattern) == pattern
