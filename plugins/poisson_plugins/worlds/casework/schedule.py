"""Planting goals that interlock: batches to close, and one budget that only their closing renews.

A remedy draws on the budget, and is refused once its case's batch is closed. Closing a batch tops the
budget up to that batch's reserve, and also closes any batch that it covers.
"""

from collections.abc import Sequence
from typing import NamedTuple

from poisson_plugins.worlds.casework.book import Book, Dues
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream

_BUDGET_NAMES = ("Central", "Regional", "Operations", "General", "Projects", "Contingency")
_FEWEST_WITH_A_COVER = 3
#: How many cases are in the batch that closes next after their turn, and how many in the one that stays open.
_PERCENT_DUE_AT_ONCE, _PERCENT_OF_THE_REST_NEVER_DUE = 15, 50
#: The most that a budget holds beyond the need, in ten-thousandths: with one goal, and falling with the
#: cube of their number. Where amounts can be split, little slack would make nothing harder, and would tell
#: a model whether its total is right.
_SLACK, _SLACK_IF_SPLIT = 400, range(200, 1200)
_MOST_TRIES, _TRIES_WITH_MORE_SLACK = 150, 30


class Schedule(NamedTuple):
    """The cases and the batches in an order that works, and the batches in the order of the request."""

    working: list[Row]
    asked: list[Row]
    #: Whether a case takes only one remedy. It takes several where a channel may cut the first.
    settles: bool


def plant_schedule(book: Book, amounts: Dues, goals: int, stream: Stream) -> Schedule | None:
    """Plant a budget and batches, such that giving `amounts` in a greedy order comes to a dead end.

    It returns None if no such plan is found.
    """
    settles = "channel" not in book.tables
    for attempt in range(_MOST_TRIES):
        # With few goals, a greedy order may never come to a dead end unless there is little slack.
        is_tight = settles or attempt >= _TRIES_WITH_MORE_SLACK
        slack = (
            range(_SLACK // goals**3 // (1 + attempt // _TRIES_WITH_MORE_SLACK) + 1)
            if is_tight
            else _SLACK_IF_SPLIT
        )
        working = _plant(book, amounts, goals, slack, stream)
        asked = stream.shuffled([row for row in working if row not in amounts])
        if all(len(greedily(book, amounts, asked, plans)) < len(working) for plans in (False, True)):
            _plant_the_rest(book, amounts, settles, stream)
            return Schedule(working, asked, settles)
    return None


def greedily(book: Book, amounts: Dues, asked: Sequence[Row], plans: bool) -> list[Row]:
    """The cases and the batches in the order of one who does what can be done now, as far as that goes.

    One who `plans` first clears a batch that can be afforded, and then fits in the largest amounts.
    """
    balance, unclosed = book.tables["budget"][0].values["balance"], list(asked)
    left = sorted(amounts, key=lambda case: -amounts[case] if plans else 0)
    done: list[Row] = []
    while True:
        closable = [batch for batch in unclosed if batch.values["covers"] not in unclosed]
        own = [[case for case in left if case.values["batch"] is batch] for batch in closable]
        first = next(
            (cases for cases in own if plans and sum(map(amounts.__getitem__, cases)) <= balance), []
        )
        for case in dict.fromkeys([*first, *left]):
            if amounts[case] <= balance:
                balance -= amounts[case]
                left.remove(case)
                done.append(case)
        clear = [batch for batch, cases in zip(closable, own, strict=True) if set(cases).isdisjoint(left)]
        if not clear:
            return done
        balance = max(balance, clear[0].values["reserve"])
        unclosed.remove(clear[0])
        done.append(clear[0])


def _plant(book: Book, amounts: Dues, goals: int, slack: range, stream: Stream) -> list[Row]:
    """Deal the cases to the spells between closings, and give each spell little more than it needs."""
    book.tables |= {"budget": [], "batch": []}
    budget = book.add("budget", title=stream.pick(_BUDGET_NAMES), balance=0)
    # The last batch stays open.
    batches = [
        book.add("batch", status="open", reserve=0, budget=budget, covers=None) for _ in range(goals + 1)
    ]
    cases, working = stream.shuffled(list(amounts)), []
    for place, source in enumerate([budget, *batches[:-1]]):
        spell = cases[place :: goals + 1]
        for case in spell:
            case.values |= {"batch": _batch_among(batches[place:], stream), "budget": budget}
        needed = sum(amounts[case] for case in spell) or min(amounts.values()) // 2
        source.values["reserve" if place else "balance"] = needed + needed * stream.pick(slack) // 10_000 + 1
        working += [*spell, batches[place]]
    if goals >= _FEWEST_WITH_A_COVER:
        covering = stream.pick(range(1, goals))
        batches[covering].values["covers"] = stream.pick(batches[:covering])
    return working[:-1]


def _batch_among(still_open: Sequence[Row], stream: Stream) -> Row:
    if stream.chance(_PERCENT_DUE_AT_ONCE):
        return still_open[0]
    return still_open[-1] if stream.chance(_PERCENT_OF_THE_REST_NEVER_DUE) else stream.pick(still_open)


def _plant_the_rest(book: Book, amounts: Dues, settles: bool, stream: Stream) -> None:
    """The places of the other cases, and a tempting reserve for the batch that is not to be closed."""
    (budget,), batches = book.tables["budget"], book.tables["batch"]
    batches[-1].values["reserve"] = budget.values["balance"] * stream.pick(range(70, 130)) // 100
    for case in book.cases:
        if case not in amounts:
            case.values |= {"batch": stream.pick(batches), "budget": budget}
        if settles:
            case.values["settled"] = False
    book.shuffle(stream, "batch")
