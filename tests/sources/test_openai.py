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
