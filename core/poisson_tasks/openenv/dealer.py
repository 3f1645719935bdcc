"""Which task a reset gets."""

from functools import lru_cache
from itertools import count
from typing import Final

from poisson_tasks.knobs import ArmSpec, arm_from_id
from poisson_tasks.tasks import Bundle, Curriculum, Mix, TaskSource, Verdict

#: A curriculum moves while a group is being played, so the arms of so many recent seeds are remembered.
_REMEMBERED_SEEDS: Final = 10_000
#: The rollouts of a group share one copy of their task.
_KEPT_TASKS: Final = 256


class Dealer:
    """Deals a task for each seed, from a mix in `source` or from a curriculum. A seed keeps its task."""

    def __init__(self, tasks: Mix | Curriculum, source: TaskSource | None = None) -> None:
        self._tasks = tasks
        if isinstance(tasks, Mix):
            self._source = (source or TaskSource()).for_arms(tasks.arms)
            for arm in tasks.arms:
                self._source.generate(arm, 1)
        else:
            self._source = tasks.source
        self._arm_for = lru_cache(_REMEMBERED_SEEDS)(self._choose_arm)
        self._generate = lru_cache(_KEPT_TASKS)(self._source.generate)
        self._seeds = count(1)

    def deal(self, seed: int | None) -> Bundle:
        """The task of `seed`, or else of the next seed."""
        if seed is None and isinstance(self._tasks, Curriculum):
            return self._tasks.sample()
        seed = next(self._seeds) if seed is None else seed
        return self._generate(self._arm_for(seed), seed)

    def note(self, task: Bundle, verdict: Verdict) -> None:
        """Tell any curriculum how an episode ended."""
        if isinstance(self._tasks, Curriculum):
            self._tasks.update(task, [verdict.strict_pass])

    def _choose_arm(self, seed: int) -> ArmSpec:
        if isinstance(self._tasks, Mix):
            return self._tasks.arm_for(seed)
        task = self._tasks.sample(seed)
        return arm_from_id(task.arm_id, split=task.split, registry=self._source.registry)
