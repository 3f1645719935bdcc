"""`init --mcp-url`, against the SDK's own server on loopback."""

import json
import socket
import threading
from pathlib import Path

import pytest
import uvicorn
from mcp.server.mcpserver import MCPServer
from starlette.responses import PlainTextResponse, RedirectResponse

TOKEN = "a-token-of-the-test"


@pytest.fixture(scope="module")
def origin():
    server = MCPServer("notes", log_level="ERROR")

    @server.tool()
    def create_note(text: str) -> str:
        """Create a note."""
        raise AssertionError("a tool was called")

    inner = server.streamable_http_app()

    async def app(scope, receive, send):
        if scope["type"] == "http":
            if scope["path"] == "/moved":
                return await RedirectResponse("/mcp")(scope, receive, send)
            if scope["path"] == "/page":
                return await PlainTextResponse("Hello.")(scope, receive, send)
            if dict(scope["headers"]).get(b"authorization") != f"Bearer {TOKEN}".encode():
                return await PlainTextResponse("No.", 401)(scope, receive, send)
        return await inner(scope, receive, send)

    web = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=web.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        web.should_exit = True
        thread.join()


def init(cli, url, *options):
    return cli("init", "--yes", "--provider", "openai", "--arm", "base", "--mcp-url", url, *options)


def test_the_tools_are_saved_and_the_token_is_not(cli, origin, monkeypatch):
    monkeypatch.setenv("NOTES_TOKEN", TOKEN)
    done = init(cli, f"{origin}/mcp", "--mcp-token-env", "NOTES_TOKEN")
    assert done.exit_code == 0, done.stderr
    assert [tool["name"] for tool in json.loads(Path("mcp-tools.json").read_text())["tools"]] == [
        "create_note"
    ]
    assert TOKEN not in done.output + "".join(path.read_text() for path in Path().glob("*.*"))


@pytest.mark.parametrize(
    ("path", "variable", "said"),
    [
        ("/mcp?key=hidden", None, "HTTP 401; name the variable"),
        ("/mcp", "WRONG", "HTTP 401; check the token"),
        ("/mcp", "NOT_SET", "NOT_SET is not set"),
        ("/mcp", TOKEN, "not the token"),
        ("/other", "RIGHT", "HTTP 404; check the path"),
        ("/moved", "RIGHT", "/mcp; a token never follows a redirect"),
        ("/page", None, "speaks Streamable HTTP"),
    ],
)
def test_a_fault_is_one_line_with_its_cure(cli, origin, monkeypatch, path, variable, said):
    monkeypatch.setenv("RIGHT", TOKEN)
    monkeypatch.setenv("WRONG", "another")
    done = init(cli, origin + path, *(["--mcp-token-env", variable] if variable else []))
    assert done.exit_code == 1 and said in done.stderr and done.stderr.count("\n") == 1
    assert TOKEN not in done.stderr and "hidden" not in done.stderr and not list(Path().iterdir())


def test_a_server_that_is_not_running(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "cannot be reached" in init(cli, f"http://127.0.0.1:{unused.getsockname()[1]}/mcp").stderr


def test_what_is_no_address(cli):
    assert "http or https address" in init(cli, "server.py").stderr
