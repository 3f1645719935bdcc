"""Which tasks of two runs are the same task: they have one arm and one job, and hold the same request."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from poisson_tasks.cards.card import Card
from poisson_tasks.cards.levels import Level
from poisson_tasks.cards.results import TaskResult
from poisson_tasks.text import brief

#: Where these differ, the same arm and seed is another task.
_MUST_AGREE = {
    "world_name": "worlds",
    "generator_version": "generator versions",
    "split": "splits",
    "salt_id": "salts",
}


class Pair(NamedTuple):
    """One job's result in the baseline, and in the run."""

    before: TaskResult
    after: TaskResult

    def rates(self, strictness: str) -> tuple[float, float]:
        return self.before.share(strictness), self.after.share(strictness)


class Shared(NamedTuple):
    """An arm that both runs have, and the jobs that both have scored."""

    before: Level
    after: Level
    pairs: list[Pair]
    #: The jobs whose request is another now. No figure counts them.
    reworded: list[Pair]

    @property
    def arm(self) -> str:
        return self.after.arm

    @property
    def withheld(self) -> str | None:
        """Why the arm cannot be compared. An episode with no call is a failure like any other."""
        if self.before.unmeasured and not self.after.unmeasured:
            return f"in the baseline, {self.before.unmeasured}"
        if self.after.unmeasured or self.pairs:
            return self.after.unmeasured
        return "no task holds the same request" if self.reworded else "no task was scored in both runs"


def unpairable(card: Card, baseline: Card) -> str | None:
    """Why the two runs cannot be paired, or None if they can."""
    ours, theirs = card.run, baseline.run
    # A team's tools and their world file are what a change is made to; any other world file is the tasks.
    fields = _MUST_AGREE if ours.tool_set else _MUST_AGREE | {"world_file_id": "world files"}
    for field, what in fields.items():
        if getattr(ours, field) != getattr(theirs, field):
            return f"they have different {what}, so their tasks are not the same"
    if set(ours.arms).isdisjoint(theirs.arms):
        return f"they share no arm ({brief(' '.join(ours.arms))} against {brief(' '.join(theirs.arms))})"
    return "they share no seed" if set(ours.seeds).isdisjoint(theirs.seeds) else None


def shared_arms(card: Card, baseline: Card) -> list[Shared]:
    """The arms of `card` that `baseline` has too, with their tasks paired."""
    on_own_tools = card.run.tool_set is not None
    return [
        _share(baseline.arm(level.arm), level, on_own_tools)
        for level in card.arms
        if level.arm in baseline.run.arms
    ]


def _share(before: Level, after: Level, on_own_tools: bool) -> Shared:
    by_job = all(task.job for task in (*before.tasks, *after.tasks))
    earlier, shared = dict(_keyed(before, by_job)), Shared(before, after, [], [])
    for key, task in _keyed(after, by_job):
        if key in earlier:
            pair = Pair(earlier[key], task)
            (shared.pairs if _asks_the_same(pair, on_own_tools) else shared.reworded).append(pair)
    return shared


def _keyed(level: Level, by_job: bool) -> Iterator[tuple[Hashable, TaskResult]]:
    """Each task under its job and how many had that job before it, or else under its seed."""
    seen: Counter[Hashable] = Counter()
    for task in level.tasks:
        name = task.job if by_job else task.seed
        seen[name] += 1
        yield (name, seen[name]), task


def _asks_the_same(pair: Pair, on_own_tools: bool) -> bool:
    before, after = pair
    if before.request and after.request:
        return before.request == after.request
    # Format 1 kept no requests. Only on own tools could one change under the same arm and seed.
    return before.task_id == after.task_id or not on_own_tools
