"""A provider: a way to call a model, and the defaults that suit it.

A provider only carries a conversation to a server and brings back the reply, in the shape of Chat
Completions. Reading it, trying again, the cap and the clock are the runner's, and the same for all.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from poisson_tasks.bundle import Tool
    from poisson_tasks.models.conversation import Conversation

#: Makes one model call, and returns a Chat Completions response as plain data or raises a `Fault`.
Client = Callable[["Conversation"], Awaitable[Any]]


@dataclass(frozen=True)
class Target:
    """The model to call: the settings, with the provider's defaults filled in."""

    model: str
    base_url: str | None = None
    #: Those of temperature, top_p, reasoning_effort and max_tokens that are set.
    decoding: dict[str, Any] = field(default_factory=dict)
    #: "" is no key; None leaves finding one to the provider.
    key_variable: str | None = ""
    key: str = field(default="", repr=False)
    #: The most tools that a task of the run offers, once the plan knows it.
    most_tools: int = 0
    #: Where the user set no max_tokens, the most that `Conversation.max_tokens` may rise to.
    reply_ceiling: int | None = None
    #: The service tier to ask for, if any.
    service_tier: str | None = None
    #: Under a cap in dollars, the most that a router may let a million prompt and reply tokens cost.
    highest_price: tuple[float, float] | None = None

    def limited(self, max_tokens: int | None) -> Target:
        """The target with one call's limit on the reply, as `Conversation.max_tokens` gives it."""
        return replace(self, decoding=self.decoding | {"max_tokens": max_tokens}) if max_tokens else self


class Billing(NamedTuple):
    """How a provider charges for one model, beyond a price for each token."""

    #: Whether each call asks for its prompt to be cached, at a premium on what is written.
    caches: bool = False
    #: Whether it sends `Target.service_tier`.
    has_tiers: bool = False
    #: Whether it routes calls among hosts with prices of their own, and sends `Target.highest_price`.
    routes: bool = False


class Provider(ABC):
    """Subclass this, set the attributes, and write `connect`."""

    #: What `--provider` takes.
    name: str
    #: What `init` calls it when it asks.
    title: str = ""
    #: Where `init` lists it; lower is earlier.
    rank: int = 50
    #: A cheap, current model to offer, if there is one that every user has.
    model: str | None = None
    base_url: str | None = None
    #: Whether a run is refused without a base URL.
    needs_base_url: bool = False
    #: The variable that holds the key, "" if it takes none unless told, or None if it finds its own.
    key_variable: str | None = ""
    concurrency: int = 8
    call_seconds: float = 300
    episode_seconds: float = 1800
    #: Whether a script plays instead of a model, so that nothing is spent or measured.
    scripted: bool = False
    #: Whether the server sends an empty reply in place of a call that it cannot parse.
    drops_bad_calls: bool = False

    @abstractmethod
    def connect(self, target: Target) -> AbstractAsyncContextManager[Client]:
        """Open whatever calls share. Import heavy libraries here, not at the top of the module."""

    def endpoint(self, url: str) -> str:
        """The base URL that a user means by `url`."""
        return url

    def decoding(self, target: Target) -> dict[str, Any]:
        """The decoding settings as they will be sent. Raise a `Refusal` rather than drop one."""
        return target.decoding

    def notes(self, target: Target, tools: Sequence[Tool]) -> list[str]:
        """Sentences for the plan, such as on what the server cannot be shown of the run's `tools`."""
        return []

    def billing(self, target: Target) -> Billing:
        """What the estimate and the cap must allow for."""
        return Billing()

    def listed_as(self, model: str) -> list[str]:
        """The names that litellm's table of prices may know `model` by."""
        return []

    async def models(self, target: Target) -> list[str] | None:
        """The endpoint's models, asked for free; None if it does not say. May raise a `Fault`."""
        return None
