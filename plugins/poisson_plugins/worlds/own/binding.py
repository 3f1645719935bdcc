"""One tool as requests use it: what each of its arguments is for, and valid values for them.

What is possible is settled once, on fixed draws, by finding a valid call. So a tool that works on one seed
works on all.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own.inference import subject_of_a_create
from poisson_plugins.worlds.own.keys import as_taken
from poisson_plugins.worlds.own.operations import offered
from poisson_plugins.worlds.own.pools import FIXED, is_hollow
from poisson_plugins.worlds.own.profile import Use
from poisson_plugins.worlds.own.proposing import proposals_for
from poisson_plugins.worlds.own.saying import told
from poisson_plugins.worlds.own.slots import Path, Slot, Slots, first_page_value
from poisson_plugins.worlds.own.states import is_at_rest
from poisson_plugins.worlds.values import Dice, Drawer, Undrawable
from poisson_tasks.bundle import Tool
from poisson_tasks.own import OwnTool
from poisson_tasks.schemas import checker, gist

if TYPE_CHECKING:
    from poisson_plugins.worlds.own.catalog import Catalog
    from poisson_plugins.worlds.own.kinds import Kind

_VARIANTS, _ATTEMPTS, _POOL = 4, 6, 8
#: Verbs that say nothing until a request says what is to change.
CHANGING = ("update", "edit", "modify", "patch", "change")


class Binding:
    """One tool of a catalog, under the name of its `job`."""

    def __init__(self, job: str, tool: OwnTool, use: Use, catalog: "Catalog") -> None:
        self.job, self.tool, self.use, self.catalog = job, tool, use, catalog
        self._pools: dict[Path, dict[str, Any]] = {}

    @cached_property
    def kind(self) -> "Kind":
        """The entity that it works on. A tool with no record has one of its own, which holds its calls."""
        return self.catalog.kind(self.use.entity or f"{self.job.replace('_', '-')} call")

    @cached_property
    def slots(self) -> Slots:
        """Of a schema with alternatives, the first that has the arguments which the profile names."""
        named = {self.use.key, *self.use.refers} - {""}
        variants = (Slots(self.tool.schema, n, self.use.needs) for n in (*range(_VARIANTS), 0))
        return next(s for n, s in enumerate(variants) if named <= s.all.keys() or n == _VARIANTS)

    @cached_property
    def offered(self) -> Tool:
        """The tool as a task offers it."""
        return offered(self)

    @property
    def key(self) -> Slot | None:
        return self.slots.all.get(self.use.key)

    @cached_property
    def refers(self) -> dict[Slot, str]:
        """The entity that each argument names, of those that a call gives, the key apart."""
        named = {
            self.slots.all[path]: entity for path, entity in self.use.refers.items() if path in self.slots.all
        }
        near = self.kind.ancestors[:1] if self.use.does == "create" else []
        return {
            slot: entity
            for slot, entity in named.items()
            if slot.dotted not in self.catalog.profile.fixed
            and (slot.is_required or entity in near or slot.dotted in self.catalog.flowing.get(self.job, ()))
        }

    @cached_property
    def subject(self) -> Slot | None:
        """The argument that names the record which the request must lead to."""
        if self.use.does != "create":
            return self.key
        entity = subject_of_a_create(list(self.refers.values()), self.kind.ancestors)
        return next((slot for slot, named in self.refers.items() if named == entity), None)

    @cached_property
    def subject_kind(self) -> "Kind | None":
        return self.catalog.kind(self.refers.get(self.subject, self.use.entity)) if self.subject else None

    @cached_property
    def places(self) -> dict[Slot, str]:
        """The arguments that only say where the records are."""
        above = {
            *self.kind.ancestors,
            *(a for e in self.refers.values() for a in self.catalog.kind(e).ancestors),
        }
        firsts = {entity: slot for slot, entity in reversed(self.refers.items()) if entity in above}
        return {
            slot: entity
            for slot, entity in self.refers.items()
            if firsts.get(entity) is slot or (entity in above and slot.is_the_id_of(entity))
        }

    @cached_property
    def given(self) -> dict[Slot, Any]:
        """The arguments that go without saying: constants, the first page, and what the application fixes."""
        fixed, required = self.catalog.profile.fixed, self.slots.required
        # In a union a constant tells the form, unless it only names an argument that is stated beside it.
        paths, constants = (
            {s.path for s in required},
            {s: s.choices[0] for s in required if len(s.choices) == 1},
        )
        given = {s: c for s, c in constants.items() if not s.is_in_a_union or (*s.path[:-1], str(c)) in paths}
        if self.use.does == "list":
            given |= {s: first for s in required if (first := first_page_value(s)) is not None}
        return given | {slot: fixed[slot.dotted] for slot in required if slot.dotted in fixed}

    @cached_property
    def key_copies(self) -> list[Slot]:
        """The required arguments in which a body repeats the key."""
        if self.key is None:
            return []
        names = (f"body {gist(self.key.name)}", gist(self.kind.key_field), gist(self.key.name))
        copies = (
            s for s in self.slots.required if s is not self.key and s not in self.refers and s.is_scalar
        )
        return [
            s
            for s in copies
            if gist(s.name) == names[0]
            or (s.name == "id" and s.is_the_id_of(self.kind.noun))
            or (self.use.does == "update" and gist(s.name) in names)
        ]

    @cached_property
    def unexplained(self) -> list[Slot]:
        """The required arguments whose values a request must state, be they records or not."""
        explained = {self.subject, *self.places, *self.given, *self.key_copies}
        slots = dict.fromkeys([*self.slots.required, *self.refers])
        return [slot for slot in slots if slot not in explained]

    @cached_property
    def options(self) -> list[Slot]:
        """The optional arguments that a request may state, the likeliest first."""
        slots = (self.slots.all.get(path) for path in self.use.options if self.use.examples.get(path) != ())
        return [
            s
            for s in slots
            if s and not s.is_required and s not in self.refers and s is not self.key and self.pool(s)
        ]

    @cached_property
    def lacking(self) -> list[str]:
        """The arguments without an example of which it cannot be asked for."""
        empty = [
            path for path, examples in self.use.examples.items() if not examples and path in self.slots.all
        ]
        needed = [
            path for path in empty if self.slots.all[path] in self.unexplained and path not in self.use.refers
        ]
        bodies = (slot for slot in self.slots.all.values() if slot.is_a_list_body)
        needed += [slot.dotted for slot in bodies if self.is_callable and not self.pool(slot)]
        is_idle = self.use.does == "update" and not self.unexplained and self.is_callable and not self.options
        return needed or (empty[:1] if is_idle else [])

    @cached_property
    def is_a_lookup(self) -> bool:
        """Whether it is a listing that can be asked for the id of a record, which other tools take."""
        return self.use.does == "list" and self.use.entity in self.catalog.naming and self.kind.can_list(self)

    @cached_property
    def free_text(self) -> Slot | None:
        """A required argument that can take ever new values."""
        for slot in (slot for slot in self.unexplained if slot not in self.refers and not slot.choices):
            with suppress(Undrawable):
                if self.accepts({slot.path: Drawer(Dice(FIXED, "free")).secret(slot.shape, slot.name)}):
                    return slot
        return None

    @property
    def is_callable(self) -> bool:
        return self._least is not None

    @cached_property
    def obstacle(self) -> str | None:
        """Why no request is for it, or None if some are."""
        if self.use.skip or self.use.hide:
            return "world.toml leaves it out"
        if gone := [
            path
            for path in (self.use.key, *map(str, self._required_refers))
            if path and path not in self.slots.all
        ]:
            return f"it no longer takes {gone[0]}; correct its table in world.toml"
        if self.use.writes and any(map(Slot.only_previews, self.slots.all.values())):
            return "it only previews unless told otherwise; write a case for it"
        if self.lacking:
            return f"it needs an example of {self.lacking[0]} in world.toml"
        verb, _, rest = self.use.ask.removesuffix(" {it}").partition(" ")
        has_options = len(self.slots.all) > len(self.slots.required)
        is_a_change = verb in CHANGING and (not rest or (has_options and rest.endswith((" of", " for"))))
        if is_a_change and not (self.unexplained or self.options) and self.is_callable:
            return "it takes nothing that a request could change; say in its `ask` in world.toml what it does"
        return None if self.is_callable else "no valid call can be drawn; give it examples in world.toml"

    @property
    def _required_refers(self) -> list[str]:
        return [path for path, entity in self.use.refers.items() if entity in self.kind.ancestors[:1]]

    @cached_property
    def _is_valid(self) -> Callable[[Any], bool]:
        return checker(self.tool.schema)

    def accepts(self, values: dict[Path, Any]) -> bool:
        """Whether a call that has these values, and valid ones for all else that is required, is valid."""
        return self._is_valid(self.slots.call((self._least or {}) | values))

    @cached_property
    def _least(self) -> dict[Path, Any] | None:
        """A value for each argument that every call has, which are valid together."""
        named = self.refers | dict.fromkeys([*self.key_copies, *filter(None, [self.key])], self.use.entity)
        stream = Stream(FIXED, "least")
        least = {
            slot.path: as_taken(self.catalog.kind(e).keys.draw(stream), slot) for slot, e in named.items()
        }
        least |= {slot.path: value for slot, value in self.given.items()}
        open_slots = {
            slot.path: proposals_for(self, slot, _ATTEMPTS) for slot in self.unexplained if slot not in named
        }
        for _ in range(_ATTEMPTS):
            least |= {path: next(values, least.get(path)) for path, values in open_slots.items()}
            if self._is_valid(self.slots.call(least)):
                return least
        return None

    def _says_little(self, slot: Slot, value: Any) -> bool:
        """Whether a value has an empty part, or is the state that the record is most likely in."""
        return is_hollow(value) or bool(self.key and is_at_rest(slot, value))

    def pool(self, slot: Slot) -> dict[str, Any]:
        """Valid values of an argument, by how a request says them. None is what leaving it out would mean."""
        if slot.path not in self._pools:
            trait = self.kind.traits.get(self.kind.field_of(slot)) if self.use.does == "update" else None
            unsaid: list[Any] = [slot.shape.note("default") or False, None, "", [], {}]
            unsaid += [*(trait.values if trait else ()), self.kind.usual.get(self.kind.field_of(slot))]
            values = {told(value, slot.shape): value for value in proposals_for(self, slot, _POOL)}
            valid = {words: value for words, value in values.items() if self.accepts({slot.path: value})}
            telling = {words: value for words, value in valid.items() if value not in unsaid}
            if state := self.key and self.kind.states.get(self.kind.field_of(slot)):
                telling = {words: value for words, value in telling.items() if not state.rests_at(value)}
            telling = {words: v for words, v in telling.items() if not self._says_little(slot, v)} or telling
            least = (self._least or {}).get(slot.path)
            self._pools[slot.path] = telling or (
                (valid or {told(least, slot.shape): least}) if slot.is_required else {}
            )
        return self._pools[slot.path]
