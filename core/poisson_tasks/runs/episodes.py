"""Playing an episode with a model: it is asked for replies until the rollout is done."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from poisson_tasks.bundle import Bundle
from poisson_tasks.engine import Finding
from poisson_tasks.models.conversation import Conversation
from poisson_tasks.models.faults import Fault
from poisson_tasks.models.keys import is_local
from poisson_tasks.models.model import Model
from poisson_tasks.models.window import Window, filled_by_the_model
from poisson_tasks.runs.asking import Asker
from poisson_tasks.runs.budget import Budget
from poisson_tasks.runs.calls import Caller
from poisson_tasks.runs.jobs import Job, Play, Played
from poisson_tasks.runs.progress import NOT_BEGUN, ProgressLog, Taken
from poisson_tasks.runs.warming import Warming


@asynccontextmanager
async def playing(
    model: Model, budget: Budget, allowance: int, log: ProgressLog | None = None
) -> AsyncIterator[Play]:
    """Connect to `model`, and give the function that plays an episode with it, from where `log` has it."""
    highest_price = None if budget.cap.dollars is None else model.tariff.highest_price()
    async with model.provider.connect(replace(model.target, highest_price=highest_price)) as client:
        yield _Episodes(model, Caller(model, client, budget), budget, allowance, log).play


class _Episodes:
    def __init__(
        self, model: Model, caller: Caller, budget: Budget, allowance: int, log: ProgressLog | None
    ) -> None:
        self._model, self._caller, self._budget, self._allowance = model, caller, budget, allowance
        # A script costs nothing, and plays the same way again.
        self._log = None if model.provider.scripted else log
        url = model.target.base_url or ""
        self._window = Window(model.context_window, url.startswith("http:") or is_local(url))
        self._warming = Warming() if model.tariff.cache_minimum else None

    async def play(self, bundle: Bundle, job: Job) -> Played:
        key = bundle.arm_id, job.seed, job.attempt
        earlier = self._log.so_far(key) if self._log else NOT_BEGUN
        conversation = Conversation(bundle, job.attempt, self._allowance)
        for taken in earlier.turns:
            conversation.add(taken.turn, taken.message)

        def note(taken: Taken | None) -> None:
            if self._log:
                self._log.add(
                    key, len(conversation.turns) - 1, taken, earlier.used + meter, self._model.scrub
                )

        async with self._budget.episode(*self._caller.worst_case(conversation)) as meter:
            asker = Asker(self._caller, self._window, meter, earlier)
            try:
                played = await self._converse(conversation, asker, note)
            except BaseException as interruption:
                # It may have paid for calls that brought no turn.
                if meter.usage.tokens or meter.retried:
                    note(None)
                if not isinstance(interruption, Fault):
                    raise
                played = self._ended_by(interruption, conversation)
        if self._model.provider.scripted:
            return played
        used = earlier.used + meter
        priced = self._model.price or (used.usage.tokens and not used.unpriced)
        dollars, seconds = used.dollars if priced else None, round(used.seconds, 4)
        return played._replace(usage=used.usage, dollars=dollars, seconds=seconds, retried=used.retried)

    async def _converse(
        self, conversation: Conversation, asker: Asker, note: Callable[[Taken], None]
    ) -> Played:
        rollout, goes_on = conversation.rollout, bool(conversation.turns)
        while not rollout.done:
            if self._warming and not rollout.turns:
                async with self._warming.turn_of(conversation):
                    turn, message, usage, _ = await asker.reply(conversation)
            else:
                turn, message, usage, _ = await asker.reply(conversation)
            played = conversation.add(turn, message)
            if not rollout.ended_with_reply:
                note(Taken(played, message, usage.prompt_tokens))
        verdict = None
        # Left to a replay are turns that were read from a file, and a fault in judging, which it reports.
        if not goes_on:
            with suppress(Exception):
                verdict = rollout.verdict()
        return Played(tuple(rollout.turns), rollout.turn_limit_hit, verdict=verdict)

    def _ended_by(self, fault: Fault, conversation: Conversation) -> Played:
        turns = tuple(conversation.turns)
        if fault.kind == "overflow" and filled_by_the_model(conversation):
            return Played(turns, turn_limit_hit=True)
        reason = fault.explained(self._model.scrub)
        failure = Finding("wall_timeout" if fault.kind == "timeout" else "api_error", reason)
        return Played(turns, failure=failure, for_good=fault.kind in ("rejected", "overflow"))
