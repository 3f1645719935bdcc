"""A table, and how each kind of figure is written in one."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from poisson_tasks.cards.results import Cost

#: Stands for whatever was not measured, which is never shown as zero.
MISSING: Final = "-"
COSTS: Final = ("calls", "wasted", "tokens", "seconds", "dollars")


class Table(NamedTuple):
    """Cells of text under a head. The first column names the row, and one with no title holds words."""

    head: Sequence[str]
    rows: Sequence[Sequence[str]]


def share(value: float | None) -> str:
    """A rate or a share, to two places."""
    return MISSING if value is None else f"{value:.2f}"


def seconds(value: float | None) -> str:
    """A time, which is never shown as none at all."""
    return MISSING if value is None else "<0.01" if value < 0.01 else f"{value:,.2f}"


def dollars(amount: float | None) -> str:
    """A sum of money, with more places if it is small."""
    if amount is None:
        return MISSING
    if 0 < amount < 0.00001:
        return "<$0.00001"
    return f"${amount:.5f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def cost(each: Cost) -> list[str]:
    """The cells under `COSTS`."""
    specs = ((each.calls, ",.1f"), (each.wasted_calls, ",.1f"), (each.tokens, ",.0f"))
    cells = [MISSING if value is None else format(value, spec) for value, spec in specs]
    return [*cells, seconds(each.seconds), dollars(each.dollars)]


def tally(counts: dict[str, int], most: int = 3) -> str:
    """As in "ship_order 4, delete_order 1 and others"."""
    named = ", ".join(f"{name} {count:,}" for name, count in list(counts.items())[:most])
    return f"{named} and others" if len(counts) > most else named
