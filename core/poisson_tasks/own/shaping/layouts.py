"""The ways in which files lay out a tool's arguments, besides as a schema.

A validator ignores what it does not know, so any of these would otherwise be read as "no arguments".
"""

from typing import Any

from poisson_tasks.bundle import Schema
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import loads
from poisson_tasks.own.shaping.walking import ANNOTATIONS, HOLDERS, without
from poisson_tasks.text import brief

_WRAPPERS = ("json", "jsonSchema", "json_schema")
#: With one of these, a schema says what an object holds.
_STRUCTURE = (HOLDERS - {"items", "$defs"}) | {"$ref", "$dynamicRef", "any_of"}
_OF_A_VALUE = (
    HOLDERS | ANNOTATIONS | {"type", "enum", "const", "$ref", "title", "format", "required", "any_of"}
)
#: These may stand in the schema of a tool that has no arguments.
_BESIDE_NOTHING = (
    _OF_A_VALUE
    | {"$schema", "$id", "$comment", "definitions", "example", "nullable", "strict", "optional"}
    | {"minProperties", "maxProperties", "propertyOrdering", "property_ordering"}
)
_CURE = 'write them as {"type": "object", "properties": {...}}'


def unwrapped(raw: Any) -> Any:
    """`raw` out of any JSON text, and out of a wrapper such as Bedrock's `{"json": ...}`."""
    raw = _parsed(raw)
    if isinstance(raw, dict) and len(raw) == 1 and (key := next(iter(raw))) in _WRAPPERS:
        inner = _parsed(raw[key])
        if isinstance(inner, dict) and (inner.get("type", "object") == "object" or "properties" in inner):
            return inner
    return raw


def arguments_schema(raw: Any) -> Any:
    """The schema that `raw` is or stands for. Raises `Refusal` if it is in no known layout."""
    raw = unwrapped(raw)
    if isinstance(raw, list):
        return listed_properties(raw)
    if not isinstance(raw, dict):
        return raw
    if _is_bare_properties(raw):
        return {"properties": raw}
    strange = [key for key in raw if raw[key] and key not in _BESIDE_NOTHING and not key.startswith("x-")]
    kind = str(raw.get("type", "object")).lower()
    # "string" beside other types is an argument that is called "type".
    is_an_object = "object" in kind or kind == "dict" or any(raw[key] == "string" for key in strange)
    if strange and is_an_object and not any(raw.get(key) for key in _STRUCTURE):
        raise Refusal(f"its arguments have {brief(strange[0])!r} where a schema would not; {_CURE}")
    return raw


def listed_properties(listed: Any) -> Schema:
    """The object whose properties are a list of schemas with a `name` each, or are JSON text."""
    if isinstance(listed := _parsed(listed), dict):
        return {"properties": listed}
    if not isinstance(listed, list) or not all(
        isinstance(one, dict) and isinstance(one.get("name"), str) for one in listed
    ):
        raise Refusal(f"its arguments are neither a schema nor a list of names and types; {_CURE}")
    # A list marks either those that are required, or those that are not.
    if any("required" in one for one in listed):
        required = [one["name"] for one in listed if one.get("required") is True]
    else:
        required = [one["name"] for one in listed if not one.get("optional") and "default" not in one]
    return {"properties": {one["name"]: _property(one) for one in listed}, "required": required}


def _property(entry: Schema) -> Schema:
    schema = {"description": entry.get("desc")} | entry
    schema |= entry["schema"] if isinstance(entry.get("schema"), dict) else {}
    return schema if isinstance(schema.get("required"), list) else without(schema, "required")


def _is_bare_properties(raw: Schema) -> bool:
    """Whether `raw` maps names to schemas or types, as in `{"city": "string"}`."""
    if not raw or isinstance(raw.get("type"), str) or not raw.keys().isdisjoint(_STRUCTURE | {"$defs"}):
        return False
    names = [key for key in raw if key not in _BESIDE_NOTHING or isinstance(raw[key], dict)]
    return any(not name.startswith("x-") for name in names) and all(map(_is_a_property, raw.values()))


def _is_a_property(part: Any) -> bool:
    """Whether `part` could be a schema, or a type's name."""
    return isinstance(part, str) or (isinstance(part, dict) and not (part and _OF_A_VALUE.isdisjoint(part)))


def _parsed(raw: Any) -> Any:
    if not isinstance(raw, str) or not raw.lstrip().startswith(("{", "[", '"')):
        return raw
    try:
        return _parsed(loads(raw))
    except ValueError:
        raise Refusal(f"its schema is text that is not JSON: {brief(raw)}") from None
