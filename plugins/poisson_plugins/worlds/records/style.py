"""The conventions of one task's API: how it names things, and how it writes ids, dates, money and errors."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import lru_cache, partial
from typing import Any, NamedTuple

from poisson_plugins.worlds.jobs.api import draw_today
from poisson_plugins.worlds.jobs.domain import Entity, Field
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import has_decimals
from poisson_tasks.bundle import Idiom, Meaning, Schema

_WORD_BREAK = re.compile(r"[\s/-]+")
#: A long table has the same few choices and dates again and again.
_REMEMBERED_VALUES = 4096


class DateForm(NamedTuple):
    """A way to write a date. Only those that sort as text can be filtered by a range."""

    shown: str
    template: str
    sorts: bool

    @property
    def pattern(self) -> str:
        spelled = re.sub(
            "Y{4}|MM|DD", lambda part: f"[0-9]{{{len(part[0])}}}", self.shown.replace(".", "[.]")
        )
        return f"^{spelled}$"


class Currency(NamedTuple):
    code: str
    sign: str
    minor: str


_ISO = DateForm("YYYY-MM-DD", "{0.year}-{0.month:02}-{0.day:02}", True)
_DATE_FORMS = (
    *[_ISO] * 4,
    DateForm("YYYY/MM/DD", "{0.year}/{0.month:02}/{0.day:02}", True),
    DateForm("YYYYMMDD", "{0.year}{0.month:02}{0.day:02}", True),
    DateForm("DD.MM.YYYY", "{0.day:02}.{0.month:02}.{0.year}", False),
    DateForm("MM/DD/YYYY", "{0.month:02}/{0.day:02}/{0.year}", False),
)
_CURRENCIES = (
    Currency("USD", "$", "cents"),
    Currency("EUR", "\u20ac", "cents"),
    Currency("GBP", "\u00a3", "pence"),
)
_VERBS = {
    "list": ("list", "list", "search", "find", "query"),
    "get": ("get", "get", "fetch", "show", "retrieve"),
    "create": ("create", "create", "add", "new"),
    "update": ("update", "update", "edit", "modify", "patch"),
    "delete": ("delete", "delete", "destroy"),
}
_ERRORS = (
    '{"error":{"type":"$status","message":$message}}',
    '{"error":$message,"status":$code}',
    '{"ok":false,"errors":[{"code":"$status","detail":$message}]}',
    '{"title":"$status","status":$code,"detail":$message}',
    "Error $code: $text",
)
_MEANINGS: dict[str, Meaning] = {"money": "number", "number": "number", "code": "text", "text": "text"}
_MEANINGS |= {"tags": "set", "email": "text", "phone": "digits"}


class Style:
    """Drawn once for a task, and the same for all its tools."""

    def __init__(self, stream: Stream) -> None:
        pick = stream.pick
        self.today = draw_today(stream)
        self.currency, self.dates = pick(_CURRENCIES), pick(_DATE_FORMS)
        self.money = pick(("number", "minor units", "text"))
        self.is_camel = stream.chance(40)
        self._tool_case = pick(
            ("camel", "camel", "pascal", "kebab") if self.is_camel else ("snake",) * 3 + ("kebab",)
        )
        self._noun_first = stream.chance(30)
        self._verbs = {verb: pick(words) for verb, words in _VERBS.items()}
        #: Spells one of a list of values as the API does.
        self.choice = partial(_spelled_choice, pick(("as typed", "snake", "upper")))
        self._ids = pick(("number", "prefixed", "stripe", "hex"))
        self._key_has_noun = stream.chance(40)
        self.state = pick(("status", "status", "state"))
        #: The argument that wraps a write's values, or "" if they stand beside the key.
        self.body = pick(("", "", "", "data", "fields", "attributes"))
        self.idiom = Idiom(failure=pick(_ERRORS))

    def name(self, key: str) -> str:
        """A field's or an argument's name, from one with underscores."""
        if not self.is_camel or "_" not in key:
            return key
        first, *rest = key.split("_")
        return first + "".join(map(str.capitalize, rest))

    def tool_name(self, verb: str, noun: str) -> str:
        """A tool's name, from one of the five plain verbs or an action's name."""
        verb = self._verbs.get(verb, verb)
        return self.joined(f"{noun} {verb}" if self._noun_first else f"{verb} {noun}")

    def joined(self, words: str, onto: str = "") -> str:
        """`words` in the case of the tools' names, after any name that they are added `onto`."""
        parts = re.findall("[a-z0-9]+", words.lower()) or ["records"]
        if self._tool_case in ("snake", "kebab"):
            return ("_" if self._tool_case == "snake" else "-").join([onto, *parts] if onto else parts)
        lead = parts.pop(0) if self._tool_case == "camel" and not onto else onto
        return lead + "".join(map(str.capitalize, parts))

    def key_name(self, entity: Entity) -> str:
        return self.name(f"{entity.key}_id") if self._key_has_noun else "id"

    def field_name(self, name: str, field: Field) -> str:
        if field.money and self.money == "minor units":
            return self.name(f"{name}_{self.currency.minor}")
        return self.name(f"{name}_id" if field.ref else name)

    @property
    def has_numeric_keys(self) -> bool:
        return self._ids == "number"

    def key_form(self, entity: Entity) -> tuple[str, int, bool]:
        """What a key begins with, how many digits follow, and whether they are hex."""
        words = entity.key.split("_")
        prefix = "".join(word[0] for word in words) if words[1:] else entity.key[:3]
        forms = {
            "number": ("", 5, False),
            "prefixed": (f"{prefix.upper()}-", 5, False),
            "stripe": (f"{prefix}_", 6, True),
            "hex": ("", 8, True),
        }
        return forms[self._ids]

    def writer(self, field: Field) -> Callable[[Any], Any] | None:
        """What turns a drawn value into the API's, or None if they are the same."""
        kind = field.kind
        if kind == "date":
            return partial(_written_date, self.dates.template, self.today)
        if kind == "money" and self.money != "minor units":
            if self.money == "text":
                return lambda cents: f"{cents / 100:.2f}"
            return lambda cents: cents / 100 if cents % 100 else cents // 100
        if kind == "one_of":
            return self.choice
        return self._choices if kind == "tags" else _WRITERS.get(kind)

    def schema(self, field: Field) -> Schema:
        """The schema of a field's values, with all that a model needs to write one."""
        kind, text = field.kind, {"type": "string"}
        if kind == "one_of":
            return text | {"enum": self._choices(field.one_of)}
        if kind == "tags":
            return {"type": "array", "items": text | {"enum": self._choices(field.tags)}}
        if kind == "date":
            return text | {"pattern": self.dates.pattern, "description": self.dates.shown}
        if kind == "time":
            return text | {"pattern": "^[0-2][0-9]:[0-5][0-9]$", "description": "HH:MM, 24-hour"}
        if kind == "money":
            return self._money_schema()
        if kind == "ref":
            return self.key_schema() | {"description": f"The {field.ref.replace('_', ' ')}'s id"}
        if kind == "number":
            return {"type": "number" if has_decimals(field) else "integer"}
        return {"type": "boolean"} if kind == "flag" else text

    def key_schema(self) -> Schema:
        return {"type": "integer" if self.has_numeric_keys else "string"}

    def _money_schema(self) -> Schema:
        code = self.currency.code
        if self.money == "text":
            return {"type": "string", "description": f'{code}, as in "12.50"'}
        if self.money == "number":
            return {"type": "number", "description": f"In {code}"}
        return {"type": "integer", "description": f"In {self.currency.minor} ({code})"}

    def _choices(self, values: Any) -> list[str]:
        return list(map(self.choice, values))


@lru_cache(maxsize=_REMEMBERED_VALUES)
def _spelled_choice(case: str, words: str) -> str:
    if case == "as typed":
        return words
    plain = _WORD_BREAK.sub("_", words)
    return plain.upper() if case == "upper" else plain.lower()


@lru_cache(maxsize=_REMEMBERED_VALUES)
def _written_date(template: str, today: date, days_from_today: int) -> str:
    return template.format(today + timedelta(days_from_today))


def meaning_of(field: Field) -> Meaning | None:
    """How two of a field's values are compared, if not exactly."""
    return _MEANINGS.get(field.contact or field.kind)


_WRITERS: dict[str, Callable[[Any], Any]] = {
    "ref": lambda row: row.key,
    "time": lambda minutes: f"{minutes // 60:02}:{minutes % 60:02}",
}
