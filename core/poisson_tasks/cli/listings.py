"""The options of `init` that take tools from a server or from Python, and save them as a tool file."""

import os
import re
from pathlib import Path
from typing import Any

import click

from poisson_tasks.cli.session import Session
from poisson_tasks.cli.verb import options
from poisson_tasks.errors import Refusal

#: The options that say where a user's tools are.
TOOL_OPTIONS = ("own_file", "own_python", "mcp_command", "mcp_url")
_MCP_LISTING, _PYTHON_LISTING = "mcp-tools.json", "python-tools.json"
_SECONDS = 60

listing_options = options(
    click.option("--own-python", metavar="MODULE:NAME", help="Read the tools of this agent or list."),
    click.option(
        "--agent-context", metavar="MODULE:NAME", help="Its context or deps, if listing needs them."
    ),
    click.option("--mcp-command", metavar="COMMAND", help="Start this MCP server once, to list its tools."),
    click.option("--mcp-url", metavar="URL", help="List the tools of this Streamable HTTP server."),
    click.option("--mcp-token-env", metavar="VARIABLE", help="The variable that holds its bearer token."),
)


def check_listing_options(given: dict[str, Any]) -> None:
    """Refuse options that do not go together."""
    if len(chosen := [name for name in TOOL_OPTIONS if given[name]]) > 1:
        raise click.UsageError("give either --{} or --{}".format(*chosen).replace("_", "-"))
    for option, needed in (("mcp_token_env", "mcp_url"), ("agent_context", "own_python")):
        if given[option] and not given[needed]:
            raise click.UsageError(f"--{option} needs --{needed}".replace("_", "-"))


def listed_tools(session: Session, given: dict[str, Any], yes: bool, force: bool) -> dict[str, Path]:
    """Save the tools that the options point to, if any, and return the option that names that file."""
    if not (given["own_python"] or given["mcp_command"] or given["mcp_url"]):
        return {}
    from poisson_tasks import serving
    from poisson_tasks.own.loading import server_reader, write_listing

    path = session.config.parent / (_PYTHON_LISTING if given["own_python"] else _MCP_LISTING)
    if path.exists() and not force:
        raise Refusal(f"{path} exists; give it as --own-file, or add --force to list the tools again")
    format = given["own_format"] or "auto"
    if given["own_python"]:
        tools = serving.python_tools(given["own_python"], given["agent_context"])
    elif given["mcp_url"]:
        tools = server_reader(format).list_url(given["mcp_url"], _token(given["mcp_token_env"]), _SECONDS)
    else:
        question = f"Start `{given['mcp_command']}` to list its tools? None of them is called."
        if not yes and not (session.interactive and click.confirm(session.styled(question))):
            raise Refusal("the server was not started; add --yes to allow that, or give --own-file")
        tools = server_reader(format).list_server(given["mcp_command"], _SECONDS)
    write_listing(tools, path)
    return {"own_file": path}


def _token(variable: str | None) -> str:
    if variable is None:
        return ""
    if token := os.environ.get(variable, "").strip():
        return token
    # What does not look like a name may be the token itself, and is not repeated.
    if re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable):
        raise Refusal(f"{variable} is not set; run `export {variable}=...` with the server's token")
    raise Refusal("--mcp-token-env names no variable that is set; give the variable's name, not the token")
