"""Two schemas that must both hold, written as one.

Where both cannot hold, the author meant `allOf` as inheritance: the later type or list of values wins,
and `additionalProperties: false` admits the properties of both. What one schema cannot say, such as two
patterns, stays in an `allOf`.
"""

from collections.abc import Callable
from typing import Any

from poisson_tasks.bundle import Schema
from poisson_tasks.jsontext import encode
from poisson_tasks.own.shaping.walking import ANNOTATIONS, typed, types_of, unworded, without

Combine = Callable[[list[Schema]], Schema]

_LATER_WINS = ANNOTATIONS | {"format", "const", "contentEncoding", "contentMediaType"}
#: Keywords that mean something only together.
_GROUPS = (("if", "then", "else"), ("contains", "minContains", "maxContains"), ("prefixItems", "items"))


def merged(first: Schema, second: Schema, combine: Combine) -> Schema:
    """Both schemas, neither of them a `$ref`. `combine` does the same for the schemas in them."""
    apart: list[Schema] = []
    for group in _GROUPS:
        shared = all(not schema.keys().isdisjoint(group) for schema in (first, second))
        if shared and (group[0] != "prefixItems" or "prefixItems" in first | second):
            apart.append({keyword: second[keyword] for keyword in group if keyword in second})
            second = without(second, *group)
    both = first | second
    for keyword, theirs in second.items():
        if keyword not in first or keyword in _LATER_WINS or (ours := first[keyword]) is theirs:
            continue
        if keyword == "type":
            both = typed(both, _common_types(types_of(first), types_of(second)))
        elif (value := _value(keyword, ours, theirs, combine)) is not None:
            both[keyword] = value
        elif unworded({keyword: ours}) != unworded({keyword: theirs}):
            both[keyword] = ours
            apart.append({keyword: theirs})
    return both | {"allOf": both.get("allOf", []) + apart} if apart else both


def _value(keyword: str, ours: Any, theirs: Any, combine: Combine) -> Any:
    if keyword in ("properties", "patternProperties"):
        shared = {name: combine([ours[name], part]) for name, part in theirs.items() if name in ours}
        return ours | theirs | shared
    if keyword in ("items", "additionalProperties", "propertyNames"):
        return False if ours is False or theirs is False else combine([ours, theirs])
    if keyword == "required":
        return list(dict.fromkeys(ours + theirs))
    if keyword == "allOf":
        return ours + [part for part in theirs if part not in ours]
    if keyword == "enum":
        allowed = set(map(encode, ours))
        return [value for value in theirs if encode(value) in allowed] or theirs
    if keyword.startswith(("min", "exclusiveMin")):
        return max(ours, theirs)
    if keyword.startswith(("max", "exclusiveMax")):
        return min(ours, theirs)
    return None


def _common_types(ours: list[str], theirs: list[str]) -> list[str]:
    common = [name for name in theirs if name in ours or (name == "integer" and "number" in ours)]
    if "number" in theirs and "integer" in ours and not {"number", "integer"}.intersection(common):
        common.insert(0, "integer")
    return theirs if common in ([], ["null"]) else common


def or_null(schema: Schema) -> Schema:
    """`schema`, also admitting null."""
    null = {"type": "null"}
    rules = schema.keys() - ANNOTATIONS
    if rules == {"anyOf"}:
        return schema if null in schema["anyOf"] else schema | {"anyOf": [*schema["anyOf"], null]}
    if not rules.isdisjoint(("$ref", "const", "anyOf", "oneOf", "allOf", "not", "if")):
        notes = {keyword: value for keyword, value in schema.items() if keyword in ANNOTATIONS}
        return notes | {"anyOf": [without(schema, *ANNOTATIONS), null]}
    if "enum" in schema and None not in schema["enum"]:
        schema = schema | {"enum": [*schema["enum"], None]}
    types = types_of(schema)
    return typed(schema, [*types, "null"]) if types and "null" not in types else schema
