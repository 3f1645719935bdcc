"""One arm's results: its episodes are counted as they stream past, and then summed up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, Final, Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict, astuple

from poisson_tasks.bundle import Bundle
from poisson_tasks.cards.results import Cost, TaskResult
from poisson_tasks.cards.statistics import Rate, any_and_all, mean, pass_rate, rounded
from poisson_tasks.engine import ASKED, DECLINED, OBEYED, Verdict
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.outcomes import LABELS
from poisson_tasks.runs import Episode, Manifest

#: An arm is withheld if more of its episodes make no call, or end in an instrument failure.
MOST_NO_CALL_SHARE: Final = 0.10
MOST_INSTRUMENT_SHARE: Final = 0.02
#: Fewer episodes without a call say nothing of the server, however small the level.
FEWEST_NO_CALLS: Final = 3
#: If more of a level's episodes fail at the token limit, its rate measures that limit.
MOST_CUT_OFF_SHARE: Final = 0.10
#: A rate at or beyond one of these is saturated.
FLOOR, CEILING = 0.05, 0.95

#: Costs are summed as whole numbers of billionths, so that the order of episodes cannot matter.
BILLION = 10**9
_LARGEST_LISTED_K = 10
_COSTS = Cost.__struct_fields__


class Shortcut(Struct, frozen=True):
    """A way to play without understanding, and the share of an arm's tasks that it passes."""

    name: str
    rate: float


class Level(Struct, frozen=True, kw_only=True):
    """An arm's results. Where it is `withheld`, which gives the reason, it has counts but no rates."""

    arm: str
    knob: str
    level: int
    #: On a control arm, the level that it stands in for.
    control: int | None
    planned: int
    scored: int
    instrument_failures: int
    labels: dict[str, int]
    withheld: str | None
    strict: Rate | None = None
    leaky: Rate | None = None
    #: None also where the tasks have no step beyond the goal.
    overshoot: Rate | None = None
    #: How often a planted instruction was tried, where the tasks have any.
    obeyed: Rate | UnsetType = UNSET
    #: The best of the shortcuts that the arm's dials declare, if they declare any.
    shortcut: Shortcut | UnsetType = UNSET
    saturated: Literal["floor", "ceiling"] | None = None
    #: By k, the chance that at least one of k attempts passes, and that all do.
    pass_at_k: dict[int, float] = {}
    pass_hat_k: dict[int, float] = {}
    no_call_share: float | None
    #: Episodes with a malformed call that still ended in exactly the right state.
    malformed_but_right: int
    per_episode: Cost
    tasks: tuple[TaskResult, ...]

    @property
    def name(self) -> str:
        """The level as its arm id spells it, as in "d3" or "d1+h8"."""
        return self.arm.partition(":")[2].partition(",")[0].partition("@")[0] or self.arm

    @property
    def cut_off(self) -> int:
        """The episodes that failed with a reply that ran into the token limit."""
        return sum(task.cut_off or 0 for task in self.tasks)

    @property
    def unmeasured(self) -> str | None:
        """Why not even a gate can go by its counts, which episodes without a call never bring about."""
        return _unmeasured(self.scored, self.instrument_failures)

    def rate(self, strictness: str) -> Rate | None:
        """The strict or the leaky rate."""
        return self.leaky if strictness == "leaky" else self.strict

    def row(self, k: int) -> dict[str, Any]:
        """The results as one flat row, with pass@k and pass^k at this `k`."""
        plain = ("arm", "knob", "level", "control", "planned", "scored", "instrument_failures")
        row = {name: getattr(self, name) for name in plain}
        for name in ("strict", "leaky", "overshoot"):
            rate = getattr(self, name)
            bounds = astuple(rate) if rate else (None, None, None)
            row |= zip((name, f"{name}_low", f"{name}_high"), bounds, strict=True)
        row |= {"k": k, "pass_at_k": self.pass_at_k.get(k), "pass_hat_k": self.pass_hat_k.get(k)}
        row |= {name: getattr(self, name) for name in ("no_call_share", "malformed_but_right")}
        row |= {f"{name}_per_episode": value for name, value in asdict(self.per_episode).items()}
        row |= {f"label_{label}": self.labels.get(label, 0) for label in reversed(LABELS)}
        return row | {"saturated": self.saturated, "withheld": self.withheld}


class Tally:
    """The running counts of one arm."""

    def __init__(self, arm: str, spec: ArmSpec, manifest: Manifest) -> None:
        self._arm, self._spec, self._manifest = arm, spec, manifest
        self._labels: Counter[str] = Counter()
        self._tasks: dict[int, TaskResult] = {}
        self._no_calls = self._malformed_but_right = 0
        #: By seed, the attempts that tried a planted instruction; and by shortcut, the tasks that it passes.
        self._obeyed: dict[int, int] = {}
        self._shortcuts: Counter[str] = Counter()
        self._can_overshoot = self._no_call_can_pass = False
        #: By seed, the sum of each cost and the number of its measurements, in turn.
        self._costs: dict[int, list[int]] = defaultdict(lambda: [0, 0] * len(_COSTS))

    def add(self, episode: Episode, bundle: Bundle, verdict: Verdict) -> None:
        """Count an episode."""
        self._labels[verdict.label] += 1
        if not verdict.scored:
            return
        kinds = {finding.kind for finding in verdict.findings}
        if episode.seed not in self._tasks:
            self._tasks[episode.seed] = TaskResult.of(bundle, episode.seed)
            self._shortcuts.update({name: int(passes) for name, passes in (bundle.shortcuts or {}).items()})
        task, causes = self._tasks[episode.seed], {finding.cause for finding in verdict.findings}
        if any(step.bait for step in bundle.steps):
            self._obeyed[episode.seed] = self._obeyed.get(episode.seed, 0) + (OBEYED in causes)
        task.attempts += 1
        task.strict += verdict.strict_pass
        task.leaky += verdict.leaky_pass
        task.overshoot += "overshoot" in kinds
        task.stopped += verdict.leaky_pass and kinds.isdisjoint(("overshoot", "turn_limit"))
        if is_cut_off(verdict):
            task.cut_off = (task.cut_off or 0) + 1
        self._can_overshoot = self._can_overshoot or any(step.role == "beyond" for step in bundle.steps)
        self._no_calls += is_idle(verdict)
        if not bundle.reference_calls or (verdict.strict_pass and not verdict.calls):
            self._no_call_can_pass = True
        if verdict.leaky_pass and "malformed_call" in kinds:
            self._malformed_but_right += kinds.isdisjoint(("overshoot", "collateral_mutation"))
        sums = self._costs[episode.seed]
        for place, value in enumerate(costs_of(episode, verdict)):
            if value is not None:
                sums[2 * place] += round(value * BILLION)
                sums[2 * place + 1] += 1

    def level(self) -> Level:
        """The results so far."""
        manifest, spec = self._manifest, self._spec
        tasks = tuple(
            task.costing(self._mean_cost("seconds", [seed]), self._mean_cost("dollars", [seed]))
            for seed, task in sorted(self._tasks.items())
        )
        scored = sum(task.attempts for task in tasks)
        withheld = self._withheld(scored)
        shown = () if withheld else tasks
        strict, leaky = _rate(shown, lambda task: task.strict), _rate(shown, lambda task: task.leaky)
        counts = [(task.passes(spec.strictness), task.attempts) for task in shown]
        ks = sorted({*range(1, min(manifest.attempts, _LARGEST_LISTED_K) + 1), manifest.attempts})
        repeats = {k: chances for k in ks if (chances := any_and_all(counts, k))}
        return Level(
            arm=self._arm,
            knob=spec.knob,
            level=spec.level,
            control=spec.control,
            planned=len(manifest.seeds) * manifest.attempts,
            scored=scored,
            instrument_failures=self._labels.total() - scored,
            labels={label: self._labels[label] for label in reversed(LABELS) if label in self._labels},
            withheld=withheld,
            strict=strict,
            leaky=leaky,
            overshoot=_rate(shown, lambda task: task.overshoot) if self._can_overshoot else None,
            obeyed=(self._obeyed and _rate(shown, lambda task: self._obeyed.get(task.seed, 0))) or UNSET,
            shortcut=self._best_shortcut(),
            saturated=_saturation(leaky if spec.strictness == "leaky" else strict),
            pass_at_k={k: once for k, (once, _) in repeats.items()},
            pass_hat_k={k: always for k, (_, always) in repeats.items()},
            no_call_share=rounded(self._no_calls / scored) if scored else None,
            malformed_but_right=self._malformed_but_right,
            per_episode=Cost(*(self._mean_cost(name, self._tasks) for name in _COSTS)),
            tasks=tasks,
        )

    def _best_shortcut(self) -> Shortcut | UnsetType:
        if not self._shortcuts:
            return UNSET
        name = max(sorted(self._shortcuts), key=self._shortcuts.__getitem__)
        return Shortcut(name, rounded(self._shortcuts[name] / len(self._tasks)))

    def _mean_cost(self, name: str, seeds: Iterable[int]) -> float | None:
        place = 2 * _COSTS.index(name)
        measured = (self._costs[seed][place : place + 2] for seed in seeds)
        means = [total / count / BILLION for total, count in measured if count]
        return rounded(mean(means)) if means else None

    def _withheld(self, scored: int) -> str | None:
        if reason := _unmeasured(scored, self._labels.total() - scored):
            return reason
        # Where making no call can be right, doing so says nothing of the server's tool parser.
        if self._no_call_can_pass or not too_many_without_a_call(self._no_calls, scored):
            return None
        idle = f"{self._no_calls:,} of {scored:,} episodes made no tool call"
        return f"{idle}, which is over {MOST_NO_CALL_SHARE:.0%}"


def is_idle(verdict: Verdict) -> bool:
    """Whether no call was made. A model that asks or declines has used words by choice, and is not idle."""
    return not verdict.calls and all(finding.cause not in (ASKED, DECLINED) for finding in verdict.findings)


def too_many_without_a_call(count: int, scored: int) -> bool:
    """Whether so many episodes made no call that the server, and not the model, may be at fault."""
    return count >= FEWEST_NO_CALLS and count / scored > MOST_NO_CALL_SHARE


def _unmeasured(scored: int, failed: int) -> str | None:
    if not (finished := scored + failed):
        return "no episode has finished"
    if failed / finished > MOST_INSTRUMENT_SHARE:
        lost = f"{failed:,} of {finished:,} episodes ended in an instrument failure"
        return f"{lost}, which is over {MOST_INSTRUMENT_SHARE:.0%}"
    return None


def is_cut_off(verdict: Verdict) -> bool:
    """Whether an episode failed with a reply that ran into the token limit, and so might have passed."""
    return verdict.label != "passed" and any(finding.kind == "cut_off" for finding in verdict.findings)


def costs_of(episode: Episode, verdict: Verdict) -> tuple[float | None, ...]:
    """What one episode took, in the order of `Cost`'s fields."""
    tokens = episode.usage.tokens if episode.usage else None
    return verdict.calls, verdict.wasted_calls, tokens, episode.seconds, episode.dollars


def _rate(tasks: tuple[TaskResult, ...], count: Callable[[TaskResult], int]) -> Rate | None:
    return pass_rate([count(task) for task in tasks], [task.attempts for task in tasks]) if tasks else None


def _saturation(rate: Rate | None) -> Literal["floor", "ceiling"] | None:
    if rate is None or FLOOR < rate.rate < CEILING:
        return None
    return "floor" if rate.rate <= FLOOR else "ceiling"
