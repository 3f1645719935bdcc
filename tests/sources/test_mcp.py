import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from poisson_tasks import Refusal
from poisson_tasks.own import load_reading, save_listing
from tests.own.files import TEXT, obj, read

LOOK = {
    "name": "look",
    "inputSchema": obj(),
    "outputSchema": obj(a=TEXT),
    "annotations": {"readOnlyHint": True},
}
WIPE = {"name": "wipe", "title": "Wipe a disk", "inputSchema": obj(), "annotations": {"readOnlyHint": False}}
POKE = {"name": "poke", "inputSchema": obj()}
PYTHON = shlex.quote(sys.executable)
PAGING = f"{PYTHON} {shlex.quote(str(Path(__file__).with_name('paging_server.py')))}"


def envelope(result):
    return {"jsonrpc": "2.0", "id": 1, "result": result}


@pytest.mark.parametrize(
    "data",
    [
        [LOOK, WIPE, POKE],
        {"tools": [LOOK, WIPE, POKE]},
        envelope({"tools": [LOOK, WIPE, POKE]}),
        [{"tools": [LOOK], "nextCursor": "2"}, {"tools": [WIPE, POKE]}],
        [
            envelope({"capabilities": {"tools": {}}}),
            envelope({"tools": [LOOK, WIPE]}),
            envelope({"tools": [POKE]}),
        ],
    ],
)
def test_a_listing_is_read_bare_in_its_envelope_or_in_pages(data):
    toolset, refused, notes = read(data)
    look, _, wipe = toolset.tools
    assert (toolset.format, refused, notes) == ("mcp", (), ())
    assert [tool.effect for tool in toolset.tools] == ["read", "unknown", "write"]
    assert (look.output, wipe.description) == (obj(a=TEXT), "Wipe a disk")


def test_a_listing_with_no_last_page_says_so():
    (note,) = read({"tools": [LOOK], "nextCursor": "2"}).notes
    assert "some tools may be missing" in note


@pytest.fixture
def listing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "mcp-tools.json"


def assert_stopped():
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


@pytest.mark.parametrize(
    ("era", "greeting"), [("", "notifications/initialized"), ("modern", "server/discover")]
)
def test_a_server_is_paged_through_and_stopped_and_no_tool_is_called(listing, capfd, era, greeting):
    save_listing(f"FIRST=greet {PAGING} {era}", listing)
    assert Path("methods").read_text().split() == ["initialize", greeting, *["tools/list"] * 3]
    assert_stopped()
    assert capfd.readouterr() == ("", "")
    reading = load_reading(listing)
    assert (list(reading.toolset.by_name), [one.name for one in reading.refused]) == (["greet"], ["broken"])


@pytest.mark.parametrize(
    ("pages", "tools", "noted"),
    [
        ({"first": "", "": "b", "b": None}, 3, False),
        ({"first": "b", "b": "b"}, 2, True),
        ({"first": ""}, 1, True),
        ({"first": "endless"}, 1, True),
    ],
)
def test_every_cursor_is_followed_and_a_listing_with_no_end_says_so(
    listing, monkeypatch, pages, tools, noted
):
    monkeypatch.setenv("PAGES", json.dumps(pages))
    listing.write_text("edited by hand")
    save_listing(PAGING, listing)
    reading = load_reading(listing)
    assert (len(reading.toolset.tools), "may be missing" in "".join(reading.notes)) == (tools, noted)
    assert Path("mcp-tools.json.bak").read_text() == "edited by hand"


@pytest.mark.parametrize("key", ["mcpServers", "servers"])
def test_a_clients_configuration_is_refused_with_the_option_that_lists_a_server(key):
    with pytest.raises(Refusal, match="--mcp-command"):
        read({key: {"shop": {"command": "python", "args": ["server.py"]}}})


def test_a_server_built_with_the_sdk_is_listed(listing):
    Path("server.py").write_text(
        "from mcp.server import MCPServer\n"
        "server = MCPServer('shop')\n"
        "@server.tool(annotations={'readOnlyHint': True})\n"
        "def price(sku: str) -> int:\n"
        "    return 1\n"
        "server.run()\n"
    )
    save_listing(f"{PYTHON} server.py", listing)
    (tool,) = load_reading(listing).toolset.tools
    assert (tool.name, tool.effect, tool.parameters) == ("price", "read", obj("sku", sku=TEXT))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (" ", "names no program"),
        ("server 'open", "no closing quotation"),
        ("./no-such-server", "cannot be started: No such file"),
        (f"{PYTHON} -c \"raise SystemExit('set ' + 'TOKEN')\"", "stopped before it listed .* set TOKEN"),
    ],
)
def test_a_server_that_cannot_be_listed_is_refused_with_the_cause(listing, command, cause):
    with pytest.raises(Refusal, match=cause):
        save_listing(command, listing)
    assert not listing.exists()


def test_a_silent_server_is_given_up_on_and_stopped(listing):
    with pytest.raises(Refusal, match=r"did not list its tools in 0\.5 s"):
        save_listing(f"{PAGING} hang", listing, timeout=0.5)
    assert_stopped()


def test_a_format_that_lists_no_servers_is_refused(tmp_path):
    with pytest.raises(Refusal, match="the format openapi cannot list a server's tools"):
        save_listing("unused", tmp_path / "tools.json", format="openapi")
