"""Checking a value: bounded however a schema recurs, with the validator's own first message."""

import jsonschema_rs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poisson_tasks.schemas import violation
from poisson_tasks.text import brief

FILTER, TEXT = {"$ref": "#/$defs/filter"}, {"type": "string"}
DEPTH = 45


def node(operator, inner=FILTER):
    return {"type": "object", "properties": {"args": {"items": inner}, "op": {"const": operator}}}


def link(number):
    return {"$ref": f"#/$defs/link{number}"}


NODES = [node("and"), node("or"), node("not")]
EACH = {"type": ["string", "object"], "properties": {"args": {"items": FILTER}}}
CHAIN = {
    f"link{number}": {"anyOf": [TEXT, *(node(op, link(number + 1)) for op in ("and", "or", "not"))]}
    for number in range(DEPTH)
}
DEFINITIONS = {
    "anyOf": {"filter": {"anyOf": [TEXT, *NODES]}},
    "oneOf": {"filter": {"oneOf": [TEXT, *NODES]}},
    "allOf": {"filter": {"allOf": [EACH] * 3}},
    "patterns": {"filter": EACH | {"patternProperties": {"^a": {"items": FILTER}, "s$": {"items": FILTER}}}},
    "unevaluated": {"filter": {"anyOf": [TEXT, *NODES], "unevaluatedProperties": False}},
    "no cycle": {"filter": link(0), **CHAIN, f"link{DEPTH}": TEXT},
}


@pytest.mark.parametrize("definitions", DEFINITIONS.values(), ids=DEFINITIONS)
def test_a_deep_value_is_judged_under_a_schema_that_branches_at_each_level(definitions):
    schema = {"properties": {"where": FILTER, "limit": {"type": "integer"}}, "$defs": definitions}
    right, wrong = "open", 5
    for _ in range(DEPTH):
        right, wrong = ({"op": "not", "args": [inner]} for inner in (right, wrong))
    assert violation(schema, {"where": right}) is None
    assert violation(schema, {"where": wrong}).argument == "where"
    assert violation(schema, {"where": right, "limit": "x"}) == (
        'limit: "x" is not of type "integer"',
        "limit",
    )


def test_many_misses_of_a_long_enum_are_not_each_explained():
    schema = {"properties": {"zones": {"items": {"enum": [f"zone {number}" for number in range(5000)]}}}}
    assert violation(schema, {"zones": [1] * 3}).argument == "zones"
    assert "too many" in violation(schema, {"zones": [1] * 50_000}).message


KEYS = st.sampled_from(["a", "b", "long"])
REFERENCES = st.sampled_from([{"$ref": "#/$defs/one"}, {"$ref": "#/$defs/two"}])
LEAVES = st.sampled_from(
    [TEXT, {"type": "object"}, {"maxLength": 1}, {"enum": [1, "a"]}, {"required": ["b"]}, {"minItems": 2}]
)
HOLDERS = ["items", "contains", "additionalProperties", "unevaluatedProperties", "propertyNames", "not"]


def around(inner):
    keyword = st.one_of(
        LEAVES,
        st.builds(lambda held: {"properties": held}, st.dictionaries(KEYS, inner)),
        st.dictionaries(st.sampled_from(HOLDERS), inner, min_size=1, max_size=1),
        st.dictionaries(
            st.sampled_from(["anyOf", "oneOf", "allOf"]), st.lists(inner, min_size=1, max_size=2)
        ),
        st.fixed_dictionaries({"if": inner, "then": inner, "else": inner}),
        st.just({"additionalProperties": False}),
    )
    return st.builds(dict.__or__, keyword, keyword)


def descending(inner):
    """A definition that recurs only within its value, as one with a meaning does."""
    return st.builds(lambda leaf, a, b: leaf | {"properties": {"a": a}, "items": b}, LEAVES, inner, inner)


SCHEMAS = st.recursive(LEAVES | REFERENCES | st.builds(dict.__or__, LEAVES, REFERENCES), around, max_leaves=5)
VALUES = st.recursive(
    st.sampled_from([1, "a", "text", None]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner),
    max_leaves=5,
)


@settings(max_examples=150)
@given(SCHEMAS, descending(SCHEMAS), descending(SCHEMAS) | LEAVES, st.lists(VALUES, min_size=4, max_size=4))
def test_the_message_is_the_validators_first(root, one, two, values):
    schema = root | {"$defs": {"one": one, "two": two}}
    for value in values:
        expected = None
        if error := next(jsonschema_rs.Draft202012Validator(schema).iter_errors(value), None):
            place = ".".join(map(str, error.instance_path))
            expected = brief(f"{place}: {error.message}" if place else error.message, 200)
        found = violation(schema, value)
        assert (found and found.message) == expected
