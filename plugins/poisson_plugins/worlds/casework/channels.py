"""Planting channels: the terms on which a remedy goes out. Some make a write do less than it asks."""

from itertools import pairwise

from poisson_plugins.worlds.casework.book import Book, Dues
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream

#: The troubles of a channel that one case has to itself. A "capped" one carries only so much at once, and an
#: "exhausted" one only so much more in all.
_TROUBLES = (("capped",), ("exhausted",), ("queued", "capped"), ("capped", "exhausted"), ("queued",))
_OPEN_CHANNELS = 3
#: The cases that share a channel: the oldest is capped, the next gets what is left, and a third gets nothing.
_MOST_SHARING = 3
_PERCENT_THAT_GO_WELL = 50
_PERCENT_SHORT = range(2, 12)


def plant_channels(book: Book, dues: Dues, count: int, stream: Stream) -> list[Row] | None:
    """Give every case a channel. It returns the `count` cases whose first write falls short, or None."""
    book.tables["channel"] = []
    step, ample = book.theme.step, book.theme.sizes[1]
    quotas = (ample * stream.pick(range(30, 60)) // step * step for _ in range(_OPEN_CHANNELS))
    ordinary = [book.add("channel", at_once=ample, remaining=quota, queues=False) for quota in quotas]
    for case in book.cases:
        case.values["channel"] = stream.pick(ordinary)
    sharing = _share_a_channel(book, dues, min(count, _MOST_SHARING), stream) if count > 1 else []
    if sharing is None:
        return None
    # Trouble comes late, once many writes have gone well, and by choice where it is disguised.
    others = stream.shuffled([case for case in dues if case not in sharing])
    late = _day(sharing[0]) if sharing else _day(oldest_first(dues)[len(dues) // 2])
    others.sort(key=lambda case: (_day(case) <= late, not _disguised_shortfall(case, dues[case])))
    alone = others[: count - len(sharing)]
    for place, case in enumerate(alone):
        # A write that is only queued needs nothing done, so it is never the only one.
        _trouble(
            book, case, dues[case], stream.pick(_TROUBLES if sharing or place else _TROUBLES[:-1]), stream
        )
    return [*sharing, *alone]


def _share_a_channel(book: Book, dues: Dues, count: int, stream: Stream) -> list[Row] | None:
    """Put `count` cases on a channel that runs dry, oldest first. It returns None if no cases suit that.

    Whoever pays the second before topping up the first has given away what the first was due.
    """
    by_age = oldest_first(dues)
    pairs = stream.shuffled(list(pairwise(by_age)))
    late = _day(by_age[len(by_age) * _PERCENT_THAT_GO_WELL // 100])
    pairs.sort(key=lambda pair: (_day(pair[0]) < late, not _disguised_shortfall(pair[0], dues[pair[0]])))
    for first, second in pairs:
        at_once = dues[first] - _shortfall(first, dues[first], stream)
        left = dues[second] - _shortfall(second, dues[second], stream)
        sharing = [first, second, *(case for case in by_age if _day(case) > _day(second))][:count]
        # The listing has the second before the first, so that its order is no guide.
        is_misleading = book.cases.index(second) < book.cases.index(first)
        if (
            is_misleading
            and len(sharing) == count
            and _day(first) < _day(second)
            and 0 < left < dues[second] <= at_once
        ):
            channel = book.add("channel", at_once=at_once, remaining=dues[first] + left, queues=False)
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
    """A shortfall after which the new total reads like the amount that was sent, or 0 for none."""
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
