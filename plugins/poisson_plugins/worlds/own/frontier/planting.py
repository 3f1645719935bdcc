"""Planting the records of a round, so that each condition and each clause of any level decides some."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice, zip_longest
from typing import Any

from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_name, full_name
from poisson_plugins.worlds.own.frontier.facts import CHILDREN, FIRST, PARENT, SECOND, TWIN, Fact, Mark
from poisson_plugins.worlds.own.frontier.policy import NEVER, PERIODS, STEP, Clause, in_force
from poisson_plugins.worlds.own.kinds import Kind

#: How many records the listing has, at every level.
SIZE = 36
#: A child is recent if it is less than so many days old.
RECENT = 21
#: The places of the parents in their listing: most records lie in the first, and the last has the mark.
MAIN_PARENT, OTHER_PARENT, MARKED_PARENT = range(3)

#: No age is within this many days of a period, so that it never matters how a day is counted.
_MARGIN = 3
#: How far from a period the records lie that tell it from the next, and the ages that any record may have.
_NEAR = range(_MARGIN, STEP // 2 + 1)
_AGES = [age for age in range(PERIODS.stop + 6 * STEP) if _MARGIN <= age % STEP <= STEP - _MARGIN]
_PAST_EVERY_PERIOD = [age for age in _AGES if age > PERIODS[-1]]
#: So many old records fail each condition alone, and up to so many lie under two clauses.
_NEAR_MISSES, _UNDER_TWO_CLAUSES = 2, 3
_MOST_CHILDREN = 2
#: Of the records that only fill the listing.
_PERCENT_MARKED, _PERCENT_OLDER = 40, 25
_RELATED = (PARENT, CHILDREN, TWIN)


@dataclass(eq=False)
class Item:
    """A record, before the team's tools have given it a form."""

    #: In days.
    age: int
    #: By fact.
    values: dict[str, Any] = field(default_factory=dict)
    #: The ages of its children.
    children: list[int] = field(default_factory=list)

    @property
    def fields(self) -> dict[str, Any]:
        """The values that a record shows as they are."""
        return {name: value for name, value in self.values.items() if name not in (FIRST, SECOND, *_RELATED)}

    @property
    def name(self) -> str:
        """Its two parts together, or "" if it has none."""
        return full_name((self.values[FIRST], self.values[SECOND])) if FIRST in self.values else ""

    def bears(self, mark: Mark) -> bool:
        return self.values.get(mark.fact) in mark.values


class Planter:
    """Draws records of one entity that have `facts`, and none of `marks` unless they are given one."""

    def __init__(self, kind: Kind, facts: Sequence[Fact], marks: Sequence[Mark], stream: Stream) -> None:
        self._stream, self._marks = stream, marks
        values = {FIRST: kind.naming.firsts, SECOND: kind.naming.seconds} if kind.name_field else {}
        values |= {fact.name: fact.values for fact in facts}
        marked = {(mark.fact, value) for mark in marks for value in mark.values}
        self._usual = {name: [v for v in each if (name, v) not in marked] for name, each in values.items()}
        self._names: set[tuple[str, str]] = set()

    def item(self, age: int, *marks: Mark | None) -> Item:
        choices = self._usual | {mark.fact: list(mark.values) for mark in marks if mark}
        item = Item(age, {name: self._stream.pick(values) for name, values in choices.items()})
        if FIRST in choices:
            name = draw_name((choices[FIRST], choices[SECOND]), self._stream, self._names)
            self._names.add(name)
            item.values[FIRST], item.values[SECOND] = name
        return item

    def old(self, mark: Mark | None = None) -> Item:
        """A record that is due by any period."""
        return self.item(self._stream.pick(_PAST_EVERY_PERIOD), mark)

    def bystander(self, period: int, is_older: bool) -> Item:
        """A record on one side of `period`, which may bear any mark that it shows itself."""
        stream, own = self._stream, [mark for mark in self._marks if mark.fact not in _RELATED]
        mark = stream.pick(own) if own and stream.chance(_PERCENT_MARKED) else None
        return self.item(stream.pick([age for age in _AGES if (age > period) == is_older]), mark)

    def around(self, period: int, mark: Mark | None = None) -> Iterator[Item]:
        """Two records, of which any other period would decide one otherwise."""
        for side in (-1, 1):
            yield self.item(period + side * self._stream.pick(_NEAR), mark)


def plant(
    planter: Planter,
    planted: list[Item],
    period: int,
    conditions: Sequence[Mark],
    clauses: Sequence[Clause],
    stream: Stream,
) -> list[Item]:
    """The listing. It has the `planted` records, and ends with the first of those."""
    last, *items = planted
    items += planter.around(period)
    for mark in conditions:
        missed = [planter.old(mark) for _ in range(_NEAR_MISSES)]
        items += missed
        if mark.fact == TWIN:
            items += [Item(stream.pick(_NEAR), dict(item.values)) for item in missed]
    for clause in clauses:
        own = in_force(clause)
        assert own
        items += [planter.old(clause.mark)] if own == NEVER else planter.around(own, clause.mark)
    items += islice(_under_two(planter, clauses, stream), _UNDER_TWO_CLAUSES)
    for _ in range(SIZE - 1 - len(items)):
        # Clauses make enough records due by themselves.
        items.append(planter.bystander(period, is_older=not clauses and stream.chance(_PERCENT_OLDER)))
    return [*stream.shuffled(items), last]


def _under_two(planter: Planter, clauses: Sequence[Clause], stream: Stream) -> Iterator[Item]:
    """Records that two clauses are about, and that are due by the shorter period alone."""
    for pair in stream.shuffled([*combinations(clauses, 2)]):
        shorter, longer = sorted(in_force(clause) or NEVER for clause in pair)
        if pair[0].mark.fact != pair[1].mark.fact and shorter < longer:
            yield planter.item(shorter + stream.pick(_NEAR), *(clause.mark for clause in pair))


def draw_children(items: Sequence[Item], stream: Stream) -> None:
    """Give a recent child to each record with that mark, and to most others only children that are not."""
    for item in items:
        earlier = range(RECENT + _MARGIN, min(item.age, 3 * RECENT))
        count = stream.number() % (_MOST_CHILDREN + 1) if earlier else 0
        item.children = sorted((stream.pick(earlier) for _ in range(count)), reverse=True)
        if item.values.get(CHILDREN):
            item.children.append(stream.pick(range(_MARGIN, RECENT - _MARGIN)))


def spread(facts: Sequence[Fact], stream: Stream) -> list[Mark]:
    """The marks of `facts` in a drawn order, one from each fact before a second from any."""
    turns = zip_longest(*(stream.shuffled(fact.marks) for fact in stream.shuffled(facts)))
    return [mark for turn in turns for mark in turn if mark]
