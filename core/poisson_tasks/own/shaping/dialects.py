"""One schema's keywords, respelled as draft 2020-12.

Real files mix drafts 3 to 2020-12, Swagger, OpenAPI 3.0, Gemini's protobuf and Python's type names, so
the dialect is never asked: each keyword is read by its shape. One that checks nothing and tells a
model nothing, or whose value has no meaning, is left out.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from poisson_tasks.bundle import Schema
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import encode, loads
from poisson_tasks.own.shaping.layouts import listed_properties
from poisson_tasks.own.shaping.walking import LISTS, MAPS, SINGLES, typed, types_of, without
from poisson_tasks.schemas.shapes import kind_of
from poisson_tasks.text import brief

_SPELLINGS = {
    "string": "str text char date datetime time uuid url email enum bytes file binary",
    "integer": "int long short bigint int32 int64",
    "number": "float double decimal",
    "boolean": "bool",
    "object": "dict map hashmap hashtable mapping",
    "array": "list tuple set arraylist sequence",
    "null": "none nonetype",
    "any": "unknown json type_unspecified",
}
_TYPES = {word: name for name, words in _SPELLINGS.items() for word in (name, *words.split())}
_COUNTS = [end + what for what in ("Length", "Items", "Properties", "Contains") for end in ("min", "max")]
_BOUNDS = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
_ALIASES = {"any_of": "anyOf", "x-nullable": "nullable", "$dynamicRef": "$ref"}
_OLDER = frozenset({"example", "items", "dependencies", "properties", "discriminator", *_BOUNDS.values()})
#: Examples go into every prompt, and a request would never state a longer one.
_MOST_EXAMPLES = 5
_LONGEST_EXAMPLE = 500


def respelled(raw: Any) -> Schema:
    """The keywords of `raw` that matter, and "nullable". The schemas in it are left as they are."""
    if isinstance(raw, str):
        raw = {"type": raw}
    elif not isinstance(raw, dict):
        if isinstance(raw, bool) or not raw:
            return {"not": {}} if raw is False else {}
        raise Refusal(f"{brief(encode(raw).decode())} stands where a schema should")
    if raw.get("properties") and not isinstance(raw["properties"], dict):
        listed = listed_properties(raw["properties"])
        raw = listed | raw | {"properties": listed["properties"]}
    schema = {}
    for spelling, value in raw.items():
        keyword = _ALIASES.get(spelling, spelling)
        if keyword in ("const", "default") or (
            (read := _READERS.get(keyword)) and (value := read(value)) is not None
        ):
            schema[keyword] = value
    if "type" in raw:
        schema = _with_type(schema, raw["type"])
        if "default" in schema:
            schema = _with_possible_default(schema)
    if not _OLDER.isdisjoint(raw):
        _update(schema, raw)
    return _with_possible_enum(schema) if "enum" in schema else schema


def _with_type(schema: Schema, given: Any) -> Schema:
    if given == "file":
        schema["format"] = "binary"
    types = []
    for spelling in given if isinstance(given, list) else [given]:
        # The first word of "List[str]" or "string, optional" is the type. YAML's bare null is None.
        word = re.split(r"\W", str(spelling).strip().lower())[0] if given else "any"
        if word not in _TYPES:
            raise Refusal(f"{brief(str(spelling))!r} is not a JSON Schema type")
        types.append(_TYPES[word])
    return typed(schema, list(dict.fromkeys(types))) if types and "any" not in types else schema


def _update(schema: Schema, raw: Schema) -> None:
    """Add what `raw` says in an older dialect's words."""
    if examples := _examples([raw.get("example")]):
        schema.setdefault("examples", examples)
    for bound, exclusive in _BOUNDS.items():
        if raw.get(exclusive) is True and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if isinstance(raw.get("items"), list) and raw["items"]:
        schema["prefixItems"], schema["items"] = raw["items"], raw.get("additionalItems", True)
    for name, needed in (_mapping(raw.get("dependencies")) or {}).items():
        if isinstance(needed, list):
            schema.setdefault("dependentRequired", {})[name] = _names(needed) or []
        else:
            schema["dependentSchemas"] = schema.get("dependentSchemas", {}) | {name: needed}
    parts = schema.get("properties", {}).items()
    if marked := [name for name, part in parts if isinstance(part, dict) and part.get("required") is True]:
        schema["required"] = _names(schema.get("required", []) + marked)
    # A discriminator picks the branch, so a value that happens to fit two is still good.
    if "discriminator" in raw and "oneOf" in schema and "anyOf" not in schema:
        schema["anyOf"] = schema.pop("oneOf")


def _with_possible_default(schema: Schema) -> Schema:
    """`schema`, read so that a model can send a default that lacks the stated type."""
    default, types = schema["default"], types_of(schema)
    if default is None:  # As Python's `note: str = None` is written.
        return schema | {"nullable": True}
    if isinstance(default, str) and {"integer", "number", "boolean"}.issuperset(types or ["any"]):
        with suppress(ValueError):
            return schema | {"default": loads(default.lower())}
        return without(schema, "default")
    return schema


def _with_possible_enum(schema: Schema) -> Schema:
    """`schema`, read as its author meant it where no listed value has the stated type."""
    types = types_of(schema)
    held = set(map(kind_of, schema["enum"]))
    if not types or held.intersection(types) or ("integer" in held and "number" in types):
        return schema
    if "array" in types:
        items = (_mapping(schema.get("items")) or {}) | {"enum": schema["enum"]}
        return without(schema, "enum") | {"items": items}
    if "string" in types and held <= {"integer", "number", "boolean"}:
        return schema | {"enum": [encode(value).decode() for value in schema["enum"]]}
    numbers = list(map(_number, schema["enum"]))
    if {"integer", "number"}.intersection(types) and None not in numbers:
        return schema | {"enum": numbers}
    return without(schema, "type")


def _number(value: Any) -> int | float | None:
    if isinstance(value, str):
        with suppress(ValueError):
            value = loads(value)
    return value if type(value) in (int, float) else None


def _count(value: Any) -> int | None:
    number = _number(value)
    return int(number) if number is not None and 0 <= number < 2**63 else None


def _text(value: Any) -> str | None:
    return value.strip() or None if isinstance(value, str) else None


def _pattern(value: Any) -> str | None:
    # "/^a$/" is JavaScript's way to write "^a$", and as it stands it matches nothing.
    return re.sub(r"^/(\^.*)/[gu]*$", r"\1", value) if isinstance(value, str) else None


def _mapping(value: Any) -> dict[str, Any] | None:
    return value if isinstance(value, dict) else None


def _filled_list(value: Any) -> list[Any] | None:
    return value if isinstance(value, list) and value else None


def _examples(value: Any) -> list[Any] | None:
    given = [(one, encode(one)) for one in _filled_list(value) or () if one is not None]
    kept = [one for one, text in given if len(text) <= _LONGEST_EXAMPLE and b'"$ref"' not in text]
    return kept[:_MOST_EXAMPLES] or None


def _names(value: Any) -> list[str] | None:
    listed = value if isinstance(value, list) else [value]
    return list(dict.fromkeys(str(name) for name in listed if type(name) in (str, int))) or None


_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("description", "format", "contentEncoding", "contentMediaType", "$ref"), _text),
    **dict.fromkeys(("nullable", "uniqueItems", "deprecated", "writeOnly"), lambda on: on is True or None),
    "readOnly": lambda on: on if isinstance(on, bool) else None,
    **dict.fromkeys((*_BOUNDS, *_BOUNDS.values()), _number),
    **dict.fromkeys(_COUNTS, _count),
    **dict.fromkeys(MAPS - {"$defs"}, _mapping),
    **dict.fromkeys(LISTS, _filled_list),
    **dict.fromkeys(SINGLES, lambda held: held if isinstance(held, dict | bool | str) else None),
    "multipleOf": lambda value: number if (number := _number(value)) and number > 0 else None,
    "pattern": _pattern,
    "enum": _filled_list,
    "examples": _examples,
    "required": _names,
    "dependentRequired": lambda held: {
        name: _names(names) or [] for name, names in (_mapping(held) or {}).items()
    },
}
