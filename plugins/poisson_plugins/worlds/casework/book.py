"""The book: the records of a many-record job, before an API gives them a form.

Amounts are whole numbers of the theme's unit, and dates are days from today.
"""

from typing import Any, Final

from poisson_plugins.worlds.casework.theme import Theme
from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_name, name_parts

#: An amount for each case that is due one, in the order of the listing.
Dues = dict[Row, int]

REGIONS: Final = ("north", "south", "east", "west")
TIERS: Final = ("A", "B", "C")

_CASE_DAYS, _HOLDER_DAYS = range(-130, -35), range(-520, -140)
_REPEAT_DAYS = (2, 3, 4)
_PLAIN_HOLDERS = 8
_PERCENT_WITH_AN_EARLIER_REMEDY = 60


class Book:
    """The tables of one task, by the part that each plays, such as "holder" or "case"."""

    def __init__(self, theme: Theme, holder: Entity, stream: Stream) -> None:
        self.theme, self.holder, self.stream = theme, holder, stream
        self.tables: dict[str, list[Row]] = {"holder": [], "case": []}
        #: The most days between two rows of the feed that are one entry.
        self.repeat_days = stream.pick(_REPEAT_DAYS)
        self._names: set[tuple[str, str]] = set()

    @property
    def cases(self) -> list[Row]:
        return self.tables["case"]

    def add(self, table: str, **values: Any) -> Row:
        row = Row(values)
        self.tables.setdefault(table, []).append(row)
        return row

    def shuffle(self, stream: Stream, *tables: str) -> None:
        """Put tables in an order that says nothing of how they were planted."""
        for table in tables:
            self.tables[table] = stream.shuffled(self.tables[table])

    def add_holder(self, region: str, merged_into: Row | None = None) -> Row:
        pick = self.stream.pick
        drawn = draw_name(name_parts(self.holder), self.stream, self._names)
        name = merged_into.values["name"] if merged_into else drawn
        self._names.add(name)
        since = pick(_HOLDER_DAYS)
        return self.add(
            "holder", name=name, region=region, band=pick(TIERS), since=since, merged_into=merged_into
        )

    def add_case(self, holder: Row) -> Row:
        """A case with nothing given back yet. Its actual amount is still to be planted."""
        theme, pick = self.theme, self.stream.pick
        agreed = pick(range(*theme.sizes, max(theme.step // 10, 1)))
        kind, day = pick(theme.kinds), pick(_CASE_DAYS)
        return self.add("case", holder=holder, kind=kind, date=day, agreed=agreed, given=0, queued=0)

    def with_surplus(self, case: Row, surplus: int) -> int:
        """The actual amount that leaves a case this surplus, some having perhaps been given back before."""
        if self.stream.chance(_PERCENT_WITH_AN_EARLIER_REMEDY):
            case.values["given"] = self.share(case, 1, 4)
        return int(case.values["agreed"] + case.values["given"] + surplus)

    def share(self, case: Row, least: int, most: int) -> int:
        """An amount between these percentages of what was agreed on a case."""
        agreed = case.values["agreed"]
        return int(self.stream.pick(range(agreed * least // 100 + 1, agreed * most // 100 + 1)))


def plant_plainly(book: Book, count: int, even: int) -> None:
    """`count` cases that show their surplus on their face, and `even` that have none."""
    holders = [book.add_holder(book.stream.pick(REGIONS)) for _ in range(_PLAIN_HOLDERS)]
    for place in range(count + even):
        case = book.add_case(holders[place % len(holders)])
        case.values["actual"] = book.with_surplus(case, book.share(case, 8, 30) if place < count else 0)
    book.shuffle(book.stream, "case")
