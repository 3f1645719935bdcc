"""Comparing a call's arguments with a step's.

Numbers compare by value, a boolean is not a number, key order means nothing, and an argument that
is null is the same as one left out.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from poisson_tasks.bundle import Step
from poisson_tasks.jsontext import dumps, encode
from poisson_tasks.text import brief


class Mismatch(NamedTuple):
    """One value that is not the one asked for. None stands for a value left out."""

    path: str
    sent: Any
    asked: Any

    def __str__(self) -> str:
        return f"sent {shown(self.sent)}, asked {shown(self.asked)}"


def shown(value: Any) -> str:
    """A value as a finding quotes it."""
    return "nothing" if value is None else brief(dumps(value))


def matches(step: Step, arguments: dict[str, Any]) -> bool:
    """Whether a call with `arguments` is `step`."""
    # The very same JSON is the usual case, and by far the quickest to tell.
    if arguments == step.arguments and encode(arguments) == encode(step.arguments):
        return True
    return next(mismatches(step, arguments), None) is None


def mismatches(step: Step, arguments: dict[str, Any]) -> Iterator[Mismatch]:
    """Each way in which `arguments` are not the step's, in the order of the step's arguments."""
    if step.carried and step.role == "beyond":
        step = replace(step, arguments={name: step.arguments[name] for name in step.carried}, loose=True)
    asked = step.arguments
    for name, values in step.among.items():
        if arguments.get(name) in values:
            asked = asked | {name: arguments[name]}
    return _between_objects(step, "", arguments, asked)


def _between_objects(
    step: Step, path: str, sent: dict[str, Any], asked: dict[str, Any]
) -> Iterator[Mismatch]:
    for name, value in asked.items():
        given = sent.get(name)
        if type(value) is not str or given != value:
            yield from _between(step, path + name, given, value)
    if not step.loose and sent.keys() != asked.keys():
        for name, given in sent.items():
            if name not in asked:
                yield from _between(step, path + name, given, None)


def _between(step: Step, path: str, sent: Any, asked: Any) -> Iterator[Mismatch]:
    if isinstance(sent, dict) and isinstance(asked, dict):
        yield from _between_objects(step, f"{path}.", sent, asked)
    elif isinstance(sent, list) and isinstance(asked, list) and len(sent) == len(asked):
        for sent_item, asked_item in zip(sent, asked, strict=True):
            yield from _between(step, f"{path}[]", sent_item, asked_item)
    elif not same(sent, asked) and not (asked is None and same(sent, step.defaults.get(path))):
        yield Mismatch(path, sent, asked)


def same(one: Any, other: Any) -> bool:
    """Whether two JSON values are equal. Python alone would call True equal to 1."""
    if one != other:
        return False
    if isinstance(one, dict):
        return all(same(value, other[name]) for name, value in one.items())
    if isinstance(one, list):
        return all(map(same, one, other))
    return isinstance(one, bool) == isinstance(other, bool)
