"""Where a tool's declared answer holds its records, and the template of such an answer."""

import re
from collections.abc import Iterator
from typing import Any

from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.own.slots import Path, Slot
from poisson_tasks.bundle import Schema
from poisson_tasks.own import FieldPath
from poisson_tasks.schemas import Form, Shape, gist, is_identifier

_ROW_HOLDERS = ("data", "item", "result", "value", "record", "entry")
_FIELD_HOLDERS = ("metadata", "attributes", "user", "profile")
_ASIDES = re.compile(r"error|warning|link|included|meta")
#: What the other members of an envelope say, by their names.
_ENVELOPE = (
    (r"total|total (count|entry|result|item|size)|count", "integer", "$total"),
    (r"total page", "integer", "$pages"),
    (r"(ha )?more", "boolean", "$more"),
    (r"next (cursor|page token|token)", "string", "$next"),
    (r"ok|success", "boolean", True),
)


def plural_of(noun: str) -> str:
    """The member of an answer that lists the records of an entity."""
    return Entity(key=noun).nouns.replace(" ", "_")


def object_form(shape: Shape) -> Form | None:
    """The first form of `shape` that is an object with declared members."""
    return next((form for form in shape.forms if form.kind == "object" and form.properties), None)


def _rows(shape: Shape) -> Shape | None:
    """The shape of the items, if this is a list of objects."""
    lists = (form.item for form in shape.forms if form.kind == "array")
    return next(
        (item for item in lists if any(f.kind == "object" for f in item.forms) or not item.note("type")), None
    )


def list_path(output: Schema, noun: str) -> Path | None:
    """Where an answer has its list of records, or None if it has none."""
    shape = Shape(output)
    if _rows(shape):
        return ()
    form = object_form(shape)
    if form is None:
        return ("data",) if any(each.kind == "object" for each in shape.forms) else None
    if "id" in form.properties:
        return None
    names = [name for name, member in form.properties.items() if not _ASIDES.search(name) and _rows(member)]
    names.sort(key=lambda name: (gist(name) != noun, gist(name) not in _ROW_HOLDERS))
    if names:
        return (names[0],)
    # The envelope may have two layers, as in {"data": {"accounts": [...]}}.
    for holder, inner in _holders(form):
        if rows := [
            name for name, member in inner.properties.items() if gist(name) == noun and _rows(member)
        ]:
            return holder, rows[0]
    return None


def _holders(form: Form) -> Iterator[tuple[str, Form]]:
    """The members of an envelope that only hold what was asked for, each with its form."""
    for name, member in form.properties.items():
        if gist(name) in _ROW_HOLDERS and (inner := object_form(member)) and not _has_a_key(inner):
            yield name, inner


def _has_a_key(form: Form) -> bool:
    return any(is_identifier(name) and " " not in gist(name) for name in form.properties)


def record_path(output: Schema, noun: str) -> Path:
    """Where an answer has its one record."""
    form = object_form(Shape(output))
    if form is None or _has_a_key(form):
        return ()
    for holder, inner in _holders(form):
        if own := [
            name for name, member in inner.properties.items() if gist(name) == noun and object_form(member)
        ]:
            return holder, own[0]
    holders = (name for name in form.properties if gist(name) in _ROW_HOLDERS or noun.endswith(gist(name)))
    return next(((name,) for name in holders if object_form(form.properties[name])), ())


def record_form(output: Schema, noun: str, is_a_list: bool) -> Form | None:
    """The form of the records in an answer, if it declares one."""
    path = list_path(output, noun) if is_a_list else record_path(output, noun)
    shape = Shape(output)
    for name in path or ():
        shape = form.member(name) if (form := object_form(shape)) else Shape(True)
    rows = _rows(shape) if is_a_list else shape
    return object_form(rows) if rows and path is not None else None


def fields_of(record: Form) -> dict[str, Slot]:
    """A declared record's fields by their gists, with those of the objects that only hold more of them."""
    members = record.properties
    slots = [Slot((name,), shape, name in record.required) for name, shape in members.items()]
    # A row may be only a wrapper around its record, as in [{"product": {...}}].
    for holder in members if len(members) == 1 else filter(members.__contains__, _FIELD_HOLDERS):
        if inner := object_form(members[holder]):
            slots += [Slot((holder, name), shape, False) for name, shape in inner.properties.items()]
    return {gist(slot.name): slot for slot in reversed(slots)}


def template(output: Schema, path: Path, is_a_list: bool) -> Any:
    """An answer with "$result" at `path`, and whatever else of the envelope can be told truly."""
    form = object_form(Shape(output))
    if not path:
        return "$result"
    answer: dict[str, Any] = {path[0]: {path[1]: "$result"} if path[1:] else "$result"}
    for name, member in form.properties.items() if form else ():
        for pattern, kind, value in _ENVELOPE if is_a_list else _ENVELOPE[-1:]:
            if re.fullmatch(pattern, gist(name)) and any(each.kind == kind for each in member.forms):
                answer.setdefault(name, value)
    return answer


def with_key_at(answer: Any, field: FieldPath) -> Any:
    """An answer's template that also shows the record's key at `field`."""
    if not field:
        return "$key"
    name, rest = field[0], field[1:]
    if isinstance(name, int):
        return [with_key_at(None, rest)]
    holder = {"$result": True} if answer == "$result" else answer if isinstance(answer, dict) else {}
    return holder | {name: with_key_at(holder.get(name), rest)}
