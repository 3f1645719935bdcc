"""A typed Python function as a tool's definition."""

import inspect
import re
from typing import Any, get_type_hints

from poisson_tasks.bundle import Schema
from poisson_tasks.errors import Refusal
from poisson_tasks.own import Definition

#: Where a docstring's description ends: Google's and NumPy's headings, or Sphinx's fields.
_SECTION = re.compile(r"^(?:(?:Args|Arguments|Parameters|Returns|Raises)(?::|\n-+)$|:(?:param|return))", re.M)


def function_definition(function: Any) -> Definition:
    """The tool that a function's name, type hints and docstring define."""
    from pydantic import PydanticUserError, TypeAdapter

    name = function.__name__
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise Refusal(f"{name} takes {parameter}, which a call cannot name; give it named parameters")
        if parameter.annotation is parameter.empty:
            raise Refusal(f"{name} has no type for {parameter.name}; add a type hint")
    try:
        parameters = TypeAdapter(function).json_schema()
    except PydanticUserError:
        raise Refusal(f"{name} takes a type that JSON cannot carry; list a function without it") from None
    docstring = inspect.getdoc(function) or ""
    description = _SECTION.split(docstring)[0]
    for key, schema in parameters["properties"].items():
        spellings = rf":param (?:\S+ )?{key}:|{key} : .*\n|{key}(?: \(.*?\))?:"
        about = re.search(rf"^( *)(?:{spellings})(.*(?:\n\1 +.*)*)", docstring[len(description) :], re.M)
        if about:
            schema.setdefault("description", " ".join(about[2].split()))
    return Definition(name, description.strip(), parameters, answer_schema(function))


def answer_schema(function: Any) -> Schema | None:
    """The JSON Schema of what a function is declared to return, or None if that is text or is not known."""
    from pydantic import PydanticUserError, TypeAdapter

    try:
        returned = get_type_hints(function, include_extras=True)["return"]
        schema = TypeAdapter(returned).json_schema(mode="serialization")
    except (KeyError, NameError, TypeError, PydanticUserError):
        return None
    return None if schema.get("type") in ("string", "null") else schema or None
