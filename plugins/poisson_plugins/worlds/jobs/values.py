"""Drawing a field's values, apart from how an API or a person writes them.

A date is a count of days from today, a time one of minutes, money one of cents, and a name a pair of words.
"""

import re
from collections.abc import Container, Sequence
from functools import cache
from string import ascii_uppercase, digits
from typing import Any, Final

from poisson_plugins.worlds.jobs.domain import Entity, Field
from poisson_plugins.worlds.jobs.names import MAIL_HOSTS, NAME_PARTS, PHONE_PATTERNS
from poisson_plugins.worlds.jobs.stream import Stream

#: A wanted value, and two others for the records that nearly match.
FEWEST_VALUES: Final = 3

_MINUTES_APART = 15
#: A range is cut into round steps, so that it has at least so many values.
_ENOUGH_STEPS = 40
_ROUND_STEPS = (1, 5, 25, 50, 100, 500, 1000, 5000, 10_000, 50_000, 100_000, 500_000, 10**6, 10**7, 10**8)
_CODE_ALPHABETS = {"#": digits, "?": ascii_uppercase.replace("I", "").replace("O", "")}
_MOST_TRIES = 20


@cache
def pool(field: Field) -> Sequence[Any]:
    """All the values of a field whose values can be listed, or none."""
    if field.date:
        return range(field.date[0], field.date[1] + 1)
    if field.time:
        return range(field.time[0] * 60, field.time[1] * 60 + 1, _MINUTES_APART)
    if field.money:
        return _round_values(round(field.money[0] * 100), round(field.money[1] * 100))
    if field.number and has_decimals(field):
        tenths = _round_values(round(field.number[0] * 10), round(field.number[1] * 10))
        return [tenth / 10 for tenth in tenths[:: 1 + len(tenths) // 1000]]
    if field.number:
        return _round_values(int(field.number[0]), int(field.number[1]))
    return (False, True) if field.flag else field.one_of or field.text


def has_decimals(field: Field) -> bool:
    return any(end % 1 for end in field.number or ())


def _round_values(low: int, high: int) -> range:
    step = max((step for step in _ROUND_STEPS if (high - low) // step >= _ENOUGH_STEPS), default=1)
    return range(-(-low // step) * step, high + 1, step)


def draw_value(field: Field, stream: Stream, besides: Container[Any] = (), name: Any = None) -> Any:
    """A value of any field but a reference. `name` is that of the record, which its address is made from."""
    if values := pool(field):
        return stream.other(values, besides)
    for _ in range(_MOST_TRIES):
        if field.tags:
            value: Any = sorted(stream.shuffled(field.tags)[: 1 + stream.number() % 2])
        elif field.contact == "email":
            value = _address(name or draw_name(NAME_PARTS["person"], stream), stream)
        else:
            value = filled_code(field.code or stream.pick(PHONE_PATTERNS), stream)
        if value not in besides:
            break
    return value


def filled_code(pattern: str, stream: Stream) -> str:
    """`pattern` with a digit for each "#" and a letter for each "?"."""
    return "".join([stream.pick(_CODE_ALPHABETS[mark]) if mark in "#?" else mark for mark in pattern])


def name_parts(entity: Entity) -> tuple[Sequence[str], Sequence[str]]:
    """The two lists that a named entity's names are drawn from."""
    assert entity.name
    return NAME_PARTS[entity.name] if isinstance(entity.name, str) else entity.name


def full_name(parts: Sequence[str]) -> str:
    """A name as it is written. A second part such as "-prod" or ".example.com" brings its own joint."""
    return ("" if parts[-1].startswith(("-", ".", "_")) else " ").join(parts)


def draw_name(
    parts: tuple[Sequence[str], Sequence[str]], stream: Stream, besides: Container[Any] = ()
) -> tuple[str, str]:
    """A name that is not among `besides`, unless nearly all are."""
    for _ in range(_MOST_TRIES):
        if (name := (stream.pick(parts[0]), stream.pick(parts[1]))) not in besides:
            return name
    every = ((first, second) for first in parts[0] for second in parts[1])
    return next((other for other in every if other not in besides), name)


def _address(name: tuple[str, str], stream: Stream) -> str:
    first, second = (re.sub("[^a-z0-9]", "", part.lower()) or "info" for part in name)
    user = stream.pick((f"{first}.{second}", f"{first[0]}{second}", f"{first}{second[0]}"))
    return f"{user}@{stream.pick(MAIL_HOSTS)}"
