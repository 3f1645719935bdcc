"""Planting goals that interlock: batches to close, and budgets that only their closing fills.

A remedy draws on its case's budget, and is refused once its case's batch is closed. Closing a batch releases
its reserve to a budget, up to that budget's ceiling, and also closes any batch that it covers.
"""

from collections.abc import Sequence
from typing import NamedTuple

from poisson_plugins.worlds.casework.book import Book, Dues
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_tasks import Refusal

_BUDGET_NAMES = ("Central", "Regional", "Operations", "General", "Projects", "Contingency")
_SPARE_BATCHES = 2
#: With fewer goals than this, the first batch that can be afforded may have to be the right one.
_FEWEST_FOR_A_DEAD_END = 3
_PERCENTS_OF_SLACK = range(2, 15)
_MOST_TRIES = 400


class Schedule(NamedTuple):
    """The batches to close: in an order that works, and in the order of the request."""

    working: list[Row]
    asked: list[Row]


def plant_schedule(book: Book, amounts: Dues, goals: int, stream: Stream) -> Schedule:
    """Plant budgets and batches, such that giving `amounts` in a greedy order comes to a dead end."""
    for _ in range(_MOST_TRIES):
        working = _plant(book, amounts, goals, stream)
        asked = stream.shuffled(working)
        ways = (False, True) if goals >= _FEWEST_FOR_A_DEAD_END else (False,)
        if all(len(greedily(book, amounts, asked, by_batch)) < len(amounts) + goals for by_batch in ways):
            _plant_the_rest(book, amounts, stream)
            return Schedule(working, asked)
    raise Refusal("no order of its goals would be a dead end; use a lower level")


def greedily(book: Book, amounts: Dues, asked: Sequence[Row], by_batch: bool) -> list[Row]:
    """The cases and batches in the order of one who does whatever can be done now, as far as that goes.

    `by_batch` waits until all of some batch can be afforded, and leaves the other cases to the end.
    """
    balances = {budget: budget.values["balance"] for budget in book.tables["budget"]}
    done: list[Row] = []
    left, unclosed = dict(amounts), list(asked)

    def give(cases: Sequence[Row]) -> bool:
        after = dict(balances)
        for case in cases:
            after[case.values["budget"]] -= left[case]
        if min(after.values()) < 0:
            return False
        balances.update(after)
        done.extend(case for case in cases if left.pop(case))
        return True

    def can_close(batch: Row) -> bool:
        own = [case for case in left if case.values["batch"] is batch]
        return batch.values["covers"] not in unclosed and (give(own) if by_batch else not own)

    while True:
        for case in [] if by_batch and unclosed else list(left):
            give([case])
        if (batch := next(filter(can_close, unclosed), None)) is None:
            return done
        budget = batch.values["budget"]
        balances[budget] = min(balances[budget] + batch.values["reserve"], budget.values["ceiling"])
        unclosed.remove(batch)
        done.append(batch)


def _plant(book: Book, amounts: Dues, goals: int, stream: Stream) -> list[Row]:
    """Batches in an order that works, with budgets that hold little more than that order needs."""
    book.tables |= {"budget": [], "batch": []}
    names = stream.shuffled(_BUDGET_NAMES)[: 2 if goals < _FEWEST_FOR_A_DEAD_END else 3]
    budgets = [book.add("budget", title=name, balance=0, ceiling=0) for name in names]
    batches = [
        book.add("batch", status="open", reserve=0, budget=stream.pick(budgets), covers=None)
        for _ in range(goals + 1)
    ]
    # The last batch stays open. Each need is met by the latest release to its budget, or else from the start.
    sources = {budget: (budget, "balance") for budget in budgets}
    cases = stream.shuffled(list(amounts))
    for place, batch in enumerate(batches):
        for case in cases[place :: goals + 1]:
            budget = (
                batches[place - 1].values["budget"] if place and stream.chance(50) else stream.pick(budgets)
            )
            case.values |= {"batch": batch, "budget": budget}
            source, field = sources[budget]
            source.values[field] += amounts[case]
        sources[batch.values["budget"]] = batch, "reserve"
    step = book.theme.step
    for row, field in [*((b, "balance") for b in budgets), *((b, "reserve") for b in batches)]:
        needed = row.values[field] or stream.pick(list(amounts.values())) // 3
        # With no slack, the budgets would tell a model whether it has the amounts right.
        needed += needed * stream.pick(_PERCENTS_OF_SLACK) // 100
        row.values[field] = needed + -needed % step
    for budget in budgets:
        releases = [batch.values["reserve"] for batch in batches[:-1] if batch.values["budget"] is budget]
        budget.values["ceiling"] = max([budget.values["balance"], *releases]) + step * stream.pick((0, 1, 2))
    if goals >= _FEWEST_FOR_A_DEAD_END:
        covering = stream.pick(range(1, goals))
        batches[covering].values["covers"] = stream.pick(batches[:covering])
    return batches[:-1]


def _plant_the_rest(book: Book, amounts: Dues, stream: Stream) -> None:
    """Batches that are not to be closed, whose reserves would help, and the places of the other cases."""
    budgets, batches = book.tables["budget"], book.tables["batch"]
    for _ in range(_SPARE_BATCHES - 1):
        reserve = stream.pick(batches).values["reserve"] + book.theme.step
        book.add("batch", status="open", reserve=reserve, budget=stream.pick(budgets), covers=None)
    for case in book.cases:
        if case not in amounts:
            case.values |= {"batch": stream.pick(batches), "budget": stream.pick(budgets)}
    book.shuffle(stream, "batch")
