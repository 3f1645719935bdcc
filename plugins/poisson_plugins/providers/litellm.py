"""Anthropic, Gemini and any other model that litellm routes.

litellm only translates. Its requests travel by the runner's own wire, so keys, redirects, proxies, errors
and retries are treated as on every other route.
"""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any

from poisson_plugins.providers.needs import billing_on, notes_for, openrouter_names
from poisson_tasks import hookimpl, runs
from poisson_tasks.bundle import Tool
from poisson_tasks.runs import Billing, Client, Provider, Target


class LiteLLM(Provider):
    """Unless told otherwise, litellm finds the endpoint and the key from the model's prefix."""

    name = "litellm"
    title = "Any other model that litellm routes, as in mistral/mistral-small-latest"
    rank = 70
    key_variable: str | None = None
    #: What litellm needs before the model's name.
    prefix = ""

    def listed_as(self, model: str) -> list[str]:
        names = [self._route(model)]
        route, _, bare = names[0].partition("/")
        if route == "openrouter":
            return openrouter_names(bare)
        return names + [bare] * (runs.listing([bare]).get("litellm_provider") == route)

    def billing(self, target: Target) -> Billing:
        return billing_on(self._route(target.model))

    def decoding(self, target: Target) -> dict[str, Any]:
        from poisson_plugins.providers.litellm_bridge import translated

        return translated(self._route(target.model), target)

    def notes(self, target: Target, tools: Sequence[Tool]) -> list[str]:
        from poisson_plugins.providers.litellm_bridge import needs_on

        return notes_for(target, needs_on(self._route(target.model), target), tools)

    def connect(self, target: Target) -> AbstractAsyncContextManager[Client]:
        from poisson_plugins.providers.litellm_bridge import connect

        return connect(self._route(target.model), target)

    def _route(self, model: str) -> str:
        return self.prefix + model.removeprefix(self.prefix)


class Anthropic(LiteLLM):
    name = "anthropic"
    title = "Anthropic"
    rank = 20
    prefix = "anthropic/"
    model = "claude-haiku-5-5"
    base_url = "https://api.anthropic.com"
    key_variable = "ANTHROPIC_API_KEY"

    def endpoint(self, url: str) -> str:
        return url.removesuffix("/messages").removesuffix("/v1")

    async def models(self, target: Target) -> list[str] | None:
        url = f"{target.base_url}/v1/models?limit=1000"
        headers = {"x-api-key": target.key, "anthropic-version": "2023-06-01"}
        return await runs.list_models(url, headers, "data", "id")


class Gemini(LiteLLM):
    name = "gemini"
    title = "Google Gemini"
    rank = 30
    prefix = "gemini/"
    model = "gemini-3.5-flash-lite"
    base_url = "https://generativelanguage.googleapis.com/v1beta"
    key_variable = "GEMINI_API_KEY"

    async def models(self, target: Target) -> list[str] | None:
        url, headers = f"{target.base_url}/models?pageSize=1000", {"x-goog-api-key": target.key}
        names = await runs.list_models(url, headers, "models", "name")
        return names and [name.removeprefix("models/") for name in names]


@hookimpl
def poisson_providers() -> list[Provider]:
    return [Anthropic(), Gemini(), LiteLLM()]
