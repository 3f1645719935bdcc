"""Whether a value fits a schema. Schemas are draft 2020-12, and nothing is ever fetched."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import jsonschema_rs

from poisson_tasks.bundle import Schema
from poisson_tasks.jsontext import encode, loads
from poisson_tasks.text import brief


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
    validator = _validator(encode(schema))
    if validator.is_valid(value):
        return None
    error = next(validator.iter_errors(value))
    place = ".".join(map(str, error.instance_path))
    named = error.instance_path or getattr(error.kind, "unexpected", None)
    argument = named[0] if named else getattr(error.kind, "property", None)
    message = brief(f"{place}: {error.message}" if place else error.message, 200)
    return Violation(message, None if argument is None else str(argument))


@lru_cache(maxsize=2048)
def _validator(schema: bytes) -> jsonschema_rs.Draft202012Validator:
    return jsonschema_rs.Draft202012Validator(loads(schema), offline=True)
