"""Chat Completions, spoken directly over aiohttp: OpenAI, OpenRouter, Ollama, vLLM and the like."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from msgspec import Raw

from poisson_plugins.providers.needs import (
    RESPONSES,
    Needs,
    at_openai,
    learning,
    needs_of,
    needs_responses,
    notes_for,
    on_openrouter,
    openrouter_names,
    subset_for,
)
from poisson_plugins.providers.schemas import Subset, shown
from poisson_tasks import hookimpl, runs
from poisson_tasks.bundle import Tool
from poisson_tasks.jsontext import encode
from poisson_tasks.runs import Billing, Client, Provider, Target

if TYPE_CHECKING:
    from poisson_tasks.runs import Conversation


class _FittedTools:
    """The tools of each conversation under way, fitted to the server once and not for every call."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[Conversation, tuple[Subset, bytes]] = WeakKeyDictionary()

    def json(self, conversation: "Conversation", subset: Subset) -> bytes:
        known = self._known.get(conversation)
        # A refusal may have shown since that the server takes another subset.
        if known is None or known[0] != subset:
            tools = shown(conversation.tools, subset, conversation.tools_json)
            encoded = conversation.tools_json if tools is conversation.tools else encode(tools)
            known = self._known[conversation] = subset, encoded
        return known[1]


class Chat(Provider):
    """Any server that speaks Chat Completions. The subclasses know more of theirs."""

    name = "openai-compatible"
    title = "Another endpoint that speaks Chat Completions"
    rank = 60
    needs_base_url = True
    # It may well be a slow machine under a desk.
    call_seconds = 900.0
    episode_seconds = 7200.0
    #: Nothing tells llama.cpp, or a program built on it, from any other server.
    subset: Subset = "grammar"

    def needs(self, target: Target) -> Needs:
        """What the server is known to need before it is called."""
        return needs_of(target, self.subset)

    def billing(self, target: Target) -> Billing:
        return self.needs(target).billing(has_tiers=True)

    def notes(self, target: Target, tools: Sequence[Tool]) -> list[str]:
        return notes_for(target, self.needs(target), tools)

    def decoding(self, target: Target) -> dict[str, Any]:
        if self.needs(target).responses:
            from poisson_plugins.providers.litellm_bridge import translated

            return translated(_responses_route(target), target)
        renamed = {"max_tokens": "max_completion_tokens"} if self.is_openai(target) else {}
        return {renamed.get(name, name): value for name, value in target.decoding.items()}

    def is_openai(self, target: Target) -> bool:
        """Whether the model is OpenAI's."""
        return at_openai(target)

    @asynccontextmanager
    async def connect(self, target: Target) -> AsyncIterator[Client]:
        url, headers = f"{target.base_url}/chat/completions", _headers(target)
        fitted = _FittedTools()

        @cache
        def fields_for(max_tokens: int | None, needs: Needs) -> tuple[dict[str, Any], bytes]:
            fields = (
                {"model": target.model} | self.decoding(target.limited(max_tokens)) | needs.fields(target)
            )
            return fields, encode(fields)

        async def send(conversation: "Conversation", needs: Needs) -> Any:
            if needs.responses:
                from poisson_plugins.providers.litellm_bridge import ask

                return await ask(wire, _responses_route(target), target, needs, conversation)
            fields, encoded = fields_for(conversation.max_tokens, needs)
            tools, messages = fitted.json(conversation, needs.subset), needs.messages(conversation.messages)
            if messages is conversation.messages:
                return await wire.send(url, headers, conversation.request(encoded, tools))
            return await wire.send(url, headers, encode(fields | {"tools": Raw(tools), "messages": messages}))

        async with runs.open_wire() as wire:
            yield learning(send, self.needs(target))

    async def models(self, target: Target) -> list[str] | None:
        return await runs.list_models(f"{target.base_url}/models", _headers(target), "data", "id")


class SelfHosted(Chat):
    """A server whose address people often give without the /v1."""

    def endpoint(self, url: str) -> str:
        return url if url.count("/") > 2 else f"{url}/v1"

    def billing(self, target: Target) -> Billing:
        return Billing()


class Ollama(SelfHosted):
    name = "ollama"
    title = "Ollama, on this machine"
    rank = 40
    base_url = "http://localhost:11434/v1"
    # It serves one call at a time unless told otherwise, and taking turns would empty its prompt cache.
    concurrency = 1
    drops_bad_calls = True
    subset = "basic"

    async def models(self, target: Target) -> list[str] | None:
        names = await super().models(target)
        return names and [name.removesuffix(":latest") for name in names]


class Vllm(SelfHosted):
    name = "vllm"
    title = "vLLM"
    rank = 45
    base_url = "http://localhost:8000/v1"
    concurrency = 32
    subset = "all"


class OpenAI(Chat):
    """Models that take tools only through the Responses API go by way of litellm."""

    name = "openai"
    title = "OpenAI"
    rank = 10
    model = "gpt-6-luna"
    base_url = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    call_seconds = Provider.call_seconds
    episode_seconds = Provider.episode_seconds

    def listed_as(self, model: str) -> list[str]:
        return [model.removeprefix(RESPONSES)]

    def needs(self, target: Target) -> Needs:
        return needs_of(target)._replace(subset="openai", responses=needs_responses(target))

    def is_openai(self, target: Target) -> bool:
        return True


class OpenRouter(Chat):
    name = "openrouter"
    title = "OpenRouter"
    rank = 35
    base_url = "https://openrouter.ai/api/v1"
    key_variable = "OPENROUTER_API_KEY"
    call_seconds = Provider.call_seconds
    episode_seconds = Provider.episode_seconds

    def listed_as(self, model: str) -> list[str]:
        return openrouter_names(model)

    def needs(self, target: Target) -> Needs:
        return on_openrouter(target.model, subset_for(target.model))


def _responses_route(target: Target) -> str:
    return f"openai/{RESPONSES}{target.model.removeprefix(RESPONSES)}"


def _headers(target: Target) -> dict[str, str]:
    bearer = {"Authorization": f"Bearer {target.key}"} if target.key else {}
    return {"Content-Type": "application/json"} | bearer


@hookimpl
def poisson_providers() -> list[Provider]:
    return [OpenAI(), OpenRouter(), Ollama(), Vllm(), Chat()]
