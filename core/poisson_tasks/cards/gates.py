"""Checks that can fail a CI job. An incomplete or withheld result never passes one."""

from poisson_tasks.cards.card import Card, Gate
from poisson_tasks.errors import Refusal

#: Where a gate names arms, the key of a failure of the run as a whole.
WHOLE_RUN = "run"


def gated(card: Card, *, fail_under: float | None = None, fail_on_regression: bool = False) -> Card:
    """`card` with its `gates`.

    `fail_under` is the least pass rate of every level; control arms are exempt. `fail_on_regression`
    takes a card that has been through `compare`.
    """
    checks = {}
    if fail_under is not None:
        checks[f"fail-under {fail_under:g}"] = _under(card, fail_under)
    if fail_on_regression:
        checks["fail-on-regression"] = _regressions(card)
    unsound = {} if card.complete else {WHOLE_RUN: "the run is incomplete"}
    unsound |= {
        level.arm: f"{level.arm} is withheld: {level.withheld}" for level in card.arms if level.withheld
    }
    gates = tuple(Gate(name, not (found or unsound), found | unsound) for name, found in checks.items())
    return card.at(card.folder, gates=gates)


def _under(card: Card, least: float) -> dict[str, str]:
    if not 0 <= least <= 1:
        raise Refusal(f"a rate is from 0 to 1, not {least:g}")
    levels = [level for level in card.arms if level.control is None] or card.arms
    rates = {level.arm: level.rate(card.run.strictness) for level in levels}
    return {arm: f"{arm} passes {rate.rate:.4g}" for arm, rate in rates.items() if rate and rate.rate < least}


def _regressions(card: Card) -> dict[str, str]:
    comparison = card.comparison
    if comparison is None:
        raise Refusal("a regression needs a baseline; compare the card with one first")
    failures = {}
    if not comparison.baseline_complete:
        failures[WHOLE_RUN] = f"the baseline {comparison.baseline} is incomplete"
    if comparison.answer == "worse":
        failures[WHOLE_RUN] = f"the run is worse overall, {comparison.overall.change}"
    for paired in comparison.arms:
        if paired.withheld:
            failures[paired.arm] = f"{paired.arm} cannot be compared: {paired.withheld}"
        elif paired.arm in comparison.regressed:
            failures[paired.arm] = f"{paired.arm} is worse, {paired.change}"
    return failures
