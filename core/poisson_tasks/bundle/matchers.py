"""Matchers: what a value must be, where a person has said so and more than one value will do."""

from typing import Any, Literal

from poisson_tasks.bundle.parts import Hashed, Meaning


class Matcher(Hashed, frozen=True):
    """A test of an argument, of all of a call's arguments, or of what a reply states."""

    #: The value "is" `value`, is "one_of" `parts`, holds the "pattern" in `value`, is in the "range" of the
    #: two bounds in `value`, or is "any" but null. Or it is an "object" with at least `fields`, or a "list"
    #: of just `parts`.
    test: Literal["is", "one_of", "pattern", "range", "any", "object", "list"]
    value: Any = None
    meaning: Meaning = "exact"
    parts: "tuple[Matcher, ...]" = ()
    fields: "dict[str, Matcher]" = {}
    #: What a value that is left out stands for.
    default: Any = None


class Canned(Hashed, frozen=True):
    """What a tool answers to the calls that `matcher` accepts: always, or `after` a step of that tool."""

    matcher: Matcher
    text: str
    after: str = ""
