"""Planting channels: the terms on which a remedy goes out. Some make a write do less than it asks."""

from poisson_plugins.worlds.casework.book import Book, Dues
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream

#: A "capped" channel carries only so much at once, an "exhausted" one only so much more in all.
_SHORTFALLS = (("capped",), ("exhausted",), ("queued", "capped"), ("capped", "exhausted"), ("queued",))
_OPEN_CHANNELS = 3


def plant_channels(book: Book, dues: Dues, count: int, stream: Stream) -> list[Row]:
    """Give every case a channel, and return the `count` cases whose first write falls short."""
    book.tables["channel"] = []
    step, ample = book.theme.step, book.theme.sizes[1]
    ordinary = [
        book.add(
            "channel",
            at_once=ample,
            remaining=ample * stream.pick(range(30, 60)) // step * step,
            queues=False,
        )
        for _ in range(_OPEN_CHANNELS)
    ]
    for case in book.cases:
        case.values["channel"] = stream.pick(ordinary)
    # Where the shortfall is what was given before, the new total reads like the amount that was sent.
    cases = sorted(
        stream.shuffled(list(dues)), key=lambda case: not 0 < case.values["given"] * 4 < dues[case]
    )
    # A write that is only queued needs nothing done, so it never comes first.
    first = stream.pick(_SHORTFALLS[:-1])
    second = stream.other(_SHORTFALLS, (first,))
    kinds = [first, second, *(stream.pick(_SHORTFALLS) for _ in range(count - 2))]
    for place, case in enumerate(cases[:count]):
        kind, due, values = kinds[place], dues[case], case.values
        earlier = values["given"] + values["queued"]
        short = earlier if 0 < earlier * 4 < due else max(due * stream.pick(range(2, 12)) // 100, 1)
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
            values["given"], values["queued"] = 0, earlier
    return cases[:count]


def carried(dues: Dues) -> Dues:
    """How much of each amount its channel can carry in the end."""
    return {
        case: min(due, channel.values["remaining"]) if (channel := case.values.get("channel")) else due
        for case, due in dues.items()
    }


def instalments(case: Row, due: int) -> list[int]:
    """The amounts that one asks for who sends what is still owed until all has gone, or no more can."""
    channel = case.values.get("channel")
    if channel is None:
        return [due]
    most, reach = channel.values["at_once"], min(due, channel.values["remaining"])
    return [due - sent for sent in range(0, reach, most)]
