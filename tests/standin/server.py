"""The server."""

import asyncio
import inspect
import threading
from dataclasses import replace

import msgspec
from aiohttp import web

from tests.standin.dialects import DIALECTS
from tests.standin.exchange import Raw, error
from tests.standin.solving import Policy

_KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key")


class StandIn:
    """Serves in a thread for as long as its `with` block lasts.

    `script(request)`, which may be async, returns a `Reply`, a `Raw` response, or None for the usual reply.
    `tasks` are bundles. With a `key`, any other is refused. `requests` are kept unless `record` is false.
    `tokens` is the usage reported so far, and `most_at_once` the most calls that were in hand together.
    A `biller` from `billing` gives each reply the usage that its provider would, and keeps the bill.
    """

    def __init__(
        self,
        script=None,
        *,
        tasks=(),
        delay=0,
        key=None,
        models=("stand-in",),
        record=True,
        port=0,
        tls=None,
        biller=None,
    ):
        self.biller = biller
        self.script, self.delay, self.key, self.models = script, delay, key, models
        self.requests = []
        self.calls = self.tokens = self.most_at_once = self.at_once = 0
        self._policy, self._record, self._port, self._tls = Policy(tasks or ()), record, port, tls

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *exception):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        server = web.Server(self._handle, access_log=None, handler_cancellation=True)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port, backlog=2048, ssl_context=self._tls).start()
        self.origin = f"http{'s' if self._tls else ''}://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.origin}/v1"

    async def _handle(self, http):
        self.at_once += 1
        self.most_at_once = max(self.most_at_once, self.at_once)
        try:
            raw = await self._respond(http)
        finally:
            self.at_once -= 1
        if raw.hang_up:
            http.transport.close()
        headers = {"Content-Type": "application/json"} | raw.headers
        return web.Response(body=raw.encoded(), status=raw.status, headers=headers)

    async def _respond(self, http):
        given = " ".join(http.headers.get(name, "") for name in _KEY_HEADERS).split()
        if self.key and self.key not in given:
            return error(401, f"Incorrect API key provided: {given[-1] if given else 'none'}")
        if http.method == "GET" and http.path.endswith("/models"):
            listed = [{"id": name, "name": f"models/{name}"} for name in self.models]
            return Raw({"data": listed, "models": listed})
        dialect = next((pair for ending, pair in DIALECTS.items() if http.path.endswith(ending)), None)
        if dialect is None:
            return error(404, "no such path")
        body = await http.content.read()
        try:
            request = dialect[0](msgspec.json.decode(body))
        except (ValueError, LookupError, TypeError) as fault:
            return error(400, f"invalid request: {fault!r}")
        self.calls += 1
        request.number, request.size, request.headers = self.calls, len(body), http.headers
        request.path, request.reply = http.path, self._policy.reply(request)
        if self._record:
            self.requests.append(request)
        reply = self.script and self.script(request)
        reply = (await reply if inspect.isawaitable(reply) else reply) or request.reply
        if not isinstance(reply, Raw):
            if reply.usage is None:
                reply = replace(reply, usage=(request.size // 4, 20))
            self.tokens += sum(reply.usage)
            reply = Raw(dialect[1](request, reply))
            if self.biller:
                return await self.biller.bill(request, reply, self.delay)
        if self.delay:
            await asyncio.sleep(self.delay)
        return reply
