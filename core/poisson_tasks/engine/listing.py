"""A listing of the store: the records that pass its filters, and one page of them."""

import base64
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from poisson_tasks.bundle import EVERY_VALUE, Entity, Filter, Meaning, Operation, Paging, Record
from poisson_tasks.engine.meaning import essence, means_the_same, plain_text
from poisson_tasks.engine.showing import as_shown

_CURSOR = re.compile(rb"after:([0-9]{1,9})")
#: An episode searches the same texts again and again.
_searchable = lru_cache(maxsize=16_384)(plain_text)
#: What a search's own syntax adds to the words: a field's name before a quoted value, a qualifier, a sign.
_OPERATORS = re.compile(r"""[\w.]+ ?(?:[:=~]+|\b(?:eq|contains|like)) ?(?=["'])|\S+:\S+|[\w.]+=|\band\b""")


class BadPage(Exception):
    """The arguments ask for a page that there cannot be. The message says why."""


def listed(
    operation: Operation, entity: Entity, records: Iterable[Record], arguments: dict[str, Any]
) -> dict[str, Any]:
    """What each of the placeholders of the listing's answer stands for."""
    found = list(records)
    for argument, wanted in operation.filters.items():
        # Models often send an empty value for an argument that they have no use for.
        if (value := arguments.get(argument)) not in (None, "", []):
            passes, field = _test(wanted, entity.meanings.get(wanted.field, "exact"), value), wanted.field
            if wanted.test == "search":
                found = [record for record in found if passes(record)]
            else:
                found = [record for record in found if field not in record or passes(record[field])]
    paging, total = operation.paging, len(found)
    start, size = (
        _window(paging, arguments, (each[entity.key] for each in found)) if paging else (0, total or 1)
    )
    page, more = found[start : start + size], start + size < total
    if operation.shows:
        page = [{field: record.get(field) for field in operation.shows} for record in page]
    return {
        "$result": [as_shown(entity, record) for record in page] if entity.nests else page,
        "$total": total,
        "$page": start // size + 1,
        "$pages": max(1, -(-total // size)),
        "$more": more,
        "$next": page_argument(paging, start + size, size) if paging and more else None,
    }


def page_argument(paging: Paging, start: int, size: int) -> int | str:
    """The value that asks for the page of `size` records that begins after the first `start`."""
    if paging.style == "cursor":
        return base64.urlsafe_b64encode(b"after:%d" % start).decode().rstrip("=")
    return start // size + 1 if paging.style == "page" else start


def _test(wanted: Filter, meaning: Meaning, value: Any) -> Callable[[Any], bool]:
    if wanted.test == "search":
        terms = re.findall(r"\w+", _OPERATORS.sub(" ", plain_text(str(value))))
        return lambda record: all(map(plain_text(" ".join(map(str, record.values()))).__contains__, terms))
    if wanted.test == "has":
        words = plain_text(str(value)).split()
        return lambda held: held is not None and all(map(_searchable(str(held)).__contains__, words))
    if wanted.test == "among":
        listed = value if isinstance(value, list) else [value, *str(value).split(",")]
        allowed = {plain_text(str(each)) for each in listed}
        return lambda held: not allowed.isdisjoint((plain_text(str(held)), *EVERY_VALUE))
    if wanted.test == "is" and meaning in ("set", "bag") and not isinstance(value, list):
        return lambda held: any(means_the_same("text", item, value) for item in held or ())
    if wanted.test == "is":
        return lambda held: means_the_same(meaning, held, value)
    bound = essence(meaning, value)

    def is_within(held: Any) -> bool:
        try:
            held = essence(meaning, held)
            return held is not None and bool(held >= bound if wanted.test == "from" else held <= bound)
        except TypeError:
            return True  # A bound that is not understood hides nothing.

    return is_within


def _window(paging: Paging, arguments: dict[str, Any], keys: Iterable[Any]) -> tuple[int, int]:
    """How many records to skip, and how many to show."""
    asked_size, place = arguments.get(paging.size_argument), arguments.get(paging.argument)
    size = min(_whole(asked_size, paging.size_argument), paging.largest) if asked_size else paging.size
    if not place:
        return 0, size
    if paging.style == "key":
        return next((count for count, key in enumerate(keys, 1) if str(key) == str(place)), 0), size
    if paging.style == "cursor":
        return _start_at(str(place), paging.argument), size
    number = _whole(place, paging.argument)
    return (number - 1) * size if paging.style == "page" else number, size


def _whole(value: Any, argument: str) -> int:
    number = re.fullmatch(r"([1-9][0-9]{0,17})(\.0)?", str(value))
    if number is None:
        raise BadPage(f"{argument} must be a positive whole number")
    return int(number[1])


def _start_at(cursor: str, argument: str) -> int:
    try:
        found = _CURSOR.fullmatch(base64.urlsafe_b64decode(cursor + "=="))
    except ValueError:
        found = None
    if found is None:
        raise BadPage(f"{argument} is not one that this listing gave; leave it out for the first page")
    return int(found[1])
