import json

import pytest

from poisson_tasks import Refusal
from tests.own.files import TEXT, obj, read

SCHEMA = obj("city", city=TEXT)
HEAD = {"name": "forecast", "description": "Tell the weather."}
BARE = HEAD | {"parameters": SCHEMA}
CHAT = {"type": "function", "function": BARE}
SHOUTED = {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}, "required": ["city"]}


@pytest.mark.parametrize(
    "data",
    [
        BARE,
        [CHAT],
        {"model": "m", "messages": [], "tools": [CHAT]},
        {"functions": [BARE]},
        [BARE | {"type": "function", "strict": True}],
        [{"messages": [], "tools": [CHAT]}, {"messages": []}, {"custom_id": "1", "body": {"tools": [CHAT]}}],
        [HEAD | {"input_schema": SCHEMA}],
        {"tools": [{"functionDeclarations": [HEAD | {"parameters": SHOUTED}]}]},
        [{"function_declarations": [HEAD | {"parametersJsonSchema": SCHEMA}]}],
        {"toolConfig": {"tools": [{"toolSpec": HEAD | {"inputSchema": {"json": SCHEMA}}}]}},
        [HEAD | {"parameters": {"city": TEXT | {"required": True}}}],
        {"tools": [{"toolSpec": HEAD | {"inputSchema": {"json": json.dumps(SCHEMA)}}}]},
        [HEAD | {"parameters": json.dumps(SCHEMA)}],
        [HEAD | {"parameters": {"jsonSchema": SCHEMA}}],
        [HEAD | {"parameters": {}, "input_schema": SCHEMA}],
        [HEAD | {"arguments": [{"name": "city", "type": "string"}]}],
        [HEAD | {"parameters": [{"name": "city", "schema": TEXT, "required": True}]}],
        [HEAD | {"parameters": {"type": "object", "properties": [{"name": "city", "type": "str"}]}}],
    ],
)
def test_every_spelling_of_a_function_list_gives_the_same_tool(data):
    toolset, refused, _ = read(data)
    (tool,) = toolset.tools
    assert (toolset.format, refused, tool.effect) == ("openai", (), "unknown")
    assert (tool.name, tool.description, tool.parameters) == (*HEAD.values(), SCHEMA)


def test_what_is_not_a_function_is_refused_by_itself():
    reading = read(
        [CHAT, {"type": "web_search"}, 7, {"name": "odd", "args_schema": SCHEMA}, {"name": "ping"}]
    )
    assert reading.toolset.need("ping").parameters == obj()
    assert dict(reading.refused) == {
        "entry 3": "it is not a function with a name",
        "odd": "its arguments seem to be under 'args_schema'; call that 'parameters'",
        "web_search": "it is a web_search tool, not a function with arguments in JSON",
    }


def test_a_named_format_is_used_or_refused():
    assert read([HEAD | {"inputSchema": SCHEMA}], format="openai").toolset.format == "openai"
    with pytest.raises(Refusal, match="read as an OpenAPI or Swagger document, lists no tools"):
        read([CHAT], format="openapi")
    with pytest.raises(Refusal, match="did you mean openapi"):
        read([CHAT], format="open-api")


#: A tool that makes the file a function list, and one that makes it an MCP listing.
FIRST_TOOLS = [{"name": "ping", "parameters": obj()}, {"name": "ping", "inputSchema": obj()}]


@pytest.mark.parametrize("first", FIRST_TOOLS)
@pytest.mark.parametrize(
    "entry",
    [
        {"parameters": {"type": "object", "fields": {"city": TEXT}}},
        {"parameters": {"type": "object", "properties": {}, "city": TEXT}},
        {"parameters": {"type": "object", "properties": "city"}},
        {"parameters": {"city": TEXT, "required": ["city"]}},
        {"parameters": {"city": "Which city."}},
        {"parameters": {"type": "string", "city": "string"}},
        {"parameters": {"_def": {"typeName": "ZodObject"}}},
        {"parameters": {"json": "{'type': 'object'"}},
        {"parameters": ["city"]},
        {"Parameters": SCHEMA},
        {"jsonSchema": SCHEMA},
    ],
)
def test_arguments_that_are_not_understood_are_never_read_as_none(first, entry):
    assert [one.name for one in read([first, HEAD | entry]).refused] == ["forecast"]


@pytest.mark.parametrize("first", FIRST_TOOLS)
def test_names_and_types_are_read_from_a_map_or_a_list(first):
    listed = [{"name": "city", "type": "string", "desc": "Where."}, {"name": "unit", "optional": True}]
    tools = read(
        [first, HEAD | {"arguments": listed}, {"name": "map", "parameters": {"city": "str"}}]
    ).toolset
    assert tools.need("forecast").parameters == obj("city", city=TEXT | {"description": "Where."}, unit={})
    assert tools.need("map").parameters == obj(city=TEXT)


@pytest.mark.parametrize(
    "nothing",
    [{}, [], "", "{}", {"json": {"type": "object"}}, {"$schema": "x", "title": "A", "x-order": "1"}],
)
def test_a_tool_may_have_no_arguments(nothing):
    assert read([HEAD | {"parameters": nothing, "target": "shop"}]).toolset.tools[0].parameters == obj()
