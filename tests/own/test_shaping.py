"""Schemas in any dialect become one, with their references packed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poisson_tasks.own import summary
from poisson_tasks.schemas import fits
from poisson_tasks.tasks import generate, self_check
from tests.own.files import NUMBER, TEXT, api, function, json_of, obj, read, ref, tool_of

NULL = {"type": "null"}
CLOSED = {"additionalProperties": False}


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ({"type": "STRING", "title": "X", "x-order": 1}, TEXT),
        ({"type": "float"}, {"type": "number"}),
        ({"type": "List[str]"}, {"type": "array", "items": {}}),
        ({"type": "any"}, {}),
        ("int", NUMBER),
        ({"type": "file"}, {"type": "string", "format": "binary"}),
        (
            {"type": "string", "nullable": True, "enum": ["a"]},
            {"type": ["string", "null"], "enum": ["a", None]},
        ),
        ({"anyOf": [TEXT, NULL], "default": None}, {"type": ["string", "null"], "default": None}),
        (
            {"oneOf": [{"const": 1, "description": "low"}, {"const": 2}]},
            {"description": "1: low", "enum": [1, 2]},
        ),
        ({"type": "string", "enum": [], "oneOf": []}, TEXT),
        ({"type": "integer", "enum": ["1", "2"]}, {"type": "integer", "enum": [1, 2]}),
        ({"type": "array", "items": TEXT, "enum": ["a"]}, {"type": "array", "items": TEXT | {"enum": ["a"]}}),
        ({"minimum": 1, "exclusiveMinimum": True, "maxItems": "3"}, {"exclusiveMinimum": 1, "maxItems": 3}),
        ({"example": "a"}, {"examples": ["a"]}),
        ({"examples": ["a" * 600, {"$ref": "a.yml"}, *range(9)]}, {"examples": [0, 1, 2, 3, 4]}),
        ({"pattern": "/^a$/"}, {"pattern": "^a$"}),
        (
            {"type": "array", "items": [TEXT], "additionalItems": False},
            {"type": "array", "prefixItems": [TEXT], "items": {}, "maxItems": 1},
        ),
        ({"dependencies": {"a": ["b"]}}, {"dependentRequired": {"a": ["b"]}}),
        (obj(a=TEXT | {"required": True}), obj("a", a=TEXT)),
        (obj("b", a=TEXT), obj("b", a=TEXT, b={})),
        (obj("b", a=TEXT) | CLOSED, obj(a=TEXT) | CLOSED),
        (obj(title=TEXT, description=TEXT, type=TEXT), obj(title=TEXT, description=TEXT, type=TEXT)),
        ({"oneOf": [obj(a=TEXT), obj()], "discriminator": {}}, {"anyOf": [obj(a=TEXT), obj()]}),
        (
            {"allOf": [obj("a", a=TEXT | {"maxLength": 9}), obj("b", a={"maxLength": 4}, b=NUMBER)]},
            obj("a", "b", a=TEXT | {"maxLength": 4}, b=NUMBER),
        ),
        ({"type": "string", "enum": [1, True]}, TEXT | {"enum": ["1", "true"]}),
        ({"type": "boolean", "enum": ["on"]}, {"enum": ["on"]}),
        ({"anyOf": [TEXT, NUMBER], "nullable": True}, {"anyOf": [TEXT, NUMBER, NULL]}),
        ({"allOf": [{"enum": [1, 2, "a"]}, {"enum": [2, True]}]}, {"enum": [2]}),
        ({"allOf": [NUMBER | {"enum": [1]}, TEXT | {"enum": ["a"]}]}, TEXT | {"enum": ["a"]}),
        ({"allOf": [NUMBER | {"minimum": 3}, {"type": "number", "minimum": 1}]}, NUMBER | {"minimum": 3}),
        ({"allOf": [{"items": TEXT}, {"items": {"maxLength": 2}}]}, {"items": TEXT | {"maxLength": 2}}),
        ({"allOf": [obj(a=TEXT) | CLOSED, obj(b=TEXT)]}, obj(a=TEXT, b=TEXT) | CLOSED),
        (
            {"allOf": [{"if": TEXT, "then": NULL}, {"if": NUMBER, "else": NULL}]},
            {"if": TEXT, "then": NULL, "allOf": [{"if": NUMBER, "else": NULL}]},
        ),
        ({"allOf": [{"pattern": "a"}, {"pattern": "b"}]}, {"pattern": "a", "allOf": [{"pattern": "b"}]}),
        ({"allOf": [obj("id", id=TEXT | {"readOnly": True}, a=TEXT), {"required": ["id"]}]}, obj(a=TEXT)),
    ],
)
def test_every_dialect_becomes_draft_2020_12(written, shown):
    tool = tool_of(obj(x=written))
    assert (tool.parameters, tool.checked) == (obj(x=shown), None)


LEAVES = [
    TEXT,
    NUMBER,
    NULL,
    {"type": "number"},
    {"minimum": 2},
    {"maximum": 2},
    {"pattern": "a"},
    {"pattern": "b"},
]
LIMITS = [*LEAVES[4:], {"minLength": 2}, {"required": ["a"]}, {"multipleOf": 2}, {"not": {"const": 2}}]
SCHEMAS = st.recursive(
    st.sampled_from([*LEAVES, {"const": 1}, {"const": "a"}, {"enum": [2, "ab"]}, {"$ref": "#/$defs/list"}]),
    lambda inner: st.one_of(
        st.builds(lambda parts: {"anyOf": parts}, st.lists(inner, min_size=1, max_size=3)),
        st.builds(
            lambda one, more: {"allOf": [one, *more]}, inner, st.lists(st.sampled_from(LIMITS), max_size=3)
        ),
        st.builds(lambda one, two: {"allOf": [obj(a=one), obj(b=two)]}, inner, inner),
        st.builds(lambda one: {"type": "array", "items": one}, inner),
    ),
    max_leaves=5,
)
SCALARS = [None, 1, 2, 2.5, 4, "a", "b", "ab"]
VALUES = [
    *SCALARS,
    {},
    [],
    *([one] for one in SCALARS),
    *({key: one} for key in "ab" for one in [*SCALARS, {}]),
]


@given(SCHEMAS)
def test_a_normalised_schema_accepts_what_the_written_one_does(schema):
    written = obj(x=schema) | {"$defs": {"list": obj(a={"$ref": "#/$defs/list"}, b=NUMBER)}}
    shaped = tool_of(written).schema
    assert [fits(shaped, {"x": value}) for value in VALUES] == [
        fits(written, {"x": value}) for value in VALUES
    ]


def test_only_what_is_shared_and_reached_stays_in_defs():
    place = obj(street=TEXT, town=TEXT, code=TEXT)
    definitions = {"Place": place, "Id": TEXT, "Once": obj(a=NUMBER), "Unused": {"$ref": "#/nowhere"}}
    uses = {"a": "Place", "b": "Place", "c": "Id", "d": "Id", "e": "Once"}
    written = obj(**{name: {"$ref": f"#/definitions/{used}"} for name, used in uses.items()})
    shared = {"$ref": "#/$defs/Place"}
    assert tool_of(written | {"definitions": definitions}).parameters == obj(
        a=shared, b=shared, c=TEXT, d=TEXT, e=obj(a=NUMBER)
    ) | {"$defs": {"Place": place}}


def tree(child, **more):
    return obj("label", label=TEXT, children={"type": "array", "items": child}) | more


@pytest.mark.parametrize(
    "written",
    [
        tree({"$ref": "#"}),
        tree({"$recursiveRef": "#"}),
        tree({"$ref": "Node"}, **{"$id": "Node"}),
        tree({"$dynamicRef": "#node"}, **{"$dynamicAnchor": "node"}),
        {"$ref": "#/$defs/A", "$defs": {"A": tree({"$ref": "#/$defs/B"}), "B": tree({"$ref": "#/$defs/A"})}},
        {"$ref": "#/$defs/A", "$defs": {"A": tree({"type": "object", "allOf": [{"$ref": "#/$defs/A"}]})}},
        {
            "$ref": "#/$defs/A",
            "$defs": {"A": tree({"type": "object", "$ref": "#/$defs/B"}), "B": {"$ref": "#/$defs/A"}},
        },
    ],
)
def test_a_cycle_is_checked_at_every_depth_and_gives_tasks(written):
    toolset = read([function("plant", written)]).toolset

    def nested(label):
        return {
            "label": "a",
            "children": [{"label": "b", "children": [{"label": "c", "children": [{"label": label}]}]}],
        }

    assert fits(toolset.tools[0].schema, nested("d"))
    assert not fits(toolset.tools[0].schema, nested(4))
    assert not list(self_check(generate("faults:f0", 1, tools=toolset)))


def test_a_child_does_not_inherit_its_parents_list_of_children():
    pet = obj("name", name=TEXT) | {"oneOf": [ref("Cat"), ref("Dog")]}
    kinds = {
        name: {"allOf": [ref("Pet"), obj(key, **{key: NUMBER})]}
        for name, key in [("Cat", "lives"), ("Dog", "tricks")]
    }
    (tool,) = read(
        api({"/pets": {"post": {"requestBody": json_of(ref("Pet"))}}}, Pet=pet, **kinds)
    ).toolset.tools
    assert fits(tool.schema, {"body": {"name": "Tom", "lives": 9}})
    assert not fits(tool.schema, {"body": {"name": "Tom", "lives": "nine"}})


def test_an_answer_that_reaches_everything_is_narrowed_to_what_it_needs():
    def thing(number):
        onward = ref(f"T{(number + 1) % 400}")
        return obj("owner", **dict.fromkeys("abcdef", TEXT), owner={"anyOf": [TEXT, onward]}, extra=onward)

    paths = {"/things": {"get": {"responses": {"200": json_of(ref("T0"))}}}}
    (tool,) = read(api(paths, **{f"T{number}": thing(number) for number in range(400)})).toolset.tools
    inner = tool.output["$defs"]["T1"]["properties"]
    assert (list(tool.output["$defs"]), "extra" in inner, inner["owner"]) == (
        ["T1"],
        False,
        {"anyOf": [TEXT]},
    )


def doubling(levels):
    inner = [{"allOf": [{"$ref": f"#/$defs/{level + 1}"}, obj()]} for level in range(levels)]
    definitions = {str(level): obj(a=part, b=part) for level, part in enumerate(inner)}
    return {"$ref": "#/$defs/0", "$defs": definitions | {str(levels): {}}}


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (obj(a={"$ref": "#/$defs/Gone"}), "$ref #/$defs/Gone points to nothing"),
        (obj(a={"$ref": "#/properties/b"}, b={"$ref": "#/properties/a"}), "leads back to itself"),
        (obj(a={"type": "Customer"}), "'Customer' is not a JSON Schema type"),
        (obj(a=[1]), "[1] stands where a schema should"),
        ({"patternProperties": {"(": TEXT}}, "its schema is not valid"),
        (doubling(40), "more than 50,000 parts"),
        (obj(a={"description": "x" * 2**20}), "too long for a prompt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_tool_that_cannot_be_used_is_refused_and_the_rest_are_read(written, reason):
    reading = read([function("bad", written), function("good")])
    assert [tool.name for tool in reading.toolset.tools] == ["good"]
    first, *others = summary(reading).splitlines()
    assert first.endswith("0 read, 0 write, 1 unmarked, 1 refused")
    assert any(line.startswith("refused: bad: ") and reason in line for line in others)


def test_a_bad_pattern_or_output_schema_costs_only_itself():
    reading = read([function("act", obj(a=TEXT | {"pattern": "("}), response={"$ref": "#/gone"})])
    assert (reading.toolset.tools[0].parameters, reading.toolset.tools[0].output) == (obj(a=TEXT), None)
    assert reading.notes == (
        "act: ( is no regular expression, so it is not checked",
        "act: its output schema is not used: $ref #/gone points to nothing",
    )
