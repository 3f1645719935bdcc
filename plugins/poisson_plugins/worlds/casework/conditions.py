"""Planting a set that only joins can find. The records are the same whichever conditions a level states."""

from itertools import cycle

from poisson_plugins.worlds.casework.book import REGIONS, Book
from poisson_plugins.worlds.casework.feed import Feed
from poisson_plugins.worlds.casework.reckoning import Condition
from poisson_plugins.worlds.jobs.planting import Row

#: How many cases have had their surplus back or else pass every condition, and how many of those may pass.
_SETTLED_OR_IN, _IN = 20, range(10, 17)
#: How many cases fall short of what was agreed.
_SHORT = 4
#: For each condition in turn, the cases that it alone leaves out.
_MISSES = (3, 2, 2, 1, 1)
#: The holders whom no condition leaves out, and how many of them also have a record that was merged in.
_CLEAN_HOLDERS, _WITH_TWO_RECORDS = 4, 3
_FEWEST_ENTRIES = 3


def plant_the_set(book: Book) -> list[Condition]:
    """Plant holders, cases and their feed, and return the conditions in the order of the levels."""
    stream = book.stream
    figures = {
        "short": None,
        "recent": -stream.pick(range(9, 16)),
        "region": stream.pick(REGIONS),
        "few": _FEWEST_ENTRIES,
        "slight": stream.pick((4, 5, 6)),
    }
    third, *rest = stream.shuffled(("region", "few"))
    kinds = [*stream.shuffled(("short", "recent", third)), *stream.shuffled((*rest, "slight"))]
    misses = [kind for kind, count in zip(kinds, _MISSES, strict=True) for _ in range(count)]
    holders = _holders(book, str(figures["region"]))
    passing = stream.pick(_IN)
    roles = [*["in"] * passing, *misses, *["even"] * (_SETTLED_OR_IN - passing), *["owing"] * _SHORT]
    cases = [book.add_case(next(holders.get(role, holders["in"]))) for role in roles]
    feed = Feed(book)
    for case, role in zip(cases, roles, strict=True):
        last, percent = figures["recent"], figures["slight"]
        assert isinstance(last, int) and isinstance(percent, int)
        feed.plant(case, _actual(book, case, role, percent), _days(book, case, role, last))
    book.shuffle(stream, "holder", "case", "entry", "correction", "rate")
    return [Condition(kind, figures[kind]) for kind in kinds]


def _holders(book: Book, region: str) -> dict[str, "cycle[Row]"]:
    """Who holds the cases of each role. Some are known only by a record that was merged into theirs."""
    elsewhere, pick = [other for other in REGIONS if other != region], book.stream.pick
    clean = [book.add_holder(pick(elsewhere)) for _ in range(_CLEAN_HOLDERS)]
    outside = [book.add_holder(region) for _ in range(2)]
    owing = [book.add_holder(pick(elsewhere)) for _ in range(3)]
    return {
        "in": cycle([*(book.add_holder(region, holder) for holder in clean[:_WITH_TWO_RECORDS]), *clean]),
        "region": cycle([book.add_holder(pick(elsewhere), merged_into=outside[0]), outside[1]]),
        "short": cycle(owing),
        "owing": cycle([book.add_holder(pick(elsewhere), merged_into=owing[0]), *owing[1:], outside[1]]),
    }


def _actual(book: Book, case: Row, role: str, slight: int) -> int:
    if role == "owing":
        return int(case.values["agreed"] - book.share(case, 0, 4))
    if role == "even":
        # Sums that came to exactly nothing would tell a model that it has read the entries rightly.
        case.values["given"] = book.share(case, 1, 4)
        return int(case.values["agreed"] + case.values["given"] - book.share(case, 0, 1))
    return book.with_surplus(case, book.share(case, *((1, slight - 1) if role == "slight" else (slight, 30))))


def _days(book: Book, case: Row, role: str, last: int) -> list[int]:
    """The days of the entries that count. Many fall on the last day that the request allows."""
    pick = book.stream.pick
    counts = {"few": (2,), "even": (2, 3, 3), "owing": (2, 3, 3)}.get(role, (3, 3, 4))
    days = [pick(range(case.values["date"], last)) for _ in range(pick(counts) - 1)]
    return [*days, last + pick((1, 1, 3)) if role == "recent" else last - pick((0, 0, 1, 4, 9, 15))]
