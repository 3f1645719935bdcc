"""Whether a value fits a schema. Schemas are draft 2020-12, and nothing is ever fetched."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import jsonschema_rs

from poisson_tasks.bundle import Schema
from poisson_tasks.jsontext import encode, loads
from poisson_tasks.text import brief

#: Each value that misses an enum gets an error with a copy of the enum, and all errors are made at once.
_MOST_COPIES = 2_000_000
_ROOT, _WHOLE = "the root", "urn:whole"
_OTHER_REFERENCE = re.compile(rb'"\$ref":"(?!#/\$defs/\w+")|"\$(?:id|anchor|dynamicRef)":"')


class Violation(NamedTuple):
    """Why a value does not fit, and the top-level property at fault, if one is."""

    message: str
    argument: str | None


def fits(schema: Schema, value: Any) -> bool:
    """Whether `value` fits `schema`."""
    return _validator(encode(schema)).is_valid(value)


def checker(schema: Schema) -> Callable[[Any], bool]:
    """`fits` for one schema, which is quicker over many values."""
    return _validator(encode(schema)).is_valid


def violation(schema: Schema, value: Any) -> Violation | None:
    """The first way in which `value` does not fit `schema`, or None if it fits."""
    text = encode(schema)
    if _validator(text).is_valid(value):
        return None
    if len(_values(value)) * _longest_enum(text) > _MOST_COPIES:
        return Violation("the arguments do not fit the schema, and are too many to say where", None)
    try:
        path, error = _first_error(text, value)
    except StopIteration:  # A definition that holds itself with no value between can fail for no reason.
        return Violation("the arguments do not fit the schema", None)
    place = ".".join(map(str, path))
    named = path or getattr(error.kind, "unexpected", None)
    argument = named[0] if named else getattr(error.kind, "property", None)
    message = brief(f"{place}: {error.message}" if place else error.message, 200)
    return Violation(message, None if argument is None else str(argument))


def _first_error(schema: bytes, value: Any) -> tuple[list[str | int], jsonschema_rs.ValidationError]:
    """The first error and the path to its value, found one definition at a time.

    The validator decides in linear time, but to explain, it follows every branch through every `$ref`,
    which is exponential in the depth. Here it explains only up to a `$ref`, and one of those is followed.
    """
    if (stepwise := _stepwise(schema)) is None:
        error = next(_validator(schema).iter_errors(value))
        return error.instance_path, error
    path: list[str | int] = []
    part, is_a_key = _ROOT, False
    seen = set()
    while True:
        seen.add((part, len(path), is_a_key))
        error = next(stepwise.iter_errors({part: value}))
        path += error.instance_path[1:]
        of_key = getattr(error.kind, "error", None)
        cause = of_key if isinstance(of_key, jsonschema_rs.ValidationError) else error
        is_a_key |= cause is not error
        match cause.schema_path:
            case ["$defs", str(part), "else"] if (part, len(path), is_a_key) not in seen:
                value = cause.instance
            case _:
                return path, error


@lru_cache(maxsize=256)
def _stepwise(schema: bytes) -> jsonschema_rs.Draft202012Validator | None:
    """A validator of `{definition: value}`, in which a `$ref` only says whether it holds.

    None unless the schema refers to its `$defs` alone, as every schema from a tool file does.
    """
    whole = loads(schema)
    if not isinstance(whole, dict) or "$defs" not in whole or _OTHER_REFERENCE.search(schema):
        return None
    parts = whole["$defs"] | {_ROOT: {key: held for key, held in whole.items() if key != "$defs"}}
    verdicts = {name: {"if": {"$ref": f"{_WHOLE}#/$defs/{name}"}, "else": False} for name in whole["$defs"]}
    stepwise = {"properties": parts, "$defs": verdicts | {_ROOT: whole | {"$id": _WHOLE}}}
    return jsonschema_rs.Draft202012Validator(stepwise, offline=True)


@lru_cache(maxsize=256)
def _longest_enum(schema: bytes) -> int:
    enums = (part.get("enum") for part in _values(loads(schema)) if isinstance(part, dict))
    return max((len(enum) for enum in enums if isinstance(enum, list)), default=0)


def _values(whole: Any) -> list[Any]:
    """`whole` and every value in it."""
    found = [whole]
    for value in found:
        if isinstance(value, dict | list):
            found += value.values() if isinstance(value, dict) else value
    return found


@lru_cache(maxsize=2048)
def _validator(schema: bytes) -> jsonschema_rs.Draft202012Validator:
    return jsonschema_rs.Draft202012Validator(loads(schema), offline=True)
