"""What a read that is not understood answers: a short sample that fits its output schema.

A sample never reports trouble, since a model that read "failed" in it would be right to give up.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from poisson_plugins.worlds.own.pools import FIXED
from poisson_plugins.worlds.values import Dice, Drawer, Undrawable, draw
from poisson_plugins.worlds.values.drawing import ATTEMPTS, is_flat
from poisson_tasks.bundle import Schema
from poisson_tasks.jsontext import encode
from poisson_tasks.own import OwnTool
from poisson_tasks.schemas import Form, Shape, fits, gist

#: In bytes. An answer is longer only if its schema requires more.
_SHORT_ANSWER = 600

_TROUBLE = re.compile(
    r"(?i)error|fail|warn|incomplete|invalid|denied|reject|unknown|pending|queued|cancel|expired|truncated"
    r"|\b(more|next|prev(ious)?|cursor|continue)\b"
)
_SUCCESS = r"(?i)(ok|success(ful)?|succeeded|completed?|done|active)"
_USUALLY_FALSE = r"^(is|has) (?!ok|success|valid|active)|archived|locked|suspend|disabled|hidden|private"
_TELLING = re.compile(r"\b(id|sid|uuid|name|status|title)$")
_ASIDES = ("link", "meta")
_ANY_RECORD: Schema = {
    "required": ["ok", "result"],
    "properties": {"ok": {"const": True}},
}
#: How many optional properties an object gets, by its depth.
_FULLNESS = {1: 4, 2: 3, 3: 2}


class _AnswerDrawer(Drawer):
    """A `terse` one leaves out all that it can but the rows of a listing."""

    def __init__(self, dice: Dice, terse: bool) -> None:
        super().__init__(dice)
        self._terse = terse

    def value(self, shape: Shape, name: str = "", depth: int = 0) -> Any:
        minor = depth > (0 if self._terse else 1) and not _TELLING.search(gist(name))
        dispensable = minor or _TROUBLE.search(gist(name))
        if dispensable and any(form.kind == "null" for form in shape.forms):
            return None
        return super().value(shape, name, depth)

    def of_form(self, form: Form, name: str, depth: int) -> Any:
        calm: Sequence[Any] = ()
        if _TROUBLE.search(gist(name)):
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


def sample_of(tool: OwnTool) -> Any:
    """An answer of the tool, which follows its output schema if one that fits can be drawn."""
    dice, shape = Dice(FIXED, "sample"), Shape(tool.output or True)
    for attempt in range(ATTEMPTS if tool.output else 0):
        with suppress(Undrawable):
            drawer = _AnswerDrawer(dice, attempt > 0) if attempt < ATTEMPTS // 2 else Drawer(dice, bold=True)
            sample = drawer.value(shape)
            is_short = attempt > 0 or len(encode(sample)) <= _SHORT_ANSWER
            if is_short and sample is not None and fits(tool.output or {}, sample):
                return sample
    return draw(_ANY_RECORD, FIXED, "sample")
