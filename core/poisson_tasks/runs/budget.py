"""The cap. Each call's worst case is reserved before it is sent, so calls in flight cannot pass the cap.

The reservation is also written down before the call goes out. So a call that was in flight when the
process died stays counted, at its worst case.
"""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from poisson_tasks.models.usage import Usage
from poisson_tasks.runs.jobs import Stop
from poisson_tasks.runs.records import Amount

_LEARNING_RATE = 0.1


@dataclass(slots=True)
class Meter:
    """What one episode's calls have used. Waiting for a slot, the cap or a retry takes no time here."""

    usage: Usage = field(default_factory=Usage)
    dollars: float = 0.0
    seconds: float = 0.0
    #: How many calls were made again, by what was wrong with them.
    retried: dict[str, int] = field(default_factory=dict)
    #: Whether `dollars` leaves out a call whose cost is unknown.
    unpriced: bool = False

    def count_retry(self, reason: str) -> None:
        """Note that a call is made again."""
        self.retried[reason] = self.retried.get(reason, 0) + 1

    def __add__(self, other: "Meter") -> "Meter":
        if self == _UNUSED:
            return other
        retried = dict(Counter(self.retried) + Counter(other.retried))
        sums = self.usage + other.usage, self.dollars + other.dollars, self.seconds + other.seconds
        return Meter(*sums, retried, self.unpriced or other.unpriced)


_UNUSED = Meter()


class Budget:
    """What a run has spent over all its resumptions, against `cap`. `note` writes a total down."""

    def __init__(self, cap: Amount, spent: Amount, episode: Amount, note: Callable[[Amount], None]) -> None:
        self.cap = cap
        self._most_tokens = math.inf if cap.tokens is None else cap.tokens
        self._most_dollars = math.inf if cap.dollars is None else cap.dollars
        self._priced = spent.dollars is not None
        #: Spent and reserved together.
        self._tokens, self._dollars = spent.tokens or 0, spent.dollars or 0.0
        #: What an episode takes: at first the plan's estimate, and then what episodes have taken.
        self._usual_tokens, self._usual_dollars = float(episode.tokens or 0), episode.dollars or 0.0
        self._note = note
        self._calls = self._episodes = 0
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def episode(self, tokens: int, dollars: float) -> AsyncIterator[Meter]:
        """Start an episode once those under way can be expected to finish, with room for one such call.

        Otherwise a low cap would be spread over many episodes, and finish none.
        """
        while (n := self._episodes) and not self._fits(
            n * self._usual_tokens + tokens, n * self._usual_dollars + dollars
        ):
            await self._changed.wait()
        self._episodes += 1
        try:
            yield (meter := Meter())
            self._usual_tokens += (meter.usage.tokens - self._usual_tokens) * _LEARNING_RATE
            self._usual_dollars += (meter.dollars - self._usual_dollars) * _LEARNING_RATE
        finally:
            self._episodes -= 1
            self._wake()

    async def reserve(self, tokens: int, dollars: float) -> None:
        """Set a call's worst case aside. If it does not fit once those in flight have landed, `Stop`."""
        while not self._fits(tokens, dollars):
            if not self._calls:
                raise Stop(self.reached(tokens, dollars))
            await self._changed.wait()
        self._calls += 1
        self._add(tokens, dollars)

    def settle(self, unused_tokens: int, unused_dollars: float) -> None:
        """End a call, and give back what it did not use of its reservation."""
        self._calls -= 1
        self._wake()
        self._add(-unused_tokens, -unused_dollars)

    def _add(self, tokens: int, dollars: float) -> None:
        self._tokens += tokens
        self._dollars = max(0.0, self._dollars + dollars)
        self._note(Amount(self._tokens, self._dollars if self._priced else None))

    def _fits(self, tokens: float, dollars: float) -> bool:
        return self._tokens + tokens <= self._most_tokens and self._dollars + dollars <= self._most_dollars

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()

    def reached(self, tokens: int, dollars: float) -> str:
        """Why a call that may take so much stops the run. It names no total, which smaller calls may move."""
        if self._tokens + tokens > self._most_tokens:
            option, cap, call = "token", Amount(self.cap.tokens), Amount(tokens)
        else:
            option, cap, call = "spend", Amount(None, self.cap.dollars), Amount(None, dollars)
        return f"the cap of {cap} is reached, since a call may take {call}; raise --{option}-cap"
