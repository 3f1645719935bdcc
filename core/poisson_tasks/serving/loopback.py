"""Many episodes behind one port on loopback, each at an address that cannot be guessed."""

import asyncio
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from poisson_tasks.serving.episode import ServedEpisode
from poisson_tasks.serving.protocol import mcp_server

HOST = "127.0.0.1"
# A web page can reach loopback too, but only under its own Host or Origin.
_NO_BROWSERS = TransportSecuritySettings(allowed_hosts=[f"{HOST}:*", "localhost:*"])


class Loopback:
    """An MCP server over streamable HTTP. Get one from `listening`."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._episodes: dict[str, StreamableHTTPSessionManager] = {}

    @asynccontextmanager
    async def offer(self, episode: ServedEpisode) -> AsyncIterator[str]:
        """The address at which `episode` can be played until the block ends."""
        path = f"/{secrets.token_urlsafe(24)}/mcp"
        manager = StreamableHTTPSessionManager(
            mcp_server(episode), json_response=True, stateless=True, security_settings=_NO_BROWSERS
        )
        started, ended = asyncio.Event(), asyncio.Event()

        async def serve() -> None:
            async with manager.run():
                started.set()
                await ended.wait()

        # In a task of its own, since the manager would wrap the caller's errors in a group.
        serving = asyncio.create_task(serve())
        try:
            await started.wait()
            self._episodes[path] = manager
            yield f"http://{HOST}:{self._port}{path}"
        finally:
            self._episodes.pop(path, None)
            ended.set()
            await serving

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        manager = self._episodes.get(scope["path"].rstrip("/"))
        if manager is None:
            await Response(status_code=404)(scope, receive, send)
        elif scope["method"] != "POST":
            # The server never speaks first, so it offers no stream to listen on.
            await Response(status_code=405, headers={"Allow": "POST"})(scope, receive, send)
        else:
            await manager.handle_request(scope, receive, send)


class _Embedded(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Ctrl-C belongs to the program that this server is a part of."""
        yield


@asynccontextmanager
async def listening() -> AsyncIterator[Loopback]:
    """A server on a free loopback port, whose `offer(episode)` gives an episode its address."""
    with socket.create_server((HOST, 0)) as listener:
        # Or each answer's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        loopback = Loopback(listener.getsockname()[1])
        config = uvicorn.Config(
            loopback,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=1,
        )
        server = _Embedded(config)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield loopback
        finally:
            server.should_exit = True
            await serving
