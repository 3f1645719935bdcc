import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poisson_plugins.worlds.values import Dice, Drawer, Undrawable, draw
from poisson_tasks.draws import Draws
from poisson_tasks.schemas import Shape, fits

SEEDS = range(25)
TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def drawn(schema, name="", seeds=SEEDS):
    return [draw(schema, Draws("", "eval", seed), name) for seed in seeds]


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


NODE = {"$ref": "#/$defs/node"}
SCHEMAS = {
    "anything": {},
    "nullable": {"type": ["null", "string"]},
    "short text": TEXT | {"maxLength": 2},
    "long text": TEXT | {"minLength": 300},
    "long pattern": TEXT | {"pattern": "^[A-Z]+$", "minLength": 40, "maxLength": 41},
    "two patterns": {"allOf": [TEXT | {"pattern": "^[a-f]+$"}, {"pattern": "^.{3,}$"}]},
    "wrong example": TEXT | {"pattern": "^x[0-9]$", "examples": ["nope", 3]},
    "open interval": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.001},
    "one whole number": WHOLE | {"exclusiveMinimum": 6, "exclusiveMaximum": 8},
    "negative": WHOLE | {"maximum": -1000},
    "huge": WHOLE | {"minimum": 2**62},
    "any double": {"type": "number", "minimum": -sys.float_info.max, "maximum": sys.float_info.max},
    "multiple": WHOLE | {"multipleOf": 4096, "minimum": 1},
    "cents": {"type": "number", "multipleOf": 0.01, "minimum": 0.5, "maximum": 0.9},
    "whole multiple of a fraction": WHOLE | {"multipleOf": 2.5},
    "mixed enum": {"enum": [None, 1, "a", [2]]},
    "narrowed enum": {"allOf": [{"enum": ["a", "bb", 3]}, TEXT | {"minLength": 2}]},
    "merged objects": {"allOf": [record(a=TEXT), record(b=WHOLE), {"properties": {"b": {"minimum": 900}}}]},
    "exclusive branches": {"oneOf": [WHOLE | {"multipleOf": 2}, WHOLE | {"multipleOf": 3}]},
    "overlapping objects": {
        "oneOf": [
            {"type": "object", "properties": {"a": TEXT}, "additionalProperties": False},
            {"type": "object", "properties": {"b": TEXT}, "additionalProperties": False},
        ]
    },
    "dead branch": {"anyOf": [{"enum": []}, record(a=False), WHOLE]},
    "negation": {"enum": ["a", "b", "c"], "not": {"const": "a"}},
    "condition": record(kind={"const": "x"}) | {"if": record(kind={"const": "x"}), "then": record(n=WHOLE)},
    "dependents": record(a=TEXT) | {"dependentRequired": {"a": ["b"], "b": ["c"]}},
    "undeclared": {"type": "object", "required": ["ghost"]},
    "map": {"type": "object", "additionalProperties": WHOLE, "minProperties": 3},
    "patterned map": {
        "patternProperties": {"^x-[a-z]+$": WHOLE},
        "additionalProperties": False,
        "minProperties": 1,
    },
    "named map": {"type": "object", "propertyNames": {"pattern": "^[A-Z]{3}$"}, "minProperties": 2},
    "tuple": {"type": "array", "prefixItems": [TEXT, WHOLE], "items": False, "minItems": 2},
    "set": {"type": "array", "items": {"enum": [1, 2, 3]}, "minItems": 3, "uniqueItems": True},
    "repeats": {"type": "array", "items": {"const": 1}, "minItems": 5},
    "contains": {"type": "array", "items": WHOLE, "contains": {"minimum": 5000}, "minContains": 2},
    "tree": NODE | {"$defs": {"node": record(name=TEXT, children={"type": "array", "items": NODE})}},
    "linked list": NODE | {"$defs": {"node": record(next={"anyOf": [NODE, {"type": "null"}]})}},
    "expression": NODE | {"$defs": {"node": {"oneOf": [record(left=NODE, right=NODE), record(leaf=WHOLE)]}}},
}


@pytest.mark.parametrize("schema", SCHEMAS.values(), ids=SCHEMAS)
def test_a_drawn_value_fits_and_is_small(schema):
    for value in drawn(schema):
        assert fits(schema, value)
        assert value is not None
        assert len(json.dumps(value)) < 1500


@pytest.mark.parametrize(
    "pattern",
    [
        r"^(SM|MM)[0-9a-fA-F]{32}$",
        r"^\d{10}\.\d{6}$",
        r"^$|^((25[0-5]|2[0-4][0-9]|[01]?[0-9][0-9]?)\.){3}(25[0-5]|[01]?[0-9]{1,2})$",
        r"^((xn--)?[a-z0-9]+(-[a-z0-9]+)*\.)+[A-Z]{2,}\.?$",
        r".+\.[Jj][Ss][Oo][Nn]$",
        r"^(?=.*[A-Z])(?=.*\d)(?!.*\s).{8,}$",
        r"^(?<area>\+\d{2})[^\w\s]\p{Lu}+?$",
        r"^[\u4e00-\u9fff]{2}\x41$",
        r"^[\]\-]\{a\}\bx",
        r"^((((a*)*)*)*)*b$",
    ],
)
def test_text_is_drawn_for_a_pattern(pattern):
    for text in drawn(TEXT | {"pattern": pattern}):
        assert text
        assert fits({"pattern": pattern}, text)


@pytest.mark.parametrize(
    ("name", "schema", "looks"),
    [
        (
            "x",
            TEXT | {"format": "uuid"},
            r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}",
        ),
        ("x", TEXT | {"format": "date-time"}, r"2027-\d\d-\d\dT\d\d:\d\d:00Z"),
        ("contactEmail", TEXT, r"[a-z.]+@example\.com"),
        ("order_id", TEXT, r"order_\d{6}"),
        ("order_id", TEXT | {"examples": ["#W0000000"]}, r"#W[1-9]\d{6}"),
        ("flavour", TEXT | {"examples": ["mint"]}, r"mint"),
        ("PhoneNumber", TEXT, r"\+1\d{3}55501\d\d"),
        ("price", {"type": "number"}, r"\d+(\.\d\d?)?"),
        ("year", WHOLE, r"20[23]\d"),
    ],
)
def test_a_value_follows_examples_formats_and_names(name, schema, looks):
    assert all(re.fullmatch(looks, str(value)) for value in drawn(schema, name))


def test_a_period_ends_after_it_starts():
    assert all(
        span["start_date"] < span["end_date"] for span in drawn(record(start_date=TEXT, end_date=TEXT))
    )


@pytest.mark.parametrize(
    "schema",
    [
        {"enum": []},
        {"type": "number", "exclusiveMinimum": sys.float_info.max},
        {"allOf": [TEXT, WHOLE]},
        WHOLE | {"minimum": 3, "maximum": 2},
        {"type": "array", "minItems": 10**9},
        TEXT | {"minLength": 10**10},
        {"type": "object", "minProperties": 10**9},
        NODE | {"$defs": {"node": record(left=NODE, right=NODE)}},
    ],
)
def test_a_schema_with_no_value_of_a_usable_size_is_given_up(schema):
    with pytest.raises(Undrawable):
        drawn(schema, seeds=[0])


@pytest.mark.parametrize(
    "schema",
    [TEXT, WHOLE, TEXT | {"format": "email"}, TEXT | {"pattern": "^U[A-Z0-9]+$"}, TEXT | {"maxLength": 9}],
)
def test_secrets_fit_and_never_repeat(schema):
    drawer, shape = Drawer(Dice(Draws("", "eval", 1), "")), Shape(schema | {"examples": ["U1", 7]})
    secrets = {drawer.secret(shape, "user_id") for _ in range(500)}
    assert len(secrets) == 500
    assert all(fits(schema, secret) for secret in secrets)


@pytest.mark.parametrize(
    "schema", [{"enum": ["a", "b"]}, WHOLE | {"maximum": 9999, "minimum": 0}, TEXT | {"pattern": r"^\d{4}$"}]
)
def test_what_could_be_guessed_is_no_secret(schema):
    with pytest.raises(Undrawable):
        Drawer(Dice(Draws("", "eval", 1), "")).secret(Shape(schema), "id")


def reworded(schema):
    if isinstance(schema, list):
        return [reworded(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    wording = {"description": "An email address.", "title": "Date"} if "type" in schema else {}
    return {key: reworded(schema[key]) for key in reversed(schema)} | wording


scalars = st.one_of(
    st.builds(
        lambda low, more: WHOLE | {"minimum": low, "maximum": low + more},
        st.integers(-99, 99),
        st.integers(0, 99),
    ),
    st.builds(
        lambda low, more: TEXT | {"minLength": low, "maxLength": low + more},
        st.integers(0, 40),
        st.integers(0, 9),
    ),
    st.sampled_from([{"type": "boolean"}, {"type": ["number", "null"]}, {"enum": ["a", 2]}]),
)
nested = st.recursive(
    scalars,
    lambda inner: st.one_of(
        st.builds(
            lambda items, least: {"type": "array", "items": items, "minItems": least},
            inner,
            st.integers(0, 2),
        ),
        st.builds(lambda one, other: {"anyOf": [one, other]}, inner, inner),
        st.builds(lambda id, name: record(id=id, name=name), inner, inner),
        st.builds(
            lambda a, b, c: {"type": "object", "properties": {"a": a, "b": b, "c": c}}, inner, inner, inner
        ),
    ),
    max_leaves=8,
)


@given(nested, st.integers(0, 1000))
def test_neither_wording_nor_key_order_moves_a_value(schema, seed):
    assert json.dumps(drawn(schema, seeds=[seed])) == json.dumps(drawn(reworded(schema), seeds=[seed]))


def test_another_process_draws_the_same_bytes():
    script = (
        "import json, sys; from poisson_tasks.draws import Draws; "
        "from poisson_plugins.worlds.values import draw; "
        "print(json.dumps([draw(schema, Draws('', 'eval', 3)) for schema in json.load(sys.stdin)]))"
    )
    schemas = list(SCHEMAS.values())
    printed = subprocess.check_output(
        [sys.executable, "-c", script], input=json.dumps(schemas), text=True, env={"PYTHONHASHSEED": "7"}
    )
    assert printed.strip() == json.dumps([drawn(schema, seeds=[3])[0] for schema in schemas])
