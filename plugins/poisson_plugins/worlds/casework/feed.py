"""Planting the feed: entries that add up to a case's actual amount only for one who reads them rightly."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

from poisson_plugins.worlds.casework.book import Book
from poisson_plugins.worlds.casework.reckoning import owner, worth
from poisson_plugins.worlds.jobs.planting import Row

#: What may befall an entry that counts. A repeat is a second row for it, and a twin is an entry of the same
#: worth that is one day too late to be a repeat.
_REPEATS = ("repeat", "repeat moved here", "repeat amended", "repeat of a reversed row")
_TWISTS = (
    *(*_REPEATS, *["repeat"] * 5, "twin", "reverse", "reverse again", "undone reverse"),
    *("move", "move twice", "undone move", "amend", "amend twice", "move and amend"),
)
#: A unit's worth at different times, as percentages of the theme's, and the days on which each may start.
_RATE_PERCENTS, _RATE_STARTS = (100, 125, 80), (range(-300, -200), range(-90, -60), range(-50, -25))
_SLIPS = (1, 2, 9, 10, 18)
_PERCENT_IN_ANOTHER_UNIT = 70
_PERCENT_WITH_TWO_TWISTS = 45


class Feed:
    """Adds the entries of one case after another, with each twist in turn."""

    def __init__(self, book: Book) -> None:
        self._book, self._stream = book, book.stream
        self._twists = cycle(self._stream.shuffled(_TWISTS))
        self._units = list(book.theme.units)
        self._usual, *self._others = self._units
        #: Each holder with the worth of each of its entries, so that none is a repeat by chance.
        self._taken: set[tuple[Row, int]] = set()
        book.tables |= {"entry": [], "correction": []}
        for unit in book.theme.varying_units:
            for percent, days in zip(self._stream.shuffled(_RATE_PERCENTS), _RATE_STARTS, strict=True):
                rate = book.theme.units[unit] * percent // 100
                book.add("rate", unit=unit, starts=self._stream.pick(days), worth=rate)

    def plant(self, case: Row, actual: int, days: Sequence[int]) -> None:
        """Entries on these days that come to `actual`, and perhaps rows that do not count."""
        stream = self._stream
        twists = [next(self._twists) for _ in range(1 + stream.chance(_PERCENT_WITH_TWO_TWISTS))]
        days, parts = list(days), self._split(owner(case), actual, days, "twin" in twists)
        if "twin" in twists and len(days) > 2:
            days[1] = case.values["date"] + self._book.repeat_days + 1
            days[0], twists = case.values["date"], []
        entries = [
            self._entry(case, amount, day, unit) for (amount, unit), day in zip(parts, days, strict=True)
        ]
        # Repeats get the entries in other units, which can be said again in other figures.
        entries = sorted(stream.shuffled(entries), key=lambda entry: entry.values["unit"] == self._usual)
        for twist, entry in zip(
            sorted(twists, key=lambda twist: twist not in _REPEATS), entries, strict=False
        ):
            self._twist(twist, entry, case)

    def _split(self, holder: Row, actual: int, days: Sequence[int], twins: bool) -> list[tuple[int, str]]:
        """A worth and a unit for each day. No worth is one that the holder has had, but for `twins`."""
        while True:
            shares = (actual * self._stream.pick(range(60, 100)) // (100 * len(days)) for _ in days)
            parts = [self._rounded(share, day) for share, day in zip(shares, days[:-1], strict=False)]
            has_twins = twins and len(parts) > 1
            if has_twins:
                parts[1] = parts[0]
            parts.append((actual - sum(amount for amount, _ in parts), self._usual))
            worths = {(holder, amount) for amount, _ in parts}
            if len(worths) == len(parts) - has_twins and worths.isdisjoint(self._taken):
                self._taken |= worths
                return parts

    def _rounded(self, about: int, day: int) -> tuple[int, str]:
        """`about` in the usual unit, or the most of it that is a whole number of another."""
        unit = self._stream.pick(self._others)
        amount = about - about % worth(self._book, unit, day)
        return (
            (amount, unit)
            if amount and self._stream.chance(_PERCENT_IN_ANOTHER_UNIT)
            else (about, self._usual)
        )

    def _twist(self, twist: str, entry: Row, case: Row) -> None:
        book, stream, day = self._book, self._stream, entry.values["date"]
        if twist in _REPEATS:
            self._repeat(twist, entry, case)
        elif twist.startswith("reverse"):
            day = stream.pick(range(-25, -6))
            amount, unit = self._rounded(book.share(case, 10, 40), day)
            reversal = self._reverse(self._entry(case, amount, day, unit))
            if twist == "reverse again":
                self._undo(self._undo(reversal))
        elif twist == "undone reverse":
            self._undo(self._reverse(entry))
        elif twist == "undone move":
            self._undo(self._correct(entry, entry, "move", case=self._another(case, day)))
        if twist.startswith("move"):
            self._misfile(entry, twist == "move twice")
        if twist in ("amend", "amend twice", "move and amend"):
            self._miscount(entry, twist == "amend twice")

    def _repeat(self, twist: str, entry: Row, case: Row) -> None:
        """Another row for the same entry, if possible in another unit and under another case."""
        book, stream, values = self._book, self._stream, entry.values
        amount = round(values["quantity"] * worth(book, values["unit"], values["date"]))
        gap, unit = stream.pick(range(1, book.repeat_days + 1)), stream.other(self._units, (values["unit"],))
        if twist == "repeat of a reversed row":
            self._reverse(self._entry(case, amount, max(values["date"] - gap, case.values["date"]), unit))
            return
        day = values["date"] + gap
        siblings = [each for each in book.cases if owner(each) is owner(case) and each.values["date"] <= day]
        again = self._entry(stream.other(siblings, (case,)), amount, day, unit)
        if twist == "repeat moved here":
            self._misfile(again)
        elif twist == "repeat amended":
            self._miscount(again)

    def _misfile(self, entry: Row, twice: bool = False) -> None:
        case, day = entry.values["case"], entry.values["date"]
        self._put_right(entry, "move", "case", twice, lambda: self._another(case, day))

    def _miscount(self, entry: Row, twice: bool = False) -> None:
        right = entry.values["quantity"]
        self._put_right(
            entry, "amend", "quantity", twice, lambda: round(right + self._stream.pick(_SLIPS), 2)
        )

    def _put_right(self, entry: Row, action: str, field: str, twice: bool, wrong: Callable[[], Any]) -> None:
        """Record a field wrongly and correct it, perhaps after a correction that was wrong too."""
        first = self._correct(entry, entry, action, **{field: wrong()}) if twice else entry
        self._correct(first, entry, action, **{field: entry.values[field]})
        entry.values[field] = wrong()

    def _reverse(self, entry: Row) -> Row:
        return self._correct(entry, entry, "reverse")

    def _undo(self, correction: Row) -> Row:
        return self._correct(correction, None, "undo", undoes=correction)

    def _correct(self, earlier: Row, entry: Row | None, action: str, **details: Any) -> Row:
        """A correction that follows an `earlier` row by a day or two."""
        values = {"entry": entry, "quantity": None, "case": None, "undoes": None} | details
        day = earlier.values["date"] + self._stream.pick((1, 2))
        return self._book.add("correction", date=day, action=action, **values)

    def _another(self, case: Row, day: int) -> Row:
        """Another case, and if there is one, one that was open on that day."""
        others = [other for other in self._book.cases if other is not case]
        return self._stream.pick([other for other in others if other.values["date"] <= day] or others)

    def _entry(self, case: Row, amount: int, day: int, unit: str) -> Row:
        """A row that is worth `amount`: in `unit` if that gives a whole number, and else in the usual one."""
        if amount % worth(self._book, unit, day):
            unit = self._usual
        each = worth(self._book, unit, day)
        quantity = amount / each if amount % each else amount // each
        return self._book.add("entry", case=case, date=day, quantity=quantity, unit=unit)
