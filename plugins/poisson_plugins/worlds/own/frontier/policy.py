"""The rules of a handbook: how long a record waits before it is due, by clauses that have been amended."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Literal

from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own.frontier.facts import Mark

#: Every period is a multiple of this many days, and no record's age is near one.
STEP = 15
PERIODS = range(2 * STEP, 15 * STEP, STEP)
#: The period of a record that is exempt.
NEVER = 10**6
_MAIN_PERIODS = (60, 90, 120)

#: An amendment sets a clause's period, lengthens it, repeals the clause, or revokes the amendment before it.
Does = Literal["set", "lengthen", "repeal", "revoke"]
#: The amendments that a clause may have, in the order of their dates. "later" is a set, or a repeal, that
#: has yet to take effect. In none does the clause's own text, or its last amendment, give the right period.
_PERIOD_HISTORIES = (
    ("set", "later"),
    ("set", "set", "revoke"),
    ("set", "lengthen", "later"),
    ("set", "revoke", "revoke", "later"),
    ("lengthen", "set", "revoke"),
)
_EXEMPTION_HISTORIES = (("later",), ("repeal", "revoke"))
#: Whether each clause in turn is an exemption.
_EXEMPTS = (False, True, False)
_DAYS_BETWEEN, _DAYS_AHEAD = range(40, 150), range(12, 80)


@dataclass(eq=False)
class Amendment:
    does: Does
    #: The day on which it takes effect, counted from today.
    day: int
    days: int = 0
    revokes: "Amendment | None" = None


@dataclass(eq=False)
class Clause:
    """It gives the records with a mark a period of their own."""

    mark: Mark
    period: int
    amendments: list[Amendment] = field(default_factory=list)


#: A way to read a clause: the period that it gives, or None if it gives none.
Reading = Callable[[Clause], int | None]


def in_force(clause: Clause) -> int | None:
    """The right reading."""
    standing = [each for each in clause.amendments if each.day <= 0]
    for amendment in reversed(clause.amendments):
        if amendment in standing and amendment.revokes in standing:
            standing.remove(amendment.revokes)
    return _amended(clause, standing)


def as_first_written(clause: Clause) -> int | None:
    return clause.period


def by_the_newest(clause: Clause) -> int | None:
    """By the newest amendment that cites it, whatever its date and whatever became of it."""
    return _amended(clause, [each for each in clause.amendments if each.does != "revoke"][-1:])


def _amended(clause: Clause, amendments: Iterable[Amendment]) -> int | None:
    period = clause.period
    for amendment in amendments:
        if amendment.does == "repeal":
            return None
        if amendment.does != "revoke":
            period = amendment.days + period * (amendment.does == "lengthen")
    return period


def draw_main_period(stream: Stream) -> int:
    """The period of a record that no clause is about."""
    return stream.pick(_MAIN_PERIODS)


def draw_clauses(marks: Sequence[Mark], main_period: int, stream: Stream) -> list[Clause]:
    """A clause for each mark. The first has a period."""
    return [
        _draw_clause(mark, exempts, main_period, stream)
        for mark, exempts in zip(marks, cycle(_EXEMPTS), strict=False)
    ]


def _draw_clause(mark: Mark, exempts: bool, main_period: int, stream: Stream) -> Clause:
    history = stream.pick(_EXEMPTION_HISTORIES if exempts else _PERIOD_HISTORIES)
    while True:
        periods = iter(stream.shuffled(PERIODS))
        clause, day = Clause(mark, NEVER if exempts else next(periods)), -len(history) * _DAYS_BETWEEN.stop
        for event in history:
            day = stream.pick(_DAYS_AHEAD) if event == "later" else day + stream.pick(_DAYS_BETWEEN)
            if event == "revoke":
                amendment = Amendment("revoke", day, revokes=clause.amendments[-1])
            elif event == "lengthen":
                amendment = Amendment("lengthen", day, stream.pick((STEP, 2 * STEP)))
            else:
                amendment = Amendment("repeal", day) if exempts else Amendment("set", day, next(periods))
            clause.amendments.append(amendment)
        wrong = (main_period, as_first_written(clause), by_the_newest(clause))
        if exempts or ((period := in_force(clause)) in PERIODS and period not in wrong):
            return clause
