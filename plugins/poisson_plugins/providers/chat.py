"""Chat Completions, spoken directly over aiohttp: OpenAI, Ollama, vLLM and any compatible endpoint."""

import re
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from poisson_tasks import hookimpl, runs
from poisson_tasks.jsontext import encode
from poisson_tasks.runs import Client, Provider, Target


class Chat(Provider):
    name = "openai-compatible"
    title = "Another endpoint that speaks Chat Completions"
    rank = 60
    needs_base_url = True
    # It may well be a slow machine under a desk.
    call_seconds = 900.0
    episode_seconds = 7200.0

    def connect(self, target: Target) -> AbstractAsyncContextManager[Client]:
        return _connect(target, encode({"model": target.model} | self.decoding(target)))

    async def models(self, target: Target) -> list[str] | None:
        return await runs.list_models(f"{target.base_url}/models", _headers(target), "data", "id")


class SelfHosted(Chat):
    """A server whose address people often give without the /v1."""

    def endpoint(self, url: str) -> str:
        return url if url.count("/") > 2 else f"{url}/v1"


class Ollama(SelfHosted):
    name = "ollama"
    title = "Ollama, on this machine"
    rank = 40
    base_url = "http://localhost:11434/v1"
    # It serves one call at a time unless told otherwise, and taking turns would empty its prompt cache.
    concurrency = 1
    drops_bad_calls = True

    async def models(self, target: Target) -> list[str] | None:
        names = await super().models(target)
        return names and [name.removesuffix(":latest") for name in names]


class Vllm(SelfHosted):
    name = "vllm"
    title = "vLLM"
    rank = 45
    base_url = "http://localhost:8000/v1"
    concurrency = 32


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
        return [model.removeprefix("responses/")]

    def decoding(self, target: Target) -> dict[str, Any]:
        if self._needs_responses(target):
            return _responses().decoding(target)
        renamed = {"max_tokens": "max_completion_tokens"}
        return {renamed.get(name, name): value for name, value in target.decoding.items()}

    def connect(self, target: Target) -> AbstractAsyncContextManager[Client]:
        return _responses().connect(target) if self._needs_responses(target) else super().connect(target)

    def _needs_responses(self, target: Target) -> bool:
        """From GPT-5.4, Chat Completions refuses tools with reasoning, which from 5.6 is on by default."""
        entry = runs.listing(self.listed_as(target.model))
        if target.model.startswith("responses/") or entry.get("mode") == "responses":
            return True
        named = re.match(r"(?:ft:)?gpt-(\d)(?:\.(\d+))?(?!\d)", target.model)
        version = (int(named[1]), int(named[2] or 0)) if named else (0, 0)
        if effort := target.decoding.get("reasoning_effort"):
            return version >= (5, 4) and effort != "none"
        # Another endpoint under OpenAI's name may have no Responses API.
        at_openai = "api.openai.com" in str(target.base_url)
        return version >= (5, 6) and at_openai and entry.get("default_reasoning_effort") != "none"


def _responses() -> Provider:
    from poisson_plugins.providers.litellm import Responses

    return Responses()


def _headers(target: Target) -> dict[str, str]:
    bearer = {"Authorization": f"Bearer {target.key}"} if target.key else {}
    return {"Content-Type": "application/json"} | bearer


@asynccontextmanager
async def _connect(target: Target, fields: bytes) -> AsyncIterator[Client]:
    url, headers = f"{target.base_url}/chat/completions", _headers(target)
    async with runs.open_wire() as wire:
        yield lambda conversation: wire.send(url, headers, conversation.request(fields))


@hookimpl
def poisson_providers() -> list[Provider]:
    return [OpenAI(), Ollama(), Vllm(), Chat()]
