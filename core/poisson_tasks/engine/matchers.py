"""Testing values against matchers, and sharing out calls among the steps whose matchers accept them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import jsonschema_rs

from poisson_tasks.bundle import Matcher, Step
from poisson_tasks.engine.matching import Mismatch, same
from poisson_tasks.engine.meaning import essence, means_the_same
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import dumps, whole
from poisson_tasks.text import brief


def accepts(matcher: Matcher, value: Any) -> bool:
    """Whether `value` passes `matcher`. None is a value that was left out."""
    return next(unmet(matcher, value), None) is None


def unmet(matcher: Matcher, sent: Any, path: str = "") -> Iterator[Mismatch]:
    """Each part of `sent` that fails its part of `matcher`."""
    value = matcher.default if sent is None else sent
    if matcher.test == "object" and isinstance(value, dict | None):
        for name, field in matcher.fields.items():
            yield from unmet(field, (value or {}).get(name), f"{path}.{name}" if path else name)
    elif matcher.test == "list" and isinstance(value, list) and len(value) == len(matcher.parts):
        for part, item in zip(matcher.parts, value, strict=True):
            yield from unmet(part, item, f"{path}[]")
    elif not _passes(matcher, value):
        yield Mismatch(path, sent, spelled(matcher))


def _passes(matcher: Matcher, value: Any) -> bool:
    match matcher.test:
        case "is" if matcher.value is None:
            return same(value, matcher.default)
        case "is":
            return means_the_same(matcher.meaning, value, matcher.value)
        case "one_of":
            return any(accepts(part, value) for part in matcher.parts)
        case "pattern" if isinstance(value, str | int | float):
            return pattern_finder(matcher.value)(whole(value) if isinstance(value, str) else dumps(value))
        case "range":
            return is_within(matcher, essence(matcher.meaning, value))
        case "any":
            return value is not None
    return False


def is_within(matcher: Matcher, value: Any) -> bool:
    """Whether the essence of a value is in a range. The bounds count, and a null one is no bound."""
    low, high = (essence(matcher.meaning, bound) for bound in matcher.value)
    if type(value) is not type(high if low is None else low):
        return False
    return bool((low is None or low <= value) and (high is None or value <= high))


@lru_cache(maxsize=1024)
def pattern_finder(pattern: str) -> Callable[[str], bool]:
    """A test of whether a text holds `pattern`. It never backtracks, so its time is linear in the text."""
    try:
        linear = jsonschema_rs.RegexOptions()
        return jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=linear).is_valid
    except ValueError:
        raise Refusal(
            f"{brief(pattern)!r} is no usable regular expression; check its brackets, and write it with no "
            "look-around, back-reference or huge count"
        ) from None


def spelled(matcher: Matcher) -> Any:
    """The matcher as plain data, for a person to read."""
    parts = [spelled(part) for part in matcher.parts]
    match matcher.test:
        case "is":
            return matcher.value
        case "object":
            return {name: spelled(field) for name, field in matcher.fields.items()}
        case "list":
            return parts
    return {matcher.test: parts or matcher.value or True}


def handed_on(
    steps: Sequence[Step], held: Mapping[str, dict[str, Any]], arguments: dict[str, Any], seen: set[str]
) -> list[Step]:
    """Steps that make room for a call: it fits the first, and what each has `held` fits the next.

    The last holds no call yet. So the order of the calls never decides whether they all find a step.
    """
    fitting = [step for step in steps if step.matcher and accepts(step.matcher, arguments)]
    for step in sorted(fitting, key=lambda step: step.name in held):
        if step.name not in held:
            return [step]
        if step.name not in seen:
            seen.add(step.name)
            if rest := handed_on(steps, held, held[step.name], seen):
                return [step, *rest]
    return []
