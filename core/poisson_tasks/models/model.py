"""The model of a run: its provider, its price and its limits, with every default filled in."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from poisson_tasks.errors import Refusal
from poisson_tasks.models.keys import scrubber, target_of
from poisson_tasks.models.prices import Price, listing, retirement
from poisson_tasks.models.provider import Provider, Target
from poisson_tasks.models.room import FIRST_ROOM, REPLY_CEILING
from poisson_tasks.models.tariff import FLEX, Tariff, tariff_of
from poisson_tasks.registry import Registry, installed

if TYPE_CHECKING:
    from poisson_tasks.settings.settings import Settings

#: OpenAI advises 15 minutes for a call on the flex tier, which is three times the usual limit.
_FLEX_PATIENCE = 3


@dataclass(frozen=True)
class Model:
    """A model that can be called. `retired` is a sentence, if the price table says so."""

    provider: Provider
    target: Target
    tariff: Tariff
    retired: str | None
    context_window: int | None
    concurrency: int
    call_seconds: float
    episode_seconds: float
    retries: int
    #: Takes the key out of a text.
    scrub: Callable[[str], str]

    @property
    def price(self) -> Price | None:
        """The price that calls are expected to have, if it is known."""
        return self.tariff.expected

    def __str__(self) -> str:
        return f"{self.target.model} ({self.provider.name})"


def model_of(settings: "Settings", registry: Registry | None = None) -> Model:
    """The model that `settings` name. Its key is read, but not checked."""
    if settings.model.provider is None:
        raise Refusal("no provider is chosen; give --provider to `init`, or set provider under [model]")
    provider = (registry or installed()).providers.need(settings.model.provider)
    target, limits = target_of(settings, provider), settings.limits
    entry = listing(provider.listed_as(target.model))
    if settings.decoding.max_tokens is None:
        ceiling = max(FIRST_ROOM, min(REPLY_CEILING, entry.get("max_output_tokens") or REPLY_CEILING))
        target = replace(target.limited(FIRST_ROOM), reply_ceiling=ceiling)
    billing = provider.billing(target)
    if target.service_tier and not billing.has_tiers:
        raise Refusal(f"{provider.name} has no service tiers for {target.model}; drop service_tier")
    patience = _FLEX_PATIENCE if target.service_tier == FLEX else 1
    return Model(
        provider,
        target,
        Tariff() if provider.scripted else tariff_of(settings.model, entry, billing),
        retirement(target.model, entry),
        settings.model.context_window or entry.get("max_input_tokens"),
        limits.concurrency or provider.concurrency,
        limits.call_seconds or patience * provider.call_seconds,
        limits.episode_seconds or patience * provider.episode_seconds,
        limits.retries,
        scrubber(target.key),
    )
