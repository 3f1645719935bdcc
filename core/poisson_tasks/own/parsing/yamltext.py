"""YAML, read as the JSON that its author meant.

Keys are always text, and so are `off`, dates and `007`. Values are built straight from the parser's
events, which lets a file be refused as soon as it passes a limit: PyYAML's own loader recurses in C
and crashes on deep nesting.
"""

import re
from typing import Any

import yaml

from poisson_tasks.errors import Refusal
from poisson_tasks.own.limits import MAX_ALIASED, MAX_NESTING, MB
from poisson_tasks.own.parsing.syntax import TOO_DEEP
from poisson_tasks.text import brief

_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]*)?([eE][-+][0-9]{1,3})?")
_WORDS = {"": None, "~": None} | {
    spelling: value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spelling in (word, word.title(), word.upper())
}


def yaml_values(text: str) -> list[Any]:
    """The value of each document in `text` that has one."""
    try:
        return _Builder(text).documents()
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        # Quoting the line shows a tab or a no-break space.
        line = "".join(text.splitlines()[number : number + 1])[:60]
        raise Refusal(f"it is not valid YAML at line {number + 1}, {line!r}: {error.problem}") from None
    except yaml.YAMLError as error:
        raise Refusal(f"it is not valid YAML: {brief(str(error), 120)}") from None


class _Builder:
    def __init__(self, text: str) -> None:
        self.next: Any = _Parser(text).get_event
        #: Each anchor's value, and the length of its text with every alias written out.
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.aliased = 0

    def documents(self) -> list[Any]:
        values = []
        while type(event := self.next()) is not yaml.StreamEndEvent:
            if isinstance(event, yaml.NodeEvent) and (value := self.value(event, 0)) is not None:
                values.append(value)
        return values

    def value(self, event: Any, depth: int) -> Any:
        kind, last, aliased = type(event), event, self.aliased
        value: Any
        if kind is yaml.ScalarEvent:
            value = _scalar(event.value) if event.implicit[0] else event.value
        elif kind is yaml.AliasEvent:
            return self.alias(event)
        elif depth > MAX_NESTING:
            raise Refusal(TOO_DEEP)
        elif kind is yaml.SequenceStartEvent:
            value = []
            while type(last := self.next()) is not yaml.SequenceEndEvent:
                value.append(self.value(last, depth + 1))
        else:
            value = {}
            while type(last := self.next()) is not yaml.MappingEndEvent:
                key = self.key(last)
                value[key] = self.value(self.next(), depth + 1)
            value = _merged(value) if "<<" in value else value
        if event.anchor:
            length = last.end_mark.index - event.start_mark.index + self.aliased - aliased
            self.anchors[event.anchor] = value, length
        return value

    def key(self, event: Any) -> str:
        if type(event) in (yaml.MappingStartEvent, yaml.SequenceStartEvent):
            raise Refusal(f"the key at line {event.start_mark.line + 1} is not text; put it in quotes")
        if type(event) is yaml.ScalarEvent and not event.anchor:
            return str(event.value)
        return str(self.value(event, 0))

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            place = f"*{brief(event.anchor)} at line {event.start_mark.line + 1}"
            raise Refusal(f"the alias {place} follows no finished anchor; write a cycle with $ref")
        value, length = self.anchors[event.anchor]
        self.aliased += length
        if self.aliased > MAX_ALIASED:
            raise Refusal(f"its aliases stand for more than {MAX_ALIASED // MB} MB; share parts with $ref")
        return value


def _scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER.fullmatch(text):
        value = float(text) if number.lastindex else int(text)
        return text if abs(value) == float("inf") else value
    return text


def _merged(mapping: dict[str, Any]) -> dict[str, Any]:
    """`mapping` with the keys that its "<<" brings in, where it has none of its own."""
    given = mapping["<<"]
    sources = given if isinstance(given, list) else [given]
    if all(isinstance(source, dict) for source in sources):
        del mapping["<<"]
        return {key: value for source in (*reversed(sources), mapping) for key, value in source.items()}
    return mapping
