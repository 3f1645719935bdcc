"""The places in a sample answer that repeat a call's arguments, or those of an earlier write.

A field repeats the argument whose name has the same words, if the value fits the field's schema.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from poisson_tasks.bundle import Echo, Schema
from poisson_tasks.engine import EVERY_ARGUMENT
from poisson_tasks.own import FieldPath, OwnTool
from poisson_tasks.schemas import Form, Shape, gist, is_identifier

_DEEPEST_ECHO = 3
_MOST_PROPERTIES = 8


def echoes_of(
    tool: OwnTool, output: Shape, sample: Any, written: Mapping[str, Sequence[str]]
) -> dict[str, Echo]:
    """Where `sample` repeats the tool's arguments and those of the set's writes (`written`, by gist)."""
    own = {gist(name): name for name in tool.parameters["properties"]}
    echoes: dict[str, Echo] = {}
    for path, form in _objects(output, sample):
        thing = gist(next((key for key in reversed(path) if isinstance(key, str)), tool.name)).split(" ")[-1]
        for field, shape in form.properties.items():
            meant = gist(field)
            names = [*written.get(meant, ()), *([own[meant]] if meant in own else [])]
            if is_identifier(field) and " " not in meant and meant not in own:
                # The `id` of an order is its `order_id`, and not some other write's `id`.
                names = [own[named]] if (named := f"{thing} {meant}") in own else []
            if (new := [name for name in names if name not in echoes]) and (outline := _outline(shape, 0)):
                echoes |= dict.fromkeys(new, Echo((*path, field), outline))
    return _not_nested(echoes)


def open_echoes(sample: Any) -> dict[str, Echo]:
    """The echoes of an answer that has no schema to keep to."""
    return {EVERY_ARGUMENT: Echo((), {})} if isinstance(sample, dict) else {}


def _objects(shape: Shape, sample: Any) -> Iterator[tuple[FieldPath, Form]]:
    """The objects in `sample`, the outermost first."""
    found: list[tuple[FieldPath, Shape, Any]] = [((), shape, sample)]
    for path, shape, value in found:  # The list grows as it is read.
        if isinstance(value, dict | list) and len(path) < _DEEPEST_ECHO and (form := shape.form_of(value)):
            keys: list[Any] = list(value) if isinstance(value, dict) else [0][: len(value)]
            found += [((*path, key), form.member(key), value[key]) for key in keys]
            if isinstance(value, dict):
                yield path, form


def _outline(shape: Shape, depth: int) -> Schema | None:
    """A small schema that allows no more than `shape` does, or None if it would be large."""
    outlines = []
    for form in shape.forms:
        inner = {"items": form.item} if form.kind == "array" else form.properties
        if form.kind == "null" or (inner and depth > 1) or len(inner) > _MOST_PROPERTIES:
            continue
        outlined: Schema = {name: _outline(member, depth + 1) or False for name, member in inner.items()}
        if form.kind == "object":
            extra = not inner and all(allowed is True for allowed in form.said("additionalProperties"))
            outlined = {"properties": outlined, "required": form.required, "additionalProperties": extra}
        outlines.append(form.limits | outlined)
    return {"anyOf": outlines} if len(outlines) > 1 else next(iter(outlines), None)


def _not_nested(echoes: dict[str, Echo]) -> dict[str, Echo]:
    """Without those that would replace an object in which another stands."""
    holders = {echo.path[:end] for echo in echoes.values() for end in range(len(echo.path))}
    return {name: echo for name, echo in echoes.items() if echo.path not in holders}
