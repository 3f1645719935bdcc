"""Records in the shape of a tool's answer."""

import re
from typing import Any

from poisson_tasks.bundle import ACT_MARK, EVENTS, Entity, Record

_PASSWORD = re.compile(r"(?i)pass_?(word|phrase)$")


def as_shown(entity: Entity, record: Record) -> Record:
    """`record` with its entity's usual values and, if its fields are paths, with those as nested objects."""
    if not entity.nests:
        return record
    shown: Record = {}
    record = record | entity.usual | record
    for field, value in (_discreetly(record) if entity.is_discreet else record).items():
        *way, last = field.split(".")
        holder = shown
        for name in way:
            inner = holder.get(name)
            holder[name] = holder = dict(inner) if isinstance(inner, dict) else {}
        holder[last] = value
    return shown


def _discreetly(record: Record) -> Record:
    """`record` as a backend would show it. An act's argument never covers a field of the record's own."""
    shown = {}
    for field, value in record.items():
        name = field.rpartition(ACT_MARK)[2]
        if field == EVENTS and value and isinstance(value, list):
            shown["last_action"] = value[-1]
        elif not _PASSWORD.search(name):
            is_taken = name not in (field, EVENTS) and name.partition(".")[0] in record
            shown[f"new_{name}" if is_taken else name] = value
    return shown


def filled(template: Any, shown: dict[str, Any]) -> Any:
    """An answer's template with its placeholders filled. One that is a key adds its record's fields."""
    if isinstance(template, list):
        return [filled(inner, shown) for inner in template]
    if not isinstance(template, dict):
        return shown.get(template, template) if isinstance(template, str) else template
    answer = {name: filled(inner, shown) for name, inner in template.items() if name != "$result"}
    return shown["$result"] | answer if "$result" in template else answer
