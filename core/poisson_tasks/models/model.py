"""The model of a run: its provider, its price and its limits, with every default filled in."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from poisson_tasks.errors import Refusal
from poisson_tasks.models.keys import scrubber, target_of
from poisson_tasks.models.prices import Price, listed_price, listing, retirement
from poisson_tasks.models.provider import Provider, Target
from poisson_tasks.models.room import FIRST_ROOM, REPLY_CEILING
from poisson_tasks.registry import Registry, installed

if TYPE_CHECKING:
    from poisson_tasks.settings.settings import Settings


@dataclass(frozen=True)
class Model:
    """`price` is None where it is unknown. `retired` is a sentence, if the price table says so."""

    provider: Provider
    target: Target
    price: Price | None
    retired: str | None
    context_window: int | None
    concurrency: int
    call_seconds: float
    episode_seconds: float
    retries: int
    #: Takes the key out of a text.
    scrub: Callable[[str], str]

    def __str__(self) -> str:
        return f"{self.target.model} ({self.provider.name})"


def model_of(settings: "Settings", registry: Registry | None = None) -> Model:
    """The model that `settings` name. Its key is read, but not checked."""
    if settings.model.provider is None:
        raise Refusal("no provider is chosen; give --provider to `init`, or set provider under [model]")
    provider = (registry or installed()).providers.need(settings.model.provider)
    target, given, limits = target_of(settings, provider), settings.model.price, settings.limits
    entry = listing(provider.listed_as(target.model))
    if settings.decoding.max_tokens is None:
        ceiling = max(FIRST_ROOM, min(REPLY_CEILING, entry.get("max_output_tokens") or REPLY_CEILING))
        target = replace(target.limited(FIRST_ROOM), reply_ceiling=ceiling)
    if given is False or provider.scripted:
        price = None
    else:
        price = Price.per_million(given.input, given.cached, given.output) if given else listed_price(entry)
    return Model(
        provider,
        target,
        price,
        retirement(target.model, entry),
        settings.model.context_window or entry.get("max_input_tokens"),
        limits.concurrency or provider.concurrency,
        limits.call_seconds or provider.call_seconds,
        limits.episode_seconds or provider.episode_seconds,
        limits.retries,
        scrubber(target.key),
    )
