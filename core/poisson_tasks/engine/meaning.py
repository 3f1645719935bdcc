"""Comparing values by what they mean: the same amount, the same instant, the same set."""

import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import msgspec

from poisson_tasks.bundle import Meaning
from poisson_tasks.engine.matching import same

#: A value as JSON in which the order of keys means nothing.
sorted_json = msgspec.json.Encoder(order="sorted").encode
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40})")


def means_the_same(meaning: Meaning, one: Any, other: Any) -> bool:
    """Whether two values mean the same. An empty value means the same as none."""
    return same(one, other) or same(essence(meaning, one), essence(meaning, other))


def essence(meaning: Meaning, value: Any) -> Any:
    """What all values that mean the same have in common. One that has no such meaning is left as it is."""
    if meaning == "exact" or value is None:
        return value
    return None if value in ("", []) else _ESSENCES[meaning](value)


def plain_text(value: Any) -> Any:
    """Text apart from its case, its spacing, its kind of quotes and dashes, and a full stop at its end."""
    if not isinstance(value, str):
        return value
    if not value.isascii():
        value = unicodedata.normalize("NFKC", value).translate(_PLAIN_MARKS)
    return " ".join(value.casefold().split()).removesuffix(".")


def _number(value: Any) -> Any:
    if isinstance(value, str):
        return Decimal(value.strip()) if _DECIMAL.fullmatch(value.strip()) else value
    return Decimal(str(value)) if type(value) in (int, float) else value


def _digits(value: Any) -> Any:
    return re.sub("[^0-9]", "", str(value)) or value


def _instant(value: Any) -> Any:
    """A time with no zone is taken to be in UTC."""
    try:
        moment = datetime.fromisoformat(value.strip().upper())
    except (ValueError, AttributeError):
        return value
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _date(value: Any) -> Any:
    moment = _instant(value)
    return moment.date() if isinstance(moment, datetime) else value


def _bag(value: Any) -> Any:
    return sorted(sorted_json(plain_text(item)) for item in value) if isinstance(value, list) else value


def _set(value: Any) -> Any:
    return sorted(set(_bag(value))) if isinstance(value, list) else value


_ESSENCES: dict[Meaning, Callable[[Any], Any]] = {
    "text": plain_text,
    "number": _number,
    "digits": _digits,
    "date": _date,
    "instant": _instant,
    "set": _set,
    "bag": _bag,
    "any": lambda _: None,
}
