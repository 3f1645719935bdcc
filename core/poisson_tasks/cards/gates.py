"""Checks that can fail a CI job. What was not measured never passes one, and making no call is a failure."""

from collections.abc import Iterator

from poisson_tasks.cards.card import Card
from poisson_tasks.cards.compared import Comparison, Gate
from poisson_tasks.cards.statistics import GAP, mean, rounded
from poisson_tasks.errors import Refusal
from poisson_tasks.text import counted, listed

#: Where a gate names arms, the key of a failure of the run as a whole.
WHOLE_RUN = "run"

#: What fails a gate, and why.
Failures = Iterator[tuple[str, str]]


def gated(card: Card, *, fail_under: float | None = None, fail_on_regression: bool = False) -> Card:
    """`card` with its `gates`.

    `fail_under` is the least pass rate of every level; control arms are exempt. `fail_on_regression`
    takes a card that has been through `compare`, and holds it to that comparison's tolerance.
    """
    checks = {}
    if fail_under is not None:
        checks[f"fail-under {fail_under:g}"] = _under(card, fail_under)
    if fail_on_regression:
        checks["fail-on-regression"] = _regressions(card)
    unmeasured = {
        level.arm: f"{level.arm} is withheld: {level.unmeasured}" for level in card.arms if level.unmeasured
    }
    unmeasured = dict(_lost_cases(card)) | unmeasured
    gates = []
    for name, found in checks.items():
        failures = {} if card.complete else {WHOLE_RUN: "the run is incomplete"}
        for subject, reason in found:
            failures[subject] = f"{failures[subject]}; {reason}" if subject in failures else reason
        gates.append(Gate(name, not (failures or unmeasured), failures | unmeasured))
    return card.at(card.folder, gates=tuple(gates))


def tool_subject(tool: str, noun: str = "tool") -> str:
    """What a gate's `failures` call a tool or a case, which may have any arm's name."""
    return f"{noun} {tool}"


def _lost_cases(card: Card) -> Failures:
    """Cases are not a sample, so the others cannot stand in for one that was never scored."""
    for level in card.arms if card.row_noun == "case" and card.complete else ():
        if lost := level.planned // card.run.attempts - len(level.tasks):
            yield level.arm, f"{level.arm} has {counted(lost, 'case')} with no scored episode; run it again"


def _under(card: Card, least: float) -> Failures:
    if not 0 <= least <= 1:
        raise Refusal(f"a rate is from 0 to 1, not {least:g}")
    for level in [level for level in card.arms if level.control is None] or card.arms:
        if level.tasks:
            rate = rounded(mean([task.share(card.run.strictness) for task in level.tasks]))
            if rate < least:
                aside = f" ({level.withheld})" if level.withheld else ""
                low = [str(task.tool) for task in level.tasks if task.share(card.run.strictness) < least]
                aside += f", for {listed([*dict.fromkeys(low)])}" if card.row_noun == "case" else ""
                yield level.arm, f"{level.arm} passes {rate:.4g}{aside}"


def _regressions(card: Card) -> Failures:
    comparison = card.comparison
    if comparison is None:
        raise Refusal("a regression needs a baseline; compare the card with one first")
    found = list(_drops(comparison))
    yield from found
    yield from _gaps_in_the_pairing(comparison)
    moved, tolerance = comparison.overall.change, comparison.tolerance or GAP
    if moved is None or found:
        return
    if moved.before == moved.after == 0:
        yield WHOLE_RUN, "neither run passed any paired task, so no drop could show"
    elif comparison.is_of_cases:
        # Cases are all that there is to pass, and not a sample from which a drop must be ruled out.
        if moved.difference <= -tolerance:
            yield WHOLE_RUN, f"the cases pass {-moved.difference:.2f} less, which is not within {tolerance:g}"
    elif moved.low <= -tolerance:
        evidence = counted(moved.tasks, "independent task")
        cure = f"about {moved.tasks_needed:,} tasks a level, in both runs, would do"
        yield WHOLE_RUN, f"{evidence} cannot rule out a drop of {tolerance:g}, at {moved}; {cure}"


def _drops(comparison: Comparison) -> Failures:
    for each in comparison.tools or ():
        if comparison.is_of_cases and (each.worse or each.now_fails):
            fall = f"{each.tool} passed {each.before:.2f}, and now {each.after:.2f}"
            doubt = "" if each.worse else ": too few episodes to tell that from chance, so raise attempts"
            yield tool_subject(each.tool, "case"), fall + doubt
        elif each.worse:
            fall = f"{each.before:.2f} to {each.after:.2f} on {counted(each.tasks, 'task')}"
            yield tool_subject(each.tool), f"{each.tool} is worse, {fall}"
    if comparison.answer == "worse":
        yield WHOLE_RUN, f"the run is worse overall, {comparison.overall.change}"
    for paired in comparison.arms:
        if paired.arm in comparison.regressed:
            yield paired.arm, f"{paired.arm} is worse, {paired.change}"


def _gaps_in_the_pairing(comparison: Comparison) -> Failures:
    baseline, cure = comparison.baseline, "if that is meant, make a new baseline"
    if not comparison.baseline_complete:
        yield WHOLE_RUN, f"the baseline {baseline} is incomplete"
    if reworded := comparison.reworded:
        tasks = f"{counted(len(reworded), 'task')} ({listed(reworded, most=3)})"
        yield (
            WHOLE_RUN,
            f"the request is not that of {baseline} in {tasks}, so a drop could hide there; {cure}",
        )
    if gone := comparison.arms_gone:
        yield WHOLE_RUN, f"{baseline} measured {listed(gone)}, which this run does not; {cure}"
    if gone := comparison.tools_gone:
        yield WHOLE_RUN, f"{baseline} asked for {listed(gone)}, which this run does not; {cure}"
    for paired in comparison.arms:
        if paired.withheld:
            yield paired.arm, f"{paired.arm} cannot be compared: {paired.withheld}"
