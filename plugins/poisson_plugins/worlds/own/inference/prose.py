"""What an argument's description says of its values, and whether a fitting value can be drawn without it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from poisson_plugins.worlds.own.pools import FIXED
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.values import draw
from poisson_tasks.schemas import gist, is_identifier

_MOST_EXAMPLES = 6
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
_RANGE = re.compile(
    r"(?i)(?:between |from |range:? |\()\[?(-?\d+(?:\.\d+)?) ?(?:and|to|-|,) ?(-?\d+(?:\.\d+)?)"
)
_DEFAULT = re.compile(r"""(?i)\bdefaults?(?: value)?(?: is| to|:| =)\s*["'`]?([\w.-]*\w)""")
_KEYS = re.compile(r"(?i)\b(?:keys|must (?:have|contain|include)|containing)\b(.*)", re.DOTALL)
_BY_FORMAT = (
    (r"YYYY-MM-DD[T]HH|ISO[ -]?8601|RFC ?3339", ("2030-03-14T09:30:00Z", "2030-04-22T15:00:00Z")),
    (r"YYYY-MM-DD HH:MM:SS", ("2030-03-14 09:30:00", "2030-04-22 15:00:00")),
    (r"MM/DD/YYYY", ("03/14/2030", "04/22/2030")),
    (r"MM/YYYY", ("03/2030", "11/2031")),
    (r"\bcron\b", ("0 6 * * 1", "30 2 * * *")),
    (r"E\.164", ("+12025550143", "+14155550178")),
    (r"\bhex\b.*colou?r|colou?r.*\bhex\b", ("1d76db", "d93f0b")),
)
_PHONES = {"from": ("+12025550110", "+12025550122"), "to": ("+14155550178", "+14155550191")}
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
_SPECIAL_NAME = re.compile(
    r"\b(type|kind|mode|class|format|model|method|action|operation|event|scope|strategy|policy|protocol|engine"
    r"|algorithm|provider|role|state|permission|unit|image|selector|api version|voice|sort|order)$"
    r"|^(key|filter)$"
)
#: Values of such names are drawn well, and in more variety than a description's examples have.
_WELL_KNOWN = re.compile(
    r"\b(email|(first|last|full|friendly) name|dob|birth|title|street|address ?1|(?<=\w )pattern)$"
)
_OPEN_MAPS = re.compile(r"\b(metadata|label|annotation|tag|env|variable|header|custom field|extra)$")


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
    if _WELL_KNOWN.search(gist(slot.name)):
        return []
    item = form.item.forms[0] if form and form.kind == "array" and form.item.forms else form
    if (
        not prose
        or item is None
        or item.choices
        or item.examples
        or item.kind not in ("string", "integer", "number")
    ):
        return []
    if item.kind == "string" and item.said("format"):
        return []
    found = _numbers(prose, item.kind) if item.kind != "string" else _texts(prose, slot.name)
    default = None if slot.is_required else default_in_prose(slot)
    values = [value for value in dict.fromkeys(found) if item.admits(value) and value != default]
    return [value if item is form else [value] for value in values[:_MOST_EXAMPLES]]


def _texts(prose: str, name: str) -> list[str]:
    if gist(name) in _PHONES and "phone number" in prose.lower():
        return list(_PHONES[gist(name)])
    for cue in _CUE.finditer(prose):
        rest = re.split(r"(?<!e\.g)\.\s+[A-Z]|\n\n", prose[cue.end() :])[0]
        if (quoted := _quoted(rest)) and _QUOTED.search(rest[:70]):
            return quoted
        if (listed := _BARE_LIST.match(rest.lstrip("["))) and (
            _items(listed[0])[1:] or "e" in cue[0][:1].lower()
        ):
            return _items(listed[0])
    for pattern, values in _BY_FORMAT:
        if re.search(pattern, f"{name} {prose}", re.IGNORECASE):
            return list(values)
    if re.search("YYYY-MM-DD", prose, re.IGNORECASE) and len(prose) < _LONGEST_PROSE / 2:
        return (
            ["2030-10-12", "2030-11-23"]
            if re.search("end|to|until|return", name)
            else ["2030-03-14", "2030-04-22"]
        )
    if len(quoted := _quoted(prose)) > 1 and re.search(
        r"""['"`],? (?:or|for|to) |['"`], ['"`]|^\s*- ['"`]""", prose, re.M
    ):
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
    form, name = slot.form, gist(slot.name)
    if form and form.kind == "array" and form.item.forms and not form.examples:
        form = form.item.forms[0]
    if form is None or form.choices or form.examples or form.said("default") or is_identifier(slot.name):
        return False
    if form.kind == "object":
        is_typed = any(isinstance(each, dict) and each for each in form.said("additionalProperties"))
        return not form.properties and not (_OPEN_MAPS.search(name) or (is_typed and slot.is_required))
    has_other_forms = sum(each.kind != "null" for each in slot.shape.forms) > 1
    if (
        has_other_forms
        or form.kind != "string"
        or form.said("pattern")
        or form.said("format") not in ([], ["binary"], ["byte"])
    ):
        return False
    is_text = re.search(r"\b(name|title|description|text|message|content|body|path|url|note|comment)$", name)
    return bool(_SPECIAL_NAME.search(name) or (not is_text and _SPECIAL_PROSE.search(prose_of(slot))))
