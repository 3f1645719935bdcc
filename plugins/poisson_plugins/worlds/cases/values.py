"""What a case asks of a value: read into a matcher, checked against the schema, and given an example.

The example is what the reference solution sends, so a case that no call could pass is never played.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from msgspec.structs import replace

from poisson_plugins.worlds.cases.entries import Entry
from poisson_plugins.worlds.values import Undrawable, draw
from poisson_tasks import Refusal
from poisson_tasks.bundle import Matcher, Meaning, Schema
from poisson_tasks.draws import Draws
from poisson_tasks.engine import accepts, pattern_finder
from poisson_tasks.errors import suggest
from poisson_tasks.jsontext import dumps
from poisson_tasks.own import OwnTool
from poisson_tasks.schemas import Form, Shape, fits, violation
from poisson_tasks.text import brief

#: Draws that are the same for every task.
FIXED = Draws("", "eval", 0)
MATCHERS = ("one_of", "pattern", "range", "any", "any_order", "equals")

_MEANINGS: dict[str, Meaning] = {"date": "date", "date-time": "instant", "email": "text", "uuid": "text"}
_DATE_LENGTH = len("2000-01-01")


class Wanted(NamedTuple):
    """A matcher, and a value that passes it."""

    matcher: Matcher
    example: Any


class Slot:
    """A place among a tool's arguments, or with no tool a place that takes anything."""

    def __init__(self, tool: OwnTool | None, name: str, schema: Schema) -> None:
        self.tool, self.name = tool, name
        self.schema = schema | {"$defs": tool.schema["$defs"]} if tool and "$defs" in tool.schema else schema

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.schema)

    def forms(self, kind: str) -> list[Form]:
        return [form for form in self.shape.forms if form.kind == kind]

    @property
    def declared(self) -> set[str]:
        """The names of its properties."""
        return {name for form in self.forms("object") for name in form.properties}

    @property
    def is_open(self) -> bool:
        """Whether it is meant to take other properties than those."""
        forms = self.forms("object")
        return any(any(form.said("additionalProperties") + form.said("patternProperties")) for form in forms)

    def member(self, key: str | int) -> "Slot":
        forms = self.forms("array" if isinstance(key, int) else "object")
        shapes = [form.member(key) for form in [f for f in forms if key in f.properties] or forms]
        choices = [{"allOf": [*shape.schemas]} for shape in shapes] or [{}]
        name = f"{self.name}[{key}]" if isinstance(key, int) else f"{self.name}.{key}"
        return Slot(self.tool, name, choices[0] if len(choices) == 1 else {"anyOf": choices})

    def drawn(self, *demands: Schema) -> Iterator[Any]:
        """A value that fits here and meets one of `demands`, for each that can be met."""
        for demand in demands:
            with suppress(Undrawable):
                schema = self.schema | {"allOf": [*self.schema.get("allOf", ()), demand]}
                yield draw(schema, FIXED, self.name.rpartition(".")[2])


def read_value(entry: Entry, slot: Slot) -> Wanted:
    """What `entry` asks of the value in `slot`: to be itself, or to pass the matcher that it spells."""
    value = entry.value
    named = [key for key in value if key != "example"] if isinstance(value, dict) else []
    if len(named) == 1 and named[0] in MATCHERS and named[0] not in slot.declared:
        wanted = _read_matcher(entry, named[0], slot)
    elif (
        isinstance(value, dict)
        and value
        and (slot.forms("object") or (not slot.declared and fits(slot.schema, {})))
    ):
        wanted = read_fields(entry, slot)
    elif isinstance(value, list) and slot.forms("array") and not _is_a_plain_set(value, slot):
        items = [read_value(item, slot.member(place)) for place, item in enumerate(entry.listed())]
        wanted = Wanted(Matcher("list", parts=tuple(i.matcher for i in items)), [i.example for i in items])
    else:
        wanted = _literal(entry, slot)
    return wanted._replace(matcher=replace(wanted.matcher, default=slot.shape.note("default")))


def read_fields(entry: Entry, slot: Slot) -> Wanted:
    """What a mapping asks of an object, which may have further properties."""
    mended = {own: name for name, own in (slot.tool.own_properties if slot.tool else {}).items()}
    declared, fields = slot.declared, {}
    is_closed = (declared or (slot.tool and slot.name == slot.tool.own_name)) and not slot.is_open
    for key in entry.value:
        name = key if key in declared else mended.get(key, key)
        if is_closed and name not in declared:
            raise entry.at(key).refusal(f"{slot.name} takes no {brief(key)!r}; {suggest(key, declared)}")
        fields[name] = read_value(entry.at(key), slot.member(name))
    matcher = Matcher("object", fields={name: wanted.matcher for name, wanted in fields.items()})
    return Wanted(matcher, {name: w.example for name, w in fields.items() if w.example is not None})


def completed(wanted: Wanted, slot: Slot) -> Any:
    """The example with all else that the schema requires, or None if no such value is found."""
    if fits(slot.schema, wanted.example):
        return wanted.example
    drawn = slot.drawn(_demand(wanted.example))
    return next((value for value in drawn if accepts(wanted.matcher, value)), None)


def _demand(example: Any) -> Schema:
    """A schema for `example` with any further properties."""
    if isinstance(example, dict):
        properties = {name: _demand(value) for name, value in example.items()}
        return {"type": "object", "properties": properties, "required": [*example]}
    if isinstance(example, list) and example:
        size = len(example)
        return {"type": "array", "prefixItems": [*map(_demand, example)], "minItems": size, "maxItems": size}
    return {"const": example}


def _is_a_plain_set(items: list[Any], slot: Slot) -> bool:
    return bool(slot.shape.note("uniqueItems")) and not any(isinstance(item, dict | list) for item in items)


def _literal(entry: Entry, slot: Slot) -> Wanted:
    value = entry.value
    if value is not None and (broken := violation(slot.schema, value)):
        if isinstance(value, dict) and value:
            cure = f"if a matcher is meant, {suggest(next(iter(value)), MATCHERS)}"
        elif not isinstance(value, str) and fits(slot.schema, dumps(value)):
            cure = "put it in quotes"
        else:
            cure = "mend the case or the tool"
        raise entry.refusal(f"{slot.name} cannot be {brief(dumps(value))}: {broken.message}; {cure}")
    if isinstance(value, list) and slot.shape.note("uniqueItems"):
        return Wanted(Matcher("is", value, "set"), value)
    return Wanted(Matcher("is", value, _MEANINGS.get(str(slot.shape.note("format")), "exact")), value)


def _read_matcher(entry: Entry, kind: str, slot: Slot) -> Wanted:
    given = entry.at(kind)
    if kind == "equals":
        return _literal(given, slot)
    if kind in ("one_of", "any_order") and not (isinstance(given.value, list) and given.value):
        raise given.refusal(f"write the values in brackets, as in {{{kind}: [a, b]}}")
    if kind == "any_order":
        return Wanted(Matcher("is", given.value, "bag"), _literal(given, slot).example)
    if kind == "one_of":
        choices = [read_value(choice, slot) for choice in given.listed()]
        example = next((choice.example for choice in choices if choice.example is not None), None)
        return Wanted(Matcher("one_of", parts=tuple(choice.matcher for choice in choices)), example)
    matcher, examples = {"pattern": _pattern, "range": _range, "any": _any}[kind](given, slot)
    for example in [entry.value["example"]] if "example" in entry.value else examples:
        if fits(slot.schema, example) and accepts(matcher, example):
            return Wanted(matcher, example)
    spelled = brief(dumps({kind: given.value}))
    if "example" in entry.value:
        raise entry.at("example").refusal(f"the example does not fit both {slot.name} and {spelled}; mend it")
    cure = "mend it, or give such a value beside it, as `example: ...`"
    raise entry.refusal(f"no value was found that fits both {slot.name} and {spelled}; {cure}")


def _pattern(entry: Entry, slot: Slot) -> tuple[Matcher, Iterator[Any]]:
    pattern = entry.text("a pattern")
    try:
        pattern_finder(pattern)
    except Refusal as refusal:
        raise entry.refusal(refusal) from None
    # The drawer knows no flags or word boundaries, and a value found without them often passes with them.
    plain = pattern.removeprefix("(?i)").removeprefix("(?s)").replace(r"\b", "")

    def examples() -> Iterator[Any]:
        with suppress(Refusal):
            pattern_finder(plain)
            yield from slot.drawn({"type": "string", "pattern": plain})
            for text in Slot(None, "", {}).drawn({"type": "string", "pattern": plain}):
                yield from [text, *([int(text)] if text.isascii() and text.isdecimal() else [])]
        yield from (choice for form in slot.shape.forms for choice in form.choices or ())
        yield from slot.drawn({})

    return Matcher("pattern", pattern), examples()


def _range(entry: Entry, slot: Slot) -> tuple[Matcher, Iterator[Any]]:
    bounds = entry.value if isinstance(entry.value, list) and len(entry.value) == 2 else []
    given = [bound for bound in bounds if bound is not None]
    if given and all(type(bound) in (int, float) for bound in given):
        matcher = Matcher("range", bounds, "number")
        limits = {
            key: bound for key, bound in zip(("minimum", "maximum"), bounds, strict=True) if bound in given
        }
        examples = [*given, *map(str, given), *slot.drawn({"type": "number"} | limits)]
    elif given and all(map(_is_a_moment, given)):
        are_days = all(len(bound) == _DATE_LENGTH for bound in given)
        matcher = Matcher("range", bounds, "date" if are_days else "instant")
        days = [f"{bound}T12:00:00Z" for bound in given if are_days]
        examples = [*days, *given] if slot.shape.note("format") == "date-time" else [*given, *days]
    else:
        raise entry.refusal(
            "a range is two numbers or two ISO dates, as in [10, 20]; null leaves one end open"
        )
    if not accepts(matcher, given[0]):
        raise entry.refusal("the range is empty; write its lower end first")
    return matcher, iter(examples)


def _is_a_moment(bound: Any) -> bool:
    with suppress(ValueError, TypeError):
        return bool(datetime.fromisoformat(bound))
    return False


def _any(entry: Entry, slot: Slot) -> tuple[Matcher, Iterator[Any]]:
    if entry.value is not True:
        raise entry.refusal("write {any: true} for any value, or null for an argument that must be left out")
    return Matcher("any"), slot.drawn({})
