"""The server: a WebSocket for each session, and the pages that OpenEnv's tools read."""

import asyncio
import resource
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Final

from aiohttp import WSCloseCode, WSMsgType, web

from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import dumps
from poisson_tasks.openenv.dealer import Dealer
from poisson_tasks.openenv.session import SCHEMAS, Data, Session, error

LOOPBACK: Final = "127.0.0.1"
MOST_SESSIONS: Final = 2000
#: Long enough for a trainer to take an optimiser's step between two turns.
IDLE_SECONDS: Final = 1800.0
_SPARE_FILES: Final = 256
_METADATA: Final = {"name": "poisson-tasks", "description": "Tool-calling tasks, scored exactly by replay."}


@asynccontextmanager
async def serve_openenv(
    dealer: Dealer,
    host: str = LOOPBACK,
    port: int = 0,
    *,
    max_model_calls: int | None = None,
    most_sessions: int = MOST_SESSIONS,
    idle_seconds: float = IDLE_SECONDS,
) -> AsyncIterator[str]:
    """Serve the dealer's tasks while the block runs, and give the base URL. Port 0 is any free one.

    A session ends with its connection, or once it has sent nothing for `idle_seconds`.
    """
    sockets: set[web.WebSocketResponse] = set()

    async def connect(request: web.Request) -> web.StreamResponse:
        # Any page in a browser may open a WebSocket to loopback, and only a browser says where it is from.
        if "Origin" in request.headers:
            raise web.HTTPForbidden(text="this server takes no connection from a web page")
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        with suppress(ConnectionError):
            if len(sockets) >= most_sessions:
                full = f"all {most_sessions:,} sessions are in use; close one"
                await socket.send_str(dumps(error("CAPACITY_REACHED", full)))
                return socket
            sockets.add(socket)
            try:
                await _converse(socket, Session(dealer, max_model_calls), idle_seconds)
            finally:
                sockets.discard(socket)
        return socket

    async def close_all(app: web.Application) -> None:
        await asyncio.gather(*(socket.close(code=WSCloseCode.GOING_AWAY) for socket in list(sockets)))

    app = web.Application()
    app.on_shutdown.append(close_all)
    pages: dict[str, Data] = {"/health": {"status": "healthy"}, "/schema": SCHEMAS, "/metadata": _METADATA}
    app.add_routes([web.get("/ws", connect), *(web.get(path, _page(data)) for path, data in pages.items())])
    _allow_open_files(most_sessions + _SPARE_FILES)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port, backlog=most_sessions).start()
        except OSError as fault:
            raise Refusal(f"cannot listen on {host}:{port} ({fault.strerror}); choose another") from None
        yield f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


async def _converse(socket: web.WebSocketResponse, session: Session, idle_seconds: float) -> None:
    while True:
        try:
            # The socket's own timeout would start again at each ping, which an abandoned client still sends.
            async with asyncio.timeout(idle_seconds):
                message = await socket.receive()
        except TimeoutError:
            idle = f"the session was freed after {idle_seconds:g} s without a message; connect again"
            return await socket.send_str(dumps(error("SESSION_ERROR", idle)))
        is_data = message.type in (WSMsgType.TEXT, WSMsgType.BINARY)
        if not is_data or (answer := session.answer(message.data)) is None:
            return None
        await socket.send_str(dumps(answer))


def _page(data: Data) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def page(request: web.Request) -> web.Response:
        return web.json_response(data)

    return page


def _allow_open_files(wanted: int) -> None:
    """Each session is an open file, and a process often starts with leave for 256 or 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
