"""How a request says a value, so that the schema leaves one way to send it."""

import json
import re
from typing import Any

from poisson_plugins.worlds.jobs.english import MONTHS, either
from poisson_tasks.schemas import Form, Shape, words

written = json.JSONEncoder(ensure_ascii=False).encode

_SPELLED_OUT = {
    "dob": "date of birth",
    "address1": "address line 1",
    "address2": "address line 2",
    "qty": "quantity",
    "str": "text",
    "db": "database",
    "ts": "timestamp",
    "nick": "nickname",
    "num": "number",
    "msg": "message",
    "desc": "description",
}
#: Members that only hold a text, which a person gives without naming them.
_HOLDERS = ("text", "content", "rich_text", "emoji", "external", "url")
_MOMENT = re.compile(r'"(\d{4})-(\d\d)-(\d\d)T(\d\d:\d\d):00Z"')


def said(value: Any) -> str:
    """A value whose schema is not at hand. Text is in quotes, so that its ends are plain."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list) and value and not any(isinstance(item, dict | list | bool) for item in value):
        return either([said(item) for item in value], "and")
    return f'"{value}"' if isinstance(value, str) and value.isprintable() else written(value)


def as_a_moment(words: str) -> str:
    """A timestamp as a person gives it, if it is in whole minutes."""
    found = _MOMENT.fullmatch(words)
    return f"{MONTHS[int(found[2]) - 1]} {int(found[3])}, {found[1]} at {found[4]} UTC" if found else words


def spoken(name: str) -> str:
    """An argument's name in a person's words."""
    plain = " ".join(_SPELLED_OUT.get(word, word) for word in words(name))
    # A time is said with its zone, and of an id or a slug it is the id that is given.
    return _SPELLED_OUT.get(name.lower()) or re.sub(r" utc$|(?<= id) or \w+$", "", plain)


def told(value: Any, shape: Shape) -> str:
    """A value of `shape` in plain words, or as JSON where words would leave its structure open."""
    return _in_words(value, shape) or said(value)


def _in_words(value: Any, shape: Shape) -> str | None:
    if isinstance(value, str):
        return _choice(value, shape) or said(value)
    if not isinstance(value, dict | list):
        return said(value)
    form, kinds = shape.form_of(value), {each.kind for each in shape.forms}
    if not value or form is None or {"object", "array"} <= kinds:
        return None
    if isinstance(value, list):
        if not all(isinstance(item, dict) for item in value):
            return None if any(isinstance(item, dict | list | bool) for item in value) else said(value)
        items = [_in_words(item, form.member(place)) for place, item in enumerate(value)]
        if None in items:
            return None
        return " ".join(f"({n}) {item}" for n, item in enumerate(items, 1)) if items[1:] else items[0]
    return _members(value, form)


def _members(value: dict[str, Any], form: Form) -> str | None:
    # A tag that names the member beside it goes without saying, and the store does not compare it.
    if isinstance(tag := value.get("type"), str) and tag != "type" and tag in value:
        value = {name: inner for name, inner in value.items() if name != "type"}
    if (held := _only_held(value, form)) is not None:
        return _in_words(value[held], form.member(held))
    labels = [spoken(name) for name in form.properties]
    members = []
    for name, inner in value.items():
        if name not in form.properties:
            # The key of a map is data, so it keeps its spelling.
            if form.properties or not isinstance(inner, str):
                return None
            members.append(f"{said(name)} set to {said(inner)}")
        elif labels.count(spoken(name)) > 1 or not (member := _member(name, inner, form.member(name))):
            return None
        else:
            members.append(member)
    return either(members, "and")


def _only_held(value: dict[str, Any], form: Form) -> str | None:
    """The one member of an object that only wraps it, as in {"text": {"content": ...}}."""
    (name, *more), required = value, list(form.required)
    return name if not more and name in _HOLDERS and name in form.properties and required == [name] else None


def _member(name: str, value: Any, shape: Shape) -> str | None:
    if value is None:
        return f"no {spoken(name)}"
    if (inner := _in_words(value, shape)) is None:
        return None
    if isinstance(value, dict | list) and not re.fullmatch('"[^"]*"', inner):
        return f"{spoken(name)} ({inner})"
    return f"{spoken(name)}{' set to' * inner[0].isalpha()} {inner}"


def _choice(value: str, shape: Shape) -> str | None:
    """A listed constant such as IN_PROGRESS as words, if they fit no other."""
    forms = [form for form in shape.forms if form.kind != "null"]
    if not re.fullmatch("[A-Za-z]+(_[A-Za-z]+)+|[A-Z]{5,}|[a-z]+([A-Z][a-z]+)+", value) or not all(
        form.choices for form in forms
    ):
        return None
    alike = {
        choice for form in forms for choice in map(str, form.choices or ()) if words(choice) == words(value)
    }
    return " ".join(words(value)) if alike == {value} else None
