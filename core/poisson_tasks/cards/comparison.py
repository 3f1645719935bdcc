"""Two runs, paired task by task. A card holds each task's counts, so no records are needed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import UNSET
from msgspec.structs import astuple, replace

from poisson_tasks.cards.breakage import fallen
from poisson_tasks.cards.card import Card
from poisson_tasks.cards.compared import Comparison, Flip, Paired, Standing, ToolChange
from poisson_tasks.cards.differences import differences
from poisson_tasks.cards.levels import Level
from poisson_tasks.cards.pairing import Pair, Shared, shared_arms, unpairable
from poisson_tasks.cards.results import Cost
from poisson_tasks.cards.statistics import GAP, Direction, by_seed, change, mean, rounded, tasks_to_rule_out
from poisson_tasks.errors import Refusal
from poisson_tasks.text import counted, listed

#: A task or a case counts as passing if more than this share of its attempts do.
_MOST = 0.5
_STANDINGS: dict[Direction, Standing] = {
    "up": "better",
    "down": "worse",
    "level": "no difference",
    "unclear": "too few to tell",
}


def compare(card: Card, baseline: Card, tolerance: float = GAP) -> Card:
    """`card` with its `comparison` against `baseline`, on `card`'s strictness.

    `tolerance` is the drop that the comparison must rule out to pass the regression gate.
    """
    if not 0 < tolerance <= 1:
        raise Refusal(f"a tolerance is a rate above 0 and up to 1, as in 0.1, not {tolerance:g}")
    if reason := unpairable(card, baseline):
        cure = "run both on the same tasks"
        raise Refusal(f"{card.name} and {baseline.name} cannot be paired: {reason}; {cure}")
    strictness, shared = card.run.strictness, shared_arms(card, baseline)
    usable = [arm for arm in shared if not arm.withheld]
    pairs = [pair for arm in usable for pair in arm.pairs]
    are_cases = card.row_noun == "case"
    gap, tools = min(tolerance, GAP), tuple(_tool_changes(pairs, strictness, are_cases))
    rates = {arm.arm: _independent(arm.pairs, strictness) for arm in usable}
    regressed = tuple(arm for arm in rates if change(rates[arm], gap, len(rates)).direction == "down")
    nothing = shared[0].withheld if len(shared) == 1 else "no arm has a rate in both runs"
    overall = _paired("overall", _independent(pairs, strictness), None if usable else nothing, tolerance)
    comparison = Comparison(
        baseline=baseline.name,
        answer=overall.answer,
        says="",
        overall=overall,
        arms=tuple(_paired(arm.arm, rates.get(arm.arm, ()), arm.withheld, tolerance) for arm in shared),
        regressed=regressed,
        flipped=tuple(
            sorted(_flips(usable, strictness, are_cases), key=lambda flip: flip.after > flip.before)
        ),
        cost_before=_cost([arm.before for arm in usable]),
        cost_after=_cost([arm.after for arm in usable]),
        differed=tuple(differences(card, baseline, shared)),
        baseline_complete=baseline.complete,
        tolerance=tolerance,
        paired_tasks=len(pairs),
        tools=tools,
        reworded=tuple(
            f"{arm.arm}/{pair.after.tool if are_cases else pair.after.seed}"
            for arm in shared
            for pair in arm.reworded
        ),
        arms_gone=tuple(arm for arm in baseline.run.arms if arm not in card.run.arms),
        tools_gone=_tools_gone(shared, card, baseline),
    )
    compared = card.at(card.folder, comparison=replace(comparison, says=_sentence(comparison, tolerance)))
    return compared.against(baseline)


def _independent(pairs: Iterable[Pair], strictness: str) -> list[tuple[float, float]]:
    return by_seed((pair.after.seed, pair.rates(strictness)) for pair in pairs)


def _paired(arm: str, rates: Sequence[tuple[float, float]], withheld: str | None, tolerance: float) -> Paired:
    if withheld:
        return Paired(arm, "too few to tell", None, withheld)
    # Between runs, any change that the interval bears out matters, however small.
    moved = change(rates, gap=0, tolerance=tolerance)
    if moved.low <= -tolerance:
        moved = replace(moved, tasks_needed=tasks_to_rule_out(rates, tolerance))
    return Paired(arm, _STANDINGS[moved.direction], moved)


def _tool_changes(pairs: Sequence[Pair], strictness: str, are_cases: bool) -> Iterator[ToolChange]:
    groups = defaultdict(list)
    for pair in pairs:
        if pair.after.tool:
            groups[pair.after.tool].append(pair)
    rates = {tool: _independent(group, strictness) for tool, group in sorted(groups.items())}
    # A case is no sample of tasks, so all that chance decides is how each of its episodes goes.
    worse = fallen({name: _episodes(groups[name], strictness) for name in rates} if are_cases else rates)
    for tool, each in rates.items():
        before, after = (rounded(mean(side)) for side in zip(*each, strict=True))
        was = groups[tool][0].before.tool
        fails = before > _MOST >= after or any(pair.rates(strictness) == (1, 0) for pair in groups[tool])
        moved = ToolChange(tool, len(each), before, after, tool in worse, UNSET if was == tool else was)
        yield replace(moved, now_fails=fails) if are_cases else moved


def _episodes(pairs: Iterable[Pair], strictness: str) -> list[tuple[float, float]]:
    """Each pair's rates, once for every attempt that both runs made."""
    return [pair.rates(strictness) for pair in pairs for _ in range(min(task.attempts for task in pair))]


def _tools_gone(shared: list[Shared], card: Card, baseline: Card) -> tuple[str, ...]:
    """The tools that the baseline asked for, and that the run asks for under no name."""
    if card.tools is UNSET:
        return ()
    kept = {pair.before.tool for arm in shared for pair in (*arm.pairs, *arm.reworded)}
    kept |= {row.name for row in card.tools if row.asked}
    asked = {task.tool for arm in shared for task in arm.before.tasks if task.tool}
    # A shorter run of the same tools has only not come to them yet.
    return tuple(sorted(asked - kept)) if card.complete else ()


def _flips(usable: list[Shared], strictness: str, are_cases: bool) -> Iterator[Flip]:
    for arm in usable:
        for pair in arm.pairs:
            before, after = pair.rates(strictness)
            if min(before, after) < _MOST < max(before, after):
                moved = UNSET if pair.before.seed == pair.after.seed else pair.before.seed
                case = pair.after.tool if are_cases else UNSET
                yield Flip(arm.arm, pair.after.seed, rounded(before), rounded(after), moved, case)


def _sentence(comparison: Comparison, tolerance: float) -> str:
    answer, moved, baseline = comparison.answer, comparison.overall.change, comparison.baseline
    if moved is None:
        return f"Too few to tell against {baseline}: {comparison.overall.withheld}."
    evidence = counted(comparison.paired_tasks or 0, "paired task")
    if moved.tasks != comparison.paired_tasks:
        evidence = f"{counted(moved.tasks, 'seed')} ({evidence})"
    joint = "than" if answer in ("better", "worse") else "against"
    says = f"{answer.capitalize()} {joint} {baseline}: {moved} on {evidence}"
    if comparison.is_of_cases and answer in ("no difference", "too few to tell"):
        failing = sum(bool(each.now_fails) for each in comparison.tools or ())
        cases = f"{failing:,} of {counted(len(comparison.tools or ()), 'case')}"
        says = f"Against {baseline}, {cases} stopped passing; the rate moved {moved.difference:+.2f}"
    elif answer == "no difference":
        says += f", which rules out a change of {tolerance:g}"
    elif answer == "too few to tell" and moved.low > -tolerance:
        says += f", which rules out a drop of {tolerance:g} but not a rise"
    elif answer == "too few to tell":
        says += f"; about {moved.tasks_needed:,} tasks a level would do"
    worse = [*(comparison.regressed if answer != "worse" else ()), *comparison.broken]
    if worse and answer != "worse":
        says = f"Worse than {baseline} on {listed(worse)}. Overall, {says[0].lower()}{says[1:]}"
    elif worse:
        says += f", and on {listed(worse)} in particular"
    if comparison.reworded:
        says += f". That leaves out {counted(len(comparison.reworded), 'task')} whose request changed"
    return f"{says}."


def _cost(levels: list[Level]) -> Cost:
    columns = zip(*(astuple(level.per_episode) for level in levels), strict=True)
    return Cost(*(None if None in column else rounded(mean(column)) for column in columns))
