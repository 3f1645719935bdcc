"""Looking into a tool's schemas: the fields of an answer, and the values that a place can hold."""

from collections.abc import Iterator

from poisson_tasks.bundle import Schema
from poisson_tasks.own.shaping.walking import UNIONS, types_of

_SCALARS = {str: "string", int: "integer", float: "number"}


def forms(root: Schema, schemas: list[Schema]) -> list[Schema]:
    """`schemas`, which are parts of `root`, with every branch and definition that they stand for."""
    found: dict[int, Schema] = {}
    waiting = schemas.copy()
    for schema in waiting:
        if "$ref" in schema:
            waiting.append(root["$defs"][schema["$ref"].rpartition("/")[2]])
        elif id(schema) not in found:
            found[id(schema)] = schema
            waiting += [branch for keyword in (*UNIONS, "allOf") for branch in schema.get(keyword, ())]
    return list(found.values())


def children(place: list[Schema]) -> dict[str | int, list[Schema]]:
    """The schemas of each property of a place, given its `forms`. A list's items are under 0."""
    found: dict[str | int, list[Schema]] = {}
    for form in place:
        for name, part in form.get("properties", {}).items():
            found.setdefault(name, []).append(part)
        if isinstance(form.get("items"), dict):
            found.setdefault(0, []).append(form.get("prefixItems", [form["items"]])[0])
    return found


def kinds(place: list[Schema]) -> set[str]:
    """The types other than null that a place can hold, given its `forms`. Empty if it does not say."""
    return {kind for form in place for kind in _kinds(form)} - {"null"}


def _kinds(form: Schema) -> Iterator[str]:
    if "type" in form:
        yield from types_of(form)
    elif "properties" in form or "items" in form:
        yield "object" if "properties" in form else "array"
    else:
        yield from (_SCALARS.get(type(value), "null") for value in _values(form))


def choices(place: list[Schema]) -> list[object]:
    """All the values other than null that a place can hold, or none if it does not list them."""
    ends = [form for form in place if form.get("type") != "null" and form.keys().isdisjoint(UNIONS)]
    listed = [_values(form) for form in ends]
    return [value for values in listed for value in values if value is not None] if all(listed) else []


def _values(form: Schema) -> list[object]:
    return [form["const"]] if "const" in form else form.get("enum", [])
