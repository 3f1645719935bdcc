"""A schema, read as the plain forms that its values can take.

References, `allOf`, unions and conditions are multiplied out one level at a time, and only when asked,
so a cycle costs nothing. A form may allow too much (it knows nothing of `not`, nor that the branches
of a `oneOf` exclude each other), so the validator has the last word on every value.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, islice, product
from typing import Any

from poisson_tasks.bundle import Schema
from poisson_tasks.schemas.checking import checker, fits

#: The types of JSON Schema that hold one plain value.
SCALARS = ("string", "integer", "number", "boolean")

_MOST_FORMS = 128
_KINDS = (*SCALARS, "object", "array", "null")
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object", list: "array"}
_BRANCHING = frozenset(("$ref", "allOf", "anyOf", "oneOf", "if", "enum", "const"))
_SIGNS = {
    "object": ("properties", "required", "additionalProperties", "patternProperties"),
    "array": ("items", "prefixItems", "minItems", "contains"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
_LIMITS = ("enum", "const", "pattern", "minLength", "maxLength", *_SIGNS["number"])


class Shape:
    """The values that fit all of `schemas`. A `$ref` names one of the `$defs` of `root`, or of the first."""

    def __init__(self, *schemas: Schema | bool, root: Schema | bool | None = None) -> None:
        self.schemas = schemas
        self.root: Any = schemas[0] if root is None else root

    @cached_property
    def forms(self) -> list["Form"]:
        """The alternatives, in the schema's order. There are none if no value can fit."""
        only = self.schemas[0] if len(self.schemas) == 1 else None
        # Most schemas name one type and no alternatives, and a large set has a hundred thousand of them.
        if isinstance(only, dict) and isinstance(only.get("type"), str) and _BRANCHING.isdisjoint(only):
            return [Form(only["type"], [only], self.root)]
        branches = islice(self._branches([(schema, ()) for schema in self.schemas]), _MOST_FORMS)
        forms = (Form(kind, parts, self.root) for parts in branches for kind in _kinds(parts))
        return [form for form in forms if form.choices != []]

    def note(self, keyword: str) -> Any:
        """What the schema says under `keyword`, as under "default", or None."""
        return next((said for form in self.forms for said in form.said(keyword)), None)

    def form_of(self, value: Any) -> "Form | None":
        """The form that `value`, which fits, most likely takes."""
        forms = [form for form in self.forms if _is_of(form.kind, value)]
        return (
            forms[0] if len(forms) == 1 else max(forms, key=lambda form: form.likeness(value), default=None)
        )

    def _branches(self, pending: list[tuple[Any, tuple[str, ...]]]) -> Iterator[list[Schema]]:
        """Each way to satisfy all of `pending`: schemas, with the references that led to them."""
        parts: list[Schema] = []
        unions: list[list[tuple[Any, tuple[str, ...]]]] = []
        for part, via in pending:  # The list grows as it is read.
            if part is False or (part is not True and part.get("$ref") in via):
                return
            if part is True:
                continue
            parts.append(part)
            pending += [(member, via) for member in part.get("allOf", ())]
            if ref := part.get("$ref"):
                pending.append((self.root["$defs"][ref.rpartition("/")[2]], (*via, ref)))
            unions += [[(member, via) for member in part[key]] for key in ("anyOf", "oneOf") if key in part]
            if "if" in part:
                holds = {"allOf": [part["if"], part.get("then", True)]}
                unions.append([(part.get("else", True), via), (holds, via)])
        if not unions:
            yield parts
            return
        for chosen in islice(product(*unions), _MOST_FORMS):
            yield from ([*parts, *more] for more in self._branches(list(chosen)))


class Form:
    """The values of one JSON type, `kind`, that fit all of `parts`."""

    def __init__(self, kind: str, parts: list[Schema], root: Schema | bool) -> None:
        self.kind, self.parts, self._root = kind, parts, root
        self._said: dict[str, list[Any]] = {}
        for part in parts:
            for keyword, value in part.items():
                self._said.setdefault(keyword, []).append(value)

    def said(self, keyword: str) -> list[Any]:
        """What each part says under `keyword`."""
        return self._said.get(keyword, [])

    def count(self, noun: str, usual: int) -> int:
        """The number nearest to `usual` that is allowed of "Items", "Properties" or "Length"."""
        return int(max([min([usual, *self.said(f"max{noun}")]), *self.said(f"min{noun}")]))

    @cached_property
    def least_size(self) -> int:
        """The fewest characters, items or properties that a value can have."""
        return int(max([0, *self.said("minLength"), *self.said("minItems"), *self.said("minProperties")]))

    @cached_property
    def limits(self) -> Schema:
        """A schema, with no wording or reference in it, that says what a scalar of this form must be."""
        limits: Schema = {"type": self.kind}
        for keyword in filter(self._said.__contains__, _LIMITS):
            for value in self._said[keyword]:
                if limits.setdefault(keyword, value) != value:
                    limits.setdefault("allOf", []).append({keyword: value})
        return limits

    @cached_property
    def admits(self) -> Callable[[Any], bool]:
        """Whether a scalar is within `limits`."""
        return checker(self.limits)

    @cached_property
    def choices(self) -> list[Any] | None:
        """The values, if the schema lists them."""
        listed = [[value] for value in self.said("const")] + self.said("enum")
        if len(listed) == 1 and len(self.limits) == 2:
            return [value for value in listed[0] if _is_of(self.kind, value)]
        return [value for value in listed[0] if self.admits(value)] if listed else None

    @cached_property
    def examples(self) -> list[Any]:
        """The author's examples that are of this kind. They may not fit."""
        given = [one for some in self.said("examples") if isinstance(some, list) for one in some]
        return [example for example in given if _is_of(self.kind, example)]

    @cached_property
    def properties(self) -> dict[str, Shape]:
        """The declared properties that a value may have, sorted by name."""
        names = sorted({name for declared in self.said("properties") for name in declared})
        return {name: shape for name in names if False not in (shape := self._member(name)).schemas}

    @cached_property
    def required(self) -> list[str]:
        """The names that a value must have, in the schema's order."""
        return list(dict.fromkeys(name for names in self.said("required") for name in names))

    def member(self, key: str | int) -> Shape:
        """The shape of a property, declared or not, or of the item at a place."""
        if isinstance(key, int):
            return self._member(key) if self.said("prefixItems") else self.item
        return self.properties.get(key) or self._member(key)

    def _member(self, key: str | int) -> Shape:
        schemas = [schema for part in self.parts for schema in _member_schemas(part, key)]
        if "examples" not in self._said:
            return self.within(*schemas)
        examples = [
            member
            for example in self.examples
            for member in (example if isinstance(key, int) else [example[key]] if key in example else [])
        ]
        return self.within(*schemas, *([{"examples": examples}] if examples else []))

    @cached_property
    def item(self) -> Shape:
        """The shape of the items that follow any `prefixItems`."""
        return self._member(max(map(len, self.said("prefixItems")), default=0))

    def likeness(self, value: Any) -> tuple[bool, int]:
        """Whether `value` has the required properties, and how many of its own are as declared."""
        if not isinstance(value, dict):
            return self.choices is None or value in self.choices, 0
        declared = ((self.properties[name], value[name]) for name in value if name in self.properties)
        agreeing = sum(
            any(f.choices is None or held in f.choices for f in shape.forms) for shape, held in declared
        )
        return value.keys() >= set(self.required), agreeing

    def within(self, *schemas: Schema | bool) -> Shape:
        """The shape of `schemas` that stand inside this form, as `contains` does."""
        return Shape(*schemas, root=self._root)


def _member_schemas(part: Schema, key: str | int) -> list[Any]:
    if isinstance(key, int):
        return list(part.get("prefixItems", ())[key : key + 1]) or [part.get("items", True)]
    found = []
    if patterned := part.get("patternProperties"):
        found = [patterned[pattern] for pattern in sorted(patterned) if fits({"pattern": pattern}, key)]
    if key in part.get("properties", ()):
        return [part["properties"][key], *found]
    return found or [part.get("additionalProperties", True)]


def _kinds(parts: list[Schema]) -> list[str]:
    typed = [[kind] if isinstance(kind := part["type"], str) else kind for part in parts if "type" in part]
    if typed:
        allowed = [{*some, "integer"} if "number" in some else set(some) for some in typed]
        kinds = [kind for kind in dict.fromkeys(chain(*typed)) if all(kind in some for some in allowed)]
    elif any("enum" in part or "const" in part for part in parts):
        kinds = list(_KINDS)
    else:
        signed = (
            kind for kind, signs in _SIGNS.items() for part in parts if not part.keys().isdisjoint(signs)
        )
        kinds = [next(signed, "string")]
    return [kind for kind in kinds if kind != "integer" or "number" not in kinds]


def _is_of(kind: str, value: Any) -> bool:
    if kind == "integer":
        return type(value) is int or (type(value) is float and value.is_integer())
    return kind_of(value) == kind or (kind == "number" and type(value) is int)


def kind_of(value: Any) -> str:
    """The JSON type of `value`."""
    return _TYPES.get(type(value), "null")
