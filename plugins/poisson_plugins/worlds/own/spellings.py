"""The ways in which a schema lets a call say one thing: as text or as an object, annotated or not."""

import re
from typing import Any

from poisson_tasks.bundle import Schema
from poisson_tasks.schemas import SCALARS, Form, Shape, gist

#: What a caller says about its own choice. It is no part of what was chosen.
_ANNOTATIONS = re.compile(r"rationale|reasoning|justification|confidence( level| score)?")
#: The members that hold what the plain text would. A server that also takes any object as JSON has others.
_HOLDING_THE_TEXT = re.compile(r"name|id|key|slug|login|username|email|label|title|text|value|url|path")
_DEEPEST = 3


def is_an_annotation(name: str, shape: Shape) -> bool:
    """Whether an argument only comments on the call, if it is optional."""
    return bool(_ANNOTATIONS.fullmatch(gist(name))) and all(f.kind in (*SCALARS, "null") for f in shape.forms)


class Spellings:
    """What `Rest` has to know of them. A path is as in "labels[].rationale"."""

    def __init__(self, schema: Schema) -> None:
        #: By the path of each text that may be wrapped in an object, the member that then holds it.
        self.wrapped: dict[str, str] = {}
        #: What the other members of those objects are, unless they are given.
        self.defaults: dict[str, Any] = {}
        #: Those within a value. An outermost one is an argument, which a request may state.
        self.annotations: list[str] = []
        for form in Shape(schema).forms:
            for name, member in form.properties.items():
                self._read(member, name, 1)

    def _read(self, shape: Shape, path: str, depth: int) -> None:
        if wrapper := _wrapper(shape):
            form, self.wrapped[path] = wrapper
            usual = {f"{path}.{name}": _usual(member) for name, member in form.properties.items()}
            self.defaults |= {inner: value for inner, value in usual.items() if value is not None}
        for form in shape.forms if depth < _DEEPEST else ():
            if form.kind == "array":
                self._read(form.item, f"{path}[]", depth + 1)
            for name, member in form.properties.items():
                if (wrapper or path.endswith("[]")) and _annotates(form, name):
                    self.annotations.append(f"{path}.{name}")
                self._read(member, f"{path}.{name}", depth + 1)


def plainest(shape: Shape, value: Any) -> Any:
    """A drawn value as a person would state it: with no object around a text, and no annotated items."""
    if not isinstance(value, dict | list) or (form := shape.form_of(value)) is None:
        return value
    if isinstance(value, dict):
        if (wrapper := _wrapper(shape)) and wrapper[1] in value:
            return value[wrapper[1]]
        return {name: plainest(form.member(name), each) for name, each in value.items()}
    shapes = map(form.member, range(len(value)))
    return [plainest(inner, _unannotated(inner, item)) for inner, item in zip(shapes, value, strict=True)]


def _unannotated(shape: Shape, item: Any) -> Any:
    form = shape.form_of(item) if isinstance(item, dict) else None
    return {name: each for name, each in item.items() if not _annotates(form, name)} if form else item


def _annotates(form: Form, name: str) -> bool:
    return name not in form.required and is_an_annotation(name, form.member(name))


def _wrapper(shape: Shape) -> tuple[Form, str] | None:
    """The one object that may stand for a plain text, and its member that holds the text."""
    texts = [form for form in shape.forms if form.kind == "string"]
    objects = [form for form in shape.forms if form.kind == "object"]
    if not texts or len(objects) != 1:
        return None
    (form,) = objects
    needed = [name for name in form.required if _usual(form.member(name)) is None]
    names = needed or [name for name in form.properties if _HOLDING_THE_TEXT.fullmatch(gist(name))]
    if len(names) != 1:
        return None
    held = [inner for inner in form.member(names[0]).forms if inner.kind == "string"]
    # In "auto" or {"name": ...}, the text is a mode and the object something else.
    is_alike = any(inner.choices == text.choices for inner in held for text in texts)
    is_meant = shape.forms[0] in texts or _HOLDING_THE_TEXT.fullmatch(gist(names[0]))
    return (form, names[0]) if is_alike and is_meant else None


def _usual(member: Shape) -> Any:
    """Its default or its only value, if it has either."""
    choices = member.forms[0].choices if len(member.forms) == 1 else None
    return choices[0] if choices and len(choices) == 1 else member.note("default")
