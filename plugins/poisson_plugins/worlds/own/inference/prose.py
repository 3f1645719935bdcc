"""What an argument's description says of its values, and whether a fitting value can be drawn without it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from poisson_plugins.worlds.own.pools import FIXED
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.values import Dice, Drawer, Undrawable, draw, vocabulary
from poisson_plugins.worlds.values.dates import format_of
from poisson_plugins.worlds.values.scalars import (
    Wanted,
    ends_with,
    filled,
    is_filler,
    is_placeholder,
    usable_examples,
)
from poisson_tasks.schemas import Form, gist, is_identifier

_MOST_EXAMPLES, _DRAWN_EXAMPLES = 6, 3
_LONGEST_PROSE = 600
_QUOTED = re.compile(r"""(?<!\w)(?:'([^'\n]{1,60})'|"([^"\n]{1,60})"|`"?([^`"\n]{1,60})"?`)(?!\w)""")
_CUE = re.compile(
    r"(?i)(?:\be\.?g\b\.?|\b(?:such as|for example|for instance|examples?:|like(?= ['\"`])|one of"
    r"|either|can be|must be"
    r"|should be(?= ['\"`])|(?:options|values|choices)(?: are| include|(?=:))|enum\]?(?=:)))[:, ]*"
)
_ITEM = r"[\w+#@/][\w.+/:@-]{0,39}(?<![.:])"
_BARE_LIST = re.compile(rf"{_ITEM}(?:(?:, ?(?:or )?| or | ?\| ?){_ITEM})*(?=,? etc|[.);]|\s*$)")
#: Alternatives with no cue, as in "Mode: engage or release" and "The side (left, right)".
_SET_APART = re.compile(
    rf"(?:^|[:(] ?| - )({_ITEM}(?:(?:, | ?\| ?){_ITEM})*(?:,? or |, | ?\| ?){_ITEM})(?=[.)]|\s*$)"
)
_QUOTED_ALTERNATIVES = re.compile(r"""(?m)['"`],? (?:or|for|to) |['"`], ['"`]|^\s*- ['"`]""")
_RANGE = re.compile(
    r"(?i)(?:between |from |range:? |\()\[?(-?\d+(?:\.\d+)?) ?(?:and|to|-|,) ?(-?\d+(?:\.\d+)?)"
)
_DEFAULT = re.compile(r"""(?i)\bdefaults?(?: value)?(?: is| to|:| =)\s*["'`]?([\w.-]*\w)""")
_KEYS = re.compile(r"(?i)(?<!-)\b(?:keys|must (?:have|contain|include)|containing)\b(.*)", re.DOTALL)
#: Templates, by a format that the prose names.
_BY_FORMAT = {
    r"YYYY-MM-DD[T]HH|ISO[ -]?8601|RFC ?3339": vocabulary.FORMATS["date-time"],
    r"YYYY-MM-DD HH:MM:SS": "{%Y-%m-%d %H:%M:00}",
    r"^.{0,300}YYYY-MM-DD": vocabulary.FORMATS["date"],
    r"MM/DD/YYYY": "{%m/%d/%Y}",
    r"MM/YYYY": "0{1-9}/20{28-31}",
    r"\bcron\b": vocabulary.CRON,
    r"E\.164": vocabulary.FORMATS["phone-number"],
    r"\bhex\w*\b.*colou?r|colou?r.*\bhex": "{rgb}",
}
#: Templates for an argument whose name says nothing, by what its description begins with.
_BY_OPENING = {
    r"e-?mail": vocabulary.FORMATS["email"],
    r"phone number": vocabulary.FORMATS["phone-number"],
    r"url": vocabulary.FORMATS["url"],
    r"id|identifier": "{prefix}{serial}",
    r"user ?name": "{first}-{last}",
    r"name of the file|file ?name": vocabulary.FORMATS["binary"],
    r"number of": "{1-6}0",
}
_OPENING = r"(?i)\W*(?:\w+\W+){0,3}?"
#: Harmless things to run, by how the argument's name or description names the language.
_CODE = (
    (r"\bsql\b", ("SELECT count(*) FROM orders", "SELECT name FROM customers LIMIT 5")),
    (r"\bpython\b", ("print(sum(range(10)))", "print(2 ** 16)")),
    (r"\bjavascript\b", ("document.title", "window.location.href")),
)
_SPECIAL_PROSE = re.compile(
    r"(?i)\b(json|yaml|xml|base-?64|pem|jwt|twiml|graphql|selector|regex|regular expression|encoded"
    r"|serialized|public key|private key|certificate|manifest|syntax|in the (?:form|format))\b"
)
#: Prose may well mention a format beside free text. These words say that the text is in one.
_HOLDS_JSON = re.compile(r"(?i)\bjson[ -](string|object|encoded)\b")
#: Words that say what kind of thing a value is, as in "(e.g., branch)", and are no values.
_KINDS_OF_VALUE = {"branch", "tag", "sha", "commit", "id", "slug", "url", "path"}
_SPECIAL_NAME = re.compile(
    r"\b(type|kind|mode|class|format|model|method|action|operation|event|scope|strategy|policy|protocol|engine"
    r"|algorithm|provider|role|state|status|permission|unit|image|selector|api version|voice|sort|order"
    r"|effort|schema|avatar|icon|sound|cert)$"
    r"|^(key|filter)$"
)


def prose_of(slot: Slot) -> str:
    """The description of an argument, or of its items."""
    said = slot.shape.note("description") or (
        slot.form and slot.kind == "array" and slot.form.item.note("description")
    )
    return said[:_LONGEST_PROSE] if isinstance(said, str) else ""


def default_in_prose(slot: Slot) -> Any:
    """The default that only the description gives, or None."""
    found = _DEFAULT.search(prose_of(slot))
    if found is None or slot.kind == "string":
        return found and found[1]
    with suppress(ValueError):
        return json.loads(found[1].lower())
    return None


def examples_in_prose(slot: Slot) -> list[Any]:
    """The values that the description lists, gives as examples, or allows by a range or a format."""
    form, prose = slot.form, prose_of(slot)
    if form and form.kind == "object" and not form.properties:
        return list(_objects(prose))[:1]
    if ends_with(rf"{vocabulary.WELL_KNOWN}|(?<=\w )pattern", slot.name):
        return []
    item = slot.item_form
    if not prose or item is None or item.choices or item.examples:
        return []
    if item.kind == "string" and not item.said("format"):
        found: list[Any] = _texts(prose, slot.name) or _by_opening(prose, item, slot.name)
    else:
        found = _numbers(prose, item.kind) if item.kind in ("integer", "number") else []
    default = None if slot.is_required else default_in_prose(slot)
    values = [value for value in dict.fromkeys(found) if item.admits(value) and value != default]
    return [value if item is form else [value] for value in values[:_MOST_EXAMPLES]]


def _drawn(template: str, name: str) -> list[str]:
    dice = Dice(FIXED, name)
    return [filled(template, Wanted(name), dice) for _ in range(_DRAWN_EXAMPLES)]


def _by_opening(prose: str, form: Form, name: str) -> list[str]:
    fitting = (each for kind, each in _BY_OPENING.items() if re.match(rf"{_OPENING}({kind})(e?s)?\b", prose))
    template = next(fitting, None) if is_filler(form, name) else None
    return _drawn(template, name) if template else []


def _texts(prose: str, name: str) -> list[str]:
    """What the prose gives, but with dates of our own and without placeholders."""
    given = _after_a_cue(prose)
    if formats := [*filter(None, map(format_of, given))]:
        return _drawn(f"{{{formats[0]}}}", name)
    if not given:
        for pattern, template in _BY_FORMAT.items():
            if re.search(pattern, f"{name} {prose}", re.IGNORECASE | re.DOTALL):
                return _drawn(template, name)
    given = given or _alternatives(prose)
    if {text.lower() for text in given} <= _KINDS_OF_VALUE and not gist(name).endswith(
        ("type", "kind", "by")
    ):
        return []
    if is_identifier(name):
        return [
            text
            for text in given
            if re.search(r"\d", text) or (len(given) == 1 and gist(text) not in gist(name))
        ]
    # Among alternatives, "new" or "string" is meant as it stands.
    return [text.rstrip(",") for text in given if given[1:] or not is_placeholder(text, name)]


def _after_a_cue(prose: str) -> list[str]:
    for cue in _CUE.finditer(prose):
        rest = re.split(r"(?<!e\.g)\.\s+[A-Z]|\n\n", prose[cue.end() :])[0]
        if (quoted := _quoted(rest)) and _QUOTED.search(rest[:70]):
            return quoted
        listed = _BARE_LIST.match(rest.lstrip("["))
        if listed and (_items(listed[0])[1:] or cue[0].lower().startswith("e")):
            return _items(listed[0])
    return []


def _alternatives(prose: str) -> list[str]:
    if len(quoted := _quoted(prose)) > 1 and _QUOTED_ALTERNATIVES.search(prose):
        return quoted
    return _items(listed[1]) if (listed := _SET_APART.search(prose)) else []


def code_examples(slot: Slot, about_the_tool: str) -> list[str]:
    """Harmless things to run, if the argument is code in a language that it or its tool names."""
    name = gist(slot.name)
    if slot.kind != "string" or slot.choices or not re.search(r"\b(code|script|sql|query|statement)$", name):
        return []
    said = f"{name} {prose_of(slot)} {about_the_tool[:_LONGEST_PROSE]}"
    return next((list(code) for language, code in _CODE if re.search(language, said, re.IGNORECASE)), [])


def _quoted(text: str) -> list[str]:
    found = ("".join(groups) for groups in _QUOTED.findall(text))
    return [
        value for value in found if re.search(r"\w", value) and not re.search(r"[<{\[]|YYYY|\.\.\.", value)
    ]


def _items(listed: str) -> list[str]:
    return [
        item for item in re.split(r", ?(?:or )?| or | ?\| ?", listed) if item not in ("etc", "null", "empty")
    ]


def _numbers(prose: str, kind: str) -> list[float]:
    if found := _RANGE.search(prose):
        low, high = float(found[1]), float(found[2])
        points = [low + (high - low) * share for share in (0.25, 0.5, 0.75)]
        is_whole = kind == "integer" or high - low > 2
        return [round(point) if is_whole else round(point, 2) for point in points]
    return [
        json.loads(text) for text in _texts(prose, "") if re.fullmatch(r"(0|[1-9]\d{0,14})(\.\d+)?", text)
    ]


def _objects(prose: str) -> Iterator[dict[str, Any]]:
    for start in re.finditer(r"\{", prose):
        with suppress(ValueError):
            if value := json.JSONDecoder().raw_decode(prose[start.start() :].replace("'", '"'))[0]:
                yield value
    if (keys := _KEYS.search(prose)) and (names := [n for n in _quoted(keys[1]) if n.isidentifier()]):
        yield {name: draw({"type": "string"}, FIXED, name) for name in names[:_MOST_EXAMPLES]}


def has_a_special_form(slot: Slot) -> bool:
    """Whether a backend would plainly want a value that neither the schema nor the name lets us draw."""
    form, name = slot.item_form, gist(slot.name)
    if form is None or form.choices or form.said("default") or is_identifier(slot.name):
        return False
    if form.kind == "object":
        return _would_hold_filler(slot)
    if form.examples and (form.kind != "string" or usable_examples(form, name)):
        return False
    if {"byte", "base64"} & set(form.said("format")):
        return True
    has_other_forms = sum(each.kind != "null" for each in slot.shape.forms) > 1
    if (
        has_other_forms
        or form.kind != "string"
        or form.said("pattern")
        or form.said("format") not in ([], ["binary"])
    ):
        return False
    is_text = re.search(r"\b(name|title|description|text|message|content|body|path|url|note|comment)$", name)
    signs = _HOLDS_JSON if is_text else _SPECIAL_PROSE
    return bool(_SPECIAL_NAME.search(name) or signs.search(prose_of(slot)))


def _would_hold_filler(slot: Slot) -> bool:
    """Whether each of some draws of an object has a part that is made up."""
    dice = Dice(FIXED, "filler")
    for drawer in (Drawer(dice) for _ in range(_DRAWN_EXAMPLES)):
        with suppress(Undrawable):
            drawer.value(slot.shape, slot.name, 1)
        if not drawer.has_drawn_filler:
            return False
    return True
