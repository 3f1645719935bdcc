"""Plausible text and numbers: after the author's examples, else the format, else the name.

Each function yields proposals, best first, and the caller takes the first that fits. A `secret`
proposal is drawn from as many values as the form has room for.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import TypeVar

from poisson_plugins.worlds.values import vocabulary
from poisson_plugins.worlds.values.dice import Dice
from poisson_plugins.worlds.values.patterns import from_pattern
from poisson_tasks.schemas import Form, gist, is_identifier

T = TypeVar("T")
#: Part of a template: fixed text, or what draws the text of a slot.
_Piece = str | Callable[[Dice], str]

#: One line, which needs no escape in JSON and holds no placeholder.
_USABLE_EXAMPLE = re.compile(r'(?!string$)[^\s"\\<{][^\n\r\t"\\<{]{0,78}(?<!\s)')
_UUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
#: Nine digits fit 32 bits.
_SECRET_NUMBERS = (10**8, 10**9 - 1)
_USUAL_NUMBERS = (2, 30)
_NARROW = 10
_VAST = 2**100


def texts(form: Form, name: str, dice: Dice, secret: bool) -> Iterator[str]:
    """Text for a property called `name`."""
    examples = list(filter(_USABLE_EXAMPLE.fullmatch, form.examples))
    while examples:
        example = examples.pop(dice.below(len(examples)))
        if _UUID.fullmatch(example):
            yield _filled(vocabulary.UUID, name, dice, secret)
        elif is_identifier(name):
            yield re.sub(r"\d{3,18}", lambda digits: dice.code(len(digits[0])), example)
        elif not secret:
            yield example
    template = _template(next(iter(form.said("format")), None), name)
    yield (usual := _filled(template, name, dice, secret))
    patterns = form.said("pattern")
    if not patterns and not secret:
        room = form.count("Length", len(usual))
        yield usual.ljust(room, "0") if room > len(usual) else usual[:room].rpartition(" ")[0] or usual[:room]
    elif patterns and not is_identifier(name):
        slug = _filled(vocabulary.SLUG, name, dice, secret)
        yield from (slug, slug.replace("-", "_"))
    length = form.count("Length", 12 if secret else 8)
    for wild in (False, True):
        for stretch in (length, length, length // 2, length // 4, max(length - 2, 1), length + 4, 1, 0):
            for pattern in patterns or ["[a-z0-9]*"]:
                yield from_pattern(pattern, dice, stretch, wild)
    # Patterns that each ask for something somewhere, as a password's do, are met one after another.
    parts = sorted(patterns, key=lambda pattern: pattern.endswith("$") - pattern.startswith("^"))
    parts.insert(len(parts) - sum(pattern.endswith("$") for pattern in parts), "[a-z0-9]*")
    for stretch in (length, length // 2, 0):
        yield "".join(from_pattern(pattern, dice, stretch) for pattern in parts)
    yield from (default for default in form.said("default") if isinstance(default, str) and not secret)


def is_filler(form: Form, name: str) -> bool:
    """Whether it is text of which nothing is known, so that it would be a slug whatever it stands for."""
    if form.kind != "string" or form.choices or form.examples or form.said("pattern"):
        return False
    is_a_slug = _template(next(iter(form.said("format")), None), name) == vocabulary.SLUG
    return is_a_slug and not _ending(vocabulary.SLUGS).search(gist(name))


@lru_cache(maxsize=4096)
def _template(format: str | None, name: str) -> str:
    template = vocabulary.FORMATS.get(format or "") or _by_ending(vocabulary.TEXTS, name) or vocabulary.SLUG
    if re.search(vocabulary.ENDING, gist(name)):
        return template.replace(vocabulary.DATE, vocabulary.LATER_DATE)
    return template


def _by_ending(table: dict[str, T], name: str) -> T | None:
    return next((value for ending, value in table.items() if _ending(ending).search(gist(name))), None)


@cache
def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})$")


def _filled(template: str, name: str, dice: Dice, secret: bool) -> str:
    return "".join(
        [piece if isinstance(piece, str) else piece(dice) for piece in _pieces(template, name, secret)]
    )


@lru_cache(maxsize=4096)
def _pieces(template: str, name: str, secret: bool) -> list[_Piece]:
    pieces = re.split("[{}]", template)
    return [_slot(piece, name, secret) if place % 2 else piece for place, piece in enumerate(pieces)]


def _slot(slot: str, name: str, secret: bool) -> _Piece:
    if listed := vocabulary.WORDS.get(slot.lower()):
        words = listed if slot.islower() else [word.capitalize() for word in listed]
        return lambda dice: dice.pick(words)
    if slot.endswith("secret"):
        return (lambda dice: f"{slot.removesuffix('secret')}{dice.code(12)}") if secret else ""
    if slot == "serial":
        return lambda dice: dice.code(12 if secret else 6)
    if slot == "prefix":
        return gist(name).split(" ")[-2:][0] + "_"
    if slot[0] == "x":
        length = int(slot[1:])
        return lambda dice: f"{dice.below(16**length):0{length}x}"
    low, _, high = slot.partition("-")
    bounds = (int(low), int(high)) if high else (10 ** (int(low) - 1), 10 ** int(low) - 1)
    return lambda dice: str(dice.between(*bounds))


def numbers(form: Form, name: str, dice: Dice, secret: bool) -> Iterator[int | float]:
    """Numbers for a property called `name`."""
    if secret or _ending(vocabulary.NUMBERED).search(gist(name)):
        yield int(dice.code(9 if secret else 6))
    elif not is_identifier(name):
        yield from dice.sample([example for example in form.examples if 0 < abs(example) < 2**53], 1)
    lowest = max([*form.said("minimum"), *form.said("exclusiveMinimum")], default=-_VAST)
    highest = min([*form.said("maximum"), *form.said("exclusiveMaximum")], default=_VAST)
    usual, fractional = _usual_numbers(name, "unixtime" in form.said("format"))
    low, high = _moved(_SECRET_NUMBERS if secret else usual, lowest, highest)
    whole = form.kind == "integer" or secret or not (fractional or highest - lowest <= 2)
    for step in (*form.said("multipleOf"), 1 if whole else 0.01, 0.01, (high - low) / 8 or 1):
        if not 0 < step < _VAST or max(abs(low), abs(high)) / step > _VAST:
            continue
        first, last = int(-(-low // step)), int(high // step)
        drawn = [dice.between(first, max(first, last)) for _ in range(1 if secret else 2)]
        for multiple in (*drawn, first + 1, first, last):
            value = round(multiple * step, 12)
            yield int(value) if value == int(value) else value


def _moved(usual: tuple[int, int], lowest: float, highest: float) -> tuple[float, float]:
    """The `usual` range, moved or cut to lie within the bounds."""
    low, high = usual
    if highest - lowest <= _NARROW:
        return lowest, highest
    if high <= lowest:
        return lowest, min(lowest + high - low, highest)
    if low >= highest:
        return max(highest - high + low, lowest, highest // 10 if highest > 0 else lowest), highest
    return max(low, lowest), min(high, highest)


@lru_cache(maxsize=4096)
def _usual_numbers(name: str, is_time: bool) -> tuple[tuple[int, int], bool]:
    usual = _by_ending(vocabulary.NUMBERS, "timestamp" if is_time else name) or _USUAL_NUMBERS
    middle = sum(usual) // 2
    if bound := re.search(r"\b(min|max)(imum)?\b", gist(name)):
        usual = (usual[0], middle) if bound[1] == "min" else (middle + 1, usual[1])
    return usual, bool(_ending(vocabulary.FRACTIONAL).search(gist(name)))
