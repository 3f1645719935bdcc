"""The runner: plays jobs many at a time in one process, judges each and stores it as it finishes."""

import asyncio
import errno
import gc
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cache, lru_cache, partial
from typing import NamedTuple

import msgspec

from poisson_tasks.bundle import Bundle
from poisson_tasks.engine import Verdict, verify
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import ArmSpec, arm_id
from poisson_tasks.models.keys import check_key
from poisson_tasks.models.model import Model
from poisson_tasks.outcomes import INSTRUMENT_FAILURES, Label
from poisson_tasks.runs.budget import Budget
from poisson_tasks.runs.episodes import playing
from poisson_tasks.runs.folder import RunFolder
from poisson_tasks.runs.jobs import Job, Play, Stop
from poisson_tasks.runs.journal import Journal, open_journal, run_path
from poisson_tasks.runs.plan import Plan, make_plan
from poisson_tasks.runs.records import Amount, Episode, EpisodeKey
from poisson_tasks.runs.tries import next_try
from poisson_tasks.runs.waiting import wait_for
from poisson_tasks.settings.settings import Settings

#: So many instrument failures in a row stop a run.
STREAK = 8

Advance = Callable[[int], None]
Watch = Callable[[Episode, Bundle, Verdict], None]

_decode_bundle = msgspec.json.Decoder(Bundle).decode


class Outcome(NamedTuple):
    """Where a run stands. Of the `finished` episodes, `failed` were the instrument's failures."""

    folder: RunFolder
    planned: int
    finished: int
    failed: int
    #: How many were finished before this resumption.
    kept: int
    #: Why it stopped early, if it did.
    stopped: str | None
    #: The reason for the latest instrument failure.
    failure: str | None
    #: Over all resumptions.
    spent: Amount

    @property
    def complete(self) -> bool:
        """Whether nothing is left that resuming would play."""
        return self.stopped is None and not self.failed


class Run:
    """An open run, as `open_run` gives it."""

    def __init__(
        self, plan: Plan, journal: Journal, play: Play, advance: Advance, watch: Watch | None
    ) -> None:
        self.plan, self.folder = plan, RunFolder(journal.path)
        self._journal, self._play, self._advance, self._watch = journal, play, advance, watch
        self._arm_id = cache(partial(arm_id, registry=plan.source.registry))
        # The attempts at a seed go round the arms.
        self._task = lru_cache(maxsize=len(plan.manifest.arms))(self._shelved)
        self._kept = len(journal.labels)
        self._streak = 0
        self._stopped: str | None = None
        self._failure: str | None = None
        advance(self._kept)

    async def play(self, jobs: Iterable[Job]) -> None:
        """Play those of `jobs` that are not stored yet. Raises `Stop` if some must be left."""
        waiting = self._unplayed(jobs)
        workers = [asyncio.create_task(self._work(waiting)) for _ in range(self.plan.player.concurrency)]
        try:
            await asyncio.gather(*workers)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            self._stopped = f"cannot write to {self.folder.path}: {error.strerror}; make room there"
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.wait(workers)
        if self._stopped:
            raise Stop(self._stopped)

    def label(self, job: Job) -> Label | None:
        """The label of the job's stored episode, if it has one."""
        return self._journal.labels.get(self._key(job))

    def outcome(self) -> Outcome:
        """Where the run stands now."""
        labels = self._journal.labels.values()
        failed = sum(label in INSTRUMENT_FAILURES for label in labels)
        counts = self.plan.episodes, len(labels), failed, self._kept
        return Outcome(self.folder, *counts, self._stopped, self._failure, self._journal.spent)

    def _key(self, job: Job) -> EpisodeKey:
        return self._arm_id(job.arm), job.seed, job.attempt

    def _unplayed(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """Those that failed before come last, so that a streak of them cannot hold up the rest."""
        last = []
        for job in jobs:
            if (key := self._key(job)) in self._journal.unscored:
                last.append(job)
            elif key not in self._journal.labels:
                yield job
        yield from (job for job in last if self.label(job) is None)

    async def _work(self, waiting: Iterator[Job]) -> None:
        for job in waiting:
            if self._streak >= STREAK and not self._stopped:
                self._stopped = f"{self._streak} episodes in a row failed: {self._failure}"
            if self._stopped:
                return
            try:
                await self._play_one(job)
            except Stop as stop:
                self._stopped = self._stopped or str(stop)
            # A player that never waits would otherwise keep Ctrl-C from being noticed.
            await asyncio.sleep(0)

    async def _play_one(self, job: Job) -> None:
        bundle = self._task(job.arm, job.seed)
        earlier, is_model = self._journal.unscored.get(self._key(job)), isinstance(self.plan.player, Model)
        played, dropped = await next_try(self._play, bundle, job, earlier, goes_on=is_model)
        verdict = verify(bundle, played.turns, turn_limit_hit=played.turn_limit_hit, failure=played.failure)
        episode = Episode(
            arm=bundle.arm_id,
            seed=job.seed,
            attempt=job.attempt,
            label=verdict.label,
            task_id=bundle.task_id,
            dropped=dropped,
            **played.stored(),
        )
        self._journal.add(episode)
        if self._watch:
            self._watch(episode, bundle, verdict)
        self._streak = 0 if verdict.scored else self._streak + 1
        if not verdict.scored:
            self._failure = next(found.reason for found in verdict.findings if found.kind == verdict.label)
        self._advance(1)

    def _shelved(self, arm: ArmSpec, seed: int) -> Bundle:
        """The task, which is in the run folder from now on."""
        key, stored = (self._arm_id(arm), seed), self._journal.tasks
        line = (
            self.plan.tasks.get(key)
            or stored.get(key)
            or encode(self.plan.source.generate(arm, seed)) + b"\n"
        )
        if key not in stored:
            stored.add(key, line)
        return _decode_bundle(line)


@asynccontextmanager
async def open_run(
    plan: Plan,
    name: str | None = None,
    again: bool = False,
    advance: Advance | None = None,
    watch: Watch | None = None,
) -> AsyncIterator[Run]:
    """Start or resume the plan's run. `advance` is told how many more episodes are stored.

    `watch` is given each new episode once it is stored, with its task and its verdict.
    """
    player = plan.player
    if isinstance(player, Model):
        check_key(player.target)
    async with AsyncExitStack() as stack:
        # At its usual pace the collector takes an eighth of the time, walking the episodes in flight.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(50_000)
        path = run_path(plan.settings.runs_folder(), plan.manifest, name, again)
        journal = stack.enter_context(open_journal(path, plan))
        if isinstance(player, Model):
            budget = _budget(plan, player, journal)
            connection = playing(player, budget, plan.manifest.max_model_calls, journal.progress)
            play = await stack.enter_async_context(connection)
        else:
            play = await stack.enter_async_context(player.connect(plan))
        yield Run(plan, journal, play, advance or (lambda count: None), watch)


def _budget(plan: Plan, model: Model, journal: Journal) -> Budget:
    tokens, dollars = journal.spent.tokens or 0, journal.spent.dollars
    if (price := model.tariff.ceiling) is None:
        dollars = None
    elif dollars is None:
        # What was spent while the price was unknown counts at its dearest.
        dollars = max(price.at_most(tokens, 0), price.at_most(0, tokens))
    episode = Amount(
        (plan.estimate.tokens or 0) // plan.episodes, (plan.estimate.dollars or 0) / plan.episodes
    )
    return Budget(plan.cap, Amount(tokens, dollars), episode, journal.note_spent)


async def run_async(
    plan: Plan | Settings,
    name: str | None = None,
    again: bool = False,
    advance: Advance | None = None,
    watch: Watch | None = None,
) -> Outcome:
    """Play all of a plan that its run does not hold yet."""
    plan = plan if isinstance(plan, Plan) else make_plan(plan)
    async with open_run(plan, name, again, advance, watch) as opened:
        with suppress(Stop):
            await opened.play(plan.jobs())
    return opened.outcome()


def run(
    plan: Plan | Settings,
    name: str | None = None,
    again: bool = False,
    advance: Advance | None = None,
    watch: Watch | None = None,
) -> Outcome:
    """`run_async` for ordinary code. It works in a notebook too, where an event loop is running."""
    return wait_for(run_async(plan, name, again, advance, watch))
