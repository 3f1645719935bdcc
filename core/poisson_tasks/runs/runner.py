"""The runner: plays jobs many at a time in one process, judges each and stores it as it finishes."""

import asyncio
import errno
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

import msgspec

from poisson_tasks.bundle import Bundle
from poisson_tasks.engine import Verdict, verify
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import ArmSpec, arm_id
from poisson_tasks.models.model import Model
from poisson_tasks.outcomes import INSTRUMENT_FAILURES, Label
from poisson_tasks.runs.folder import RunFolder
from poisson_tasks.runs.jobs import Job, Play, Stop
from poisson_tasks.runs.journal import Journal
from poisson_tasks.runs.plan import Plan, at_once
from poisson_tasks.runs.records import Amount, Episode, EpisodeKey
from poisson_tasks.runs.tries import next_try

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
        self.stopped: str | None = None
        self._failure: str | None = None
        advance(self._kept)

    async def play(self, jobs: Iterable[Job]) -> None:
        """Play those of `jobs` that are not stored yet. Raises `Stop` if some must be left."""
        await play_in_step([self], jobs)

    def label(self, job: Job) -> Label | None:
        """The label of the job's stored episode, if it has one."""
        return self._journal.labels.get(self._key(job))

    def outcome(self) -> Outcome:
        """Where the run stands now."""
        labels = self._journal.labels.values()
        failed = sum(label in INSTRUMENT_FAILURES for label in labels)
        counts = self.plan.episodes, len(labels), failed, self._kept
        return Outcome(self.folder, *counts, self.stopped, self._failure, self._journal.spent)

    def _key(self, job: Job) -> EpisodeKey:
        return self._arm_id(job.arm), job.seed, job.attempt

    def failed_before(self, job: Job) -> bool:
        """Whether the job's latest try, when the run was opened, had ended in an instrument failure."""
        return self._key(job) in self._journal.unscored

    def must_stop(self) -> bool:
        """Whether no further episode may start. `stopped` then says why."""
        if self._streak >= STREAK and not self.stopped:
            whose = f" of {self.plan.label}" if self.plan.label else ""
            self.stopped = f"{self._streak} episodes{whose} in a row failed: {self._failure}"
        return self.stopped is not None

    async def play_one(self, job: Job) -> None:
        """Play, judge and store one episode, or else set `stopped`."""
        bundle = self._task(job.arm, job.seed)
        earlier, is_model = self._journal.unscored.get(self._key(job)), isinstance(self.plan.player, Model)
        try:
            played, dropped = await next_try(self._play, bundle, job, earlier, goes_on=is_model)
        except Stop as stop:
            self.stopped = self.stopped or str(stop)
            return
        verdict = played.verdict or verify(
            bundle, played.turns, turn_limit_hit=played.turn_limit_hit, failure=played.failure
        )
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


async def play_in_step(runs: Sequence[Run], jobs: Iterable[Job]) -> None:
    """Play each of `jobs` in each of `runs` that lacks it, a job at a time, so that none runs ahead.

    What stops one run stops them all, and raises `Stop`.
    """
    waiting = _unplayed(runs, jobs)

    async def work() -> None:
        for run, job in waiting:
            if any(each.must_stop() for each in runs):
                return
            await run.play_one(job)
            # A player that never waits would otherwise keep Ctrl-C from being noticed.
            await asyncio.sleep(0)

    workers: list[asyncio.Task[None]] = []
    try:
        for _ in range(at_once([run.plan for run in runs])):
            workers.append(asyncio.create_task(work()))
            # Calls that set out together come back together, and then queue for the loop at every turn.
            await asyncio.sleep(0)
        await asyncio.gather(*workers)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        for run in runs:
            run.stopped = f"cannot write to {run.folder.path}: {error.strerror}; make room there"
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.wait(workers)
    if stopped := next((run.stopped for run in runs if run.stopped), None):
        for run in runs:
            if run.outcome().finished < run.plan.episodes:
                run.stopped = run.stopped or stopped
        raise Stop(stopped)


def _unplayed(runs: Sequence[Run], jobs: Iterable[Job]) -> Iterator[tuple[Run, Job]]:
    """Those that failed before come last, so that a streak of them cannot hold up the rest."""
    last = []
    for job in jobs:
        for run in runs:
            if run.failed_before(job):
                last.append((run, job))
            elif run.label(job) is None:
                yield run, job
    yield from ((run, job) for run, job in last if run.label(job) is None)
