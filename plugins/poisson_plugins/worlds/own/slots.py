"""A tool's arguments as slots: the places, at any depth, that each take one value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from poisson_plugins.worlds.values.drawing import is_flat, is_settable, with_dependents
from poisson_tasks.bundle import Schema
from poisson_tasks.schemas import SCALARS, Form, Shape, gist

Path = tuple[str, ...]

#: Objects that only hold a write's values, and are no part of the record.
WRAPPERS = ("body", "data", "attributes", "fields", "input", "params", "payload", "request", "request_body")
#: Arguments that shape the answer or the transport, and change no record.
SHAPING = re.compile(
    r"(opt )?(field|expand|include|select|pretty|verbose|embed)|(page|per page|page size|limit|offset|cursor)"
    r"|(response|output|return) (format|field|type)|minimal output|idempotency key|x .*|accept.*|update mask"
    r"|field (manager|validation)|stream|timeout( second| ms)?|.* version header|notion version"
)
_PREVIEW = re.compile(r"(is )?(dry ?run|preview|simulate|what if|(validate|check|preview) only)")
_FIRST_PAGE = dict.fromkeys(("count", "limit", "per page", "page size"), 25) | {"offset": 0, "page": 1}
_DEEPEST = 3


@dataclass(frozen=True, eq=False)
class Slot:
    """One place among a call's arguments."""

    path: Path
    shape: Shape
    is_required: bool
    #: Whether the object that holds it could have had another form, which its value may tell.
    is_in_a_union: bool = False

    @property
    def dotted(self) -> str:
        return ".".join(self.path)

    @property
    def name(self) -> str:
        return self.path[-1]

    @cached_property
    def form(self) -> Form | None:
        """Its first form that is not null."""
        return next((form for form in self.shape.forms if form.kind != "null"), None)

    @property
    def item_form(self) -> Form | None:
        """The form of its items if it is a list, or else its own."""
        form = self.form
        return form.item.forms[0] if form and form.kind == "array" and form.item.forms else form

    @property
    def kind(self) -> str:
        return form.kind if (form := self.form) else "null"

    @cached_property
    def choices(self) -> list[Any]:
        """All its values, if the schema lists them."""
        forms = [form for form in self.shape.forms if form.kind != "null"]
        is_listed = all(form.choices for form in forms)
        return [choice for form in forms for choice in form.choices or ()] if is_listed else []

    @property
    def is_scalar(self) -> bool:
        return self.kind in SCALARS

    @property
    def is_flat(self) -> bool:
        return is_flat(self.shape)

    def is_the_id_of(self, entity: str) -> bool:
        """Whether its name says so and no more, as `post_id` and `post.id` do, unlike `parent_post_id`."""
        is_within = self.path[1:] and self.path[-2] not in WRAPPERS
        return (
            gist(" ".join(self.path[-2:]) if is_within else self.name).removeprefix("body ") == f"{entity} id"
        )

    def only_previews(self) -> bool:
        """Whether a call that leaves it out changes nothing, though the store would count that as the job."""
        return self.shape.note("default") is True and bool(_PREVIEW.fullmatch(gist(self.name)))

    @property
    def is_a_list_body(self) -> bool:
        """Whether it is a list that is the whole point of its call, though the schema may allow a null."""
        return self.dotted == "body" and self.kind == "array"

    @property
    def is_shaping(self) -> bool:
        is_an_object = self.kind == "object"
        return not (self.is_required or self.path[1:] or is_an_object) and bool(
            SHAPING.fullmatch(gist(self.name))
        )


def first_page_value(slot: Slot) -> int | None:
    """What a listing's required size, offset or page number is sent as, or None if it is none of those."""
    value = _FIRST_PAGE.get(gist(slot.name))
    return value if value is not None and slot.form and slot.form.admits(value) else None


class Slots:
    """The slots of `schema`. Where it has a union of objects, `variant` picks the form.

    The paths in `needs` count as required, whatever the schema says.
    """

    def __init__(self, schema: Schema, variant: int = 0, needs: tuple[str, ...] = ()) -> None:
        self._variant, self._needs = variant, needs
        #: What every call has before any slot is filled: required objects, and nulls that must be sent.
        self.frame: dict[Path, Any] = {}
        self.all = {slot.dotted: slot for slot in self._within(Shape(schema), (), True)}
        self.required = [slot for slot in self.all.values() if slot.is_required]

    def call(self, values: dict[Path, Any]) -> dict[str, Any]:
        """The arguments that have these values."""
        arguments: dict[str, Any] = {}
        for path, value in (*values.items(), *self.frame.items()):
            holder = arguments
            for name in path[:-1]:
                holder = holder.setdefault(name, {})
            holder.setdefault(path[-1], {} if value == {} else value)
        return arguments

    def _form(self, shape: Shape) -> tuple[Form | None, bool]:
        """The form of an object with declared members, and whether there were others."""
        forms = [form for form in shape.forms if form.kind == "object" and (form.properties or form.required)]
        return (forms[self._variant % len(forms)], len(forms) > 1) if forms else (None, False)

    def _within(self, shape: Shape, above: Path, is_needed: bool) -> Iterator[Slot]:
        form, is_union = self._form(shape)
        if form is None:
            return
        required = with_dependents(form, form.required)
        for name in dict.fromkeys([*required, *form.properties]):
            member, path, is_required = form.member(name), (*above, name), is_needed and name in required
            is_demanded = ".".join(path) in self._needs
            is_required |= is_demanded
            kinds = [each.kind for each in member.forms]
            if not kinds or not (is_required or is_settable(member)):
                continue
            if is_required and "null" in kinds and not is_demanded:
                # A strict schema requires everything, and null is how an argument is left out.
                self.frame[path] = None
                yield Slot(path, member, False)
                continue
            inner = self._form(member)[0] if len(path) < _DEEPEST and kinds[0] == "object" else None
            is_the_body = not above and name in WRAPPERS
            if inner and (is_required or is_the_body):
                self.frame[path] = {}
                yield from self._within(member, path, True)
            elif inner and not inner.required and len(path) < _DEEPEST - 1:
                yield from self._within(member, path, False)
            else:
                yield Slot(path, member, is_required, is_union)
