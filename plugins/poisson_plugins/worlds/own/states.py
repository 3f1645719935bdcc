"""The fields with a few values by which a listing can be narrowed, such as a status.

The records that a job could be on are all at rest: open, active, not archived. So a filter for those hides
none of them, and an update to any other value is a change.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.bundle import EVERY_VALUE
from poisson_tasks.schemas import gist

STATUS_NAMES = ("status", "state")
_AT_REST = re.compile(r"(?i)open|active|available|pending|running|enabled|in.?progress|triggered|draft")
_PUT_ASIDE = re.compile(r"\b(archived|paused|disabled|completed|closed|locked)$")


class State(NamedTuple):
    """The values of one such field."""

    resting: Any
    others: tuple[Any, ...]

    def rests_at(self, value: Any) -> bool:
        # A filter may spell in capitals what a write spells without.
        return str(value).lower() == str(self.resting).lower()


def is_at_rest(slot: Slot, value: Any) -> bool:
    """Whether a value of an argument is the status of a record that nothing has happened to."""
    return gist(slot.name) in STATUS_NAMES and bool(_AT_REST.fullmatch(str(value)))


def state_of(wanted: Slot, examples: Sequence[Any], *fields: dict[str, Slot]) -> State | None:
    """The state that a listing's argument asks for, given the `fields` of writes and answers by gist.

    Its `examples` stand in for values that the schema does not list.
    """
    known = [some[gist(wanted.name)] for some in fields if gist(wanted.name) in some]
    if wanted.kind == "boolean":
        return State(False, (True,)) if known and _PUT_ASIDE.search(gist(wanted.name)) else None
    form = wanted.form
    choices = Slot(wanted.path, form.item, False).choices if form and form.kind == "array" else wanted.choices
    spelled = {str(choice).lower(): choice for slot in known for choice in slot.choices}
    values = [
        spelled.get(c.lower(), c)
        for c in choices or examples
        if isinstance(c, str) and c.lower() not in EVERY_VALUE
    ]
    if len(values) < 2 or not (known or gist(wanted.name) in STATUS_NAMES):
        return None
    defaults = [slot.shape.note("default") for slot in (*known, wanted)]
    resting = next(v for v in (*defaults, *filter(_AT_REST.fullmatch, values), *values) if v in values)
    return State(resting, tuple(value for value in values if value != resting))
