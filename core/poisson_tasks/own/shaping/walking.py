"""Where a schema holds other schemas, so that a property called "description" is never taken for one."""

from collections.abc import Callable, Iterator

from poisson_tasks.bundle import Schema

UNIONS = ("anyOf", "oneOf")
LISTS = frozenset({*UNIONS, "allOf", "prefixItems"})
MAPS = frozenset({"properties", "patternProperties", "dependentSchemas", "$defs"})
SINGLES = frozenset(
    {"items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else"}
    | {"unevaluatedItems", "unevaluatedProperties"}
)
HOLDERS = LISTS | MAPS | SINGLES
#: The keywords that no value can fail.
ANNOTATIONS = frozenset({"description", "default", "examples", "deprecated", "readOnly", "writeOnly"})


def mapped(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy of `schema` with `change` made to each schema directly in it."""
    copy = schema.copy()
    if not HOLDERS.isdisjoint(schema):
        for keyword, held in schema.items():
            if keyword in MAPS:
                copy[keyword] = {name: change(part) for name, part in held.items()}
            elif keyword in LISTS:
                copy[keyword] = [change(part) for part in held]
            elif keyword in SINGLES and not isinstance(held, bool):
                copy[keyword] = change(held)
    return copy


def parts(schema: Schema) -> Iterator[Schema]:
    """`schema` and every schema in it."""
    waiting = [schema]
    while waiting:
        yield (part := waiting.pop())
        for keyword in HOLDERS.intersection(part):
            held = part[keyword]
            if keyword in MAPS:
                waiting += held.values()
            elif keyword in LISTS:
                waiting += held
            elif not isinstance(held, bool):
                waiting.append(held)


def unworded(schema: Schema) -> Schema:
    """`schema` without its descriptions."""
    copy = mapped(schema, unworded)
    copy.pop("description", None)
    return copy


def without(schema: Schema, *keywords: str) -> Schema:
    return {keyword: value for keyword, value in schema.items() if keyword not in keywords}


def types_of(schema: Schema) -> list[str]:
    """The types that `schema` names, if any."""
    named = schema.get("type", [])
    return [named] if isinstance(named, str) else list(named)


def typed(schema: Schema, types: list[str]) -> Schema:
    """`schema` with these types."""
    return schema | {"type": types[0] if len(types) == 1 else types}
