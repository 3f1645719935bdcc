"""What to try next, chosen from what a card shows."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from poisson_tasks.cards import Card, Contrast, tables
from poisson_tasks.cards.dials import LEAST_BASE_RATE
from poisson_tasks.cards.levels import CEILING
from poisson_tasks.registry import installed

if TYPE_CHECKING:
    from poisson_tasks.runs import Amount, Plan

_MOST_STEPS = 5


class NextStep(NamedTuple):
    """A verb to run with its arguments, after changing the `[measure]` keys in `measure`."""

    title: str
    words: tuple[str, ...]
    measure: dict[str, Any] | None = None


def next_steps(card: Card) -> list[NextStep]:
    """The most useful first. Writing the page is always among them."""
    run = str(card.folder)
    steps = {step.title: step for step in _prompted_by(card, run)}
    page = NextStep("Write this card as a web page, card.html", ("card", run, "--out", "card.html"))
    return [*list(steps.values())[: _MOST_STEPS - 1], page]


def _prompted_by(card: Card, run: str) -> Iterator[NextStep]:
    if card.instrument_failures or any(level.withheld for level in card.arms if level.scored):
        yield NextStep("Check the setup, since not all could be measured", ("doctor",))
    if not card.complete or card.instrument_failures:
        yield NextStep("Resume the run", ("run",))
        return
    if card.causes:
        words = ("card", run, "--episode", card.causes[0].example)
        yield NextStep("See an episode that failed for the commonest cause", words)
    if worst := next((row for row in card.tools or () if row.example), None):
        words = ("card", run, "--episode", str(worst.example))
        yield NextStep(f"See a failure of {worst.name}, the {card.row_noun} that passes least", words)
    if card.run.tool_set is None and all(
        (rate := level.rate(card.run.strictness)) and rate.rate >= CEILING for level in card.arms
    ):
        from poisson_tasks.settings.cookbook import harder_recipe

        if recipe := harder_recipe({contrast.knob for contrast in card.dials}):
            harder = dict.fromkeys(("knob", "levels", "arms")) | {"recipe": recipe}
            yield NextStep("Nearly all passed: try the harder dials", ("run",), harder)
        return
    for contrast in tables.by_cost(card):
        yield from _for_dial(card, contrast)


def _for_dial(card: Card, contrast: Contrast) -> Iterator[NextStep]:
    reading, knob = contrast.readings[0], installed().knobs.get(contrast.knob)
    if reading.answer == "bites":
        if knob and knob.pads and not contrast.controls:
            yield NextStep("Add control arms, to rule out length alone", ("run",), {"controls": True})
        hold = ("--hold", contrast.held) if contrast.held else ()
        title = f"Find the level of {contrast.knob} at which half the tasks pass"
        yield NextStep(title, ("find", "--knob", contrast.knob, *hold))
    elif (
        reading.answer == "cannot tell" and reading.gaps and reading.gaps[-1].change.before >= LEAST_BASE_RATE
    ):
        needed = reading.gaps[-1].change.tasks_needed
        more = {"tasks_per_level": needed, "seeds": None}
        yield NextStep(f"Run {needed} tasks a level, to tell whether {contrast.knob} bites", ("run",), more)


def raising_the_cap(plan: "Plan", spent: "Amount") -> list[NextStep]:
    """If a cap is likely to stop an unfinished run, the same run with more room. It still asks first."""
    words = []
    for flag, unit in (("--spend-cap", "dollars"), ("--token-cap", "tokens")):
        cap, estimate, used = (getattr(amount, unit) or 0 for amount in (plan.cap, plan.estimate, spent))
        if cap and max(estimate, 2 * used) > cap:
            words += [flag, str(math.ceil(2 * max(cap, estimate)))]
    return [NextStep("See the plan with a higher cap, and run it", ("run", *words))] if words else []
