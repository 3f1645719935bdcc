"""The job of the dial ripple: adding one item to a list that each record has, and keeping the others."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.pools import proposals
from poisson_plugins.worlds.own.profile import ListWrite
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.bundle import Meaning, Operation
from poisson_tasks.schemas import Shape, gist, is_identifier

#: A record has up to so many items at first.
MOST_ITEMS = 3
_ITEMS_DRAWN = 16


@dataclass(frozen=True, eq=False)
class ListArgument:
    """An argument that writes one of a record's lists, in the way that world.toml states."""

    binding: Binding
    slot: Slot
    how: ListWrite

    @property
    def field(self) -> str:
        return self.binding.kind.field_of(self.slot)

    @cached_property
    def items(self) -> list[str]:
        """The texts that it can hold: those of its examples or, if they are too few, drawn ones too."""
        binding, slot = self.binding, self.slot
        items = [item for value in binding.pool(slot).values() if isinstance(value, list) for item in value]
        if len({*map(str, items)}) <= MOST_ITEMS and slot.form:
            items += proposals(slot.form.item, slot.name, _ITEMS_DRAWN, salt=binding.job)
        texts = {item.casefold(): item for item in items if isinstance(item, str) and item}
        return [text for text in texts.values() if binding.accepts({slot.path: [text]})]

    @property
    def suits_a_round(self) -> bool:
        """Whether it can be sent alone, and with one item more than a record has, and a listing shows it."""
        binding, slot = self.binding, self.slot
        if set(binding.unexplained) - {slot} or is_identifier(slot.name) or len(self.items) <= MOST_ITEMS:
            return False
        declared = binding.kind.declared
        shown = declared and declared.get(gist(slot.name))
        is_shown = declared is None or bool(
            shown and shown.dotted == self.field and _holds_texts(shown.shape)
        )
        return is_shown and binding.accepts({slot.path: self.items[: MOST_ITEMS + 1]})

    @cached_property
    def meaning(self) -> Meaning:
        """An item that is there twice is a fault only if some tool is said to bring that about."""
        hows = {each.how for other in self.binding.kind.bindings if (each := self.like_it(other))}
        return "bag" if "appends" in hows else "set"

    def like_it(self, other: Binding) -> "ListArgument | None":
        """The argument by which a tool is said to write the same list."""
        lists = list_arguments(other) if other.kind is self.binding.kind else ()
        return next((each for each in lists if each.field == self.field), None)

    @cached_property
    def in_doubt(self) -> set[Binding]:
        """The tools that seem to show or write these items, though it is not known how."""
        return {
            each
            for each in self.binding.catalog.offered
            if self._is_about_it(each) and not self.like_it(each)
        }

    def _is_about_it(self, other: Binding) -> bool:
        noun, is_on_the_kind = gist(self.slot.name).removesuffix(" name"), other.kind is self.binding.kind
        slots = other.slots.all.values() if is_on_the_kind and other.use.writes else ()
        takes_them = any(gist(slot.name).removesuffix(" name") == noun for slot in slots)
        return takes_them or f" {noun} " in f" {gist(other.job)} "

    def fitted(self, operation: Operation) -> Operation:
        """Its tool's operation, as an update of the record's own list."""
        inputs = {field: path for field, path in operation.inputs.items() if path != self.slot.path}
        return replace(
            operation,
            verb="update",
            inputs=inputs | {self.field: self.slot.path},
            event="",
            appends=() if self.how == "replaces" else (self.field,),
            idempotent=self.how != "appends",
        )


def list_arguments(binding: Binding) -> list[ListArgument]:
    """Those of world.toml's `lists` that a write on one record still takes."""
    use, slots = binding.use, binding.slots.all
    stated = use.lists.items() if binding.key and use.does in ("update", "act") else ()
    return [
        ListArgument(binding, slots[path], how)
        for path, how in stated
        if path in slots and _holds_texts(slots[path].shape)
    ]


def _holds_texts(shape: Shape) -> bool:
    items = (item for form in shape.forms if form.kind == "array" for item in form.item.forms)
    return any(item.kind == "string" for item in items)
