"""The tables of two runs compared, and of several ranked."""

from msgspec.structs import astuple

from poisson_tasks.cards.compared import Comparison, Gate
from poisson_tasks.cards.ranking import Ranking
from poisson_tasks.cards.tables.cells import COSTS, MISSING, Table, cost, dollars, seconds, share
from poisson_tasks.text import counted, listed


def changes(comparison: Comparison) -> Table:
    """The comparison, arm by arm and overall."""
    rows = [
        (paired.arm, share(moved.before), share(moved.after), str(moved), paired.answer)
        if (moved := paired.change)
        else (paired.arm, MISSING, MISSING, MISSING, "withheld")
        for paired in (*comparison.arms, comparison.overall)
    ]
    return Table(("arm", "before", "now", "difference", ""), rows)


def tool_changes(comparison: Comparison, most: int | None = None) -> Table:
    """At most `most` of the tools whose rate moved: those that are worse, and then the largest drops."""
    moved = [each for each in comparison.tools or () if each.before != each.after]
    moved.sort(key=lambda each: (not each.worse, each.after - each.before))
    rows = [
        (each.tool, f"{each.tasks:,}", share(each.before), share(each.after), "worse" if each.worse else "")
        for each in moved[:most]
    ]
    return Table(("case" if comparison.is_of_cases else "tool", "tasks", "before", "now", ""), rows)


def cost_changes(comparison: Comparison) -> Table:
    """What an episode took in each run, over the arms that were compared."""
    before, after = comparison.cost_before, comparison.cost_after
    moved = [
        f"{new / old - 1:+.0%}" if old and new is not None else MISSING
        for old, new in zip(astuple(before), astuple(after), strict=True)
    ]
    rows = [("before", *cost(before)), ("now", *cost(after)), ("change", *moved)]
    return Table(("per episode", *COSTS), rows)


def flips(comparison: Comparison, most: int | None = None) -> list[str]:
    """The tasks that flipped each way, naming at most `most` of each."""
    lines = []
    for words, fell in (("now failing", True), ("now passing", False)):
        tasks = [
            f"{flip.arm}/{flip.seed}" + (f" ({flip.case})" if flip.case else "")
            for flip in comparison.flipped
            if (flip.after < flip.before) == fell
        ]
        more = f" and {len(tasks) - most:,} more" if most and len(tasks) > most else ""
        if tasks:
            lines.append(f"{counted(len(tasks), 'task')} {words}: {' '.join(tasks[:most])}{more}")
    return lines or ["No task flipped."]


def gate(checked: Gate) -> str:
    """Whether a gate passed and, if not, why."""
    outcome = "passed" if checked.passed else f"failed: {'; '.join(checked.failures.values())}"
    return f"Gate {checked.name} {outcome}."


def places(ranking: Ranking) -> Table:
    """The runs from best to worst, with what a pass and an episode take in each."""
    rows = [
        (
            f"{place.rank}. {place.run}",
            str(place.rate),
            str(place.behind or MISSING),
            dollars(place.dollars_per_pass),
            seconds(place.seconds_per_episode),
        )
        for place in ranking.places
    ]
    return Table(("run", f"{ranking.strictness} pass@1", "against the first", "$ a pass", "seconds"), rows)


def ties(ranking: Ranking) -> list[str]:
    """Which runs cannot be told apart, a sentence for each run that is level with one below it."""
    level: dict[str, list[str]] = {}
    for match in ranking.matches:
        if not match.apart:
            level.setdefault(match.higher, []).append(match.lower)
    said = [
        f"{run} cannot be told apart from {listed(others, len(others))}." for run, others in level.items()
    ]
    return said or ["Every run can be told apart from every other."]


def matches(ranking: Ranking) -> Table:
    """Each pair of runs, with the lower one's rate less the higher one's."""
    words = {"down": "worse", "up": "better", "level": "no difference", "unclear": "too few to tell"}
    rows = [
        (f"{match.lower} against {match.higher}", str(match.change), words[match.change.direction])
        for match in ranking.matches
    ]
    return Table(("runs", "difference", ""), rows)


def places_by_arm(ranking: Ranking) -> Table:
    """Each run's rate on each arm, under the run's place in the list."""
    head = [f"run {number}" for number in range(1, len(ranking.places) + 1)]
    rows = [(arm, *(share(place.arms[arm]) for place in ranking.places)) for arm in ranking.places[0].arms]
    return Table(("arm", *head), rows)


def ranking_notes(ranking: Ranking) -> list[str]:
    """Which model each run is, what was left out, and what the figures mean."""
    runs = [f"run {n} is {place.run} ({place.model})" for n, place in enumerate(ranking.places, 1)]
    return [
        f"Here {listed(runs, len(runs))}.",
        *ranking.notes,
        "Dollars are for each pass, the failures between included. Seconds are for each episode.",
        "Brackets hold 95% intervals. Those of the differences are paired, and all hold together.",
        "The ranking is of these tasks, and claims nothing about others.",
    ]
