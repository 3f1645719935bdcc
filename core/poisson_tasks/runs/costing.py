"""What a plan is expected to cost, and the cap that follows from that."""

import math
from collections.abc import Iterator, Sequence

from poisson_tasks.errors import Refusal
from poisson_tasks.models.model import Model
from poisson_tasks.models.tariff import FLEX, Tariff
from poisson_tasks.runs.estimate import Expectation, caching_of
from poisson_tasks.runs.records import Amount
from poisson_tasks.runs.survey import Survey
from poisson_tasks.settings.sections import LimitsSection
from poisson_tasks.settings.settings import Settings

OVER_THE_CAP = "the estimate is over the cap, so the run will likely stop early; raising the cap resumes it"

_MILLION = 10**6


def estimates(
    expectations: Sequence[Expectation], survey: Survey, episodes: float, tariff: Tariff
) -> tuple[Amount, Amount]:
    """The cost of so many `episodes` of each arm, and what it would be if no prompt were cached."""
    tokens = round(episodes * sum(arm.prompt_tokens + arm.completion_tokens for arm in expectations))
    if (price := tariff.expected) is None:
        return Amount(tokens), Amount(tokens)
    uncached = Amount(tokens, episodes * sum(arm.dollars(price) for arm in expectations))
    if tariff.cache_minimum is None:
        return uncached, uncached
    preambles: set[bytes] = set()
    dollars = sum(
        arm.dollars(price, caching_of(sample, tariff.cache_minimum, preambles))
        for arm, sample in zip(expectations, zip(*survey.sample, strict=True), strict=True)
    )
    return Amount(tokens, episodes * dollars), uncached


def total(amounts: Sequence[Amount]) -> Amount:
    """The sum of what is known of `amounts`."""
    tokens = [amount.tokens for amount in amounts if amount.tokens is not None]
    dollars = [amount.dollars for amount in amounts if amount.dollars is not None]
    return Amount(sum(tokens) if tokens else None, sum(dollars) if dollars else None)


def cap_for(uncached: Sequence[Amount], limits: LimitsSection) -> Amount:
    """The user's caps, with a default in dollars where a price is known, and in tokens where one is not.

    It goes by each model's estimate without caching, so that a cache that misses does not stop a run.
    """
    whole, tokens, dollars = total(uncached), limits.token_cap, limits.spend_cap
    if whole.dollars is not None:
        dollars = dollars or max(1, math.ceil(2 * whole.dollars))
    if any(estimate.dollars is None for estimate in uncached):
        tokens = tokens or _MILLION * max(3, math.ceil(4 * (whole.tokens or 0) / _MILLION))
    return Amount(tokens, dollars)


def cap_notes(estimate: Amount, cap: Amount) -> list[str]:
    """A sentence, if `cap` is likely to stop the run."""
    pairs = (estimate.tokens, cap.tokens), (estimate.dollars, cap.dollars)
    is_over = any(most is not None and (expected or 0) > most for expected, most in pairs)
    return [OVER_THE_CAP] if is_over else []


def price_notes(model: Model, settings: Settings) -> Iterator[str]:
    """Sentences on the model's price. Refuses a cap in dollars that cannot hold, unless another does."""
    tariff, limits = model.tariff, settings.limits
    if model.retired:
        yield model.retired
    if model.target.service_tier == FLEX and tariff.standard and not tariff.flex:
        yield f"no flex price is known for {model}, so calls are counted at the price above"
    if limits.spend_cap and tariff.ceiling is None:
        if not limits.token_cap:
            cure = "give `init` its --price, or cap the run with --token-cap"
            raise Refusal(f"the price of {model} is unknown, so a cap in dollars cannot hold; {cure}")
        yield "the price is unknown, so only the cap in tokens holds"
