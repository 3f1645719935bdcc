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
        if self is UNUSED:
            return other
        retried = dict(Counter(self.retried) + Counter(other.retried))
        sums = self.usage + other.usage, self.dollars + other.dollars, self.seconds + other.seconds
        return Meter(*sums, retried, self.unpriced or other.unpriced)


#: What an episode has used before it begins. It is only ever added to another.
UNUSED = Meter()


class _Pool:
    """A cap, with what is spent and reserved against it by all the runs that share it."""

    def __init__(self, cap: Amount) -> None:
        self._most_tokens = math.inf if cap.tokens is None else cap.tokens
        self._most_dollars = math.inf if cap.dollars is None else cap.dollars
        self.budgets: list[Budget] = []
        self.tokens, self.dollars, self.calls = 0, 0.0, 0
        #: Episodes start in the order in which they came, so a cheap model cannot overtake a dear one.
        self.queue = asyncio.Lock()
        self.changed = asyncio.Event()
        #: Why no more episodes start, once one has had to stop.
        self.stopped: str | None = None

    def fits(self, tokens: float, dollars: float) -> bool:
        return self.tokens + tokens <= self._most_tokens and self.dollars + dollars <= self._most_dollars

    def admits(self, tokens: float, dollars: float) -> bool:
        """Whether the episodes under way can be expected to finish, with so much to spare."""
        under_way = False
        for budget in self.budgets:
            tokens += budget.episodes * budget.usual_tokens
            dollars += budget.episodes * budget.usual_dollars
            under_way |= budget.episodes > 0
        return not under_way or self.fits(tokens, dollars)

    def wake(self) -> None:
        self.changed.set()
        self.changed.clear()


class Budget:
    """What a run has spent over all its resumptions, against `cap`. `note` writes a total down.

    `beside` is the budget of another run, whose spending counts against the same cap.
    """

    def __init__(
        self,
        cap: Amount,
        spent: Amount,
        episode: Amount,
        note: Callable[[Amount], None],
        beside: "Budget | None" = None,
    ) -> None:
        self.cap, self._note = cap, note
        self._pool: _Pool = beside._pool if beside else _Pool(cap)
        self._pool.budgets.append(self)
        self._priced = spent.dollars is not None
        #: Spent and reserved together.
        self._tokens, self._dollars = 0, 0.0
        self._add(spent.tokens or 0, spent.dollars or 0.0)
        #: What an episode takes: at first the plan's estimate, and then what episodes have taken.
        self.usual_tokens, self.usual_dollars = float(episode.tokens or 0), episode.dollars or 0.0
        self._calls = self.episodes = 0

    @asynccontextmanager
    async def episode(self, tokens: int, dollars: float) -> AsyncIterator[Meter]:
        """Start an episode once those under way can be expected to finish, with room for one such call.

        Otherwise a low cap would be spread over many episodes, and finish none.
        """
        pool = self._pool
        async with pool.queue:
            while not pool.admits(tokens, dollars):
                await pool.changed.wait()
        if pool.stopped:
            raise Stop(pool.stopped)
        self.episodes += 1
        try:
            yield (meter := Meter())
            self.usual_tokens += (meter.usage.tokens - self.usual_tokens) * _LEARNING_RATE
            self.usual_dollars += (meter.dollars - self.usual_dollars) * _LEARNING_RATE
        except Stop as stop:
            pool.stopped = str(stop)
            raise
        finally:
            self.episodes -= 1
            pool.wake()

    async def reserve(self, tokens: int, dollars: float) -> None:
        """Set a call's worst case aside. If it does not fit once those in flight have landed, `Stop`."""
        while not self._pool.fits(tokens, dollars):
            if not self._pool.calls:
                raise Stop(self.reached(tokens, dollars))
            await self._pool.changed.wait()
        self._calls += 1
        self._pool.calls += 1
        self._add(tokens, dollars)
        self._write()

    def settle(self, unused_tokens: int, unused_dollars: float) -> None:
        """End a call, and give back what it did not use of its reservation."""
        self._calls -= 1
        self._pool.calls -= 1
        self._pool.wake()
        self._add(-unused_tokens, -unused_dollars)
        # Till the next write, the total on disk is too high, which is safe.
        if not self._calls or unused_tokens < 0 or unused_dollars < 0:
            self._write()

    def charge(self, tokens: int, dollars: float) -> None:
        """`reserve` for a caller that cannot wait, and so has to `Stop` at once."""
        if not self._pool.fits(tokens, dollars):
            raise Stop(self.reached(tokens, dollars))
        self._add(tokens, dollars)
        self._write()

    def refund(self, unused_tokens: int, unused_dollars: float) -> None:
        """Give back what a call did not use of its charge."""
        self._add(-unused_tokens, -unused_dollars)
        self._write()

    def _add(self, tokens: int, dollars: float) -> None:
        self._tokens += tokens
        self._dollars += dollars
        self._pool.tokens += tokens
        self._pool.dollars += dollars

    def _write(self) -> None:
        self._note(Amount(self._tokens, max(0.0, self._dollars) if self._priced else None))

    def reached(self, tokens: int, dollars: float) -> str:
        """Why a call that may take so much stops the run. It names no total, which smaller calls may move."""
        if self.cap.tokens is not None and self._pool.tokens + tokens > self.cap.tokens:
            option, cap, call = "token", Amount(self.cap.tokens), Amount(tokens)
        else:
            option, cap, call = "spend", Amount(None, self.cap.dollars), Amount(None, dollars)
        return f"the cap of {cap} is reached, since a call may take {call}; raise --{option}-cap"
