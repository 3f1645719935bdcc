"""What one server needs of a request, beyond what Chat Completions asks.

That is told from its address and the model's name where it can be. A gateway or a deployment's name may
hide both, so it is also learnt from what the server says when it refuses a request, which costs nothing.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar
from urllib.parse import urlsplit

from poisson_plugins.providers.schemas import Subset, notes_on
from poisson_tasks import runs
from poisson_tasks.bundle import Tool
from poisson_tasks.runs import Billing, Target

Request = TypeVar("Request")
Messages = list[dict[str, Any]]

#: Before a model's name, it asks for the Responses API.
RESPONSES = "responses/"
MOST_CHAT_TOOLS = 128

_OPENAI_HOSTS = ("api.openai.com", "openai.azure.com", "cognitiveservices.azure.com")
#: Azure's Foundry serves other makers' models too.
_FOUNDRY_HOST = "services.ai.azure.com"
_GPT = re.compile(r"(?:ft:)?gpt-(\d)(?:\.(\d+))?(?!\d)")
_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
#: The least that DeepSeek takes as a thought.
_NO_THOUGHT = " "
#: What a refusal says, and the need that it shows.
_LESSONS: dict[str, dict[str, Any]] = {
    r"use /v1/responses|only supported in v1/responses|'tools': array too long": {"responses": True},
    r"reasoning_content\W.{0,40}(passed back|is missing)|missing\W+reasoning_content": {
        "thoughts": "required"
    },
    r"reasoning_content\W.{0,40}(unsupported|not permitted)": {"thoughts": "refused"},
    r"pattern must start with|failed to parse grammar": {"subset": "grammar"},
    r"is not a 'regex'": {"subset": "openai"},
    r"cache_control": {"caches": False},
}


class Needs(NamedTuple):
    """How requests to one server have to be made."""

    subset: Subset = "all"
    #: Whether tools go by the Responses API.
    responses: bool = False
    #: What it makes of `reasoning_content` on the assistant's earlier messages.
    thoughts: Literal["optional", "required", "refused"] = "optional"
    #: Whether it caches a prompt only when asked to, as Claude does.
    caches: bool = False
    #: Whether it is OpenRouter, which picks a host for each call.
    routes: bool = False

    def billing(self, has_tiers: bool) -> Billing:
        """How a server with these needs charges."""
        return Billing(self.caches, has_tiers, self.routes)

    def fields(self, target: Target) -> dict[str, Any]:
        """The fields of a request that bear on its cost, and not on its reply."""
        fields: dict[str, Any] = dict(_CACHE_MARK) if self.caches else {}
        if target.service_tier:
            fields["service_tier"] = target.service_tier
        if target.highest_price:
            prompt, completion = target.highest_price
            fields["provider"] = {"max_price": {"prompt": prompt, "completion": completion}}
        return fields

    def messages(self, messages: Messages) -> Messages:
        """`messages` as the server takes them: the same list, if it takes any."""
        if self.caches and messages[0]["role"] == "system" and messages[0]["content"]:
            # The request's own mark caches the conversation. This one lets other tasks share the tools.
            marked = {"type": "text", "text": messages[0]["content"]} | _CACHE_MARK
            messages = [{"role": "system", "content": [marked]}, *messages[1:]]
        if self.thoughts == "optional":
            return messages
        return [self._mended(said) if said["role"] == "assistant" else said for said in messages]

    def _mended(self, message: dict[str, Any]) -> dict[str, Any]:
        if self.thoughts == "required":
            return message | {"reasoning_content": message.get("reasoning_content") or _NO_THOUGHT}
        return {field: value for field, value in message.items() if field != "reasoning_content"}

    def after(self, refusal: str) -> "Needs":
        """These needs, with whatever `refusal` shows."""
        for says, lesson in _LESSONS.items():
            if re.search(says, refusal, re.IGNORECASE):
                return self._replace(**lesson)
        return self


def needs_of(target: Target, subset: Subset = "all") -> Needs:
    """The needs that the address of `target` shows. Any other server is taken to take `subset`."""
    if at_openai(target):
        return Needs("openai", needs_responses(target))
    if _is_at(target, "api.deepseek.com"):
        return Needs(thoughts="required")
    return on_openrouter(target.model, subset) if _is_at(target, "openrouter.ai") else Needs(subset)


def on_openrouter(model: str, subset: Subset) -> Needs:
    """What OpenRouter needs for `model`."""
    return Needs(subset, caches="claude" in model, routes=True)


def billing_on(route: str) -> Billing:
    """How litellm's `route` charges, told without the seconds that importing litellm takes."""
    provider, _, model = route.partition("/")
    if provider == "openrouter":
        return on_openrouter(model, "all").billing(has_tiers=True)
    return Billing(
        caches=provider == "anthropic" or route.startswith("claude"),
        has_tiers=provider in ("openai", "azure") or route.startswith("gpt-"),
    )


def openrouter_names(model: str) -> list[str]:
    """The table's names for a model of OpenRouter's, which passes on the prices of these three makers."""
    maker, _, bare = model.partition("/")
    at_maker = {"anthropic": bare.replace(".", "-"), "openai": bare, "google": f"gemini/{bare}"}
    return [f"openrouter/{model}", *([at_maker[maker]] if maker in at_maker else [])]


def subset_for(model: str) -> Subset:
    """What a model takes of a schema, told from its name alone."""
    return "anthropic" if "claude" in model else "gemini" if "gemini" in model else "all"


def at_openai(target: Target) -> bool:
    """Whether `target` is one of OpenAI's models, at OpenAI or at Azure."""
    foundry = _is_at(target, _FOUNDRY_HOST) and _GPT.match(target.model.removeprefix(RESPONSES))
    return bool(foundry) or _is_at(target, *_OPENAI_HOSTS)


def needs_responses(target: Target) -> bool:
    """Whether Chat Completions would refuse this model of OpenAI's its tools.

    From GPT-5.4 it refuses tools with reasoning, which from 5.6 is on by default.
    """
    entry = runs.listing([target.model])
    if target.model.startswith(RESPONSES) or entry.get("mode") == "responses":
        return True
    if target.most_tools > MOST_CHAT_TOOLS:
        return True
    named = _GPT.match(target.model)
    version = (int(named[1]), int(named[2] or 0)) if named else (0, 0)
    if effort := target.decoding.get("reasoning_effort"):
        return version >= (5, 4) and effort != "none"
    # Another endpoint under OpenAI's name may have no Responses API.
    return version >= (5, 6) and at_openai(target) and entry.get("default_reasoning_effort") != "none"


def notes_for(target: Target, needs: Needs, tools: Sequence[Tool]) -> list[str]:
    """What a user should know of how `tools` will be sent."""
    notes = notes_on(tools, needs.subset)
    if needs.responses and target.most_tools > MOST_CHAT_TOOLS:
        why = f"a task offers {target.most_tools} tools and Chat Completions takes {MOST_CHAT_TOOLS}"
        notes.append(f"{why}, so every arm goes by the Responses API")
    return notes


def learning(
    send: Callable[[Request, Needs], Awaitable[Any]], needs: Needs
) -> Callable[[Request], Awaitable[Any]]:
    """`send`, made again at once where a refusal shows a need. Later requests then meet it too."""

    async def sent(request: Request) -> Any:
        nonlocal needs
        tried = []
        while True:
            tried.append(needs)
            try:
                return await send(request, needs)
            except runs.Fault as fault:
                if fault.kind != "rejected" or (needs := needs.after(fault.said)) in tried:
                    raise

    return sent


def _is_at(target: Target, *domains: str) -> bool:
    host = urlsplit(target.base_url or "").hostname or ""
    return any(f".{host}".endswith(f".{domain}") for domain in domains)
