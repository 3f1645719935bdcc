"""What tokens cost: from the settings, or from the table that litellm installs. Unknown is never zero."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

import msgspec

from poisson_tasks.files import litellm_file
from poisson_tasks.models.usage import Usage

_TIER = re.compile(r"input_cost_per_token(_above_(\d+)k_tokens)")


class Rates(NamedTuple):
    """Dollars a token, for a call whose prompt has more than `above` tokens."""

    input: float
    cached: float
    output: float
    cache_write: float
    reasoning: float
    above: int = -1


class Price:
    """The rates of one model, and where they come from."""

    def __init__(self, source: str, *tiers: Rates) -> None:
        self.source = source
        self.tiers = sorted(tiers, key=lambda rates: rates.above)

    @classmethod
    def per_million(cls, input: float, cached: float | None, output: float, cache_write: float) -> "Price":
        """A price that the user gave."""
        input, output, cached = input / 1e6, output / 1e6, (input if cached is None else cached) / 1e6
        return cls("the settings", Rates(input, cached, output, cache_write / 1e6, output))

    def times(self, factor: float) -> "Price":
        """This price with every rate multiplied."""
        tiers = (Rates._make([*(factor * rate for rate in rates[:-1]), rates.above]) for rates in self.tiers)
        return Price(self.source, *tiers)

    def of(self, usage: Usage) -> float:
        """What one call costs. Each token is priced once."""
        rates = self._tier(usage.prompt_tokens)
        return (
            (usage.prompt_tokens - usage.cached_tokens - usage.cache_write_tokens) * rates.input
            + usage.cached_tokens * rates.cached
            + usage.cache_write_tokens * rates.cache_write
            + (usage.completion_tokens - usage.reasoning_tokens) * rates.output
            + usage.reasoning_tokens * rates.reasoning
        )

    def dearest(self, tokens: int) -> float:
        """The most that so many tokens can have cost, of whichever kind they were."""
        return max(self.at_most(tokens, 0), self.at_most(0, tokens))

    def at_most(self, prompt_tokens: int, completion_tokens: int) -> float:
        """The most that a call of at most so many tokens can cost."""
        return max(
            prompt_tokens * max(rates.input, rates.cached, rates.cache_write)
            + completion_tokens * max(rates.output, rates.reasoning)
            for rates in self.tiers
            if prompt_tokens > rates.above
        )

    def _tier(self, prompt_tokens: int) -> Rates:
        return [rates for rates in self.tiers if prompt_tokens > rates.above][-1]


@cache
def _table() -> dict[str, msgspec.Raw]:
    path = litellm_file("model_prices_and_context_window_backup.json")
    return msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])


def listing(names: Iterable[str]) -> dict[str, Any]:
    """The entry in litellm's table for the first of `names` that has one, or else an empty one."""
    for name in names:
        if name in _table():
            entry: dict[str, Any] = msgspec.json.decode(_table()[name])
            return listing([entry["alias_of"]]) | entry if "alias_of" in entry else entry
    return {}


def listed_price(entry: dict[str, Any], service_tier: str = "", write_premium: float = 1) -> Price | None:
    """The price in a table entry. The table gives 0 for many a model whose price it does not know.

    `write_premium` is what a cache write costs, as a multiple of a prompt token, if the entry does not say.
    """
    for change in entry.get("scheduled_pricing", ()):
        entry = entry | change if change["effective_at"] <= _now() else entry
    served = f"_{service_tier}" if service_tier else ""
    if served and not entry.get(f"input_cost_per_token{served}"):
        return None
    tiers = [
        _rates(tier, "", served, int(tier["range"][0]) or -1, write_premium)
        for tier in entry.get("tiered_pricing", ())
        if "range" in tier
    ]
    if not tiers:
        steps = [(found[1], int(found[2]) * 1000) for found in map(_TIER.fullmatch, entry) if found]
        tiers = [_rates(entry, suffix, served, above, write_premium) for suffix, above in (("", -1), *steps)]
    known = tiers[0].input and tiers[0].output and tiers[0].above < 0
    source = f"litellm's table, on the {service_tier} tier" if served else "litellm's table"
    return Price(source, *tiers) if known else None


def retirement(model: str, entry: dict[str, Any]) -> str | None:
    """A sentence, if the table lists the model as retired."""
    if (date := entry.get("deprecation_date", "never")) > _now():
        return None
    successor = f"; its successor is {entry['successor_model']}" if entry.get("successor_model") else ""
    return f"litellm's table lists {model} as retired on {date}{successor}"


def _rates(entry: dict[str, Any], suffix: str, served: str, above: int, write_premium: float) -> Rates:
    def rate(name: str, otherwise: float) -> float:
        # A rate that the service tier does not list is taken to be the standard one.
        names = name + suffix + served, name + suffix, name + served, name
        return float(next(filter(None, map(entry.get, names)), otherwise))

    input, output = rate("input_cost_per_token", 0), rate("output_cost_per_token", 0)
    cached = rate("cache_read_input_token_cost", input)
    written = rate("cache_creation_input_token_cost", input * write_premium)
    reasoning = entry.get("output_cost_per_reasoning_token", 0)
    return Rates(input, cached, output, written, max(output, reasoning), above)


def _now() -> str:
    return datetime.now(UTC).isoformat()
