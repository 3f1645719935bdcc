"""What a run says about each dial: whether it bites, and what its control arms rule out."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Final, Literal

from msgspec import Struct
from msgspec.structs import replace

from poisson_tasks.cards.levels import MOST_CUT_OFF_SHARE, Level
from poisson_tasks.cards.results import TaskResult
from poisson_tasks.cards.statistics import GAP, Change, change
from poisson_tasks.knobs import BASE
from poisson_tasks.runs import Dial
from poisson_tasks.text import counted

#: Under this rate at the lowest level, there is no room to fall.
LEAST_BASE_RATE: Final = 0.15

Answer = Literal["bites", "does not bite", "runs the other way", "cannot tell"]
#: A task's rate, or None where it has none.
Measure = Callable[[TaskResult], float | None]

_ASPECTS: dict[str, Measure] = {
    "reaching the goal": lambda task: task.leaky / task.attempts,
    "stopping there": lambda task: task.stopped / task.leaky if task.leaky else None,
}


class Gap(Struct, frozen=True):
    """The change from one level to another, by their names."""

    start: str
    end: str
    change: Change

    def __str__(self) -> str:
        return f"{self.change.before:.2f} at {self.start} to {self.change.after:.2f} at {self.end}"


class Reading(Struct, frozen=True):
    """A dial's effect on one `measure`: passing, reaching the goal, or stopping there."""

    measure: str
    answer: Answer
    says: str
    #: Adjacent levels in turn and, if there are more than two, the lowest against the highest.
    gaps: tuple[Gap, ...] = ()


class Control(Struct, frozen=True):
    """A control arm against the level whose task it keeps, and against the one whose length it has."""

    arm: str
    says: str
    from_lower: Gap | None
    to_higher: Gap | None


class Contrast(Struct, frozen=True, kw_only=True):
    """The arms that vary one dial and hold the others alike. The first reading is on passing."""

    knob: str
    varies: str
    #: The held dials, as an arm id spells them.
    held: str
    arms: tuple[str, ...]
    readings: tuple[Reading, ...]
    controls: tuple[Control, ...]

    @property
    def title(self) -> str:
        return f"{self.knob} with {self.held}" if self.held else self.knob


class DialCost(Struct, frozen=True):
    """What a dial costs: the change in the pass rate from its lowest level to its highest."""

    dial: str
    gap: Gap
    answer: Answer


def dial_costs(contrasts: Sequence[Contrast]) -> tuple[DialCost, ...]:
    """The dials that have two levels with a rate, the one that costs most first."""
    read = [(contrast.title, contrast.readings[0]) for contrast in contrasts]
    costs = [DialCost(title, reading.gaps[-1], reading.answer) for title, reading in read if reading.gaps]
    return tuple(sorted(costs, key=lambda cost: (cost.gap.change.difference, cost.gap.change.high)))


def read_contrast(group: Sequence[Level], dial: Dial, strictness: str) -> Contrast:
    """What the arms of one contrast show."""
    levels = sorted((arm for arm in group if arm.control is None), key=lambda arm: arm.level)
    controls = [arm for arm in group if arm.control is not None]
    measures: dict[str, Measure] = {"passing": lambda task: task.share(strictness)}
    knob = group[0].knob
    readings = []
    for name, measure in (measures | _ASPECTS if dial.tests_stopping else measures).items():
        gaps = _gaps([level for level in levels if not level.withheld], measure)
        answer, reason = _answer(levels, controls, gaps, measure)
        claim = (
            f"this run cannot tell whether {knob} bites" if answer == "cannot tell" else f"{knob} {answer}"
        )
        if _rests_on_the_limit(answer, levels, controls, measure):
            answer, reason = "cannot tell", _cut_off(group)
            claim = f"replies were cut off, so this run cannot tell what {knob} does"
        opening = claim.capitalize() if name == "passing" else f"On {name}, {claim}"
        says = "This is the world's task with no dial." if knob == BASE else f"{opening}: {reason}."
        readings.append(Reading(name, answer, says, gaps))
    return Contrast(
        knob=knob,
        varies=dial.varies,
        held=group[0].arm.partition(",")[2],
        arms=tuple(level.arm for level in levels),
        # Where passing has nothing to compare, neither have its parts.
        readings=tuple(readings if readings[0].gaps else readings[:1]),
        controls=tuple(_read_control(control, levels, measures["passing"]) for control in controls),
    )


def _gap(start: Level | None, end: Level | None, measure: Measure) -> Gap | None:
    if start is None or end is None or start.withheld or end.withheld:
        return None
    before = {task.seed: measure(task) for task in start.tasks}
    rates = ((before.get(task.seed), measure(task)) for task in end.tasks)
    pairs = [(one, other) for one, other in rates if one is not None and other is not None]
    return Gap(start.name, end.name, change(pairs)) if pairs else None


def _gaps(shown: list[Level], measure: Measure) -> tuple[Gap, ...]:
    ends = [(shown[0], shown[-1])] if len(shown) > 2 else []
    return tuple(gap for start, end in (*pairwise(shown), *ends) if (gap := _gap(start, end, measure)))


def _answer(
    levels: list[Level], controls: list[Level], gaps: tuple[Gap, ...], measure: Measure
) -> tuple[Answer, str]:
    shown = [level for level in levels if not level.withheld]
    if len(shown) < 2:
        return "cannot tell", f"that takes two levels with a rate, and it has {'one' if shown else 'none'}"
    if not gaps or (gaps[-1].start, gaps[-1].end) != (shown[0].name, shown[-1].name):
        return "cannot tell", f"no task has such a rate at both {shown[0].name} and {shown[-1].name}"
    whole, moved = gaps[-1], gaps[-1].change
    if moved.direction == "down":
        return _against_control(whole, shown[0], shown[-1], controls, measure)
    # A slide over several levels is a dip too, though no one step of it is.
    slides = [_gap(shown[0], level, measure) for level in shown[2:-1]]
    dips = [gap for gap in (*gaps, *slides) if gap and gap.change.direction == "down"]
    aside = f", though it falls from {dips[0]}" if dips else ""
    if moved.direction == "up":
        return "runs the other way", f"the rate rises from {whole}{aside}"
    if moved.before < LEAST_BASE_RATE:
        return "cannot tell", f"the rate is only {moved.before:.2f} at {whole.start}, with no room to fall"
    if dips:
        return "cannot tell", f"the rate goes from {whole}{aside}"
    if withheld := [level.name for level in levels if level.withheld]:
        return "cannot tell", f"the rate goes from {whole}, but there is none at {' or '.join(withheld)}"
    if moved.low > -GAP:
        return "does not bite", f"the rate goes from {whole}, which rules out a drop of {GAP}"
    return "cannot tell", f"the rate goes from {whole}, but {_too_few(moved)}"


def _rests_on_the_limit(answer: Answer, levels: list[Level], controls: list[Level], measure: Measure) -> bool:
    """Whether the answer could be another if no reply had been cut off."""
    if not any(level.cut_off for level in (*levels, *controls)):
        return False
    if answer == "cannot tell" and any(level.cut_off > MOST_CUT_OFF_SHARE * level.scored for level in levels):
        return True
    levels, controls = [*map(_given_the_benefit, levels)], [*map(_given_the_benefit, controls)]
    gaps = _gaps([level for level in levels if not level.withheld], measure)
    return _answer(levels, controls, gaps, measure)[0] != answer


def _given_the_benefit(level: Level) -> Level:
    """`level`, as if each episode that was cut off had passed."""

    def credited(task: TaskResult) -> TaskResult:
        counts = {name: getattr(task, name) + (task.cut_off or 0) for name in ("strict", "leaky", "stopped")}
        return replace(task, **{name: min(task.attempts, count) for name, count in counts.items()})

    return replace(level, tasks=tuple(map(credited, level.tasks)))


def _cut_off(group: Sequence[Level]) -> str:
    counts = ", ".join(f"{arm.cut_off:,} of {arm.scored:,} at {arm.name}" for arm in group if arm.cut_off)
    return f"episodes failed at the token limit, {counts}; raise max_tokens"


def _against_control(
    whole: Gap, lowest: Level, highest: Level, controls: list[Level], measure: Measure
) -> tuple[Answer, str]:
    """A drop counts only if the highest level also falls below the control that is nearest it in length."""
    falls = f"the rate falls from {whole}"
    easier = [arm for arm in controls if arm.level < highest.level]
    if not easier:
        return "bites", falls
    control = min(easier, key=lambda arm: (abs((arm.control or 0) - highest.level), arm.level))
    gap = _gap(control, highest, measure)
    if gap is None:
        return "cannot tell", f"{falls}, but the control {control.name} has no rate to check that against"
    named = f"the control {control.name} ({gap.change.before:.2f})"
    if gap.change.direction == "down":
        return "bites", f"{falls}, and the drop holds against {named}"
    if gap.change.low <= -GAP:
        return "cannot tell", f"{falls}, but against {named} {_too_few(gap.change)}"
    if (control.control, control.level) != (highest.level, lowest.level):
        return "cannot tell", f"{falls}, but not against {named}, which stands in for other levels"
    if gap.change.high < 0:
        return "does not bite", f"{falls}, but against {named} it falls by under {GAP}"
    return "does not bite", f"{falls}, but {named} does no better, so length alone explains it"


def _too_few(moved: Change) -> str:
    verb = "is" if moved.tasks == 1 else "are"
    return f"{counted(moved.tasks, 'paired task')} {verb} too few; about {moved.tasks_needed:,} would do"


def _read_control(control: Level, levels: list[Level], measure: Measure) -> Control:
    by_level: dict[int | None, Level] = {level.level: level for level in levels}
    lower = _gap(by_level.get(control.level), control, measure)
    higher = _gap(control, by_level.get(control.control), measure)
    if higher and higher.change.direction == "down":
        says = (
            f"rules out length alone as the cause of the drop at {higher.end}: the rate falls from {higher}"
        )
    elif lower and lower.change.direction == "down":
        says = f"shows that length alone lowers the rate, from {lower}"
    elif lower and lower.change.low > -GAP:
        says = f"rules out a drop of {GAP} from length alone: the rate goes from {lower}"
    elif gap := lower or higher:
        says = f"rules nothing out: the rate goes from {gap}, and {_too_few(gap.change)}"
    else:
        says = "rules nothing out, since there is no pair of rates to compare"
    return Control(control.arm, f"{control.name} {says}.", lower, higher)
