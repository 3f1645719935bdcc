"""What a request can tell an entity's records apart by: a name, or else traits such as a date."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

from poisson_plugins.worlds.jobs.domain import Field
from poisson_plugins.worlds.own.pools import proposals
from poisson_plugins.worlds.own.saying import said
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.schemas import gist, is_identifier, words

#: The fields that can be a record's name, the likeliest first.
NAMES = (
    *("name", "title", "display name", "friendly name", "full name", "subject", "summary", "label", "topic"),
    *("username", "nick", "filename", "description", "text", "content", "body", "message"),
)
#: Records that have a date and a sum, and no name.
DEALINGS = re.compile(r"\b(order|reservation|booking|invoice|bill|payment|transaction|refund|charge|loan)$")
_PAST = (-75, -2)
_ENOUGH_VALUES, _TRIES = 8, 24
_LONGEST_TRAIT = 60
_VOID = re.compile("(?i)unknown|unspecified|none|invalid")
#: Text of such a name is drawn plausibly. Any other would be a slug, whatever it stood for.
_PLAIN_TEXTS = re.compile(
    r"\b(email|phone( number)?|city|(?<!generate )name|title|domain|host(name)?|path|user)$"
)
_NO_TRAITS = re.compile(
    r"\b(status|state|error|url|uri|link|href|token|secret|password|key|version|cursor|hash|type|object|kind|code"
    r"|reason|method|format|icon|avatar|sid|ref)$|\b(delet|cancel|expir|fail|end|complet|archiv|clos|revok|next)"
)


class Trait(NamedTuple):
    """A field of the domain, and how its drawn values are written, given the day."""

    field: Field
    write: Callable[[Any, date], Any]
    values: tuple[Any, ...] = ()


def called(noun: str, field: str) -> str:
    """How a request calls a record by its name."""
    label = " ".join(words(field.rpartition(".")[2]))
    if label in ("text", "content", "body", "message"):
        return f'the {noun} that says "{{}}"'
    is_a_name = label.endswith(("name", "title", "nick"))
    return f'the {noun} "{{}}"' if is_a_name else f'the {noun} with the {label} "{{}}"'


def date_trait(name: str, has_a_time: bool) -> Trait:
    label = re.sub(r"^date | (?:at|on|when|date|time|timestamp)$", "", " ".join(words(name)))
    label = {"creation": "created", "create": "created", "start": "started", "update": "updated"}.get(
        label, label
    )
    which = (
        f"{label} on {{}}" if label.endswith(("ed", "sent")) else f"with its {' '.join(words(name))} on {{}}"
    )
    time = "T12:00:00Z" * has_a_time
    return Trait(Field(date=_PAST, which=which), lambda days, today: f"{today + timedelta(days)}{time}")


def dealing_traits() -> dict[str, Trait]:
    total = Trait(Field(money=(20, 900), which="with a total of {}"), lambda cents, _: cents / 100)
    return {"created_at": date_trait("created", False), "total": total}


def listed_trait(slot: Slot, fewest: int = _ENOUGH_VALUES) -> Trait | None:
    """A trait with values drawn for `slot`, if there are enough of them."""
    drawn = slot.choices or proposals(slot.shape, slot.name, _TRIES, salt="trait")
    values = {
        said(v): v
        for v in drawn
        if type(v) in (str, int) and 0 < len(str(v)) <= _LONGEST_TRAIT and not _VOID.search(str(v))
    }
    if len(values) < fewest:
        return None
    field = Field(one_of=tuple(values), which=f"with the {' '.join(words(slot.name))} {{}}")
    return Trait(field, lambda words, _: values[words], tuple(values.values()))


def traits_among(fields: list[Slot]) -> Iterator[tuple[str, Trait]]:
    """The fields of a declared record that can describe it, the plainest first."""
    usable = [
        slot for slot in fields if not is_identifier(slot.name) and not _NO_TRAITS.search(gist(slot.name))
    ]
    dates = [slot for slot in usable if slot.kind == "string" and _is_a_date(slot)]
    for slot in sorted(dates, key=lambda slot: "creat" not in slot.name.lower())[:1]:
        yield slot.dotted, date_trait(slot.name, slot.shape.note("format") != "date")
    others = [slot for slot in usable if slot.kind == "string" and not _is_a_date(slot)]
    others = [slot for slot in others if slot.choices or _PLAIN_TEXTS.search(gist(slot.name)) or not dates]
    for slot in sorted(
        others, key=lambda slot: (not slot.is_required, "mail" not in slot.name, len(slot.name))
    ):
        if trait := listed_trait(slot, 3 if slot.choices else _ENOUGH_VALUES):
            yield slot.dotted, trait


def _is_a_date(slot: Slot) -> bool:
    return "date" in str(slot.shape.note("format")) or bool(
        re.search(r"\b(at|date|timestamp)\b", gist(slot.name))
    )
