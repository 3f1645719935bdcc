"""Records in the shape of a tool's answer."""

import re
from functools import lru_cache
from typing import Any

from poisson_tasks.bundle import ACT_MARK, EVENTS, Entity, Record

_LAST_ACTION = "last_action"
_PASSWORD = re.compile(r"(?i)pass_?(word|phrase)$")


def as_shown(entity: Entity, record: Record) -> Record:
    """`record` with its entity's usual values and, if its fields are paths, with those as nested objects."""
    if not entity.nests:
        return record
    record = record | entity.usual | record if entity.usual else record
    if (paths := _paths(tuple(record), entity.is_discreet)) is None:
        return record
    shown: Record = {}
    for field, (*way, last) in paths.items():
        holder = shown
        for name in way:
            inner = holder.get(name)
            holder[name] = holder = dict(inner) if isinstance(inner, dict) else {}
        holder[last] = record[field]
    if entity.is_discreet and isinstance(events := record.get(EVENTS), list) and events:
        shown[_LAST_ACTION] = events[-1]
    return shown


@lru_cache(maxsize=1024)
def _paths(fields: tuple[str, ...], is_discreet: bool) -> dict[str, list[str]] | None:
    """Where each of a record's fields is shown, or None if each is shown as it is."""
    names = {field: _discreet_name(field, fields) if is_discreet else field for field in fields}
    if all(name == field and "." not in name for field, name in names.items()):
        return None
    return {field: name.split(".") for field, name in names.items() if name}


def _discreet_name(field: str, fields: tuple[str, ...]) -> str:
    """Nothing for a hidden field. An act's argument never covers a field of the record's own."""
    name = field.rpartition(ACT_MARK)[2]
    if field == EVENTS:
        return _LAST_ACTION
    if _PASSWORD.search(name):
        return ""
    return f"new_{name}" if name not in (field, EVENTS) and name.partition(".")[0] in fields else name


def filled(template: Any, shown: dict[str, Any]) -> Any:
    """An answer's template with its placeholders filled. One that is a key adds its record's fields."""
    if isinstance(template, list):
        return [filled(inner, shown) for inner in template]
    if not isinstance(template, dict):
        return shown.get(template, template) if isinstance(template, str) else template
    answer = {name: filled(inner, shown) for name, inner in template.items() if name != "$result"}
    return shown["$result"] | answer if "$result" in template else answer
