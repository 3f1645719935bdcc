"""A tariff: what a model's calls are expected to cost, what each did cost, and the most that one can."""

from typing import TYPE_CHECKING, Any, NamedTuple

from poisson_tasks.models.prices import Price, listed_price
from poisson_tasks.models.provider import Billing
from poisson_tasks.models.usage import Charge, Usage

if TYPE_CHECKING:
    from poisson_tasks.settings.sections import ModelSection, PriceSection

FLEX = "flex"

#: Anthropic's, for a cache that lasts five minutes.
_WRITE_PREMIUM = 1.25
#: In tokens: the highest of Claude's, for a model that the table does not list.
_CACHE_MINIMUM = 4096
#: A router may use hosts that take up to this many times the model's price.
_ROUTING_MARGIN = 2
#: What it may take for a model whose price is unknown: more than models with open weights cost.
_UNLISTED_CEILING = Price.per_million(5, None, 25, 5 * _WRITE_PREMIUM)


class Tariff(NamedTuple):
    """The prices of one model. One that is unknown is None."""

    standard: Price | None = None
    #: On the flex tier, if that is asked for.
    flex: Price | None = None
    #: What the cap reserves. A call that asks for the flex tier may yet be served on the standard one.
    ceiling: Price | None = None
    #: The fewest tokens that are cached, if calls ask for that.
    cache_minimum: int | None = None
    #: Whether a router has to be told the ceiling.
    routed: bool = False

    @property
    def expected(self) -> Price | None:
        """The price that the estimate goes by."""
        return self.flex or self.standard

    def cost(self, usage: Usage, charge: Charge) -> float | None:
        """What a call cost: as the server reported, or else by the price of the tier that served it."""
        # Some gateways report 0 for whatever they have no price for.
        if charge.dollars or (charge.dollars == 0 and self.routed):
            return charge.dollars
        price = self.expected if charge.service_tier == FLEX else self.standard
        return price.of(usage) if price else None

    def highest_price(self) -> tuple[float, float] | None:
        """For a router: the ceiling, in dollars a million prompt tokens and a million reply tokens."""
        if not (self.routed and self.ceiling):
            return None
        rates = self.ceiling.tiers[0]
        return round(rates.input * 1e6, 6), round(rates.output * 1e6, 6)


def tariff_of(model: "ModelSection", entry: dict[str, Any], billing: Billing) -> Tariff:
    """The tariff of `model`, whose entry in litellm's table is `entry`."""
    premium = _WRITE_PREMIUM if billing.caches or billing.routes else 1
    standard, flex = listed_price(entry, write_premium=premium), None
    if model.price is not None:
        standard = _given(model.price, standard, premium) if model.price else None
    elif model.service_tier == FLEX:
        flex = listed_price(entry, FLEX, premium)
    ceiling = standard
    if billing.routes:
        ceiling = standard.times(_ROUTING_MARGIN) if standard else _UNLISTED_CEILING
    minimum = int(entry.get("prompt_cache_min_tokens") or _CACHE_MINIMUM) if billing.caches else None
    return Tariff(standard, flex, ceiling, minimum, billing.routes)


def _given(price: "PriceSection", listed: Price | None, premium: float) -> Price:
    """The user's price. Unless it says otherwise, a cache write bears the model's usual premium."""
    if listed:
        premium = max(premium, listed.tiers[0].cache_write / listed.tiers[0].input)
    written = price.input * premium if price.cache_write is None else price.cache_write
    return Price.per_million(price.input, price.cached, price.output, written)
