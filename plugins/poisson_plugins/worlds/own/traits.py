"""What a request can tell an entity's records apart by: a name, or else traits such as a date."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from msgspec.structs import replace

from poisson_plugins.worlds.jobs.domain import Field
from poisson_plugins.worlds.own.pools import proposals
from poisson_plugins.worlds.own.saying import said, spoken
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.schemas import gist, is_identifier, words

#: The fields that can be a record's name, the likeliest first.
NAMES = (
    *("name", "title", "display name", "friendly name", "full name", "subject", "summary", "label", "topic"),
    *("username", "nick", "filename", "description", "text", "content", "body", "message"),
)
#: Records that have a date and a sum, and no name.
DEALINGS = re.compile(r"\b(order|reservation|booking|invoice|bill|payment|transaction|refund|charge|loan)$")
_EVENTS = {
    "date": "dated",
    "time": "dated",
    "creation": "created",
    "create": "created",
    "start": "started",
    "starts": "started",
    "update": "updated",
    "join": "who joined",
    "timestamp": "recorded",
}
_PAST = (-75, -2)
#: With more, a date would lie over a year back.
_MOST_AGES = 3
_ENOUGH_VALUES, _ENOUGH_CHOICES, _TRIES = 8, 3, 24
_LONGEST_TRAIT = 60
_VOID = re.compile("(?i)unknown|unspecified|none|invalid")
#: What a person knows a record by, so that nothing need be added; and what can be added to a date.
_HANDLES = re.compile(r"(email( address)?|phone( number)?|domain|file ?name|path|endpoint|prompt|ip)")
_ADDRESS = re.compile(r"((notification|callback|target|webhook) )?url")
_DETAILS = re.compile(r"city|recipient|(first|last|caller|customer|passenger|patient|guest|user|file) name")
#: What a listing takes to narrow its range, and no record has.
_BOUNDS = re.compile("since|until|after|before")
_NUMBERS = re.compile(r"\b(zip|postcode|code|phone|number|year|pin)$")
_NO_TRAITS = re.compile(
    r"\b(status|state|error|url|uri|link|href|token|secret|password|key|version|cursor|hash|type|object|kind|code"
    r"|reason|method|format|icon|avatar|sid|ref|self|fingerprint)$|\b(delet|cancel|expir|fail|end|complet|archiv|clos|revok|next)"
)


class Trait(NamedTuple):
    """A field of the domain, and how its drawn values are written, given the day."""

    field: Field
    write: Callable[[Any, date], Any]
    values: tuple[Any, ...] = ()

    def aged(self, levels: int) -> "Trait":
        """With its dates before those of so many levels of records within."""
        if not self.field.date:
            return self
        first, last = self.field.date
        back = min(levels, _MOST_AGES) * (last - first + 1)
        return self._replace(field=replace(self.field, date=(first - back, last - back)))


def called(noun: str, field: str) -> str:
    """How a request calls a record by its name."""
    label = " ".join(words(field.rpartition(".")[2]))
    if label in ("text", "content", "body", "message"):
        return f'the {noun} that says "{{}}"'
    if label == "description":
        return f'the {noun} described as "{{}}"'
    is_a_name = label.endswith(("name", "title", "nick", "summary", "label"))
    return f'the {noun} "{{}}"' if is_a_name else f'the {noun} with the {label} "{{}}"'


def date_trait(name: str, has_a_time: bool) -> Trait:
    label = re.sub(r"^date | (?:at|on|when|date|time|timestamp)$", "", spoken(name))
    label = _EVENTS.get(label, label)
    which = f"{label} on {{}}" if label.endswith(("ed", "sent")) else f"whose {label} date is {{}}"
    which = which.replace("dated on", "dated") if label == "dated" else which
    time = "T12:00:00Z" * has_a_time
    return Trait(Field(date=_PAST, which=which), lambda days, today: f"{today + timedelta(days)}{time}")


def _stamp_trait(name: str) -> Trait:
    """A date that is kept as the seconds since 1970."""
    dated = date_trait(name, True)
    return dated._replace(
        write=lambda days, today: int(datetime.fromisoformat(dated.write(days, today)).timestamp())
    )


def dealing_traits() -> dict[str, Trait]:
    total = Trait(Field(money=(20, 900), which="with a total of {}"), lambda cents, _: cents / 100)
    return {"created_at": date_trait("created", False), "total": total}


def listed_trait(slot: Slot, fewest: int = _ENOUGH_VALUES) -> Trait | None:
    """A trait with values drawn for `slot`, if there are enough of them."""
    if _BOUNDS.fullmatch(gist(slot.name)):
        return None
    drawn = slot.choices or proposals(slot.shape, slot.name, _TRIES, salt="trait")
    values = {
        said(v): v
        for v in drawn
        if type(v) in (str, int) and 0 < len(str(v)) <= _LONGEST_TRAIT and not _VOID.search(str(v))
    }
    # A long number is some other record's id, which says nothing of this one.
    are_ids = all(re.fullmatch(r'"\d{4,}"', each) for each in values) and not _NUMBERS.search(gist(slot.name))
    if len(values) < fewest or are_ids:
        return None
    label = spoken(slot.name)
    field = Field(
        one_of=tuple(values), which=f"{label} {{}}" if label in ("to", "from") else f"with the {label} {{}}"
    )
    return Trait(field, lambda words, _: values[words], tuple(values.values()))


def traits_among(fields: list[Slot], is_named: bool) -> dict[str, Trait]:
    """The fields of a declared record that a person would describe it by, or else one that will do."""
    usable = [s for s in fields if s.kind == "string" and not is_identifier(s.name)]
    usable = [slot for slot in usable if not _NO_TRAITS.search(gist(slot.name))]
    usable.sort(key=lambda slot: (not slot.is_required, "mail" not in slot.name, len(slot.name)))
    dates = sorted(filter(_is_a_date, usable), key=_oddness)
    dated = {s.dotted: date_trait(s.name, s.shape.note("format") != "date") for s in dates[:1]}
    stamps = (
        slot for slot in fields if slot.kind == "integer" and gist(slot.name) in ("created", "created at")
    )
    dated = dated or {slot.dotted: _stamp_trait(slot.name) for slot in stamps}
    if is_named and dated:
        return dated
    texts = [slot for slot in usable if slot not in dates]
    if handle := _first_trait(slot for slot in texts if _HANDLES.fullmatch(gist(slot.name))):
        return handle
    detail = _first_trait(slot for slot in texts if _DETAILS.fullmatch(gist(slot.name)))
    texts.sort(key=lambda slot: not slot.choices)
    # A webhook may have nothing to be known by but its address.
    addresses = [slot for slot in fields if slot.kind == "string" and _ADDRESS.fullmatch(gist(slot.name))]
    return (dated | detail) or _first_trait([*texts, *([] if is_named else addresses)])


def _first_trait(slots: Iterable[Slot]) -> dict[str, Trait]:
    traits = (
        (slot, listed_trait(slot, _ENOUGH_CHOICES if slot.choices else _ENOUGH_VALUES)) for slot in slots
    )
    return next(({slot.dotted: trait} for slot, trait in traits if trait), {})


def _oddness(date: Slot) -> tuple[bool, bool]:
    """A person remembers when a record was made, or else when it began."""
    return "creat" not in date.name.lower(), not re.match("(?i)start|sent|join", date.name)


def _is_a_date(slot: Slot) -> bool:
    return "date" in str(slot.shape.note("format")) or bool(
        re.search(r"\b(at|date|timestamp)\b|^(created|updated)$", gist(slot.name))
    )
