"""A curriculum: training tasks at the levels where a group of rollouts gets mixed rewards.

A group whose rollouts all pass, or all fail, gives a policy nothing to learn from. So each dial keeps a
window of levels around the one that is passed half of the time. A level is drawn in proportion to the
chance that two of its rollouts differ, which leaves a mastered or hopeless dial only an occasional check.
"""

import threading
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any, Final, Literal

import msgspec

from poisson_tasks.bundle import Bundle
from poisson_tasks.draws import Draws
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import ArmSpec, arm_from_id
from poisson_tasks.knobs.arm import BASE
from poisson_tasks.knobs.worlds import carries, worlds_of
from poisson_tasks.registry import installed
from poisson_tasks.tasks.mix import Mix, drawn_place, recommendation
from poisson_tasks.tasks.source import TaskSource, checked_seed
from poisson_tasks.tasks.window import Window
from poisson_tasks.text import brief

#: A level that cannot be built on a seed, and on none of these either, is beyond what the world has.
_TRIAL_SEEDS: Final = range(1, 4)


class _State(msgspec.Struct):
    format_version: Literal[1]
    next_seed: int
    windows: dict[str, Window]


class Curriculum:
    """Draws tasks of `dials` at levels that follow a policy's rewards. Threads may share one.

    Without `dials` it takes those of the recommended mix, and without `world` or `source` that mix's world
    if it can carry them. `highest` gives, by dial, a level not to go past.
    """

    def __init__(
        self,
        dials: Iterable[str] | None = None,
        *,
        world: str | None = None,
        source: TaskSource | None = None,
        split: str = "train",
        highest: Mapping[str, int] | None = None,
    ) -> None:
        source, highest = source or TaskSource(), highest or {}
        self._registry = source.registry or installed()
        if dials is None:
            dials = [arm.knob for arm in Mix.recommended().arms if arm.knob != BASE]
        knobs = [self._registry.knobs.need(name) for name in ([dials] if isinstance(dials, str) else dials)]
        if not knobs:
            raise Refusal('a curriculum needs at least one dial, as in Curriculum(["hops"])')
        self._windows = {knob.name: Window.of(knob, highest.get(knob.name)) for knob in knobs}
        if strangers := sorted(highest.keys() - self._windows.keys()):
            raise Refusal(f"`highest` names {strangers[0]}, which is not among the dials; add it or drop it")
        self.split = split
        easiest = [ArmSpec(name, window.centre, split=split) for name, window in self._windows.items()]
        #: Where its tasks come from.
        self.source = self._in_a_world(replace(source, world=world or source.world), easiest)
        for arm in easiest:
            self.source.generate(arm, _TRIAL_SEEDS[0])
        self._next_seed = 1
        self._lock = threading.Lock()

    @property
    def levels(self) -> dict[str, list[int]]:
        """By dial, the levels that are being drawn."""
        with self._lock:
            return {name: window.levels for name, window in self._windows.items()}

    def sample(self, seed: int | None = None) -> Bundle:
        """A task to give a group of rollouts: of `seed`, or else of the next seed that it has not used."""
        with self._lock:
            if seed is None:
                seed, self._next_seed = self._next_seed, self._next_seed + 1
            choices = [(name, level) for name, window in self._windows.items() for level in window.levels]
            weights = [self._windows[name].promise(level) for name, level in choices]
        name, level = choices[drawn_place(weights, Draws("", self.split, checked_seed(seed)), "curriculum")]
        return self._built(ArmSpec(name, level, split=self.split), seed)

    def update(self, task: Bundle | str, rewards: Iterable[float]) -> None:
        """Take in the rewards, from 0 to 1, of any number of rollouts of a task or of an arm's id."""
        arm = arm_from_id(task if isinstance(task, str) else task.arm_id, registry=self._registry)
        if arm.knob not in self._windows:
            raise Refusal(f"{arm.knob} is not a dial of this curriculum; give it tasks from its `sample`")
        try:
            numbers = [float(reward) for reward in rewards]
        except (TypeError, ValueError):
            numbers = []
        if not numbers or not all(0 <= number <= 1 for number in numbers):
            raise Refusal(f"rewards are a list of numbers from 0 to 1, not {brief(repr(rewards))}")
        with self._lock:
            self._windows[arm.knob].record(arm.level, numbers)

    def state_dict(self) -> dict[str, Any]:
        """All that it has learnt, and its next seed, as data that JSON can hold."""
        with self._lock:
            return dict(msgspec.to_builtins(_State(1, self._next_seed, self._windows), str_keys=True))

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from the `state_dict` of a curriculum of the same dials."""
        try:
            saved = msgspec.convert(state, _State, str_keys=True)
        except msgspec.ValidationError as error:
            raise Refusal(
                f"that is not a curriculum's state ({error}); give what `state_dict` gave"
            ) from None
        if saved.windows.keys() != self._windows.keys():
            raise Refusal(f"that state is of the dials {', '.join(saved.windows)}; name the same ones")
        with self._lock:
            for name, window in self._windows.items():
                window.go_on_from(saved.windows[name])
            self._next_seed = saved.next_seed

    def __getstate__(self) -> dict[str, Any]:
        """What a copy for another process is made from. It looks up the plugins for itself."""
        kept = {name: value for name, value in vars(self).items() if name not in ("_lock", "_registry")}
        with self._lock:
            return kept | {"_windows": deepcopy(self._windows)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock(), _registry=state["source"].registry or installed())

    def _in_a_world(self, source: TaskSource, arms: list[ArmSpec]) -> TaskSource:
        is_chosen = source.world or source.tools or source.world_file
        usual = worlds_of(self._registry).get(recommendation().world)
        if usual and not is_chosen and all(carries(usual, arm, self._registry) for arm in arms):
            return replace(source, world=usual.name)
        return source.for_arms(arms)

    def _built(self, arm: ArmSpec, seed: int) -> Bundle:
        """The task, or that of the nearest easier level that the world has the material for."""
        window = self._windows[arm.knob]
        try:
            return self.source.generate(arm, seed)
        except Refusal:
            if not (easier := [level for level in window.ladder if level < arm.level]):
                raise
        if all(self.source.obstacle(arm, trial) for trial in _TRIAL_SEEDS):
            with self._lock:
                window.end_below(arm.level)
        return self._built(replace(arm, level=easier[-1]), seed)
