"""Planting the feed: entries that add up to a case's actual amount only for one who reads them rightly."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from poisson_plugins.worlds.casework.book import Book
from poisson_plugins.worlds.jobs.planting import Row

_TWISTS = ("duplicate", "reverse", "move", "amend", "undone", "twin", "reversed duplicate", "undone move")
_LETTERS = "BCDFGHJKMNPRSTVWXZ"
_PERCENT_IN_ANOTHER_UNIT = 55
_PERCENT_WITH_TWO_TWISTS = 45
#: Few prefixes, so that references look alike and must be read whole.
_PREFIXES = 3


class Feed:
    """Adds the entries of one case after another, with each twist in turn."""

    def __init__(self, book: Book) -> None:
        self._book, self._stream = book, book.stream
        self._twists = cycle(self._stream.shuffled(_TWISTS))
        self._usual, *self._others = book.theme.units
        self._prefixes = [self._stream.pick(_LETTERS) + self._stream.pick(_LETTERS) for _ in range(_PREFIXES)]
        self._references: set[str] = set()
        book.tables |= {"entry": [], "correction": []}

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
        elif twist in ("reverse", "reversed duplicate"):
            extra = self._entry(case, book.share(case, 10, 40), stream.pick(range(-25, 0)))
            self._correct(extra, "reverse")
            if twist != "reverse":
                book.add("entry", **extra.values)
        elif twist == "move":
            self._correct(entry, "move", case=case)
            values["case"] = self._another(case, values["date"])
        elif twist == "amend":
            self._correct(entry, "amend", quantity=values["quantity"])
            values["quantity"] = round(values["quantity"] + stream.pick((1, 2, 9, 10, 18)), 2)
        elif twist == "undone":
            self._correct(None, "undo", undoes=self._correct(entry, "reverse"))
        elif twist == "undone move":
            moved = self._correct(entry, "move", case=self._another(case, values["date"]))
            self._correct(None, "undo", undoes=moved)

    def _another(self, case: Row, day: int) -> Row:
        """Another case, and if there is one, one that was open on that day."""
        others = [other for other in self._book.cases if other is not case]
        return self._stream.pick([other for other in others if other.values["date"] <= day] or others)

    def _correct(self, entry: Row | None, action: str, **details: Any) -> Row:
        values = {"quantity": None, "case": None, "undoes": None} | details
        return self._book.add(
            "correction", action=action, reference=entry and entry.values["reference"], **values
        )

    def _entry(self, case: Row, about: int, day: int) -> Row:
        """An entry that is worth at most `about`."""
        unit = self._stream.pick(self._others)
        quantity = about // self._book.theme.units[unit]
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
        return int(round(entry.values["quantity"] * self._book.theme.units[entry.values["unit"]], 2))

    def _add(self, case: Row, quantity: float, unit: str, day: int) -> Row:
        pick = self._stream.pick
        while (stem := f"{pick(self._prefixes)}{pick(range(100, 1000))}") in self._references:
            pass
        self._references.add(stem)
        reference = stem + pick("12345679")
        return self._book.add("entry", case=case, reference=reference, date=day, quantity=quantity, unit=unit)
