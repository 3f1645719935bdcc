"""Calling litellm, which takes seconds to import, with nothing left to its defaults.

litellm's routes differ in which HTTP client they accept, and its Responses route accepts none. All end in
`httpx.AsyncClient.send`, so that is where our own calls, and no others, are turned onto the runner's wire.
"""

import os
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from poisson_tasks import Refusal, runs
from poisson_tasks.jsontext import dumps
from poisson_tasks.runs import Client, Conversation, Fault, Target, Wire
from poisson_tasks.text import brief

# Otherwise it fetches tables from the network and loads a .env file as it is imported.
os.environ.update(LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION")
os.environ.setdefault("LITELLM_LOG", "CRITICAL")
warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier")

import httpx  # noqa: E402
import litellm  # noqa: E402

litellm.suppress_debug_info = True

# Given no key, litellm would send whichever it finds in the environment.
_NO_KEY = "none"
_OWN_HEADERS = ("host", "content-length", "accept-encoding", "connection")
_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")


@dataclass
class _Call:
    """One call's way out, and the fault that it met there, which litellm would disguise."""

    wire: Wire | None
    keyless: bool
    fault: Exception | None = None
    sent: bool = False


_call: ContextVar[_Call | None] = ContextVar("call", default=None)
_httpx_send = httpx.AsyncClient.send


async def _send(self: httpx.AsyncClient, request: httpx.Request, **options: Any) -> httpx.Response:
    if (call := _call.get()) is None or call.wire is None:
        return await _httpx_send(self, request, **options)
    if call.fault:
        raise call.fault  # litellm is trying again by itself, outside the cap.
    left_out = _OWN_HEADERS + _KEY_HEADERS * call.keyless
    headers = {name: value for name, value in request.headers.items() if name not in left_out}
    # The key may be one that litellm found, and that the runner has never seen.
    key = next(filter(None, map(headers.get, _KEY_HEADERS)), "").removeprefix("Bearer ")
    scrub, call.sent = runs.scrubber(key), True
    try:
        if key and runs.is_exposed(str(request.url)):
            raise Fault("fatal", f"a key would cross plain HTTP to {request.url.host}", "use https")
        response = _vetted(await call.wire.send(str(request.url), headers, await request.aread() or None))
    except (Fault, Refusal) as fault:
        if isinstance(fault, Fault):
            fault.said = scrub(fault.said)
        call.fault = fault
        raise
    kind = {"content-type": "application/json"}
    return httpx.Response(200, text=scrub(dumps(response)), headers=kind, request=request)


httpx.AsyncClient.send = _send  # type: ignore[method-assign]


def _vetted(response: Any) -> Any:
    """`response`, unless it is a fault that litellm would pass off as an empty reply."""
    if not isinstance(response, dict) or response.get("error"):
        raise runs.fault_of(200, dumps(response))
    if [] in (response.get("candidates"), response.get("choices")):
        raise Fault("server", "the response holds no reply", billed=True)
    if response.get("stop_reason") == "model_context_window_exceeded":
        raise Fault("overflow", "the reply was cut off by the model's context window", billed=True)
    # What follows are the model's own replies, which litellm would fail to read. Usage of 0 is "not given".
    for candidate in response.get("candidates", ()):
        if candidate.get("finishReason") in ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"):
            raise Fault("unparsed", dumps(candidate), billed=True)
        response.setdefault("usageMetadata", {})
        for part in candidate.get("content", {}).get("parts", ()):
            part.get("functionCall", {}).setdefault("args", {})
    if response.get("type") == "message":
        response.setdefault("usage", {"input_tokens": 0, "output_tokens": 0})
    kinds = {item.get("type") for item in response["output"]} if response.get("object") == "response" else ()
    if kinds == {"reasoning"} and response.get("status") == "completed":
        silence = [{"type": "output_text", "text": "", "annotations": []}]
        message = {"type": "message", "id": "", "role": "assistant", "status": "completed"}
        response["output"].append(message | {"content": silence})
    return response


def translated(route: str, target: Target) -> dict[str, Any]:
    """The decoding settings in the provider's own terms. One that litellm would drop is refused."""
    try:
        model, provider, *_ = litellm.get_llm_provider(route, api_base=target.base_url)
    except Exception:
        raise Refusal(f"litellm cannot route {route!r}; write the model as provider/model") from None

    def translate(without: str = "") -> dict[str, Any]:
        settings = {name: value for name, value in target.decoding.items() if name != without}
        bare = model.removeprefix("responses/")
        sent = litellm.get_optional_params(bare, custom_llm_provider=provider, drop_params=False, **settings)
        return {name: value for name, value in sent.items() if name != "stream" and value not in (None, {})}

    try:
        sent = translate()
        if dropped := [name for name in target.decoding if translate(without=name) == sent]:
            raise ValueError(f"{dropped[0]} would not be sent")
        if sent.get("thinking", {}).get("budget_tokens", 0) >= target.decoding["max_tokens"]:
            raise ValueError(f"max_tokens must be above the {sent['thinking']['budget_tokens']} it may think")
    except Exception as error:
        said = brief(str(error).split(" To drop")[0].rpartition("Error: ")[2], 200).rstrip(".")
        raise Refusal(f"{target.model} does not take these settings ({said}); change [decoding]") from None
    return sent


@asynccontextmanager
async def connect(route: str, target: Target) -> AsyncIterator[Client]:
    """A client for the model that litellm knows as `route`."""
    keyless = not target.key and target.key_variable is not None
    options = target.decoding | {"base_url": target.base_url, "max_retries": 0, "drop_params": False}
    options["api_key"] = _NO_KEY if keyless else target.key or None

    async def reply(conversation: Conversation) -> Any:
        _call.set(call := _Call(wire, keyless))
        # It rewrites schemas in place, and tasks share theirs.
        messages, tools = deepcopy((conversation.messages, conversation.tools))
        try:
            response = await litellm.acompletion(route, messages, tools=tools, **options)
            return response.model_dump(exclude_none=True, warnings=False)
        except Exception as error:
            unread = Fault("server", f"litellm cannot read the reply: {error}", billed=True)
            unsent = Fault("rejected", f"litellm sent nothing: {error}", "check the model's name and key")
            raise call.fault or (unread if call.sent else unsent) from None
        finally:
            call.wire = None

    async with runs.open_wire() as wire:
        yield reply
