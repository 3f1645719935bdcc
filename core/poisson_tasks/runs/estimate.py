"""What a plan is expected to take, and the caps that follow from that."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from poisson_tasks.bundle import Bundle
from poisson_tasks.models.conversation import Conversation
from poisson_tasks.models.prices import Price
from poisson_tasks.models.usage import Usage
from poisson_tasks.runs.records import Amount

if TYPE_CHECKING:
    from poisson_tasks.settings.sections import LimitsSection

# Near enough to tokens for an estimate, without the half second that the tokenizer takes to load.
_PIECES = re.compile(r"[A-Za-z]{1,12}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,4}|[^\x00-\x7f]")
_ASSUMED_REPLY_TOKENS = 200
_SURPLUS_CALLS = 1.25
_MILLION = 10**6


class Expectation(NamedTuple):
    """What one episode of an arm takes on average, and where that is known from."""

    calls: float
    prompt_tokens: float
    completion_tokens: float
    source: str

    def dollars(self, price: Price) -> float:
        """Its cost, if nothing is cached."""
        each = Usage(round(self.prompt_tokens / self.calls), round(self.completion_tokens / self.calls))
        return self.calls * price.of(each)


def expectation_of(sample: Sequence[Bundle], allowance: int, max_tokens: int | None) -> Expectation:
    """A guess from an arm's reference solutions, for a model that makes a few calls too many."""
    calls = prompts = 0.0
    for bundle in sample:
        conversation, sizes = Conversation(bundle), []
        opening = len(_PIECES.findall(conversation.request().decode())) / conversation.size
        for turn in bundle.reference_turns:
            sizes.append(conversation.size)
            conversation.add(turn)
        made = min(allowance, _SURPLUS_CALLS * len(sizes))
        calls += made / len(sample)
        prompts += made * opening * sum(sizes) / len(sizes) / len(sample)
    reply = min(max_tokens or _ASSUMED_REPLY_TOKENS, _ASSUMED_REPLY_TOKENS)
    source = f"the reference solutions, with a quarter more calls and {reply} tokens a reply"
    return Expectation(calls, prompts, calls * reply, source)


def cap_for(estimate: Amount, limits: "LimitsSection") -> Amount:
    """The user's caps, with a default in dollars where the price is known, and else in tokens."""
    if estimate.dollars is not None:
        return Amount(limits.token_cap, limits.spend_cap or max(1, math.ceil(2 * estimate.dollars)))
    return Amount(limits.token_cap or _MILLION * max(3, math.ceil(4 * (estimate.tokens or 0) / _MILLION)))
