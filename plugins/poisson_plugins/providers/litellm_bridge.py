"""Calling litellm, which takes seconds to import, with nothing left to its defaults."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from poisson_tasks import Refusal
from poisson_tasks.jsontext import dumps
from poisson_tasks.runs import (
    Client,
    Conversation,
    Fault,
    Target,
    Wire,
    fault_of,
    is_exposed,
    open_wire,
    scrubber,
)
from poisson_tasks.text import brief

# Otherwise it fetches tables from the network and loads a .env file as it is imported.
os.environ.update(LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION")
os.environ.setdefault("LITELLM_LOG", "CRITICAL")

import httpx
import litellm
from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler

litellm.suppress_debug_info = True

# Without a key of ours, litellm would send whichever it finds in the environment.
_NO_KEY = "none"
_OWN_HEADERS = ("host", "content-length", "accept-encoding", "connection")
_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")


@dataclass
class _Call:
    """One call's way out, and the fault that it met there, which litellm would disguise."""

    wire: Wire
    keyless: bool
    fault: Exception | None = None
    sent: bool = False


_call: ContextVar[_Call] = ContextVar("call")


class _Transport(httpx.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        call = _call.get()
        # A second request is litellm trying again by itself, outside the cap.
        if call.sent:
            raise call.fault or Fault("server", "litellm could not use the response", billed=True)
        call.sent = True
        left_out = _OWN_HEADERS + _KEY_HEADERS * call.keyless
        headers = {name: value for name, value in request.headers.items() if name not in left_out}
        # The key may be one that litellm found, and that the runner has never seen.
        key = next(filter(None, map(headers.get, _KEY_HEADERS)), "").removeprefix("Bearer ")
        scrub = scrubber(key)
        try:
            if key and is_exposed(str(request.url)):
                raise Fault("fatal", f"a key would cross plain HTTP to {request.url.host}", "use https")
            response = _vetted(await call.wire.send(str(request.url), headers, await request.aread()))
        except (Fault, Refusal) as fault:
            if isinstance(fault, Fault):
                fault.said = scrub(fault.said)
            call.fault = fault
            raise
        return httpx.Response(200, text=scrub(dumps(response)), headers={"content-type": "application/json"})


def _vetted(response: Any) -> Any:
    """`response`, unless it is a fault that litellm would pass off as an empty reply."""
    if not isinstance(response, dict) or response.get("error"):
        raise fault_of(200, dumps(response))
    if (candidates := response.get("candidates")) == []:
        raise Fault("server", "the response holds no reply", billed=True)
    if "MALFORMED_FUNCTION_CALL" in [candidate.get("finishReason") for candidate in candidates or ()]:
        raise Fault("unparsed", dumps(candidates), billed=True)
    if response.get("type") == "message" and not response.get("usage"):
        # litellm cannot read Anthropic's reply without it, and 0 is read as "not given".
        response["usage"] = {"input_tokens": 0, "output_tokens": 0}
    return response


def translated(route: str, target: Target) -> dict[str, Any]:
    """The decoding settings in the provider's own terms. One that litellm would drop is refused."""
    try:
        model, provider, *_ = litellm.get_llm_provider(route, api_base=target.base_url)
    except Exception:
        raise Refusal(f"litellm cannot route {route!r}; write the model as provider/model") from None

    def translate(settings: dict[str, Any]) -> dict[str, Any]:
        bare = model.removeprefix("responses/")
        sent = litellm.get_optional_params(bare, custom_llm_provider=provider, drop_params=False, **settings)
        return {name: value for name, value in sent.items() if value not in (None, {}, False) or value == 0}

    try:
        sent = translate(target.decoding)
        for name in target.decoding:
            if translate({other: value for other, value in target.decoding.items() if other != name}) == sent:
                raise ValueError(f"{name} would not be sent")
        if sent.get("thinking", {}).get("budget_tokens", 0) >= target.decoding["max_tokens"]:
            raise ValueError(f"max_tokens must be above the {sent['thinking']['budget_tokens']} it may think")
    except Exception as error:
        said = brief(str(error).split(" To drop")[0].rpartition("Error: ")[2], 200).rstrip(".")
        raise Refusal(f"{target.model} does not take these settings ({said}); change [decoding]") from None
    return {name: value for name, value in sent.items() if name != "stream"}


@asynccontextmanager
async def connect(route: str, target: Target) -> AsyncIterator[Client]:
    """A client for the model that litellm knows as `route`."""
    keyless = not target.key and target.key_variable is not None
    options = target.decoding | {"base_url": target.base_url, "max_retries": 0, "drop_params": False}
    options |= {"api_key": _NO_KEY if keyless else target.key or None}
    # Most routes take a handler. Those on OpenAI's SDK refuse one, and use `aclient_session` instead.
    handlers = [AsyncHTTPHandler(transport=_Transport()), None]

    async def reply(conversation: Conversation) -> Any:
        for handler in tuple(handlers):
            _call.set(call := _Call(wire, keyless))
            messages, tools = deepcopy((conversation.messages, conversation.tools))
            try:
                response = await litellm.acompletion(route, messages, tools=tools, client=handler, **options)
            except Exception as error:
                if call.sent or handler is None:
                    raise call.fault or _fault(error, call) from None
            else:
                handlers[:] = [handler] if call.sent else handlers
                return response.model_dump(exclude_none=True, warnings=False)
        raise Fault("server", "litellm sent nothing")

    session, litellm.aclient_session = litellm.aclient_session, httpx.AsyncClient(transport=_Transport())
    try:
        async with open_wire() as wire:
            yield reply
    finally:
        litellm.aclient_session = session
        litellm.in_memory_llm_clients_cache.flush_cache()


def _fault(error: Exception, call: _Call) -> Fault:
    if call.sent:
        return Fault("server", f"litellm could not read the response: {error}", billed=True)
    status = getattr(error, "status_code", None)
    return fault_of(status if isinstance(status, int) else 500, str(error))
