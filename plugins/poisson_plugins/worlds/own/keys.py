"""The form of an entity's ids: one that every tool which takes them accepts."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import Any

from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own.pools import FIXED, proposals
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.schemas import gist

_UUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_UUID_FORM = "%%%%%%%%-%%%%-4%%%-a%%%-%%%%%%%%%%%%"
_RADIXES = {"#": (10, "d"), "%": (16, "x")}
#: A run of marks that one 64-bit number can fill, or one other character.
_PIECE = re.compile(r"#{1,16}|%{1,16}|\\?.")
_FEWEST_MARKS = 3
_MOST_SLOTS_TRIED, _MOST_TRIES, _NAMES = 4, 20, 12


def as_taken(key: Any, slot: Slot) -> Any:
    """A key as `slot` takes it, which may be as text for a number or the reverse."""
    if any(form.kind == "string" for form in slot.shape.forms) == isinstance(key, str):
        return key
    if isinstance(key, str):
        return int(key) if key.isdecimal() else key
    return key if any(form.kind in ("integer", "number") for form in slot.shape.forms) else str(key)


def takes(slot: Slot, key: Any) -> bool:
    return any(form.admits(as_taken(key, slot)) for form in slot.shape.forms)


class Keys:
    """Draws ids. In a form, "#" is a digit, "%" a hex digit, and a backslash keeps the next character."""

    def __init__(self, noun: str, slots: Sequence[Slot], example: str, is_only_a_place: bool) -> None:
        """A place such as an owner, which no tool shows, goes by a plain name."""
        self.is_numeric = any(slot.kind != "string" for slot in slots)
        best = -1
        for forms in _candidates(noun, slots, example, self.is_numeric, is_only_a_place):
            keys = [_filled(form, Stream(FIXED, "keys")) for form in forms]
            fitting = sum(all(takes(slot, key) for key in keys) for slot in slots)
            if fitting > best:
                self.forms, best = forms, fitting
            if fitting == len(slots):
                break
        self.is_numeric &= all(re.fullmatch("[0-9#]+", form) for form in self.forms)

    @property
    def new_form(self) -> str:
        """The form of a new record's id, which has room for many."""
        return self.forms[0] + "###" * (_marks(self.forms[0]) < _FEWEST_MARKS)

    def draw(self, stream: Stream, taken: Container[Any] = ()) -> Any:
        for turn in range(2 * _MOST_TRIES):
            text = _filled(stream.pick(self.forms), stream) + str(stream.number() % 10**6) * (
                turn > _MOST_TRIES
            )
            if (key := int(text) if self.is_numeric else text) not in taken:
                break
        return key


def _candidates(
    noun: str, slots: Sequence[Slot], example: str, is_numeric: bool, is_only_a_place: bool
) -> Iterator[list[str]]:
    if example:
        yield [_form(example)]
    if is_numeric:
        yield ["1###" if any(gist(slot.name).endswith("number") for slot in slots) else "4#####"]
    last = noun.rpartition(" ")[2]
    for slot in slots[:_MOST_SLOTS_TRIED]:
        name = f"{last}_id" if gist(slot.name) in ("id", "sid", "uid", "gid") else slot.name
        forms = list(dict.fromkeys(_form(str(value)) for value in proposals(slot.shape, name, _NAMES)))
        if forms and _marks(forms[0]) >= _FEWEST_MARKS:
            yield forms[:1]
        elif forms:
            yield from (
                []
                if is_only_a_place
                else ([f"{form}{joint}###" for form in forms] for joint in ("-", "_", ""))
            )
            yield forms
    yield [f"{last}_4#####"]


def _marks(form: str) -> int:
    return len(re.findall(r"(?<!\\)[#%]", form))


def _form(example: str) -> str:
    if _UUID.fullmatch(example):
        return _UUID_FORM
    escaped = re.sub(r"[#%\\]", lambda mark: f"\\{mark[0]}", example)
    if re.fullmatch(r"[0-9a-f]{16,}", example) and not example.isdigit():
        return "%" * len(example)
    if len(re.findall("[0-9]", example)) < _FEWEST_MARKS:
        return escaped
    if not re.fullmatch("[0-9]+", example):
        return re.sub("[0-9]", "#", escaped)
    # The first digit is no zero, so that the id is the same as a number and as text.
    return "1" + "#" * (len(example) - 1)


def _filled(form: str, stream: Stream) -> str:
    template, limits = _compiled(form)
    return template.format(*[stream.number() % limit for limit in limits])


@lru_cache(maxsize=4096)
def _compiled(form: str) -> tuple[str, list[int]]:
    """A form as a format string, with the limit of the number that fills each run of marks."""
    template, limits = "", []
    for piece in _PIECE.findall(form):
        if piece[0] in _RADIXES:
            radix, notation = _RADIXES[piece[0]]
            template += f"{{:0{len(piece)}{notation}}}"
            limits.append(radix ** len(piece))
        else:
            template += piece[-1].replace("{", "{{").replace("}", "}}")
    return template, limits
