"""Planting channels: the terms on which a remedy goes out. Some make a write do less than it asks."""

from collections.abc import Sequence

from poisson_plugins.worlds.casework.book import Book, Dues
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream

#: The troubles of a channel that one case has to itself. A "capped" one carries only so much at once, and an
#: "exhausted" one only so much more in all.
_TROUBLES = (("capped",), ("exhausted",), ("queued", "capped"), ("capped", "exhausted"), ("queued",))
_OPEN_CHANNELS = 3
#: The cases that share a channel: the oldest is capped, the next gets what is left, and a third gets nothing.
_MOST_SHARING = 3
_PERCENT_SHORT = range(2, 12)


def plant_channels(book: Book, dues: Dues, count: int, stream: Stream) -> list[Row] | None:
    """Give every case a channel. It returns the `count` cases whose first write falls short, or None."""
    book.tables["channel"] = []
    step, ample = book.theme.step, book.theme.sizes[1]
    quotas = (ample * stream.pick(range(30, 60)) // step * step for _ in range(_OPEN_CHANNELS))
    ordinary = [book.add("channel", at_once=ample, remaining=quota, queues=False) for quota in quotas]
    for case in book.cases:
        case.values["channel"] = stream.pick(ordinary)
    # Where the shortfall is what was given before, the new total reads like the amount that was sent.
    cases = sorted(stream.shuffled(list(dues)), key=lambda case: not _disguised_shortfall(case, dues[case]))
    sharing = _share_a_channel(book, dues, cases, min(count, _MOST_SHARING), stream) if count > 1 else []
    if sharing is None:
        return None
    alone = [case for case in cases if case not in sharing][: count - len(sharing)]
    for place, case in enumerate(alone):
        # A write that is only queued needs nothing done, so it never comes first.
        _trouble(book, case, dues[case], stream.pick(_TROUBLES if place else _TROUBLES[:-1]), stream)
    return [*sharing, *alone]


def _share_a_channel(
    book: Book, dues: Dues, cases: Sequence[Row], count: int, stream: Stream
) -> list[Row] | None:
    """Put `count` cases on a channel that runs dry, oldest first. It returns None if no cases suit that.

    Whoever pays the second before topping up the first has given away what the first was due.
    """
    for oldest in cases:
        at_once = dues[oldest] - _shortfall(oldest, dues[oldest], stream)
        later = {_day(case): case for case in cases if _day(case) > _day(oldest) and dues[case] <= at_once}
        # The listing has the second before the oldest, so that its order is no guide.
        seconds = [case for case in later.values() if book.cases.index(case) < book.cases.index(oldest)]
        for second in seconds:
            sharing = [oldest, second, *(case for day, case in later.items() if day > _day(second))][:count]
            if len(sharing) == count:
                remaining = dues[oldest] + dues[second] - _shortfall(second, dues[second], stream)
                channel = book.add("channel", at_once=at_once, remaining=remaining, queues=False)
                for case in sharing:
                    case.values["channel"] = channel
                return sharing
    return None


def _trouble(book: Book, case: Row, due: int, kind: tuple[str, ...], stream: Stream) -> None:
    """Give a case a channel of its own, with this `kind` of trouble."""
    values, ample, short = case.values, book.theme.sizes[1], _shortfall(case, due, stream)
    at_once, remaining = due - short, due - short
    if kind == ("capped", "exhausted"):
        remaining = due - max(short // stream.pick((3, 5, 10)), 1)
    values["channel"] = book.add(
        "channel",
        at_once=at_once if "capped" in kind else ample,
        remaining=remaining if "exhausted" in kind else ample * 2,
        queues="queued" in kind,
    )
    if "queued" in kind:
        values["given"], values["queued"] = 0, values["given"] + values["queued"]


def _day(case: Row) -> int:
    return int(case.values["date"])


def _disguised_shortfall(case: Row, due: int) -> int:
    """What the case was given before, if that is little beside what is due, and else 0."""
    earlier: int = case.values["given"] + case.values["queued"]
    return earlier if earlier * 4 < due else 0


def _shortfall(case: Row, due: int, stream: Stream) -> int:
    return _disguised_shortfall(case, due) or max(due * stream.pick(_PERCENT_SHORT) // 100, 1)


def oldest_first(dues: Dues) -> list[Row]:
    return sorted(dues, key=_day)


def carried(dues: Dues) -> Dues:
    """How much of each amount its channel can carry in the end, when older cases come first."""
    amounts, used = dict(dues), dict.fromkeys((case.values.get("channel") for case in dues), 0)
    for case in oldest_first(dues):
        if channel := case.values.get("channel"):
            amounts[case] = min(dues[case], channel.values["remaining"] - used[channel])
            used[channel] += amounts[case]
    return amounts


def instalments(case: Row, due: int, reach: int) -> list[int]:
    """The amounts that one asks for who sends what is still owed, until `reach` has gone."""
    channel = case.values.get("channel")
    return [due - sent for sent in range(0, reach or 1, channel.values["at_once"] if channel else due)]
