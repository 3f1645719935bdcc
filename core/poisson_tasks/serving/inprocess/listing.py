"""The tools of an agent, or of a list of functions, as the content of a tool file."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from poisson_tasks.errors import Refusal
from poisson_tasks.own import Definition
from poisson_tasks.registry import Registry, installed
from poisson_tasks.serving.inprocess.functions import function_definition
from poisson_tasks.serving.inprocess.loading import adapted, load, users_code


def python_tools(source: object, context: object = None, registry: Registry | None = None) -> Any:
    """A list of functions for `own.read_tools`, from an agent, a list of tools, or MODULE:NAME of either."""
    named, registry = load(source), registry or installed()
    tools = list(named.value.values()) if isinstance(named.value, Mapping) else named.value
    if isinstance(tools, list | tuple):
        with users_code(f"reading {named.label}"):
            definitions = [_definition(tool, named.label, registry) for tool in tools]
    elif (own := adapted(named, None if context is None else load(context), registry).definitions) is None:
        raise Refusal(f"{named.label} is a function, which defines no tools; name a list of typed functions")
    else:
        definitions = list(own)
    return listing_of(definitions, named.label)


def _definition(tool: object, label: str, registry: Registry) -> Definition:
    for adapter in registry.adapters.values():
        if definition := adapter.definition(tool):
            return definition
    if inspect.isfunction(tool) or inspect.ismethod(tool):
        return function_definition(tool)
    raise Refusal(f"{label} holds a {type(tool).__name__}; list only typed functions, or a framework's tools")


def listing_of(definitions: Iterable[Definition], label: str) -> list[dict[str, Any]]:
    """Each tool once, though several sub-agents may hold it."""
    by_name: dict[str, Definition] = {}
    for definition in definitions:
        if by_name.setdefault(definition.name, definition).parameters != definition.parameters:
            raise Refusal(f"{label} has two different tools called {definition.name}; rename one")
    if not by_name:
        raise Refusal(f"{label} has no tools that can be found; define them before the agent is run")
    return [
        {"type": "function", "name": name, "description": tool.description, "parameters": tool.parameters}
        | ({"output_schema": tool.output} if tool.output else {})
        for name, tool in by_name.items()
    ]
