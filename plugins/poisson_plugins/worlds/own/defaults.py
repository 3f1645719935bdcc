"""A schema's defaults, which a call may give unasked. Paths are as in "options.retries" or "items[].unit"."""

from collections.abc import Iterator
from typing import Any

from poisson_tasks.schemas import Form, Shape


def declared_defaults(form: Form, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The default of each of an object's properties that has one."""
    noted = ((prefix + name, shape.note("default")) for name, shape in form.properties.items())
    return ((path, default) for path, default in noted if default is not None)


def defaults_within(shape: Shape, value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """The defaults of every object in `value`, which stands at `path`."""
    if not isinstance(value, dict | list) or (form := shape.form_of(value)) is None:
        return
    if isinstance(value, list):
        for place, item in enumerate(value):
            yield from defaults_within(form.member(place), item, f"{path}[]")
        return
    yield from declared_defaults(form, f"{path}.")
    for name, inner in value.items():
        yield from defaults_within(form.member(name), inner, f"{path}.{name}")
