"""An entity as the store holds it: its ids, the fields that describe it, and the tool that finds it."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from poisson_plugins.worlds.own.keys import Keys
from poisson_plugins.worlds.own.names import Naming, naming_of
from poisson_plugins.worlds.own.profile import Thing
from poisson_plugins.worlds.own.shapes import fields_of, record_form
from poisson_plugins.worlds.own.slots import WRAPPERS, Slot
from poisson_plugins.worlds.own.states import STATUS_NAMES, State, state_of
from poisson_plugins.worlds.own.traits import (
    DEALINGS,
    NAMES,
    Trait,
    date_trait,
    dealing_traits,
    listed_trait,
    traits_among,
)
from poisson_tasks.schemas import gist, is_identifier

if TYPE_CHECKING:
    from poisson_plugins.worlds.own.binding import Binding
    from poisson_plugins.worlds.own.catalog import Catalog

#: The arguments of a listing that take words to look for.
SEARCHING = re.compile(
    r"q|s|query|search( term| query| text)?|keyword|term|text|name contain|(\w+ )*name pattern"
)
_MOST_TRAITS = 2


class Kind:
    """One entity of a catalog. Each part is worked out when it is first needed."""

    def __init__(self, noun: str, catalog: "Catalog") -> None:
        self.noun, self.key, self._catalog = noun, noun.replace(" ", "_"), catalog
        self.ancestors = catalog.profile.ancestors(noun)
        self.bindings = catalog.on.get(noun, [])

    @cached_property
    def declared(self) -> dict[str, Slot] | None:
        """The fields of its records by their gists, if an answer declares them."""
        readers = sorted(self._listings, key=_burden) + [
            b for b in self.bindings if b.use.does in ("get", "create")
        ]
        outputs = [(b.tool.output, b.use.does == "list") for b in readers if b.tool.output]
        forms = (record_form(output, self.noun, is_a_list) for output, is_a_list in outputs)
        return next((fields_of(form) for form in forms if form), None)

    @cached_property
    def _key_slots(self) -> list[Slot]:
        named = (
            (binding.slots.all.get(path), is_key)
            for binding, path, is_key in self._catalog.naming.get(self.noun, ())
        )
        return [slot for slot, _ in sorted(named, key=lambda pair: not pair[1]) if slot]

    @cached_property
    def key_field(self) -> str:
        argument = self._key_slots[0].name if self._key_slots else "id"
        if self.declared is None:
            return argument if is_identifier(argument) else "name" if self.bindings else argument
        last = self.noun.rpartition(" ")[2]
        names = (gist(argument), gist(argument).rpartition(" ")[2], "id", "sid", "uuid", "gid", f"{last} id")
        return next((self.declared[name].dotted for name in names if name in self.declared), argument)

    @cached_property
    def keys(self) -> Keys:
        own = [
            slot
            for slot in (self.declared or {}).values()
            if slot.dotted == self.key_field and slot.is_scalar
        ]
        example = self._catalog.profile.entity.get(self.noun, Thing()).id
        return Keys(
            self.noun, self._key_slots or own, example, not any(b.use.does == "list" for b in self.bindings)
        )

    def field_for(self, ancestor: str) -> str:
        """The field that holds the id of the record that this one lies within."""
        last = ancestor.rpartition(" ")[2]
        names = (
            f"{noun} {ending}".strip() for noun in (ancestor, last) for ending in ("id", "sid", "uuid", "")
        )
        found = (
            slot.dotted for name in names if (slot := (self.declared or {}).get(name)) and slot.is_scalar
        )
        is_an_id = is_identifier(self._catalog.kind(ancestor).key_field)
        field = next(found, ancestor.replace(" ", "_") + "_id" * is_an_id)
        return field if field != self.key_field else f"parent_{field}"

    @cached_property
    def _linked_by(self) -> str:
        """The last parameter of a create's path, as in `PUT /teams/{id}/members/{user_id}`: the new key."""
        routes = (binding.tool.route for binding in self.bindings if binding.use.does == "create")
        return next((route.rpartition("{")[2][:-1] for route in routes if route.endswith("}")), "")

    def wrapper_of(self, path: tuple[str, ...]) -> str:
        """The outermost object of an argument's path, if it only wraps the record's values."""
        return path[0] if path[1:] and (path[0] in WRAPPERS or self.noun.endswith(gist(path[0]))) else ""

    def field_of(self, slot: Slot) -> str:
        """The field that an argument of a create, an update or a listing is about."""
        path = slot.path[1:] if self.wrapper_of(slot.path) else slot.path
        declared = (self.declared or {}).get(gist(path[-1]))
        is_the_same = declared and (len(path) == 1 or declared.path[:-1] == path[:-1])
        keys = (gist(self.key_field), f"{self.noun} {gist(self.key_field)}")
        if len(path) == 1 and (gist(path[0]) in keys or path[0] == self._linked_by):
            # A list of ids is no record's key.
            return self.key_field if slot.is_scalar else f"{path[0]}_list"
        return declared.dotted if declared and is_the_same else ".".join(path)

    @cached_property
    def _listings(self) -> list["Binding"]:
        return [binding for binding in self.bindings if binding.use.does == "list" and not binding.use.hide]

    @cached_property
    def _written(self) -> dict[str, Slot]:
        """The scalar arguments of its creates and updates, by their gists."""
        writers = [binding for binding in self.bindings if binding.use.does in ("create", "update")]
        return {
            gist(s.name): s for b in writers for s in b.slots.all.values() if s.is_scalar and len(s.path) < 3
        }

    @cached_property
    def _finder_traits(self) -> dict[str, Trait]:
        """Where every listing must be given values, such as an email, those of the simplest."""
        wanted = [
            [s for s in binding.unexplained if not SEARCHING.fullmatch(gist(s.name))]
            for binding in self._listings
        ]
        for slots in sorted(wanted, key=len):
            found = {
                self.field_of(slot): trait
                for slot in slots
                if slot.is_scalar and (trait := listed_trait(slot))
            }
            if len(found) == len(slots) <= _MOST_TRAITS and not any(
                is_identifier(slot.name) for slot in slots
            ):
                return found
        return {}

    @cached_property
    def name_field(self) -> str:
        """The field that holds a record's name, or "" if it has none."""
        if self._finder_traits:
            return ""
        known = self._written if self.declared is None else self.declared
        names = (NAMES[0], f"{self.noun.rpartition(' ')[2]} name", f"{self.noun} display name", *NAMES[1:])
        for slot in (known[name] for name in names if name in known):
            field = self.field_of(slot) if self.declared is None else slot.dotted
            has_a_format = slot.shape.note("format") not in (None, "string")
            is_free_text = slot.kind == "string" and not slot.choices and not has_a_format
            if is_free_text and field != self.key_field:
                return field
        can_be_named = self.declared is None and self._has_readers and self.key_field != "name"
        return "name" if can_be_named and not DEALINGS.search(self.noun) else ""

    @cached_property
    def naming(self) -> Naming:
        """What its records' names are made from."""
        slots = [slot for slot in self._written.values() if self.field_of(slot) == self.name_field]
        return naming_of(self.noun, self.name_field, slots)

    @property
    def _has_readers(self) -> bool:
        return any(not binding.use.writes for binding in self.bindings) or bool(self._shown_by)

    @cached_property
    def traits(self) -> dict[str, Trait]:
        """What describes a record, by field. Its dates lie before those of the records within it."""
        return {field: trait.aged(self._height) for field, trait in self._traits.items()}

    @cached_property
    def _height(self) -> int:
        """How many levels of entities lie within it."""
        lines = map(self._catalog.profile.ancestors, self._catalog.profile.entity)
        return max((line.index(self.noun) + 1 for line in lines if self.noun in line), default=0)

    @property
    def _traits(self) -> dict[str, Trait]:
        """An update must change its record, so none is a choice that an update can make."""
        if self._finder_traits:
            return self._finder_traits
        if self.declared is None:
            if self.name_field or (self._has_readers and not DEALINGS.search(self.noun)):
                return {"created_at": date_trait("created", False)}
            return dealing_traits() if DEALINGS.search(self.noun) else {}
        taken = {self.key_field, self.name_field, *map(self.field_for, self.ancestors)}
        free = [
            s
            for name, s in self.declared.items()
            if s.dotted not in taken and not (s.choices and name in self._written)
        ]
        return traits_among(free[::-1], bool(self.name_field))

    @cached_property
    def usual(self) -> dict[str, Any]:
        """The constants that every record shows, such as its kind."""
        slots = [slot for name, slot in (self.declared or {}).items() if name not in STATUS_NAMES]
        return {
            slot.dotted: slot.choices[0] for slot in slots if len(slot.choices) == 1 and slot.kind == "string"
        }

    @cached_property
    def states(self) -> dict[str, State]:
        """The fields with a few values that its listings can be narrowed by."""
        taken = {self.key_field, self.name_field, *self.traits, *self.usual}
        declared = self.declared or {}
        states = {
            self.field_of(slot): state_of(slot, listing.use.examples.get(path, ()), self._written, declared)
            for listing in self._listings
            for path, slot in listing.slots.all.items()
            if not slot.path[1:]
        }
        return {field: state for field, state in states.items() if state and field not in taken}

    @cached_property
    def status(self) -> Slot | None:
        """The field that says what state a record is in, as declared or as a write takes it."""
        known = [*(self.declared or {}).items(), *self._written.items()]
        slots = [slot for name, slot in known if name in STATUS_NAMES and slot.kind == "string"]
        return next((slot for slot in slots if slot.choices), next(iter(slots), None))

    def can_list(self, binding: "Binding") -> bool:
        """Whether a request that describes a record gives all that this listing must be sent."""
        if not (self.name_field or self.traits) or not binding.is_callable:
            return False
        return all(
            self.name_field
            if SEARCHING.fullmatch(gist(slot.name))
            else self.field_of(slot) in self._finder_traits
            for slot in binding.unexplained
        )

    @cached_property
    def _shown_by(self) -> list["Binding"]:
        parents = self._catalog.on.get("".join(self.ancestors[:1]), []) if self.ancestors else []
        return [binding for binding in parents if self.noun in binding.use.shows and not binding.use.hide]

    @cached_property
    def finder(self) -> "Binding | None":
        """The tool that finds a record: the plainest listing, or else a get that shows it."""
        listing = next(filter(self.can_list, sorted(self._listings, key=_burden)), None)
        getters = (b for b in self._shown_by if b.is_callable and not b.unexplained)
        return listing or (next(getters, None) if self.name_field or self.traits else None)


def _burden(binding: "Binding") -> tuple[int, int, str]:
    return len(binding.unexplained), len(binding.job), binding.job
