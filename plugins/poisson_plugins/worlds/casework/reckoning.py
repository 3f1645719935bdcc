"""Working out each case's surplus, and which cases the request picks, from the records alone.

Nothing here knows how the records were planted.
"""

from collections.abc import Callable, Sequence
from typing import Any, Final, NamedTuple

from poisson_plugins.worlds.casework.book import Book, Dues
from poisson_plugins.worlds.jobs.planting import Row

#: The ways to misread the entries. `BY_EYE` finds only the duplicates that have one case, quantity and unit.
#: `FIRST_PAGE` stops at the longest page that a listing gives.
DUPLICATES, BY_EYE, CORRECTIONS, UNITS, FIRST_PAGE = MISREADINGS = (
    "count duplicates",
    "spot duplicates by eye",
    "ignore corrections",
    "ignore units",
    "read one page",
)
_LONGEST_PAGE: Final = 50


class Condition(NamedTuple):
    """A ground on which the request leaves a case out, and the figure or the word that it states."""

    kind: str
    figure: Any = None


def owner(case: Row) -> Row:
    """A case's holder, or the one that that was merged into."""
    holder: Row = case.values["holder"]
    return holder.values["merged_into"] or holder


def worth(book: Book, unit: str, day: int) -> int:
    """What one of a unit is worth on a day."""
    if unit not in book.theme.varying_units:
        return book.theme.units[unit]
    rates = (rate.values for rate in book.tables["rate"])
    return int(max((r["starts"], r["worth"]) for r in rates if r["unit"] == unit and r["starts"] <= day)[1])


def _standing(corrections: Sequence[Row]) -> dict[tuple[Row, str], dict[str, Any]]:
    """By entry and action, the latest correction that has not been undone."""
    standing: dict[tuple[Row, str], dict[str, Any]] = {}
    undone = set()
    for correction in sorted(corrections, key=lambda row: -row.values["date"]):
        if correction not in undone:
            values = correction.values
            undone.add(values["undoes"])
            standing.setdefault((values["entry"], values["action"]), values)
    return standing


class Reckoning:
    """The actual amount of every case, as the descriptions define it or with one `misreading`."""

    def __init__(self, book: Book, misreading: str = "") -> None:
        self._cases = book.cases
        self._days: dict[Row, list[int]] = {case: [] for case in book.cases}
        self._actual = {case: case.values.get("actual", 0) for case in book.cases}
        if "entry" in book.tables:
            self._count(book, misreading)
        self._short = {owner(case) for case in book.cases if self._actual[case] < case.values["agreed"]}

    def surplus(self, case: Row) -> int:
        values = case.values
        return int(self._actual[case] - values["agreed"] - values["given"] - values["queued"])

    def picked(self, conditions: Sequence[Condition]) -> Dues:
        """The surplus of each case that has one, and that no condition leaves out."""
        return {
            case: surplus
            for case in self._cases
            if (surplus := self.surplus(case)) > 0
            and not any(_LEAVES_OUT[kind](self, case, figure) for kind, figure in conditions)
        }

    def _count(self, book: Book, misreading: str) -> None:
        standing = {} if misreading == CORRECTIONS else _standing(book.tables["correction"])
        usual = next(iter(book.theme.units))
        #: By what makes two rows alike, the day of the last such that counted.
        counted: dict[tuple[Any, ...], int] = {}
        entries = book.tables["entry"][: _LONGEST_PAGE if misreading == FIRST_PAGE else None]
        for entry in sorted(entries, key=lambda row: row.values["date"]):
            if (entry, "reverse") in standing:
                continue
            values, day = entry.values, entry.values["date"]
            case = standing.get((entry, "move"), values)["case"]
            quantity = standing.get((entry, "amend"), values)["quantity"]
            unit = usual if misreading == UNITS else values["unit"]
            amount = round(quantity * worth(book, unit, day))
            alike = (case, quantity, unit) if misreading == BY_EYE else (owner(case), amount)
            if misreading != DUPLICATES and alike in counted and day - counted[alike] <= book.repeat_days:
                continue
            counted[alike] = day
            self._actual[case] += amount
            self._days[case].append(day)


_LEAVES_OUT: dict[str, Callable[[Reckoning, Row, Any], bool]] = {
    "short": lambda sums, case, _: owner(case) in sums._short,
    "region": lambda sums, case, region: owner(case).values["region"] == region,
    "recent": lambda sums, case, day: any(each > day for each in sums._days[case]),
    "few": lambda sums, case, count: len(sums._days[case]) < count,
    "slight": lambda sums, case, percent: sums.surplus(case) * 100 < case.values["agreed"] * percent,
}
