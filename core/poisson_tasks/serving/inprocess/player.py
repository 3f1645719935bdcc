"""A Python object as the player of a run. Each episode is an asyncio task of its own."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, redirect_stdout
from functools import partial
from pathlib import Path

from poisson_tasks.bundle import Bundle
from poisson_tasks.engine import Finding
from poisson_tasks.errors import Refusal
from poisson_tasks.registry import Registry, installed
from poisson_tasks.runs import Job, Plan, Play, Played, Player, Settings, Stop
from poisson_tasks.runs.budget import Meter
from poisson_tasks.serving.adapter import AdaptedAgent
from poisson_tasks.serving.code import AgentCode
from poisson_tasks.serving.episode import CONCURRENCY, EPISODE_SECONDS, ServedEpisode
from poisson_tasks.serving.inprocess.current import EPISODE, EpisodeOver, guard, run_is_on
from poisson_tasks.serving.inprocess.episode import LiveEpisode
from poisson_tasks.serving.inprocess.fitting import Fitting
from poisson_tasks.serving.inprocess.loading import Named, adapted, described, load, made_context
from poisson_tasks.serving.inprocess.loop import started
from poisson_tasks.serving.inprocess.metering import Account
from poisson_tasks.serving.inprocess.outages import outage_in
from poisson_tasks.serving.secrets import secret_hider, without_secrets
from poisson_tasks.text import brief

#: Looking at a project's files takes longer than an episode may.
_SECONDS_BETWEEN_LOOKS = 1
#: A long prompt and a reply, in bytes: episodes start only while each could still make such a call.
_USUAL_PROMPT = 8000


def python_player(
    agent: object,
    settings: Settings,
    context: object = None,
    config: Path = Path("tasks.toml"),
    registry: Registry | None = None,
) -> Player:
    """A player for `runs.make_plan` from a function, a framework's agent, or MODULE:NAME of either.

    `context` is what a framework's agent is run with, or a function that makes that for each episode.
    """
    named, given = load(agent), None if context is None else load(context)
    played = _InProcess(adapted(named, given, registry or installed()), named.label, given, settings)
    sources = [word for each in (named, given) if each for word in (each.label, each.file or "")]
    code, account = AgentCode([sys.executable, *sources], [config]), played.account
    return Player(
        "agent",
        named.label,
        partial(played.connect, code),
        CONCURRENCY,
        code.id,
        review=played.review,
        open_account=account.open if account else None,
        price=account.price if account else None,
    )


class _InProcess:
    """Plays episodes with an adapted agent, and tells its own failures from outages and faults of set-up."""

    def __init__(self, agent: AdaptedAgent, label: str, context: Named | None, settings: Settings) -> None:
        self._agent, self._context = agent, context
        is_framework = agent.definitions is not None
        self._fitting = Fitting(agent, label) if is_framework else None
        self.account = Account(agent.models, settings) if is_framework else None
        self._has_called_a_model = False
        self._stopped: str | None = None
        self._looked = 0.0

    def review(self, plan: Plan) -> Plan:
        if self._fitting and self.account:
            plan.notes.extend(self._fitting.check(plan))
            if not self._agent.models:
                plan.notes.append(
                    "no model was found in the agent; the cap holds only for calls that its framework reports"
                )
            return self.account.planned(plan)
        if plan.settings.limits.spend_cap or plan.settings.limits.token_cap:
            plan.notes.append("a function does not report what it spends, so no cap holds")
        return plan

    @asynccontextmanager
    async def connect(self, code: AgentCode, plan: Plan) -> AsyncIterator[Play]:
        for body in self._agent.bodies:
            guard(body)
        self._hide, self._stopped = secret_hider(), None
        # A function has no tools of its own to keep from running, and may use a framework as it likes.
        with run_is_on(self._stop) if self._fitting else nullcontext(), redirect_stdout(sys.stderr):
            yield partial(self._play, plan, code)

    def _stop(self, reason: str) -> None:
        self._stopped = reason

    async def _play(self, plan: Plan, code: AgentCode, bundle: Bundle, job: Job) -> Played:
        if time.monotonic() - self._looked > _SECONDS_BETWEEN_LOOKS:
            code.check_unchanged()
            self._looked = time.monotonic()
        if self.account is None:
            return await self._episode(plan, bundle, None)
        call, at_once = self.account.worst_case(_USUAL_PROMPT), plan.player.concurrency
        async with self.account.budget.episode(call.tokens * at_once, call.dollars * at_once) as meter:
            return await self._episode(plan, bundle, meter)

    async def _episode(self, plan: Plan, bundle: Bundle, meter: Meter | None) -> Played:
        served = ServedEpisode(bundle, plan.manifest.max_model_calls)
        own = self._fitting.tools if self._fitting else {}
        try:
            episode = LiveEpisode(served, own, self._hide, made_context(self._context), self.account, meter)
        except Refusal as refusal:
            raise Stop(str(refusal)) from refusal
        seconds, began = plan.settings.limits.episode_seconds or EPISODE_SECONDS, time.monotonic()
        attempt = asyncio.wrap_future(started(self._attempt(episode)))
        try:
            finished, _ = await asyncio.wait([attempt], timeout=seconds)
        finally:
            episode.close()
            attempt.cancel()
        self._has_called_a_model |= episode.model_calls > 0
        if reason := episode.stopped or self._stopped:
            raise Stop(reason)
        played = Played(tuple(served.turns), served.turn_limit_hit, seconds=time.monotonic() - began)
        if self._fitting:
            played = played._replace(system_prompt="\n\n".join(episode.prompts))
        if meter and episode.model_calls:
            played = played._replace(usage=meter.usage, dollars=meter.dollars if plan.price else None)
        if served.turn_limit_hit or episode.unfair:
            return played._replace(failure=episode.unfair)
        if not finished:
            reason = f"the agent had not finished after {seconds:g} s; raise episode_seconds under [limits]"
            return played._replace(failure=Finding("wall_timeout", reason))
        return self._ended(played, attempt.result(), episode)

    async def _attempt(self, episode: LiveEpisode) -> BaseException | None:
        """Play the episode, and return what the agent raised."""
        if self._fitting:
            EPISODE.set(episode)
        try:
            await self._agent.play(episode)
        except GeneratorExit:
            raise
        except BaseException as error:
            return error
        return None

    def _ended(self, played: Played, error: BaseException | None, episode: LiveEpisode) -> Played:
        """A crash is the agent's own failure. An outage is not, whether it was raised or hidden."""
        causes = [each for each in (error, episode.model_error) if each is not None]
        if outage := next(filter(None, map(outage_in, causes)), None):
            said = brief(without_secrets(outage.said, every_variable=True), 300)
            if outage.kind == "fatal":
                raise Stop(f"the agent's model cannot be used: {said}; check its name, key and credit")
            failure = Finding("api_error", f"a service of the agent failed: {said}")
            return played._replace(failure=failure, for_good=outage.kind in ("rejected", "overflow"))
        if error is None:
            return played
        if isinstance(error, KeyboardInterrupt):
            raise error
        if isinstance(error, EpisodeOver):
            raise Stop("the agent went on with an episode that was over; keep no tool between episodes")
        if self.account and not self._has_called_a_model:
            cure = "set the variables that it needs, and give any context or deps as --agent-context"
            raise Stop(f"the agent never called its model, and raised {described(error)}; {cure}")
        return played._replace(failure=Finding("turn_limit", f"the agent crashed with {described(error)}"))
