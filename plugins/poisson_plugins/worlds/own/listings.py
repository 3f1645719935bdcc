"""What a team's listing does: the filters and the paging that it honours, and its envelope."""

import re
from typing import TYPE_CHECKING, Any, Literal

from poisson_plugins.worlds.own.kinds import SEARCHING, Kind
from poisson_plugins.worlds.own.shapes import list_path, plural_of, template
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.bundle import Filter, Paging
from poisson_tasks.schemas import gist

if TYPE_CHECKING:
    from poisson_plugins.worlds.own.binding import Binding

_USUAL_PAGE, _LARGEST_PAGE, _EVERYTHING = 25, 100, 1_000_000
_SIZES = re.compile(r"limit|per page|page size|max result|count|first")
_TURNS: tuple[tuple[Literal["page", "offset", "cursor"], str, str], ...] = (
    ("page", r"page( number)?", "integer"),
    ("offset", r"offset|skip|start", "integer"),
    ("cursor", r"(start |next )?cursor|page token|after", "string"),
)
_ANY_TURN = re.compile(r"\b(page|cursor|token|continue|offset|skip|marker)$|^(\w+ing )?(after|before)$")
_BOUNDS: dict[Literal["from", "until"], set[str]] = {
    "from": {"since", "after", "from", "start", "min", "gte", "gt"},
    "until": {"until", "before", "to", "end", "max", "lte", "lt"},
}
_OF_TIME = {"date", "time", "at", "since", "until", "created"}


def listing_of(binding: "Binding") -> dict[str, Any]:
    """The `filters`, `paging` and `answer` of a listing's operation."""
    kind, output = binding.kind, binding.tool.output
    slots = [slot for slot in binding.slots.all.values() if slot.form and not slot.path[1:]]
    path = list_path(output, kind.noun) if output else None
    if output and path is not None:
        answer = template(output, path, is_a_list=True)
    else:
        answer = {plural_of(kind.noun): "$result", "total": "$total"}
    paging = _paging([slot for slot in slots if not slot.choices], path is None, str(answer))
    if paging and paging.style == "cursor" and path is None:
        answer["next_cursor"] = "$next"
    # An argument that says where to look may have the name of the records' own key.
    narrowing = (slot for slot in slots if slot not in binding.places)
    filters = {slot.name: found for slot in narrowing if (found := _filter(kind, slot))}
    return {"filters": filters, "paging": paging, "answer": answer}


def _filter(kind: Kind, slot: Slot) -> Filter | None:
    field = kind.field_of(slot)
    if field in kind.states or (slot.is_flat and field in kind.traits and kind.traits[field].values):
        return Filter(field, "among")
    if not slot.is_scalar:
        return None
    if SEARCHING.fullmatch(gist(slot.name)):
        return Filter("", "search")
    if field in (kind.name_field, kind.key_field):
        return Filter(field, "has" if field == kind.name_field else "is")
    return _date_filter(kind, slot)


def _date_filter(kind: Kind, slot: Slot) -> Filter | None:
    """For an argument such as `created_after`. A bare `since` is about when a record was made."""
    said = set(gist(slot.name).split())
    for field in (field for field, trait in kind.traits.items() if trait.field.date and said & _OF_TIME):
        for test, marks in _BOUNDS.items():
            about = said - marks - (_OF_TIME - {"created"}) or {"created"}
            if said & marks and about <= set(gist(field).split()):
                return Filter(field, test)
    return None


def _paging(slots: list[Slot], is_our_envelope: bool, answer: str) -> Paging | None:
    """How it pages, if that is understood. If not, it shows everything at once."""
    numbers = [slot for slot in slots if slot.kind in ("integer", "number")]
    # A size that may also be a word, such as "all", is not understood.
    counts = (slot for slot in numbers if all(form.kind != "string" for form in slot.shape.forms))
    size = next((slot for slot in counts if _SIZES.fullmatch(gist(slot.name))), None)
    largest = int(min([_LARGEST_PAGE, *(size.form.said("maximum") if size and size.form else ())]))
    if largest <= 0:
        return None
    shows_a_cursor = is_our_envelope or "$next" in answer
    texts = [
        slot for slot in slots if shows_a_cursor and slot.form and slot.form.limits == {"type": "string"}
    ]
    for style, pattern, kind in _TURNS:
        for slot in numbers if kind == "integer" else texts:
            counts_from_0 = style == "page" and 0 in (slot.shape.note("minimum"), slot.shape.note("default"))
            if re.fullmatch(pattern, gist(slot.name)) and not counts_from_0:
                return Paging(style, slot.name, min(_USUAL_PAGE, largest), size.name if size else "", largest)
    # A size is honoured only if the rest can be reached: after the last record shown, or by a larger size.
    turns = {
        gist(slot.name): slot for slot in slots if slot is not size and _ANY_TURN.search(gist(slot.name))
    }
    after = turns.get("after") or turns.get("starting after")
    if size and (not turns or (after and "$more" in answer)):
        return Paging("key", after.name if after else "", _EVERYTHING, size.name, _EVERYTHING)
    return None
