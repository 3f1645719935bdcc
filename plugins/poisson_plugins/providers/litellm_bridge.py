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
from dataclasses import dataclass, replace
from typing import Any

from poisson_plugins.providers.litellm_bodies import (
    is_plain_chat,
    vetted,
    with_its_charge,
    with_its_ending,
    with_our_tools,
)
from poisson_plugins.providers.needs import (
    MOST_CHAT_TOOLS,
    RESPONSES,
    Needs,
    billing_on,
    learning,
    needs_of,
    subset_for,
)
from poisson_plugins.providers.schemas import Subset, Tools, shown
from poisson_tasks import Refusal, runs
from poisson_tasks.jsontext import dumps, encode, loads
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
_WITH_RESPONSES = ("openai", "azure")
#: These sign their requests or have a format of their own, so litellm's translation of the tools stands.
_TRANSLATED: dict[str, Subset] = {
    **dict.fromkeys(("bedrock", "bedrock_mantle", "sagemaker", "sagemaker_chat"), "bedrock"),
    **dict.fromkeys(("gigachat", "oci", "sap", "watsonx"), "basic"),
}
_SUBSETS: dict[str, Subset] = {
    **_TRANSLATED,
    **dict.fromkeys(("openai", "azure", "github_copilot"), "openai"),
    **dict.fromkeys(("llamafile", "lm_studio"), "grammar"),
    "ollama_chat": "basic",
    "anthropic": "anthropic",
    "gemini": "gemini",
}


@dataclass
class _Call:
    """One call's way out, and the response or the fault that it met there, which litellm would disguise."""

    wire: Wire | None
    keyless: bool
    #: What to put in place of litellm's translation of the tools.
    tools: Tools | None
    #: What to add to the body. litellm drops some of these on some routes.
    fields: dict[str, Any]
    response: Any = None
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
        body = await request.aread()
        if call.tools and b'"tools"' in body:
            body = encode(with_our_tools(loads(body), call.tools) | call.fields)
        text = scrub(dumps(vetted(await call.wire.send(str(request.url), headers, body or None))))
    except (Fault, Refusal) as fault:
        if isinstance(fault, Fault):
            fault.said = scrub(fault.said)
        call.fault = fault
        raise
    call.response = loads(text)
    return httpx.Response(200, text=text, headers={"content-type": "application/json"}, request=request)


httpx.AsyncClient.send = _send  # type: ignore[method-assign]


def _provider_of(route: str, target: Target) -> tuple[str, str]:
    """litellm's name for the provider of `route`, and the model's name there."""
    try:
        model, provider, *_ = litellm.get_llm_provider(route, api_base=target.base_url)
    except Exception:
        raise Refusal(f"litellm cannot route {route!r}; write the model as provider/model") from None
    return provider, model


def needs_on(route: str, target: Target) -> Needs:
    """What the server behind `route` is known to need before it is called."""
    provider, model = _provider_of(route, target)
    needs = needs_of(replace(target, model=model), _SUBSETS.get(provider, subset_for(model)))
    billing = billing_on(route)
    needs = needs._replace(caches=billing.caches, routes=billing.routes)
    if provider in _WITH_RESPONSES and target.most_tools > MOST_CHAT_TOOLS:
        return needs._replace(responses=True)
    return needs._replace(thoughts="required") if provider == "deepseek" else needs


def _allowed(provider: str, model: str) -> dict[str, Any]:
    """A deployment may have any name, from which litellm would conclude that its model cannot reason."""
    unknown = provider in _WITH_RESPONSES and not runs.listing([model.removeprefix(RESPONSES)])
    return {"allowed_openai_params": ["reasoning_effort"]} if unknown else {}


def translated(route: str, target: Target) -> dict[str, Any]:
    """The decoding settings in the provider's own terms. One that litellm would drop is refused."""
    provider, model = _provider_of(route, target)

    def translate(without: str = "") -> dict[str, Any]:
        settings = {name: value for name, value in target.decoding.items() if name != without}
        bare = model.removeprefix(RESPONSES)
        settings |= _allowed(provider, model)
        sent = litellm.get_optional_params(bare, custom_llm_provider=provider, drop_params=False, **settings)
        return {name: value for name, value in sent.items() if name != "stream" and value not in (None, {})}

    try:
        sent = translate()
        if dropped := [name for name in target.decoding if translate(without=name) == sent]:
            raise ValueError(f"{dropped[0]} would not be sent")
        if (budget := _thinking_budget(sent)) >= (target.reply_ceiling or target.decoding["max_tokens"]):
            raise ValueError(f"max_tokens must be above the {budget} it may think")
    except Exception as error:
        said = brief(str(error).split(" To drop")[0].rpartition("Error: ")[2], 200).rstrip(".")
        raise Refusal(f"{target.model} does not take these settings ({said}); change [decoding]") from None
    return sent


def _thinking_budget(sent: dict[str, Any]) -> int:
    """The tokens that Claude or Gemini is allowed for thinking. They count against the reply's limit."""
    claude, gemini = sent.get("thinking", {}), sent.get("thinkingConfig", {})
    return int(claude.get("budget_tokens") or gemini.get("thinkingBudget") or 0)


@asynccontextmanager
async def connect(route: str, target: Target) -> AsyncIterator[Client]:
    """A client for the model that litellm knows as `route`."""
    async with runs.open_wire() as wire:
        yield learning(
            lambda conversation, needs: ask(wire, route, target, needs, conversation), needs_on(route, target)
        )


async def ask(wire: Wire, route: str, target: Target, needs: Needs, conversation: Conversation) -> Any:
    """Make one call, and return its response in the shape of Chat Completions."""
    provider, model = _provider_of(route, target)
    if needs.responses and provider in _WITH_RESPONSES:
        route = f"{provider}/{RESPONSES}{model.removeprefix(RESPONSES)}"
    keyless = not target.key and target.key_variable is not None
    decoding = target.limited(conversation.max_tokens).decoding
    options = decoding | {"base_url": target.base_url, "max_retries": 0, "drop_params": False}
    options |= {"api_key": _NO_KEY if keyless else target.key or None} | _allowed(provider, model)
    tools = shown(conversation.tools, needs.subset)
    _call.set(call := _Call(wire, keyless, None if provider in _TRANSLATED else tools, needs.fields(target)))
    # It rewrites schemas in place, and tasks share theirs.
    messages, tools = deepcopy((needs.messages(conversation.messages), tools))
    for tool in tools if provider == "gemini" else ():
        tool["function"]["parameters"] = {"type": "object"}  # Its translation of some would fail or explode.
    try:
        response = await litellm.acompletion(route, messages, tools=tools, **options)
    except Exception as error:
        if call.fault or not is_plain_chat(call.response):
            unread = Fault("server", f"litellm cannot read the reply: {error}", billed=True)
            unsent = Fault("rejected", f"litellm sent nothing: {error}", "check the model's name and key")
            raise call.fault or (unread if call.sent else unsent) from None
    finally:
        call.wire = None
    if is_plain_chat(call.response):
        return call.response
    sent = call.response or {}
    return with_its_charge(
        with_its_ending(response.model_dump(exclude_none=True, warnings=False), sent), sent
    )
