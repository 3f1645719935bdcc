"""The values that a write's arguments give to the fields of a record."""

from collections.abc import Container, Iterator
from typing import Any

from poisson_tasks.bundle import Entity, Operation, Record, Rest
from poisson_tasks.engine.matching import same

Path = tuple[str, ...]


def value_at(arguments: dict[str, Any], path: Path) -> Any:
    """The argument at `path`, or None."""
    value: Any = arguments
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def in_one_spelling(operation: Operation, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments without annotations, and with each text bare or wrapped as the operation reads it."""
    rest = operation.rest
    if rest is None or not (rest.wrapped or rest.annotations):
        return arguments
    read = (operation.key_path, *operation.scope.values(), *operation.inputs.values())
    read_within = {".".join(path[:-1]) for path in read}

    def respelled(value: Any, path: str) -> Any:
        member = rest.wrapped.get(path)
        if isinstance(value, list):
            return [respelled(item, f"{path}[]") for item in value]
        if not isinstance(value, dict):
            return {member: value} if member and path in read_within else value
        paths = {name: f"{path}.{name}" for name in value if f"{path}.{name}" not in rest.annotations}
        kept = {name: respelled(value[name], inner) for name, inner in paths.items()}
        if member is None:
            return kept
        # An object that says more, such as that it is only a suggestion, is not the same as its text.
        said = {name: each for name, each in kept.items() if not _goes_unsaid(each, paths[name], rest)}
        return said[member] if said.keys() == {member} and path not in read_within else said

    return {name: respelled(value, name) for name, value in arguments.items()}


def given_values(operation: Operation, entity: Entity, arguments: dict[str, Any], record: Record) -> Record:
    """By field. A null is the same as an argument left out."""
    rest = operation.rest
    if rest is None:
        sent = ((field, value_at(arguments, path)) for field, path in operation.inputs.items())
        return {field: value for field, value in sent if value is not None}
    fields = {path: field for field, path in operation.inputs.items()}
    unkept = {operation.key_path, *operation.scope.values(), *rest.ignored}
    values = {}
    for path, value in _leaves(arguments, (), fields.keys() | unkept):
        if value is None or path in unkept or path[0] in operation.fixed:
            continue
        inner = path[1:] if path[0] == rest.wrapper and path[1:] else path
        field, dotted = fields.get(path) or rest.prefix + ".".join(inner), ".".join(path)
        if field == entity.key and operation.verb != "create":
            # Sending a record back whole repeats its key. No write moves a record to another.
            if str(value) == str(record[field]):
                continue
            field = f"new_{field}"
        changes_nothing = _goes_unsaid(value, dotted, rest) or same(value, entity.usual.get(field))
        if field in record or not changes_nothing:
            values[field] = _without_defaults(value, dotted, rest)
    return values


def extended_lists(operation: Operation, record: Record, sent: Record) -> Record:
    """By field, the record's lists that the operation adds to, with the items that were sent."""
    lists = {field: list(record.get(field) or ()) for field in operation.appends if field in sent}
    for field, items in lists.items():
        for item in sent[field] if isinstance(sent[field], list) else [sent[field]]:
            if not (operation.idempotent and item in items):
                items.append(item)
    return lists


def _leaves(holder: dict[str, Any], above: Path, whole: Container[Path]) -> Iterator[tuple[Path, Any]]:
    for name, value in holder.items():
        if isinstance(value, dict) and (*above, name) not in whole:
            yield from _leaves(value, (*above, name), whole)
        else:
            yield (*above, name), value


def _goes_unsaid(value: Any, path: str, rest: Rest) -> bool:
    """Whether sending `value` is the same as leaving it out."""
    return value is None or value in ("", [], {}) or same(value, rest.defaults.get(path, False))


def _without_defaults(value: Any, path: str, rest: Rest) -> Any:
    if isinstance(value, list):
        return [_without_defaults(item, f"{path}[]", rest) for item in value]
    if not isinstance(value, dict):
        return value
    inner = {name: _without_defaults(each, f"{path}.{name}", rest) for name, each in value.items()}
    # In {"type": "text", "text": ...}, the tag only repeats the name of the member beside it.
    if isinstance(tag := inner.get("type"), str) and tag != "type" and tag in inner:
        del inner["type"]
    return {name: each for name, each in inner.items() if not _goes_unsaid(each, f"{path}.{name}", rest)}
