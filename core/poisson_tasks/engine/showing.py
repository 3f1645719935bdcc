"""Records in the shape of a tool's answer."""

from typing import Any

from poisson_tasks.bundle import Entity, Record


def as_shown(entity: Entity, record: Record) -> Record:
    """`record` with its entity's usual values and, if its fields are paths, with those as nested objects."""
    if not entity.nests:
        return record
    shown: Record = {}
    for field, value in (record | entity.usual | record).items():
        *way, last = field.split(".")
        holder = shown
        for name in way:
            inner = holder.get(name)
            holder[name] = holder = dict(inner) if isinstance(inner, dict) else {}
        holder[last] = value
    return shown


def filled(template: Any, shown: dict[str, Any]) -> Any:
    """An answer's template with its placeholders filled. One that is a key adds its record's fields."""
    if isinstance(template, list):
        return [filled(inner, shown) for inner in template]
    if not isinstance(template, dict):
        return shown.get(template, template) if isinstance(template, str) else template
    answer = {name: filled(inner, shown) for name, inner in template.items() if name != "$result"}
    return shown["$result"] | answer if "$result" in template else answer
