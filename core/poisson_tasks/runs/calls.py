"""One model call: within the throttle, the cap and the clock, and tried again where the server failed."""

import asyncio
import random
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING

from poisson_tasks.models.conversation import Conversation
from poisson_tasks.models.faults import Fault
from poisson_tasks.models.model import Model
from poisson_tasks.models.provider import Client
from poisson_tasks.models.replies import Reply, kept_back, read_reply, usage_of, with_dropped_call
from poisson_tasks.models.room import Room
from poisson_tasks.models.throttle import Throttle, most_connections
from poisson_tasks.runs.budget import Budget, Meter
from poisson_tasks.runs.jobs import Stop
from poisson_tasks.text import brief

if TYPE_CHECKING:
    from tenacity import RetryCallState

#: The first wait before trying again is up to this many seconds, and each next up to twice the last.
BACKOFF = 0.5
_LONGEST_BACKOFF = 30
#: A rate limit passes by itself, so it gets this many times the usual retries.
_PATIENCE_WITH_A_RATE_LIMIT = 3
#: If a server asks for a longer wait, the run stops instead.
_LONGEST_WAIT = 300
#: Tokens that a server may add to a prompt, such as its instructions on calling tools.
_HIDDEN_TOKENS = 1000
_REASON_CHARACTERS = 200
#: Near the cap, a reply's room is cut to this share of itself, again and again until the call fits.
_ROOM_KEPT = 15 / 16


class Caller:
    """Makes the calls of all episodes of a run."""

    def __init__(self, model: Model, client: Client, budget: Budget) -> None:
        self._model, self._client, self._budget = model, client, budget
        self._throttle = Throttle(most_connections(model.concurrency))
        decoding, ceiling = model.target.decoding, model.target.reply_ceiling
        #: Whether the limit on a reply is ours, and not the user's.
        self.chooses_room = ceiling is not None
        least, thinks = decoding["max_tokens"], decoding.get("reasoning_effort", "none") != "none"
        self.room = Room(least, ceiling or least, model.call_seconds, thinks)
        self._reached = False
        self._fatal: str | None = None
        self._stopping = asyncio.Event()

    def worst_case(self, conversation: Conversation) -> tuple[int, float]:
        """The most tokens and dollars that the next call can take, since no token is shorter than a byte."""
        # A provider may take no notice of a smaller room than that of its target.
        prompt, completion = (
            conversation.size + _HIDDEN_TOKENS,
            max(conversation.max_tokens or 0, self.room.least),
        )
        price = self._model.tariff.ceiling
        return prompt + completion, price.at_most(prompt, completion) if price else 0.0

    def short_of_room(self, conversation: Conversation, room: int) -> Stop:
        """Why the run stops where a reply needs the `room` that the cap did not leave it."""
        conversation.max_tokens = room
        return Stop(self._budget.reached(*self.worst_case(conversation)))

    async def ask(self, conversation: Conversation, meter: Meter) -> Reply:
        """The model's next reply. Raises the `Fault` that trying again did not mend, or `Stop`.

        Near the cap, it lowers the conversation's `max_tokens` to what is left.
        """
        if self._model.provider.scripted:
            return read_reply(await self._client(conversation))
        try:
            try:
                return await self._try(conversation, meter)
            except Fault as fault:
                return await self._try_again([fault], conversation, meter)
        except Fault as fault:
            if fault.kind != "fatal" and (fault.kind != "unreachable" or self._reached):
                raise
            self._fatal = self._fatal or f"{self._model}: {fault.explained(self._model.scrub)}"
            self._stopping.set()
            raise Stop(self._fatal) from None

    async def _try_again(self, failed: list[Fault], conversation: Conversation, meter: Meter) -> Reply:
        from tenacity import AsyncRetrying, retry_if_exception_type

        async def attempt() -> Reply:
            if failed:
                raise failed.pop()  # The first try, which was made without tenacity's overhead.
            return await self._try(conversation, meter)

        def has_had_enough(state: "RetryCallState") -> bool:
            return state.attempt_number > self._retries(_fault_in(state), meter)

        def count(state: "RetryCallState") -> None:
            meter.count_retry(brief(self._model.scrub(_fault_in(state).said), _REASON_CHARACTERS))

        retry = retry_if_exception_type(Fault)
        retrying = AsyncRetrying(self._sleep, has_had_enough, _pause, retry, before_sleep=count, reraise=True)
        return await retrying(attempt)

    def _retries(self, fault: Fault, meter: Meter) -> int:
        retries, once = self._model.retries, min(self._model.retries, 1)
        return {
            "server": retries,
            "rate": _PATIENCE_WITH_A_RATE_LIMIT * retries,
            "unreachable": retries if self._reached else once,
            "timeout": once if meter.seconds < self._model.episode_seconds else 0,
        }.get(fault.kind, 0)

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)

    async def _try(self, conversation: Conversation, meter: Meter) -> Reply:
        entered, limited = await self._throttle.enter(), False
        try:
            return await self._pay_for(conversation, meter)
        except Fault as fault:
            limited = fault.kind == "rate"
            if (fault.wait or 0) > _LONGEST_WAIT:
                fault.kind, fault.cure = "fatal", f"it asks for a wait of {fault.wait:,.0f} s"
            raise
        finally:
            self._throttle.leave(entered, limited)

    async def _reserve(self, conversation: Conversation) -> tuple[int, float]:
        """Set the call's worst case aside, with less room for the reply if only that fits the cap."""
        while True:
            try:
                await self._budget.reserve(*(worst := self.worst_case(conversation)))
                return worst
            except Stop:
                if (room := conversation.max_tokens or 0) <= self.room.least:
                    raise
                conversation.max_tokens = max(self.room.least, int(room * _ROOM_KEPT))

    async def _pay_for(self, conversation: Conversation, meter: Meter) -> Reply:
        worst_tokens, worst_dollars = await self._reserve(conversation)
        tokens, dollars = 0, 0.0
        try:
            if self._fatal:
                raise Stop(self._fatal)
            # Until the server says what a call took, it counts as its worst case.
            tokens, dollars = worst_tokens, worst_dollars
            reply = await self._send(conversation, meter)
            usage = usage_of(reply, conversation)
            cost = self._model.tariff.cost(usage, reply.charge)
            meter.usage += usage
            meter.dollars += cost or 0.0
            meter.unpriced |= cost is None
            # A reply that the server kept back may have been of any length.
            if reply.message:
                tokens, dollars = usage.tokens, worst_dollars if cost is None else cost
            return reply
        except Fault as fault:
            tokens, dollars = (tokens, dollars) if fault.billed else (0, 0.0)
            raise
        finally:
            self._budget.settle(worst_tokens - tokens, worst_dollars - dollars)

    async def _send(self, conversation: Conversation, meter: Meter) -> Reply:
        model, began = self._model, monotonic()
        left = model.episode_seconds - meter.seconds
        try:
            async with asyncio.timeout(min(model.call_seconds, left)):
                reply = read_reply(await self._client(conversation), model.scrub)
        except TimeoutError:
            key = "call_seconds" if model.call_seconds < left else "episode_seconds"
            said = f"no reply within the {getattr(model, key):g} s of {key}"
            raise Fault(
                "timeout", said, "raise it under [limits], or lower concurrency", billed=True
            ) from None
        except Fault as fault:
            if (stand_in := kept_back(fault, model.scrub)) is None:
                raise
            reply = stand_in
        finally:
            meter.seconds += monotonic() - began
        self._reached = True
        return with_dropped_call(reply) if model.provider.drops_bad_calls else reply


def _fault_in(state: "RetryCallState") -> Fault:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, Fault)
    return fault


def _pause(state: "RetryCallState") -> float:
    """What the server asked for, or else a wait that doubles; with jitter, so that calls spread out."""
    asked = _fault_in(state).wait
    doubled = min(_LONGEST_BACKOFF, BACKOFF * 2 ** min(state.attempt_number - 1, 20))
    return random.uniform(doubled / 2, doubled) if asked is None else asked + random.uniform(0, doubled / 2)
