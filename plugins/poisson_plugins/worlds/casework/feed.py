"""Planting the feed: entries that add up to a case's actual amount only for one who reads them rightly."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

from poisson_plugins.worlds.casework.book import Book
from poisson_plugins.worlds.casework.reckoning import worth
from poisson_plugins.worlds.jobs.planting import Row

_TWISTS = (
    *("duplicate", "twin", "reverse", "reversed duplicate", "reverse again", "undone reverse"),
    *("move", "move twice", "undone move", "amend", "amend twice", "move and amend", "stray duplicate"),
)
#: A unit's worth at different times, as percentages of the theme's, and the days on which each may start.
_RATE_PERCENTS, _RATE_STARTS = (100, 125, 80), (range(-300, -200), range(-90, -60), range(-50, -25))
_SLIPS = (1, 2, 9, 10, 18)
_LETTERS = "BCDFGHJKMNPRSTVWXZ"
_PERCENT_IN_ANOTHER_UNIT = 55
_PERCENT_WITH_TWO_TWISTS = 45
#: Few prefixes, so that references look alike and must be read whole.
_PREFIXES = 2


class Feed:
    """Adds the entries of one case after another, with each twist in turn."""

    def __init__(self, book: Book) -> None:
        self._book, self._stream = book, book.stream
        self._twists = cycle(self._stream.shuffled(_TWISTS))
        self._usual, *self._others = book.theme.units
        self._prefixes = [self._stream.pick(_LETTERS) + self._stream.pick(_LETTERS) for _ in range(_PREFIXES)]
        self._references: set[str] = set()
        book.tables |= {"entry": [], "correction": []}
        for unit in book.theme.varying_units:
            for percent, days in zip(self._stream.shuffled(_RATE_PERCENTS), _RATE_STARTS, strict=True):
                rate = book.theme.units[unit] * percent // 100
                book.add("rate", unit=unit, starts=self._stream.pick(days), worth=rate)

    def plant(self, case: Row, actual: int, days: Sequence[int]) -> None:
        """Entries on these days that come to `actual`, and perhaps others that do not count."""
        stream = self._stream
        twists = [next(self._twists) for _ in range(1 + stream.chance(_PERCENT_WITH_TWO_TWISTS))]
        entries: list[Row] = []
        left = actual
        for place, day in enumerate(days[:-1]):
            if place == 1 and "twin" in twists:
                entry = self._twin(entries[0])
            else:
                entry = self._entry(case, actual * stream.pick(range(60, 100)) // (100 * len(days)), day)
            entries.append(entry)
            left -= self._worth(entry)
        entries.append(self._add(case, *self._exactly(left), days[-1]))
        for twist, entry in zip(twists, stream.shuffled(entries), strict=False):
            self._twist(twist, entry, case)

    def _twist(self, twist: str, entry: Row, case: Row) -> None:
        book, stream, values = self._book, self._stream, entry.values
        if twist == "duplicate":
            book.add("entry", **values)
        elif twist == "stray duplicate":
            again = {
                "case": self._another(case, values["date"]),
                "date": values["date"] + stream.pick((1, 2, 5)),
            }
            book.add("entry", **values | again)
        elif twist.startswith("reverse"):
            extra = self._entry(case, book.share(case, 10, 40), stream.pick(range(-25, -6)))
            reversal = self._correct(extra, "reverse")
            if twist == "reversed duplicate":
                book.add("entry", **extra.values)
            elif twist == "reverse again":
                self._undo(self._undo(reversal))
        elif twist == "undone reverse":
            self._undo(self._correct(entry, "reverse"))
        elif twist == "undone move":
            self._undo(self._correct(entry, "move", case=self._another(case, values["date"])))
        if twist.startswith("move"):
            self._put_right(entry, "move", "case", twist, lambda: self._another(case, values["date"]))
        if "amend" in twist:
            right = values["quantity"]
            self._put_right(entry, "amend", "quantity", twist, lambda: round(right + stream.pick(_SLIPS), 2))

    def _put_right(self, entry: Row, action: str, field: str, twist: str, wrong: Callable[[], Any]) -> None:
        """Record a field wrongly and correct it, perhaps after a correction that was wrong too."""
        first = self._correct(entry, action, **{field: wrong()}) if twist.endswith("twice") else entry
        self._correct(first, action, **{field: entry.values[field]})
        entry.values[field] = wrong()

    def _undo(self, correction: Row) -> Row:
        return self._correct(correction, "undo", undoes=correction, reference=None)

    def _another(self, case: Row, day: int) -> Row:
        """Another case, and if there is one, one that was open on that day."""
        others = [other for other in self._book.cases if other is not case]
        return self._stream.pick([other for other in others if other.values["date"] <= day] or others)

    def _correct(self, earlier: Row, action: str, **details: Any) -> Row:
        """A correction that follows an entry, or another correction of it, by a day or two."""
        values = {"reference": earlier.values["reference"], "quantity": None, "case": None, "undoes": None}
        day = earlier.values["date"] + self._stream.pick((1, 2))
        return self._book.add("correction", date=day, action=action, **values | details)

    def _entry(self, case: Row, about: int, day: int) -> Row:
        """An entry that is worth at most `about`."""
        unit = self._stream.pick(self._others)
        quantity = about // worth(self._book, unit, day)
        if quantity and self._stream.chance(_PERCENT_IN_ANOTHER_UNIT):
            return self._add(case, quantity, unit, day)
        return self._add(case, *self._exactly(about), day)

    def _twin(self, entry: Row) -> Row:
        """A second entry that is like the first in all but the last digit of its reference."""
        values = entry.values
        # No drawn reference ends in a 0 or an 8.
        reference = values["reference"][:-1] + ("0" if values["reference"][-1] in "69" else "8")
        return self._book.add("entry", **values | {"reference": reference})

    def _exactly(self, amount: int) -> tuple[float, str]:
        factor = self._book.theme.units[self._usual]
        return amount / factor if amount % factor else amount // factor, self._usual

    def _worth(self, entry: Row) -> int:
        values = entry.values
        return int(round(values["quantity"] * worth(self._book, values["unit"], values["date"]), 2))

    def _add(self, case: Row, quantity: float, unit: str, day: int) -> Row:
        pick = self._stream.pick
        while (stem := f"{pick(self._prefixes)}{pick(range(100, 1000))}") in self._references:
            pass
        self._references.add(stem)
        reference = stem + pick("12345679")
        return self._book.add("entry", case=case, reference=reference, date=day, quantity=quantity, unit=unit)
