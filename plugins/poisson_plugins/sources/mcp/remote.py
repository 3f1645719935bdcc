"""Listing the tools of a Streamable HTTP server. No tool is called, and the token goes to one address."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

import httpx2
from mcp.client.streamable_http import streamable_http_client

from poisson_plugins.sources.mcp.server import as_page, collect
from poisson_tasks import Refusal, runs
from poisson_tasks.text import brief, printable


def list_tools(url: str, token: str, timeout: float) -> dict[str, Any]:
    """The tools at `url`, as one page. It has a cursor if it may lack some."""
    shown = _checked(url, token)
    tools: dict[bytes, Any] = {}
    refusals: list[httpx2.Response] = []
    try:
        cursor = runs.wait_for(_list(url, token, timeout, tools, refusals))
    except Exception as error:
        fault = runs.scrubber(token)(_fault(error, refusals, bool(token), timeout))
        raise Refusal(printable(f"the MCP server at {shown} {brief(fault, 300)}")) from None
    return as_page(tools, cursor, f"at {shown}")


def _checked(url: str, token: str) -> str:
    """`url` as messages show it, without the parts that may hold a secret."""
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable:
        raise Refusal("--mcp-url takes an http or https address, as in https://example.com/mcp")
    shown = _without_secrets(url)
    if not (token.isascii() and token.isprintable()):
        raise Refusal("the token holds a character that no token has; copy it again")
    if (token or parts.password) and runs.is_exposed(url):
        raise Refusal(f"the token would cross plain HTTP to {shown}; use https or a tunnel")
    return shown


def _without_secrets(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


async def _list(
    url: str, token: str, timeout: float, tools: dict[bytes, Any], refusals: list[httpx2.Response]
) -> str | None:
    async def note(response: httpx2.Response) -> None:
        # The SDK reports every such status in the same words.
        if response.request.method == "POST" and not response.is_success:
            refusals.append(response)

    headers = {"Authorization": f"Bearer {token}"} if token else {}
    # A proxy could not reach this machine's own server, and would see the token.
    is_direct = not runs.is_exposed(urlsplit(url)._replace(scheme="http").geturl())
    client = httpx2.AsyncClient(
        headers=headers, timeout=timeout, event_hooks={"response": [note]}, trust_env=not is_direct
    )
    async with client, asyncio.timeout(timeout):
        return await collect(streamable_http_client(url, http_client=client), timeout, tools)


def _fault(error: BaseException, refusals: list[httpx2.Response], has_token: bool, timeout: float) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError | httpx2.TimeoutException):
        return f"did not list its tools in {timeout:g} s; check that it speaks Streamable HTTP"
    if isinstance(error, httpx2.TransportError):
        return f"cannot be reached ({error}); check the address, and that the server is running"
    if not refusals:
        return f"did not list its tools: {error}; check that it speaks Streamable HTTP"
    response = refusals[-1]
    if response.is_redirect:
        target = _without_secrets(str(response.url.join(response.headers.get("location", ""))))
        return f"redirects to {target}; a token never follows a redirect, so give that address"
    if response.status_code in (401, 403):
        cure = "check the token" if has_token else "name the variable that holds a token with --mcp-token-env"
    else:
        cure = "check the path, which often ends in /mcp, and that it speaks Streamable HTTP"
    return f"answered HTTP {response.status_code}; {cure}"
