"""The episode loop: ask the model, answer its calls, and go on until it stops or its allowance ends."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine import Environment, Finding
from poisson_tasks.models.conversation import Conversation
from poisson_tasks.models.faults import Fault
from poisson_tasks.models.keys import is_local
from poisson_tasks.models.model import Model
from poisson_tasks.models.window import Window, filled_by_the_model
from poisson_tasks.runs.budget import Budget, Meter
from poisson_tasks.runs.calls import Caller
from poisson_tasks.runs.jobs import Job, Play, Played


@asynccontextmanager
async def playing(model: Model, budget: Budget, allowance: int) -> AsyncIterator[Play]:
    """Connect to `model`, and give the function that plays an episode with it."""
    async with model.provider.connect(model.target) as client:
        yield _Episodes(model, Caller(model, client, budget), budget, allowance).play


class _Episodes:
    def __init__(self, model: Model, caller: Caller, budget: Budget, allowance: int) -> None:
        self._model, self._caller, self._budget, self._allowance = model, caller, budget, allowance
        url = model.target.base_url or ""
        self._window = Window(model.context_window, url.startswith("http:") or is_local(url))

    async def play(self, bundle: Bundle, job: Job) -> Played:
        conversation = Conversation(bundle, job.attempt)
        closing, failure = None, None
        async with self._budget.episode(*self._caller.worst_case(conversation)) as meter:
            try:
                closing = await self._converse(conversation, meter)
            except Fault as fault:
                if fault.kind != "overflow" or not filled_by_the_model(conversation):
                    reason = fault.explained(self._model.scrub)
                    failure = Finding("wall_timeout" if fault.kind == "timeout" else "api_error", reason)
        turns = (*conversation.turns, closing) if closing else tuple(conversation.turns)
        played = Played(turns, closing is None and failure is None, failure)
        if self._model.provider.scripted:
            return played
        dollars = meter.dollars if self._model.price else None
        return Played(*played[:3], meter.usage, dollars, round(meter.seconds, 4))

    async def _converse(self, conversation: Conversation, meter: Meter) -> Turn | None:
        """The closing reply, or None if the allowance ended first."""
        environment, before = Environment(conversation.bundle), 0
        for _ in range(self._allowance):
            turn, message, usage = await self._caller.ask(conversation, meter)
            if usage.prompt_tokens:
                self._window.check_prompt(conversation, usage.prompt_tokens, before)
                if turn.finish_reason == "length":
                    self._window.check_cut_off(usage, self._model.target.decoding["max_tokens"])
            if not turn.calls:
                return turn
            answers = tuple([environment.call(*call) for call in turn.calls])
            conversation.add(
                Turn(turn.content, turn.calls, turn.finish_reason, answers, turn.reasoning), message
            )
            before = usage.prompt_tokens
        return None
