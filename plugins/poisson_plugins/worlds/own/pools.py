"""The values that an argument or a field may be given, and how each is compared."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from poisson_plugins.worlds.own.saying import written
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.values import Dice, Drawer, Undrawable
from poisson_tasks.bundle import Meaning
from poisson_tasks.draws import Draws
from poisson_tasks.schemas import Shape, gist, is_identifier

#: For what is the same in every task.
FIXED = Draws("own tools", "eval", 0)

_TRIES_AT_FIRST = 4
_ORDERED = re.compile(
    r"\b(arg|argument|command|order|sort|path|value|row|column|data|coordinate|point|step|line)$"
)


def proposals(
    shape: Shape, name: str, count: int, examples: Sequence[Any] = (), salt: str = "", about: str = ""
) -> Iterator[Any]:
    """`count` values that may not fit and may repeat: the examples if there are any, or else drawn ones."""
    dice = Dice(FIXED, f"{salt} {name}")
    if examples and is_identifier(name):
        texts = (written(examples[turn % len(examples)]) for turn in range(count))
        yield from (
            json.loads(re.sub(r"(?<![\\u])\d{4,18}", lambda n: dice.code(len(n[0])), text)) for text in texts
        )
    yield from examples
    has_had_a_real_one = False
    for turn in range(0 if examples else count):
        is_a_last_resort = turn >= count - 1 > _TRIES_AT_FIRST and not _is_plain(shape)
        drawer = Drawer(dice, is_a_last_resort, about)
        with suppress(Undrawable):
            value = drawer.value(shape, name, 1)
            # A last resort may take any branch of a union, even one that holds only what is made up.
            if not (is_a_last_resort and drawer.has_drawn_filler and has_had_a_real_one):
                yield value
            has_had_a_real_one |= not drawer.has_drawn_filler


def is_hollow(value: Any) -> bool:
    """Whether some part of a value is an empty list or object, which says nothing."""
    if isinstance(value, dict | list):
        return not value or any(map(is_hollow, value.values() if isinstance(value, dict) else value))
    return False


def _is_plain(shape: Shape) -> bool:
    return all(form.kind not in ("object", "array") for form in shape.forms)


def meaning_of(slot: Slot, values: Sequence[Any]) -> Meaning:
    """How what a call sends for `slot` is compared with one of `values`."""
    form = slot.form
    formats = form.said("format") if form else []
    if "date-time" in formats or (
        values and all(re.fullmatch(r"\d{4}-\d\d-\d\dT.*Z", str(v)) for v in values)
    ):
        return "instant"
    if form and form.kind == "array" and slot.is_flat:
        return "set" if any(form.said("uniqueItems")) or not _ORDERED.search(gist(slot.name)) else "exact"
    if slot.kind in ("integer", "number") or (
        values and all(re.fullmatch(r"\d+\.\d\d", str(v)) for v in values)
    ):
        return "number"
    is_code = re.search(r"\b(command|cmd|script|code|sql|password)$", gist(slot.name))
    return "text" if any(isinstance(v, str) and " " in v for v in values) and not is_code else "exact"


def examples_of(argument: str, examples: Mapping[str, Sequence[Any]]) -> Sequence[Any]:
    """An argument's examples. One that an earlier argument has is varied, or a swap would swap nothing."""
    own = examples.get(argument, ())
    is_shared = len(own) == 1 and next(name for name in examples if examples[name] == own) != argument
    return [_with_another_digit(own[0])] if is_shared else own


def _with_another_digit(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_another_digit(item) for item in value]
    is_an_id = isinstance(value, str) and re.fullmatch(r"\D*[0-9]+", value)
    return value[:-1] + str((int(value[-1]) + 1) % 10) if is_an_id else value
