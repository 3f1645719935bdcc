"""A team's tools as the API of one task."""

import re
from typing import Any

from poisson_plugins.worlds.jobs.api import Api, Layout, ToolKey
from poisson_plugins.worlds.jobs.domain import NAME, Entity
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import full_name
from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.casting import WITHIN, Cast, Part, subject_field
from poisson_plugins.worlds.own.keys import as_taken
from poisson_plugins.worlds.own.kinds import SEARCHING, Kind
from poisson_plugins.worlds.own.operations import field_of
from poisson_plugins.worlds.own.pools import meaning_of
from poisson_plugins.worlds.own.scenario import OwnScenario
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.own.spellings import is_an_annotation
from poisson_plugins.worlds.values import Dice
from poisson_plugins.worlds.values.dates import draw_today
from poisson_tasks import bundle
from poisson_tasks.draws import Draws
from poisson_tasks.schemas import gist

#: Free text that a new record or an act may be given unasked, such as a title for a chart.
_REMARKS = re.compile(r"\b(title|description|comment|note|reason|rationale|summary|caption|label|message)$")
#: Acts that leave their record in the state that it was in.
_STATE_KEEPING = ("add", "remove", "upload", "comment", "assign", "attach", "request", "copy", "duplicate")
_PERCENT_NOT_AT_REST = 40
_UNKNOWN = object()


class OwnLayout(Layout):
    """How the team's tools show the records of one entity."""

    def __init__(self, entity: Entity, kind: Kind, api: "OwnApi", parts: list[Part]) -> None:
        self.entity, self.kind, self.key, self._api = entity, kind, kind.key_field, api
        self._parts = [part for part in parts if part.binding.kind is kind]
        self._arguments = {
            name: (part.binding, slot) for part in self._parts for name, slot in part.slots.items()
        }
        self.names = {f"@{field}": field for field in kind.traits} | {NAME: kind.name_field}
        self.names |= {name: field_of(*argument) for name, argument in self._arguments.items()}
        if kind.ancestors:
            self.names[WITHIN] = kind.field_for(kind.ancestors[0])

    def value(self, name: str, drawn: Any) -> Any:
        if isinstance(drawn, Row):
            return drawn.key
        if name in self._arguments:
            binding, slot = self._arguments[name]
            return binding.pool(slot)[drawn]
        return full_name(drawn) if name == NAME else self.kind.traits[name[1:]].write(drawn, self._api.today)

    def table(self, rows: list[Row], stream: Stream) -> bundle.Entity:
        """The entity as the store holds it."""
        kind, keys = self.kind, self.kind.keys
        shown = [NAME] * bool(kind.name_field) + [f"@{field}" for field in kind.traits]
        above = {kind.field_for(ancestor): ancestor for ancestor in kind.ancestors}
        records = []
        for row in rows if kind.bindings or kind.noun in self._api.named else ():
            record = {self.key: row.key} | {self.names[n]: self.value(n, row.values[n]) for n in shown}
            for field, noun in above.items():
                record[field] = self._api.ancestor(kind, row.values.get(WITHIN), noun).key
            records.append(record)
        self._give_states(records, rows, stream)
        references = {field: bundle.Reference(noun, "cascade") for field, noun in above.items()}
        meanings: dict[str, bundle.Meaning] = {
            field: "date" if trait.field.date else "text"
            for field, trait in kind.traits.items()
            if trait.values or trait.field.date
        } | dict.fromkeys(kind.states, "text")
        meanings |= dict.fromkeys(self._unasked_annotations(), "any")
        for binding, slots in self._parts:
            others = {slot: noun for slot, noun in binding.refers.items() if noun not in kind.ancestors}
            references |= {
                field_of(binding, slot): bundle.Reference(noun, "clear") for slot, noun in others.items()
            }
            meanings |= self._meanings(binding, [*slots.values(), *self._api.spares])
        return bundle.Entity(
            self.key,
            tuple(records),
            keys.new_form,
            keys.is_numeric,
            meanings,
            references,
            nests=True,
            usual=kind.usual,
            is_discreet=True,
        )

    def _give_states(self, records: list[bundle.Record], rows: list[Row], stream: Stream) -> None:
        """Some records unlike the wanted one are not at rest, unless the job changes that very field."""
        is_described = any(row.is_candidate for row in rows)
        for field, state in self.kind.states.items():
            written = [value for part in self._parts for value in _written_to(field, part)]
            if any(value is _UNKNOWN or state.rests_at(value) for value in written):
                continue
            for record, row in zip(records, rows, strict=False):
                may_differ = is_described and not (written or row.is_candidate)
                differs = may_differ and stream.chance(_PERCENT_NOT_AT_REST)
                record[field] = stream.pick(state.others) if differs else state.resting

    def _unasked_annotations(self) -> list[str]:
        """The fields in which writes keep a rationale or the like, but for the record's and the job's."""
        kind = self.kind
        if (key := ("annotations", kind.noun)) not in (kept := self._api.catalog.kept):
            kept[key] = [
                field_of(binding, slot)
                for binding in kind.bindings
                for slot in (binding.slots.all.values() if binding.use.writes else ())
                if is_an_annotation(slot.name, slot.shape)
                and not (slot.is_required or gist(slot.name) in (kind.declared or ()))
            ]
        spares = (field_of(part.binding, slot) for part in self._parts for slot in self._api.spares)
        asked = {*self.names.values(), *spares}
        return [field for field in kept[key] if field not in asked]

    def _meanings(self, binding: Binding, stated: list[Slot]) -> dict[str, bundle.Meaning]:
        meanings: dict[str, bundle.Meaning] = {}
        for slot in binding.slots.all.values() if binding.use.writes else ():
            if slot in stated and slot not in binding.refers:
                meanings[field_of(binding, slot)] = meaning_of(slot, list(binding.pool(slot).values()))
            elif (
                binding.use.does != "update"
                and slot.kind == "string"
                and not (slot.choices or slot.is_required)
            ):
                meanings |= {field_of(binding, slot): "any"} if _REMARKS.search(gist(slot.name)) else {}
        return {field: meaning for field, meaning in meanings.items() if meaning != "exact"}


def _written_to(field: str, part: Part) -> list[Any]:
    """The values that a part of the job may leave a state at."""
    binding, operation = part.binding, part.binding.offered.operation
    if operation and operation.verb == "act":
        keeps_it = binding.use.ask.startswith(_STATE_KEEPING)
        return [operation.sets[field]] if field in operation.sets else [] if keeps_it else [_UNKNOWN]
    slots = [slot for slot in (*binding.unexplained, *binding.options) if field_of(binding, slot) == field]
    given = [value for slot, value in binding.given.items() if field_of(binding, slot) == field]
    return given + [value for slot in slots for value in binding.pool(slot).values()] if binding.key else []


class OwnApi(Api):
    """The tools of a catalog, on the records of one scenario. A dial may yet ask for the `spares`."""

    def __init__(self, cast: Cast, scenario: OwnScenario, draws: Draws, spares: list[Slot]) -> None:
        self._cast, self._scenario, self.spares = cast, scenario, spares
        self.catalog, self.idiom, self.currency = cast.catalog, cast.catalog.toolset.idiom, "$"
        self.today = draw_today(Dice(draws, "day"))
        #: The entities that some argument names.
        self.named = cast.catalog.naming.keys()
        self.layouts = layouts = {
            key: OwnLayout(scenario.entities[key], kind, self, cast.parts) for key, kind in cast.kinds.items()
        }
        for key, kind in cast.kinds.items():
            stream, taken = Stream(draws, f"keys-{key}"), set(cast.keys_to_be_given(kind))
            # The wanted row draws first, so that its key does not depend on the length of the listing.
            for row in sorted(scenario.tables[key], key=lambda row: abs(row.side)):
                row.key = kind.keys.draw(stream, taken)
                taken.add(row.key)
        tables = {
            layout.kind.noun: layout.table(scenario.tables[key], Stream(draws, f"states-{key}"))
            for key, layout in layouts.items()
        }
        self.store = bundle.Store(tables, (), draws.code("new-keys", 12))

    def binding(self, key: ToolKey) -> Binding | None:
        """The tool that does this, if any."""
        kind, verb, cast = self._cast.kinds[key[0]], key[1], self._cast
        for binding, _ in cast.parts:
            if binding.kind is kind and (verb == binding.job or (verb == "create" and not binding.key)):
                return binding
        if verb == "list":
            return cast.listing if cast.listing and cast.listing.kind is kind else kind.finder
        plain = (each for each in kind.bindings if verb in (each.use.does, each.job) and not each.obstacle)
        return next(plain, None)

    def has(self, key: ToolKey) -> bool:
        return self.binding(key) is not None

    def tool(self, key: ToolKey) -> bundle.Tool:
        binding = self.binding(key)
        assert binding, key
        return binding.offered

    def ancestor(self, kind: Kind, parent: Row | None, noun: str) -> Row:
        """The record of the entity `noun` that one of `kind` under `parent` lies within."""
        for each in kind.ancestors:
            row = parent or self._scenario.home(each.replace(" ", "_"))
            if each == noun:
                return row
            parent = row.values.get(WITHIN)
        return self._scenario.home(noun.replace(" ", "_"))

    def arguments(self, key: ToolKey, row: Row, values: dict[str, Any]) -> dict[str, Any]:
        binding, layout = self.binding(key), self.layouts[key[0]]
        assert binding
        slots = next((part.slots for part in self._cast.parts if part.binding is binding), {})
        given = {slots[name]: layout.value(name, value) for name, value in values.items() if name in slots}
        if binding.key:
            return self._call(binding, row.values.get(WITHIN), row, given)
        if binding.use.writes and row.key is None:
            row.values[WITHIN] = values.get(WITHIN)
        subject = values.get(subject_field(binding)) if binding.use.writes else None
        return self._call(binding, values.get(WITHIN), subject, given)

    def search(self, entity: Entity, row: Row, values: dict[str, Any]) -> dict[str, Any]:
        binding, kind = self.binding((entity.key, "list")), self._cast.kinds[entity.key]
        assert binding
        if binding.use.does == "get":
            parent = self.ancestor(kind, row.values.get(WITHIN), kind.ancestors[0])
            return self._call(binding, parent.values.get(WITHIN), parent, {})
        layout = self.layouts[entity.key]
        shown = layout.values({name: value for name, value in values.items() if name in layout.names})
        fields = {
            s: kind.name_field if SEARCHING.fullmatch(gist(s.name)) else kind.field_of(s)
            for s in binding.unexplained
        }
        given = {
            slot: shown.get(field) or next(iter(binding.pool(slot).values()))
            for slot, field in fields.items()
        }
        return self._call(binding, row.values.get(WITHIN), None, given)

    def _call(
        self, binding: Binding, parent: Row | None, subject: Row | None, given: dict[Slot, Any]
    ) -> dict[str, Any]:
        """A call on `subject`, under `parent`."""
        values = {
            slot: self.ancestor(binding.kind, parent, noun).key for slot, noun in binding.places.items()
        }
        if subject and binding.subject:
            values |= dict.fromkeys([binding.subject, *binding.key_copies], subject.key)
        named = values.keys() | binding.refers.keys()
        values = {
            slot: as_taken(value, slot) if slot in named else value
            for slot, value in (values | given).items()
        }
        return binding.slots.call({slot.path: value for slot, value in (values | binding.given).items()})
