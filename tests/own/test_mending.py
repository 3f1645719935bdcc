"""Names and unions that providers would refuse, repeated tools, and a set's fingerprint."""

import pickle
import re

from hypothesis import given
from hypothesis import strategies as st

from poisson_tasks.own import summary
from poisson_tasks.schemas import fits
from tests.own.files import NUMBER, TEXT, function, obj, read, tool_of


@given(
    st.lists(
        st.text(min_size=1, max_size=80).map(str.strip).filter(bool), min_size=1, max_size=5, unique=True
    )
)
def test_any_names_are_mended_reversibly(names):
    names = list(dict.fromkeys([*names, "a.b", "a b", "a_b", "x" * 70 + "1", "x" * 70 + "2"]))
    schema = {"properties": dict.fromkeys(names, TEXT), "required": names}
    reading = read([function(name, schema) for name in names])
    tools = reading.toolset.by_name
    assert sorted(tool.own_name for tool in tools.values()) == sorted(names)
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in tools)
    tool = tools["a_b"]
    assert tool.own_name == "a_b"
    assert all(re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", name) for name in tool.parameters["properties"])
    assert [tool.own_properties.get(name, name) for name in tool.parameters["required"]] == names
    assert "\x1b" not in summary(reading)


def test_a_mended_property_is_mended_wherever_it_is_named():
    tool = tool_of(
        obj(**{"Date<": TEXT, "filter": obj("ids[]", **{"ids[]": NUMBER}) | {"default": {"ids[]": 1}}})
    )
    assert tool.parameters == obj(Date_lt=TEXT, filter=obj("ids", ids=NUMBER) | {"default": {"ids": 1}})
    assert tool.own_properties == {"Date_lt": "Date<", "ids": "ids[]"}


def test_a_union_at_the_root_is_told_in_words_and_still_checked():
    tool = tool_of({"oneOf": [obj("email", email=TEXT), obj("id", id=NUMBER)]})
    assert tool.parameters == obj(email=TEXT, id=NUMBER)
    assert tool.description.startswith('Do act.\n\nThe arguments must also fit this JSON Schema: {"oneOf":[')
    assert [fits(tool.schema, call) for call in ({"id": 1}, {}, {"id": 1, "email": "a"})] == [
        True,
        False,
        False,
    ]


def test_repeats_of_a_tool_are_one_and_namesakes_are_numbered_in_any_order():
    tools = [function("act", obj(a=TEXT)), function("act", obj(b=TEXT)), function("act", obj(a=TEXT))]
    toolset = read(tools).toolset
    assert list(toolset.by_name) == ["act", "act_2"]
    assert read(tools[1:]).toolset == toolset == pickle.loads(pickle.dumps(toolset))


def test_the_fingerprint_follows_names_and_schemas_and_not_wording():
    def fingerprint(name="act", words=None, kind="string"):
        said = {"description": words, "title": words} if words else {}
        levels = {"oneOf": [{"const": 1, **said}, {"const": 2}]}
        schema = obj(a={"$ref": "#/$defs/A", **said}, b=levels) | {
            "$defs": {"A": {"type": kind, **said}},
            **said,
        }
        return read([function(name, schema, response=schema, **said)]).toolset.fingerprint

    assert fingerprint() == fingerprint(words="One.") == fingerprint(words="Another wording.")
    assert len({fingerprint(), fingerprint(name="other"), fingerprint(kind="integer")}) == 3
