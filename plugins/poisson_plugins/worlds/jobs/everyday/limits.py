"""Which fields a rule or a premise can be about, and the values that it compares them with."""

from typing import Any

from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_value, pool

#: By kind, the words for a value past a limit: below it, and above it.
COMPARISONS = {
    "date": ("before", "after"),
    "time": ("earlier than", "later than"),
    "money": ("under", "over"),
    "number": ("under", "over"),
}
_MOST_STEPS_TO_A_LIMIT = 3
_LONGEST_RULED_VALUE = 24


def can_be_ruled(entity: Entity, name: str) -> bool:
    """Whether a rule can be about the field: it is ordered, or one of a few short words."""
    field = entity.fields[name]
    return field.kind in COMPARISONS or 0 < max(map(len, field.one_of), default=0) <= _LONGEST_RULED_VALUE


def another_value(entity: Entity, name: str, value: Any, stream: Stream) -> Any:
    """A value that the field could as well have had."""
    field = entity.fields[name]
    if field.kind not in COMPARISONS:
        return draw_value(field, stream, [value])
    steps = [step for step in range(-_MOST_STEPS_TO_A_LIMIT, _MOST_STEPS_TO_A_LIMIT + 1) if step]
    values = pool(field)
    if field.date or value not in values:
        return value + stream.pick(steps)
    place = values.index(value)
    return stream.pick([values[place + step] for step in steps if 0 <= place + step < len(values)])
