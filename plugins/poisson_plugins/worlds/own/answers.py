"""What a tool answers: a short sample that fits its output schema.

A sample never reports trouble. A model that read "failed" in it would be right to try again, and
would be marked down for a second write.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from poisson_plugins.worlds.own.calling import FIXED
from poisson_plugins.worlds.own.phrases import VERBS
from poisson_plugins.worlds.values import Dice, Drawer, Undrawable, draw
from poisson_plugins.worlds.values.drawing import ATTEMPTS, is_flat
from poisson_tasks.bundle import Schema
from poisson_tasks.jsontext import encode
from poisson_tasks.own import FieldPath, OwnTool
from poisson_tasks.schemas import Form, Shape, fits, gist, words

#: In bytes. An answer is longer only if its schema requires more.
SHORT_ANSWER = 600

_TROUBLE = re.compile(
    r"(?i)error|fail|warn|incomplete|invalid|denied|reject|unknown|pending|queued|cancel|expired|truncated"
    r"|\b(more|next|prev(ious)?|cursor|continue)\b"
)
_SUCCESS = r"(?i)(ok|success(ful)?|succeeded|completed?|done|active)"
_USUALLY_FALSE = r"^(is|has) (?!ok|success|valid|active)|archived|locked|suspend|disabled|hidden|private"
_TELLING = re.compile(r"\b(id|sid|uuid|name|status|title)$")
_ASIDES = ("link", "meta")
_ANY_RECORD: Schema = {
    "required": ["ok", "name", "updated_at"],
    "properties": {"ok": {"const": True}},
}
#: How many optional properties an object gets, by its depth.
_FULLNESS = {1: 4, 2: 3, 3: 2}


class _AnswerDrawer(Drawer):
    """A `terse` one leaves out all that it can but the rows of a listing."""

    def __init__(self, dice: Dice, tool: OwnTool, terse: bool) -> None:
        super().__init__(dice)
        self._terse = terse
        # What a tool did is no trouble: `cancel_order` should answer "cancelled".
        self._deeds = tuple(word.rstrip("e") for word in words(tool.name) if tool.writes and word in VERBS)

    def value(self, shape: Shape, name: str = "", depth: int = 0) -> Any:
        minor = depth > (0 if self._terse else 1) and not _TELLING.search(gist(name))
        dispensable = minor or _TROUBLE.search(gist(name))
        if dispensable and any(form.kind == "null" for form in shape.forms):
            return None
        return super().value(shape, name, depth)

    def of_form(self, form: Form, name: str, depth: int) -> Any:
        calm: Sequence[Any] = ()
        if done := [choice for choice in form.choices or () if self._is_done(str(choice))]:
            calm = done
        elif form.kind == "boolean" and self._is_done(name):
            calm = (True,)
        elif _TROUBLE.search(gist(name)):
            calm = (False, 0, "", *(() if form.count("Items", 0) else ([],)))
        elif form.choices:
            calm = [choice for choice in form.choices if not _TROUBLE.search(str(choice))]
            calm.sort(key=lambda choice: not re.fullmatch(_SUCCESS, str(choice)))
        elif form.kind == "boolean":
            calm = (not re.search(_USUALLY_FALSE, gist(name)),)
        elif re.search(r"\b(status|state|result|outcome)$", gist(name)):
            calm = ("ok", 200)
        elif form.kind == "string" and gist(name) == "message" and depth == 1:
            calm = ("OK",)
        for value in calm:
            if form.admits(value):
                return value
        return super().of_form(form, name, depth)

    def _is_done(self, text: str) -> bool:
        return any(word.startswith(self._deeds) and word.endswith("ed") for word in words(text)[-1:])

    def extras(self, form: Form, optional: Sequence[str], depth: int) -> Sequence[str]:
        def rank(name: str) -> tuple[bool, bool, int]:
            # At the top, a nested object is most likely the thing itself.
            return not _TELLING.search(gist(name)), depth == 1 and is_flat(form.properties[name]), len(name)

        if (room := _FULLNESS.get(depth, 0) - len(form.required)) <= 0:
            return []
        calm = [name for name in optional if not _TROUBLE.search(gist(name)) and gist(name) not in _ASIDES]
        calm.sort(key=rank)
        shown = (name for name in calm if depth == 1 or len(calm) == 1 or is_flat(form.properties[name]))
        return list(islice(shown, room))

    def usual_items(self, form: Form, name: str, depth: int) -> int:
        if self._terse:
            return int(depth == 1 or (depth == 2 and gist(name) in ("data", "item", "result")))
        return int(depth <= 2 + is_flat(form.item))


def sample_of(tool: OwnTool, shape: Shape, fields: Sequence[FieldPath]) -> tuple[Any, bool]:
    """An answer that holds `fields`, and whether it follows the output schema, which has `shape`."""
    dice = Dice(FIXED, tool.name)
    for attempt in range(ATTEMPTS if tool.output else 0):
        with suppress(Undrawable):
            drawer = (
                _AnswerDrawer(dice, tool, attempt > 0) if attempt < ATTEMPTS // 2 else Drawer(dice, bold=True)
            )
            sample = drawer.value(shape)
            for field in fields:
                sample = _holding(drawer, shape, sample, field)
            short = attempt > 0 or len(encode(sample)) <= SHORT_ANSWER
            if short and sample is not None and fits(tool.output or {}, sample):
                return sample, True
    sample = {"ok": True} if tool.writes else draw(_ANY_RECORD, FIXED, tool.name)
    for field in fields:
        sample = with_field(sample, field, Drawer(dice).value(Shape(True), str(field[-1])))
    return sample, False


def with_field(answer: Any, field: FieldPath, value: Any) -> Any:
    """`answer` with `value` at `field`, whatever stood there or on the way to it."""
    if not field:
        return value
    key, rest = field[0], field[1:]
    if isinstance(key, str):
        holder = answer if isinstance(answer, dict) else {}
        return holder | {key: with_field(holder.get(key), rest, value)}
    items = answer if isinstance(answer, list) else []
    items = items + [None] * (key + 1 - len(items))
    return [*items[:key], with_field(items[key], rest, value), *items[key + 1 :]]


def shape_at(shape: Shape, field: FieldPath) -> Shape:
    """The shape of what stands at `field`."""
    for key in field:
        form = _holder(shape, key)
        shape = form.member(key) if form else Shape(True)
    return shape


def _holder(shape: Shape, key: str | int) -> Form | None:
    forms = [form for form in shape.forms if form.kind == ("array" if isinstance(key, int) else "object")]
    return min(forms, key=lambda form: key not in form.properties, default=None)


def _holding(drawer: Drawer, shape: Shape, value: Any, field: FieldPath, name: str = "") -> Any:
    """`value`, with whatever it lacked on the way to `field`."""
    if not field:
        return Drawer(drawer.dice).value(shape, name) if value is None else value
    key, form = field[0], _holder(shape, field[0])
    kind = list if isinstance(key, int) else dict
    if not isinstance(value, kind) or (form and len(shape.forms) > 1 and shape.form_of(value) is not form):
        value = drawer.of_form(form, name, 1) if form else kind()
    member = form.member(key) if form else Shape(True)
    if isinstance(key, int):
        items = value + [drawer.value(member, name, 2) for _ in range(key + 1 - len(value))]
        return with_field(items, (key,), _holding(drawer, member, items[key], field[1:], name))
    return with_field(value, (key,), _holding(drawer, member, value.get(key), field[1:], key))
