"""What an entity's records can be told apart by: their age, and the marks that some of them bear."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

from poisson_plugins.worlds.own.kinds import Kind
from poisson_plugins.worlds.own.saying import said, spoken
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.schemas import gist

#: The facts that are no field of a record: the two parts of its name, and how it stands to other records.
FIRST, SECOND, PARENT, CHILDREN, TWIN = "@first", "@second", "@parent", "@children", "@twin"

#: What happened to a record on a date of such a name. The first that an entity has gives its age.
_EVENTS = {
    "created": "(date )?creat(ed|e|ion)",
    "started": "(date )?start(ed)?",
    "sent": "(date )?sent",
    "added": "(date )?(add|join)(ed)?",
    "last updated": "(date |last )?(updated?|modified)",
}
_NOON = time(12, tzinfo=UTC)
#: So many of each part of a name are never marked, which leaves a name of its own for every record.
_PLAIN_NAME_PARTS = 6
_MOST_MARKS_ON_A_CHOICE = 3
_STATES = re.compile(r"\b(status|state|phase)$")
#: A field or a value that would cast doubt on whether a write is still wanted, or possible.
_IN_DOUBT = re.compile(
    r"(?i)delet|remov|destro|archiv|trash|tombston|lock|manag|default|system|unknown|unspecified|none|invalid"
    r"|error|password"
)
_NO_CHOICES = re.compile(r"\b(method|reason|object|direction|order|sort|by)\b")
_COUNTS = re.compile(r"\b(count|num|number of|slot|quantity|point|priority)\b")
#: The usual values of a number, and two bands that it may be in.
_USUAL_NUMBERS, _LOW, _HIGH = range(5, 21), range(1, 5), range(21, 41)
#: A sum of money is so many times such a number.
_SUM_FACTOR = 25


class Dating(NamedTuple):
    """The field that gives a record's age, and what happened on that day, as in "created"."""

    field: str
    event: str
    is_a_number: bool = False
    has_a_time: bool = False

    def written(self, day: date) -> str | int:
        if self.is_a_number:
            return int(datetime.combine(day, _NOON).timestamp())
        return f"{day}{'T12:00:00Z' * self.has_a_time}"


class Mark(NamedTuple):
    """A class of records: those whose `fact` has one of `values`. No two marks on one fact overlap."""

    fact: str
    values: tuple[Any, ...]
    #: What follows a noun to pick these records out, as in 'whose state is "open"'.
    which: str


class Fact(NamedTuple):
    """Something that every record has one of `values` for. Some of those are left if all `marks` are used."""

    name: str
    values: tuple[Any, ...]
    marks: tuple[Mark, ...]


def dating_of(kind: Kind) -> Dating | None:
    """What gives the age of an entity's records, if anything does."""
    if kind.declared is None:
        return next((Dating(name, "created") for name, t in kind.traits.items() if t.field.date), None)
    for event, pattern in _EVENTS.items():
        for name, slot in kind.declared.items():
            is_a_date = slot.kind in ("string", "integer") and not slot.choices and _is_its_own(slot)
            if is_a_date and re.fullmatch(f"{pattern}( at| on| date| time| timestamp)?", name):
                return Dating(slot.dotted, event, slot.kind == "integer", slot.shape.note("format") != "date")
    return None


def facts_of(kind: Kind, has_a_state: bool) -> list[Fact]:
    """The facts that a record shows itself. Without `has_a_state`, none says what state it is in."""
    taken = {kind.key_field, kind.name_field, *map(kind.field_for, kind.ancestors)}
    fields = {
        field: slot
        for field, slot in _fields(kind).items()
        if field not in taken and not _IN_DOUBT.search(field) and _is_its_own(slot)
        if has_a_state or not (_STATES.search(gist(slot.name)) or slot.kind == "boolean")
    }
    facts = [*_name_facts(kind), *filter(None, (_field_fact(*each) for each in fields.items()))]
    sums = (field for field, trait in kind.traits.items() if trait.field.money)
    return facts + [_number_fact(field, spoken(field), _SUM_FACTOR) for field in sums]


def plain_choices(slot: Slot) -> list[Any]:
    """The listed values of a field that an ordinary record could have."""
    return [
        value for value in slot.choices if isinstance(value, str) and value and not _IN_DOUBT.search(value)
    ]


def name_label(kind: Kind) -> str:
    """What a person calls the field that names a record."""
    return spoken(kind.name_field.rpartition(".")[2])


def has_unique_names(kind: Kind) -> bool:
    return bool(re.search("user|nick|handle", kind.name_field))


def _is_its_own(slot: Slot) -> bool:
    return slot.path[0] != "user" or len(slot.path) == 1


def _fields(kind: Kind) -> dict[str, Slot]:
    """Those that an answer declares or, if none does, its state and what a new record is given."""
    if kind.declared is not None:
        return {slot.dotted: slot for slot in reversed(kind.declared.values())}
    creates = (binding for binding in kind.bindings if binding.use.does == "create")
    slots = [slot for binding in creates for slot in binding.slots.all.values() if not slot.path[1:]]
    listed = [slot for slot in (kind.status, *slots) if slot and (slot.choices or slot.kind == "boolean")]
    return {kind.field_of(slot): slot for slot in listed if not slot.is_shaping}


def _name_facts(kind: Kind) -> Iterator[Fact]:
    naming = kind.naming
    if not kind.name_field or naming.parts == "person" or has_unique_names(kind):
        return
    every = [part.casefold() for part in (*naming.firsts, *naming.seconds)]
    for name, parts in ((FIRST, naming.firsts), (SECOND, naming.seconds)):
        words = {part: re.sub(r"(?i)^([\W_]|the |your |is )", "", part) for part in parts}
        marks = [
            Mark(name, (part,), f"with {said(word)} in its {name_label(kind)}")
            for part, word in words.items()
            if sum(word.casefold() in other for other in every) == 1
        ]
        yield Fact(name, parts, tuple(marks[: max(len(parts) - _PLAIN_NAME_PARTS, 0)]))


def _field_fact(field: str, slot: Slot) -> Fact | None:
    label = spoken(slot.name)
    if slot.kind == "boolean":
        flag = label.removeprefix("is ")
        is_an_adjective = " " not in flag and flag.endswith(("ed", "able", "ive", "lic", "ate"))
        which = f"that is {flag}" if is_an_adjective else f"whose {said(flag)} flag is true"
        return Fact(field, (False, True), (Mark(field, (True,), which),))
    if len(choices := plain_choices(slot)) > 1 and not _NO_CHOICES.search(gist(slot.name)):
        marked = choices[1:][:_MOST_MARKS_ON_A_CHOICE]
        marks = (Mark(field, (value,), f"whose {label} is {said(value)}") for value in marked)
        return Fact(field, tuple(choices), tuple(marks))
    if slot.kind == "integer" and not slot.choices and _COUNTS.search(gist(slot.name)):
        fits = slot.form and slot.form.admits(_LOW[0]) and slot.form.admits(_HIGH[-1])
        return _number_fact(field, label, 1) if fits else None
    return None


def _number_fact(field: str, label: str, factor: int) -> Fact:
    low, usual, high = (tuple(n * factor for n in band) for band in (_LOW, _USUAL_NUMBERS, _HIGH))
    label = re.sub("^(num(ber)? (of )?)?(?=.*[^s]s$)", "number of ", label, count=1)
    marks = (
        Mark(field, high, f"whose {label} is over {usual[-1]}"),
        Mark(field, low, f"whose {label} is under {usual[0]}"),
    )
    return Fact(field, (*low, *usual, *high), marks)
