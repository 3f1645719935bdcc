"""What an agent's model calls cost, held against the run's cap as its framework reports them.

A call's worst case is charged before it is sent, and what it did not use is given back. The agent chooses
its own limit on a reply; where it has none, the worst case is the longest reply so far, and at least `_ROOM`.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from poisson_tasks.errors import Refusal
from poisson_tasks.models.prices import Price, listed_price, listing
from poisson_tasks.models.provider import Billing
from poisson_tasks.models.tariff import tariff_of
from poisson_tasks.models.usage import Usage
from poisson_tasks.runs import Amount, Plan, Settings, Stop
from poisson_tasks.runs.budget import Budget, Meter
from poisson_tasks.runs.costing import cap_for, cap_notes

_ROOM = 4096
#: Tokens that a framework and a server may add to a prompt.
_HIDDEN_TOKENS = 1000
#: For a call whose usage is not reported.
_BYTES_A_TOKEN, _USUAL_REPLY = 4, 200
_NO_PRICE_CURE = "give `init` its --price, or cap the run with --token-cap"


@dataclass(eq=False)
class ModelCall:
    """A model call that has been charged at its worst case, and is under way."""

    prompt_bytes: int
    tokens: int
    dollars: float
    price: Price | None


class Account:
    """The spending of one run of an agent. Its methods may be called from any thread."""

    budget: Budget

    def __init__(self, models: Sequence[str], settings: Settings) -> None:
        self._settings, self._price_of = settings, cache(self._look_up)
        prices = [price for model in models if (price := self._price_of(model))]
        #: The dearest model's, if all are known. Otherwise only tokens are counted.
        self.price = max(prices, key=lambda p: p.at_most(1, 1)) if 0 < len(prices) == len(models) else None
        self._lock = threading.Lock()
        self._room = _ROOM
        #: The most tokens that an agent has added to what the episode shows, such as documents it looked up.
        self._unseen = 0

    def planned(self, plan: Plan) -> Plan:
        """`plan`, with an estimate and a cap."""
        limits, known = plan.settings.limits, plan.expectations.values()
        if limits.spend_cap and not (self.price or limits.token_cap):
            why = "the price of the agent's model is unknown, so a cap in dollars cannot hold"
            raise Refusal(f"{why}; {_NO_PRICE_CURE}")
        each = plan.episodes / len(known)
        tokens = round(each * sum(arm.prompt_tokens + arm.completion_tokens for arm in known))
        estimate = Amount(
            tokens, each * sum(arm.dollars(self.price) for arm in known) if self.price else None
        )
        self._usual = Amount(tokens // plan.episodes, (estimate.dollars or 0) / plan.episodes)
        self._cap = cap_for([estimate], limits)
        plan.notes.extend(cap_notes(estimate, self._cap))
        return replace(plan, estimate=estimate, uncached=estimate, cap=self._cap)

    def open(self, spent: Amount, note: Callable[[Amount], None]) -> None:
        """Go on from what the run has `spent`."""
        tokens, dollars = spent.tokens or 0, None
        if price := self.price:
            dollars = price.dearest(tokens) if spent.dollars is None else spent.dollars
        self.budget = Budget(self._cap, Amount(tokens, dollars), self._usual, note)

    def worst_case(self, prompt_bytes: int, model: str = "", max_tokens: int | None = None) -> ModelCall:
        """The most that a call can take, since no token is shorter than a byte."""
        price = self.price and (self._price_of(model) if model else self.price)
        if self.price and not price:
            if self._cap.tokens is None:
                raise Stop(f"the agent called {model}, whose price is unknown; {_NO_PRICE_CURE}")
            price = self.price
        prompt, reply = prompt_bytes + _HIDDEN_TOKENS + self._unseen, max_tokens or self._room
        return ModelCall(prompt_bytes, prompt + reply, price.at_most(prompt, reply) if price else 0.0, price)

    def charge(self, call: ModelCall) -> None:
        """Count a call at its worst case, or `Stop` if that does not fit the cap."""
        with self._lock:
            self.budget.charge(call.tokens, call.dollars)

    def settle(self, call: ModelCall, usage: Usage | None, meter: Meter) -> None:
        """Count a call at what it took. `usage` is None for one that the server did not carry out."""
        if usage and not usage.tokens:
            usage = Usage(call.prompt_bytes // _BYTES_A_TOKEN, _USUAL_REPLY, estimated=True)
        usage = usage or Usage()
        dollars = call.price.of(usage) if call.price else 0.0
        with self._lock:
            self.budget.refund(call.tokens - usage.tokens, call.dollars - dollars)
            self._room = max(self._room, usage.completion_tokens)
            self._unseen = max(self._unseen, usage.prompt_tokens - call.prompt_bytes)
            meter.usage += usage
            meter.dollars += dollars

    def _look_up(self, model: str) -> Price | None:
        """The settings' price is for the model that they name, and for any that the table lacks."""
        section, entry = self._settings.model, listing([model, model.partition("/")[2]])
        if section.price and model != section.name and (listed := listed_price(entry)):
            return listed
        return tariff_of(section, entry, Billing()).standard
