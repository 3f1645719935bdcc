"""Plausible text and numbers: after what the tool is about, the author's examples, the format and the name.

Each function yields proposals, best first, and the caller takes the first that fits. A `secret`
proposal is drawn from as many values as the form has room for.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar

from poisson_plugins.worlds.values import vocabulary
from poisson_plugins.worlds.values.dates import draw_moment, format_of
from poisson_plugins.worlds.values.dice import Dice
from poisson_plugins.worlds.values.patterns import from_pattern
from poisson_plugins.worlds.values.words import WORDS
from poisson_tasks.schemas import Form, gist, is_identifier

T = TypeVar("T")
#: Part of a template: fixed text, or what draws the text of a slot.
_Piece = str | Callable[[Dice], str]

#: One line, which needs no escape in JSON and has no brackets to fill in.
_PLAIN_LINE = re.compile(r'[^\s"\\<{][^\n\r\t"\\<{]{0,78}(?<!\s)')
_UUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
#: Text that is no more than ids, whatever its property is called.
_BARE_IDS = re.compile(r"\d{4,}(,\d{4,})*")
#: Nine digits fit 32 bits.
_SECRET_NUMBERS = range(10**8, 10**9)
#: From 2011 to 2030.
_UNIX_TIMES = range(1_300_000_000, 1_900_000_000)
_NARROW = 10
_VAST = 2**100


class Wanted(NamedTuple):
    """What a value is for: its property's name, and the gist of what its tool is about."""

    name: str
    about: str = ""
    secret: bool = False


def texts(form: Form, wanted: Wanted, dice: Dice) -> Iterator[str]:
    """Text of this form."""
    name, secret = wanted.name, wanted.secret
    examples = [] if _suited(wanted) else usable_examples(form, name)
    while examples:
        example = examples.pop(dice.below(len(examples)))
        if _UUID.fullmatch(example):
            yield filled(vocabulary.UUID, wanted, dice)
        elif format := format_of(example):
            yield filled(f"{{{format}}}", wanted, dice)
        elif is_identifier(name) or _are_ids(example, name):
            yield re.sub(r"\d{3,18}", lambda digits: dice.code(len(digits[0])), example)
        elif not secret:
            yield example
    yield (usual := filled(_template(_format(form), wanted), wanted, dice))
    patterns = form.said("pattern")
    if not patterns and not secret:
        room = form.count("Length", len(usual))
        yield usual.ljust(room, "0") if room > len(usual) else usual[:room].rpartition(" ")[0] or usual[:room]
    elif patterns and not is_identifier(name):
        slug = filled(vocabulary.FILLER, wanted, dice)
        yield from (slug, slug.replace("-", "_"), filled("#{rgb}", wanted, dice))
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


def is_placeholder(example: Any, name: str) -> bool:
    """Whether an author's example only stands in for a value, as "foo" or the property's own name does."""
    return bool(re.fullmatch(vocabulary.PLACEHOLDER, str(example))) or gist(str(example)) == gist(name)


def is_filler(form: Form, name: str, about: str = "") -> bool:
    """Whether it is text of which nothing is known, or an id that its name does not own up to."""
    if form.kind != "string" or form.choices or form.said("pattern"):
        return False
    if examples := usable_examples(form, name):
        return not is_identifier(name) and _are_ids(examples[0], name)
    return _template(_format(form), Wanted(name, about)) == vocabulary.FILLER


def ends_with(pattern: str, name: str) -> bool:
    """Whether the last words of a name's gist match."""
    return bool(_ending(pattern).search(gist(name)))


def by_ending(table: dict[str, T], name: str) -> T | None:
    return next((value for pattern, value in table.items() if ends_with(pattern, name)), None)


@cache
def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})$")


def usable_examples(form: Form, name: str) -> list[str]:
    """The author's examples of a text that a request can state as they are."""
    if ends_with(vocabulary.WELL_KNOWN, name) and not form.said("pattern"):
        return []
    lines = filter(_PLAIN_LINE.fullmatch, form.examples)
    return [line for line in lines if _are_ids(line, name) or not is_placeholder(line, name)]


def _are_ids(example: str, name: str) -> bool:
    is_a_quantity = re.search(r"\b(port|size|byte|year|zip|amount|price|count|limit|value)\b", gist(name))
    return bool(_BARE_IDS.fullmatch(example)) and not is_a_quantity


def _format(form: Form) -> str:
    return str(next(iter(form.said("format")), ""))


@lru_cache(maxsize=4096)
def _suited(wanted: Wanted) -> str | None:
    for subject, ending, template in vocabulary.SUITED if wanted.about else ():
        if ends_with(ending, wanted.name) and re.search(rf"\b({subject})\b", wanted.about):
            return None if gist(wanted.name).startswith("html") else template
    return None


@lru_cache(maxsize=4096)
def _template(format: str, wanted: Wanted) -> str:
    by_format, by_name = vocabulary.FORMATS.get(format), by_ending(vocabulary.TEXTS, wanted.name)
    if format in ("uri", "url") and by_name and by_name.startswith("https:"):
        return by_name
    template = by_format or _suited(wanted) or by_name or vocabulary.FILLER
    if template == vocabulary.FORMATS["binary"]:
        said = f"{gist(wanted.name)} {wanted.about}"
        endings = (end for kind, end in vocabulary.FILE_ENDINGS.items() if re.search(rf"\b({kind})\b", said))
        return template.removesuffix("txt") + next(endings, "txt")
    return template


def filled(template: str, wanted: Wanted, dice: Dice) -> str:
    """A template of the vocabulary, with its slots drawn."""
    return "".join([piece if isinstance(piece, str) else piece(dice) for piece in _pieces(template, wanted)])


@lru_cache(maxsize=4096)
def _pieces(template: str, wanted: Wanted) -> list[_Piece]:
    pieces = re.split("[{}]", template)
    return [_slot(piece, wanted) if place % 2 else piece for place, piece in enumerate(pieces)]


def _slot(slot: str, wanted: Wanted) -> _Piece:
    if listed := WORDS.get(slot.lower()):
        words = listed if slot.islower() else [word.capitalize() for word in listed]
        return lambda dice: filled(word, wanted, dice) if "{" in (word := dice.pick(words)) else word
    if slot.endswith("secret"):
        return (lambda dice: f"{slot.removesuffix('secret')}{dice.code(12)}") if wanted.secret else ""
    if slot == "serial":
        return lambda dice: dice.code(12 if wanted.secret else 6)
    if slot == "prefix":
        return "".join(f"{word}_" for word in gist(wanted.name).split(" ")[-2:-1])
    if slot[0] == "%":
        return lambda dice: draw_moment(wanted.name, wanted.about, dice).strftime(slot)
    if slot[0] == "x":
        length = int(slot[1:])
        return lambda dice: f"{dice.below(16**length):0{length}x}"
    low, _, high = slot.partition("-")
    bounds = (int(low), int(high)) if high else (10 ** (int(low) - 1), 10 ** int(low) - 1)
    return lambda dice: str(dice.between(*bounds))


def numbers(form: Form, wanted: Wanted, dice: Dice) -> Iterator[int | float]:
    """Numbers of this form."""
    name, secret = wanted.name, wanted.secret
    if secret or ends_with(vocabulary.NUMBERED, name):
        yield int(dice.code(9 if secret else 6))
    elif _is_a_unix_time(form, name):
        yield int(draw_moment(name, wanted.about, dice).timestamp())
    elif not is_identifier(name):
        examples = [
            each for each in form.examples if 0 < abs(each) < 2**53 and not is_placeholder(each, name)
        ]
        yield from dice.sample(examples, 1)
    lowest = max([*form.said("minimum"), *form.said("exclusiveMinimum")], default=-_VAST)
    highest = min([*form.said("maximum"), *form.said("exclusiveMaximum")], default=_VAST)
    usual = _SECRET_NUMBERS if secret else _usual_numbers(name)
    is_fractional = ends_with(vocabulary.FRACTIONAL, name) or highest - lowest <= 2
    whole = form.kind == "integer" or secret or not is_fractional
    if whole and usual.step > 1:
        yield dice.pick(usual)
    low, high = _moved((usual[0], usual[-1]), lowest, highest)
    for step in (
        *form.said("multipleOf"),
        1 if whole else 0.5 if high - low > _NARROW else 0.1,
        0.01,
        (high - low) / 8 or 1,
    ):
        if not 0 < step < _VAST or max(abs(low), abs(high)) / step > _VAST:
            continue
        first, last = int(-(-low // step)), int(high // step)
        drawn = [dice.between(first, max(first, last)) for _ in range(1 if secret else 2)]
        for multiple in (*drawn, first + 1, first, last):
            value = round(multiple * step, 12)
            yield int(value) if value == int(value) else value


def _is_a_unix_time(form: Form, name: str) -> bool:
    has_such_an_example = any(
        int(example) in _UNIX_TIMES for example in form.examples if type(example) is int
    )
    return "unixtime" in form.said("format") or ends_with(vocabulary.TIMES, name) or has_such_an_example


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
def _usual_numbers(name: str) -> range:
    """A minimum is drawn from the lower half, and a maximum from the upper."""
    usual = by_ending(vocabulary.NUMBERS, name) or vocabulary.USUAL_NUMBERS
    if bound := re.search(r"\b(min|max)(imum)?\b", gist(name)):
        return usual[: len(usual) // 2] if bound[1] == "min" else usual[len(usual) // 2 :]
    return usual
