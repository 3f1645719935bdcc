"""A round as the records of the store, under the keys and in the places that the team's tools take."""

from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property

from msgspec.structs import replace

from poisson_plugins.worlds.jobs.domain import Entity, Field
from poisson_plugins.worlds.jobs.planting import Row, plant_table
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own.api import OwnApi
from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.casting import WITHIN, Cast, Part, part_of
from poisson_plugins.worlds.own.frontier.facts import PARENT, dating_of
from poisson_plugins.worlds.own.frontier.planting import Item, Planter
from poisson_plugins.worlds.own.frontier.round import Round
from poisson_plugins.worlds.own.frontier.suiting import old_value
from poisson_plugins.worlds.own.kinds import Kind
from poisson_plugins.worlds.own.scenario import OwnScenario
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.bundle import Record
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Plan


class RoundCast(Cast):
    """A cast whose write states no option but the job's setting, and that has the round's children."""

    def __init__(self, round: Round, draws: Draws) -> None:
        self._job = round.job
        super().__init__((round.job.binding,), draws, is_terse=True)
        if kind := round.child:
            self.kinds[kind.key] = kind
            self.domain.entity[kind.key] = self._entity(kind)

    def _part(self, binding: Binding, draws: Draws, is_terse: bool) -> Part:
        if self._job.extended:
            # The list differs from record to record, so the solution adds it to each call.
            return part_of(binding, [])
        if setting := self._job.setting:
            return part_of(binding, [setting])
        return super()._part(binding, draws, is_terse)

    def _field(self, binding: Binding, slot: Slot) -> Field:
        if slot is not self._job.setting:
            return super()._field(binding, slot)
        pool, old = binding.pool(slot), old_value(slot)
        return Field(one_of=tuple(words for words, value in pool.items() if value != old))


class Stage(OwnScenario):
    """The scenario of a round, with a row for each of its records, their parents and their children."""

    def __init__(self, cast: Cast, round: Round, plan: Plan, draws: Draws) -> None:
        self._round = round
        #: By entity, in the order of its rows.
        self._items: dict[Kind, Sequence[Item]] = {round.job.kind: round.items}
        if round.parent:
            self._items[round.parent] = round.parents
        if round.child:
            planter = Planter(round.child, (), (), Stream(draws, "children"))
            self._items[round.child] = [planter.item(age) for item in round.items for age in item.children]
        self._datings = {kind: dating_of(kind) for kind in self._items}
        super().__init__(cast, plan, draws)
        self.rows = dict(zip(round.items, self.tables[round.job.kind.key], strict=True))
        if round.parent:
            for item, row in self.rows.items():
                row.values[WITHIN] = self.tables[round.parent.key][item.values[PARENT]]
        if round.child:
            owners = (row for item, row in self.rows.items() for _ in item.children)
            for child, owner in zip(self.tables[round.child.key], owners, strict=True):
                child.values[WITHIN] = owner

    def _table(self, entity: Entity, plan: Plan) -> list[Row]:
        items = self._items.get(self.cast.kinds[entity.key])
        if items is None:
            return super()._table(entity, plan)
        rows = plant_table(entity, None, len(items), Stream(self._draws, f"table-{entity.key}"))
        return [self.subject.wanted, *rows[1:]] if entity is self.subject.entity else rows

    def show(self, api: OwnApi) -> None:
        """Have the store's records show the round's values, and no other that could be taken for them."""
        job = self._round.job
        for kind, items in self._items.items():
            table, ids = api.store.entities[kind.noun], (kind.key_field, *map(kind.field_for, kind.ancestors))
            records = tuple(
                {field: old[field] for field in ids} | self._shown(kind, item)
                for old, item in zip(table.records, items, strict=True)
            )
            lists = {job.extended.field: job.extended.meaning} if job.extended and kind is job.kind else {}
            api.store.entities[kind.noun] = replace(table, records=records, meanings=table.meanings | lists)

    @property
    def choices(self) -> list[str]:
        """The fields of the job's records that have a listed value."""
        values = self._round.items[0].fields | self._unwritten
        return [field for field, value in values.items() if isinstance(value, bool | str)]

    @cached_property
    def _unwritten(self) -> Record:
        """What each of the job's records has in the field that an update is to set."""
        job = self._round.job
        return {job.kind.field_of(job.setting): old_value(job.setting)} if job.setting else {}

    def _shown(self, kind: Kind, item: Item) -> Record:
        record = ({kind.name_field: item.name} if kind.name_field else {}) | item.fields
        if dating := self._datings[kind]:
            record[dating.field] = dating.written(self._round.today - timedelta(item.age))
        return record | self._unwritten if kind is self._round.job.kind else record
