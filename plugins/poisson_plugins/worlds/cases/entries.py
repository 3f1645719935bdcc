"""A file of cases as entries: values that know their line, so that a refusal can name it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from poisson_tasks import Refusal
from poisson_tasks.errors import suggest
from poisson_tasks.files import read_text
from poisson_tasks.own import Document
from poisson_tasks.text import brief

#: The way from the top of the file to a value.
Way = tuple[str | int, ...]

_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
#: What follows a text that YAML has cut short, as it does "Order #1042".
_CUT_SHORT = re.compile(r" #\w")
#: What follows the start of a number that YAML has cut in two at its comma, as it does [1,240.50].
_CUT_IN_TWO = re.compile(r"(?<=[0-9]),[0-9]{3}(?![0-9])")


class Entry(NamedTuple):
    """A value of the file, and where it stands."""

    value: Any
    label: str
    lines: dict[Way, int]
    way: Way = ()
    #: The name of the case that it belongs to, once that is known.
    case: str = ""

    def at(self, key: Any) -> "Entry":
        """A member of this value, which is None if a mapping lacks it."""
        value = self.value[key] if isinstance(self.value, list) else self.value.get(key)
        return self._replace(value=value, way=(*self.way, key))

    def listed(self) -> list["Entry"]:
        """The items of a list. One value is a list of one, and null a list of none."""
        if isinstance(self.value, list):
            return [self.at(place) for place in range(len(self.value))]
        return [] if self.value is None else [self]

    def check_keys(self, what: str, known: Iterable[str], example: str) -> None:
        """Refuse anything but a mapping that has no key besides `known`."""
        if not isinstance(self.value, dict):
            raise self.refusal(f"{what} is a mapping, as in {example}")
        for key in self.value:
            if key not in known:
                raise self.at(key).refusal(f"{what} has no key {brief(key)!r}; {suggest(key.lower(), known)}")

    def text(self, what: str) -> str:
        """The value as text, which a number is too."""
        if isinstance(self.value, bool | dict | list):
            raise self.refusal(f"{what} must be text; put it in quotes")
        if self.value is None or not str(self.value).strip():
            raise self.refusal(f"{what} is missing; write it in")
        return str(self.value)

    @property
    def line(self) -> int | None:
        """The line of the value or else of the nearest one that holds it, such as an alias."""
        ways = (self.way[:length] for length in range(len(self.way), -1, -1))
        return next((self.lines[way] for way in ways if way in self.lines), None)

    def refusal(self, fault: object) -> Refusal:
        """The refusal of this value."""
        line, case = f", line {self.line}" * bool(self.line), f", case {brief(self.case)!r}" * bool(self.case)
        return Refusal(f"{self.label}{line}{case}: {fault}")


def read_entry(path: Path) -> Entry:
    """The whole file, which is YAML, JSON or JSON Lines."""
    return parse_entry(read_text(path), str(path))


@lru_cache(maxsize=4)
def parse_entry(text: str, label: str) -> Entry:
    """The whole of `text`, which messages call `label`."""
    data = Document(text.encode(), label).data
    rows = [number for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if isinstance(data, list) and len(data) == len(rows) > 1 and text.lstrip().startswith("{"):
        return Entry(data, label, {(place,): row for place, row in enumerate(rows)})
    finder = _LineFinder(text, label)
    # What JSON allows and YAML does not costs only the lines that come after it.
    with suppress(yaml.YAMLError):
        finder.walk_documents()
    if finder.documents > 1:
        return Entry(data, label, finder.lines)
    return Entry(data, label, {way[1:]: line for way, line in finder.lines.items()})


class _LineFinder:
    """Notes the line of each value, and refuses the slips by which YAML changes text without a word."""

    def __init__(self, text: str, label: str) -> None:
        self.lines: dict[Way, int] = {}
        self.documents = 0
        self._rows, self._label = text.split("\n"), label
        self._is_json = text.lstrip().startswith(("[", "{"))
        self._next: Any = _Parser(text).get_event

    def walk_documents(self) -> None:
        while type(event := self._next()) is not yaml.StreamEndEvent:
            if isinstance(event, yaml.CollectionStartEvent):
                self.documents += 1
                self._walk(event, (self.documents - 1,))

    def _walk(self, event: Any, way: Way) -> None:
        self.lines.setdefault(way, event.start_mark.line + 1)
        if type(event) is yaml.SequenceStartEvent:
            place = 0
            while type(item := self._next()) is not yaml.SequenceEndEvent:
                self._walk(item, (*way, place))
                place += 1
        elif type(event) is yaml.MappingStartEvent:
            while type(key := self._next()) is not yaml.MappingEndEvent:
                name, line = getattr(key, "value", None) or f"*{key.anchor}", key.start_mark.line + 1
                if (*way, name) in self.lines:
                    cure = "keep one, or begin a new item with a dash"
                    raise Refusal(f"{self._label}, line {line}: {brief(name)!r} is given twice; {cure}")
                self.lines[*way, name] = line
                self._walk(self._next(), (*way, name))
        elif type(event) is yaml.ScalarEvent and not event.style:
            self._check_unquoted(event.end_mark, way)

    def _check_unquoted(self, end: Any, way: Way) -> None:
        row, place = "".join(self._rows[end.line : end.line + 1]), f"{self._label}, line {end.line + 1}"
        if _CUT_SHORT.match(row, end.column):
            cure = "put the text in quotes, or a space after the # of a comment"
            raise Refusal(f"{place}: YAML drops all that follows the #; {cure}")
        # In any other list, such as a range, the comma does part two numbers.
        is_one_value = isinstance(way[-1], str) or way[-2:-1] in (("reply",), ("user",))
        if is_one_value and not self._is_json and _CUT_IN_TWO.match(row, end.column):
            cure = "put the text in quotes, or a space after the comma if two values are meant"
            raise Refusal(f"{place}: YAML cuts the number in two at its comma; {cure}")
