"""The answer that a card opens with: what each dial costs, why episodes failed, and which tools fail."""

from typing import Final

from poisson_tasks.cards.card import Card
from poisson_tasks.cards.causes import NO_CALL, Cause
from poisson_tasks.cards.dials import Contrast, dial_costs
from poisson_tasks.cards.tables.cells import Table, share, tally
from poisson_tasks.cards.tools import ToolRow
from poisson_tasks.outcomes import INSTRUMENT_FAILURES
from poisson_tasks.text import counted, listed

#: The heading over `costliest`.
DIALS_TITLE: Final = "What each dial costs"
#: How many causes the opening names.
OPENING_CAUSES: Final = 3


def costliest(card: Card) -> Table:
    """Each dial's change in the pass rate from its lowest level to its highest, the largest drop first."""
    rows = [
        (
            cost.dial,
            f"{share(cost.gap.change.before)} at {cost.gap.start}",
            f"{share(cost.gap.change.after)} at {cost.gap.end}",
            str(cost.gap.change),
            cost.answer,
        )
        for cost in dial_costs(card.dials)
    ]
    return Table(("dial", "from", "to", "change", ""), rows)


def by_cost(card: Card) -> list[Contrast]:
    """The card's dials in the order of `costliest`, and then those that have no cost to show."""
    places = {cost.dial: place for place, cost in enumerate(dial_costs(card.dials))}
    return sorted(card.dials, key=lambda contrast: places.get(contrast.title, len(places)))


def causes_title(card: Card) -> str:
    """The heading over the causes."""
    return f"Why {counted(card.failed or card.instrument_failures, 'episode')} failed"


def cause(card: Card, found: Cause) -> str:
    """As in "refund_order.amount: sent 1999, asked 19.99, in 7 of 20"."""
    if found.label in INSTRUMENT_FAILURES:
        return f"{found.text}, in {counted(found.count, 'instrument failure')}"
    called = f" ({tally(found.called)})" if found.called else ""
    return f"{found.text}{called}, in {found.count:,} of {card.failed:,}"


def rarer(card: Card, shown: int) -> str | None:
    """What is left out where only the first `shown` causes are."""
    if not (rest := card.causes[shown:]):
        return None
    episodes = counted(sum(each.count for each in rest), "episode")
    return f"and {counted(len(rest), 'rarer cause')} in {episodes}, which the page and --json list"


def asked_tools(card: Card) -> list[ToolRow]:
    """The tools that were asked for, those that pass least first."""
    return [row for row in card.tools or () if row.asked]


def tools_summary(card: Card) -> str:
    """How many tools were asked for, and how many of them passed every time."""
    asked = asked_tools(card)
    sound = sum(row.passed == row.asked for row in asked)
    if card.row_noun == "case":
        return f"{sound:,} of {len(asked):,} passed every time"
    return f"{len(asked):,} of {len(card.tools or ()):,} asked for, and {sound:,} passed every time"


def tools(card: Card) -> Table:
    """A row for each tool that was asked for, or for each case."""
    if card.row_noun == "case":
        cases = [
            (row.name, f"{row.asked:,}", f"{row.passed:,}", row.cause or "") for row in asked_tools(card)
        ]
        return Table(("case", "asked", "passed", "why it failed"), cases)
    rows = [
        (row.tool, f"{row.asked:,}", f"{row.passed:,}", instead(row), wrong_argument(row), row.look_at or "")
        for row in asked_tools(card)
    ]
    return Table(("tool", "asked", "passed", "called instead", "most often wrong", "look at"), rows)


def instead(row: ToolRow) -> str:
    """What was called in the tool's place."""
    return ", ".join(filter(None, (tally(row.instead), f"nothing {row.no_call:,}" if row.no_call else "")))


def wrong_argument(row: ToolRow) -> str:
    """The argument that was most often wrong, and how often."""
    return f"{row.argument} {row.argument_wrong:,}" if row.argument else ""


def tool_story(row: ToolRow) -> list[str]:
    """What went wrong with a tool, for a format that has no room for the whole table."""
    parts = (
        row.instead and f"called instead: {tally(row.instead)}",
        row.no_call and f"{NO_CALL}: {row.no_call:,}",
        row.argument and f"most often wrong: {wrong_argument(row)}",
        row.look_at and f"look at {row.look_at}",
        row.cause and f"{row.cause}, as in {row.example}",
    )
    return [part for part in parts if isinstance(part, str)]


def not_asked(card: Card, most: int | None = None) -> list[str]:
    """The tools that no task asked for, a sentence for each reason, naming at most `most` in each."""
    by_reason: dict[str, list[str]] = {}
    for row in card.tools or ():
        if row.not_asked:
            by_reason.setdefault(row.not_asked, []).append(row.tool)
    return [
        f"Not asked for: {listed(names, most or len(names))} ({reason})."
        for reason, names in by_reason.items()
    ]
