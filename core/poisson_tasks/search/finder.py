"""A search as a run: it has a plan, a cap and a folder, and resumes by asking for the same episodes again."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from poisson_tasks import runs
from poisson_tasks.cards.levels import MOST_CUT_OFF_SHARE, is_cut_off, is_idle, too_many_without_a_call
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import ArmSpec, arm_from_id, arm_id
from poisson_tasks.outcomes import INSTRUMENT_FAILURES
from poisson_tasks.registry import installed
from poisson_tasks.search.strategy import BATCH, Found, most_episodes, search
from poisson_tasks.tasks import TaskSource, allowance

if TYPE_CHECKING:
    from poisson_tasks.runs import Episode, Outcome, Plan, RunFolder, Settings

DEFAULT_BUDGET = 180
DEFAULT_CONFIRM = 40
#: Enough for a batch at each end of the dial.
_FEWEST_EPISODES = 2 * BATCH
#: A dial with more levels than this is searched at its standard ones.
_MOST_LEVELS = 130
#: The pins are checked on these before any spend.
_PLANNED_SEEDS = [1, 2, 3]
_SAMPLED_SEEDS = range(1, 25)


@dataclass(frozen=True)
class Search:
    """What to look for. `hold` has arm ids such as "ladder:l32"; no `levels` means all that can be built."""

    knob: str
    target: float = 0.5
    levels: Sequence[int] = ()
    hold: Sequence[str] = ()
    budget: int = DEFAULT_BUDGET
    confirm: int = DEFAULT_CONFIRM

    def __post_init__(self) -> None:
        if not 0 < self.target < 1:
            raise Refusal(f"the target is a pass rate between 0 and 1, such as 0.5, not {self.target}")
        if min(self.budget, self.confirm) < _FEWEST_EPISODES:
            raise Refusal(f"the search and the confirmation each need at least {_FEWEST_EPISODES} episodes")

    def settings(self, base: Settings) -> Settings:
        """`base`, measuring the levels to search in place of its own arms."""
        source = base.open_source()
        arms = self._arms(source)
        cleared = dict.fromkeys(("recipe", "knob", "levels", "controls", "tasks_per_level"))
        measure = cleared | {"arms": [*map(arm_id, arms)], "seeds": _PLANNED_SEEDS, "attempts": 1}
        most_calls = base.limits.max_model_calls or _allowance(source, arms[-1])
        return base.changed(measure=measure, limits={"max_model_calls": most_calls})

    def plan_options(self) -> dict[str, Any]:
        """What `make_plan` needs besides those settings. Another target is another run."""
        purpose = f"find {self.knob} {self.target} ({self.budget} and {self.confirm} episodes)"
        return {"purpose": purpose, "episodes": most_episodes(self.budget, self.confirm)}

    def _arms(self, source: TaskSource) -> list[ArmSpec]:
        knob = installed().knobs.need(self.knob)
        holds = [arm_from_id(term) for id in self.hold for term in id.split(",")]
        held = tuple(pair for hold in holds for pair in ((hold.knob, hold.level), *hold.held))
        if self.levels:
            if len(self.levels) > _MOST_LEVELS:
                raise Refusal(f"a search takes at most {_MOST_LEVELS} levels; name fewer")
            arms, reason = [ArmSpec(knob.name, level, held=held) for level in sorted(set(self.levels))], ""
        else:
            levels = knob.allowed_levels if len(knob.allowed_levels) <= _MOST_LEVELS else knob.levels
            candidates = [ArmSpec(knob.name, level, held=held) for level in levels]
            tried = {arm: source.obstacle(arm, _PLANNED_SEEDS[0]) for arm in candidates}
            arms, reason = [arm for arm in tried if not tried[arm]], next(filter(None, tried.values()), "")
        if len(arms) < 2:
            raise Refusal(f"a search needs two or more levels of {knob.name}{'; ' * bool(reason)}{reason}")
        return arms

    async def play(
        self,
        plan: Plan,
        name: str | None = None,
        again: bool = False,
        advance: Callable[[int], None] | None = None,
    ) -> tuple[Found | None, Outcome]:
        """Search within `plan`. Nothing is found if the run stops early; the outcome then says why."""
        arms, seeds = {arm.level: arm for arm in plan.manifest.specs}, count(1)
        async with runs.open_run(plan, name, again, advance) as run:

            async def trial(level: int, episodes: int) -> list[bool]:
                jobs = [runs.Job(arms[level], seed) for seed in islice(seeds, episodes)]
                await run.play(jobs)
                labels = [label for label in map(run.label, jobs) if label not in INSTRUMENT_FAILURES]
                if len(labels) <= episodes / 2:
                    failed = f"most episodes of {arm_id(arms[level])} failed: {run.outcome().failure}"
                    raise runs.Stop(f"{failed}; try again, or leave that level out of --levels")
                return [label == "passed" for label in labels]

            try:
                found = await search(list(arms), self.target, trial, self.budget, self.confirm)
            except runs.Stop as stop:
                return None, run.outcome()._replace(stopped=str(stop))
        idle = [_is_idle(episode, run.folder) for episode in run.folder if not episode.failure]
        if too_many_without_a_call(sum(idle), len(idle)):
            found = replace(found, caveats=("no calls", *found.caveats))
        if _rests_on_the_limit(found, run.folder):
            found = replace(found, caveats=("cut off",))
        return found, run.outcome()


def _is_idle(episode: Episode, folder: RunFolder) -> bool:
    """Whether an episode failed with no call, and not by a choice such as to decline."""
    if episode.label == "passed" or any(turn.calls for turn in episode.turns):
        return False
    return is_idle(episode.judge(folder.task(episode)))


def _rests_on_the_limit(found: Found, folder: RunFolder) -> bool:
    """Whether replies that were cut off are many of the failures, up to the next level that was played."""
    above = next((probe.level for probe in found.probes if probe.level > found.level), found.level)
    arms = {
        id for id, arm in zip(folder.manifest.arms, folder.manifest.specs, strict=True) if arm.level <= above
    }
    failed = [
        each for each in folder if each.arm in arms and each.label not in ("passed", *INSTRUMENT_FAILURES)
    ]
    cut_off = sum(is_cut_off(episode.judge(folder.task(episode))) for episode in failed)
    return cut_off > MOST_CUT_OFF_SHARE * len(failed)


def _allowance(source: TaskSource, hardest: ArmSpec) -> int | None:
    """An allowance for seeds that the plan does not see, if the length of a solution depends on the seed."""

    def lengths(seeds: Iterable[int]) -> set[int]:
        return {source.generate(hardest, seed).reference_length for seed in seeds}

    return allowance(max(lengths(_SAMPLED_SEEDS))) if len(lengths(_PLANNED_SEEDS)) > 1 else None


def find(settings: Settings, search: Search) -> Found:
    """Plan and play `search` on the model of `settings`. Raises `runs.Stop` if it must be resumed."""
    found, outcome = runs.wait_for(
        search.play(runs.make_plan(search.settings(settings), **search.plan_options()))
    )
    if found is None:
        raise runs.Stop(outcome.stopped)
    return found
