"""A round as the records of the store, under the keys and in the places that the team's tools take."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from poisson_plugins.worlds.jobs.domain import Entity, Field
from poisson_plugins.worlds.jobs.planting import Row, plant_table
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import full_name
from poisson_plugins.worlds.own.api import OwnApi
from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.casting import WITHIN, Cast, Part, part_of
from poisson_plugins.worlds.own.frontier.facts import FIRST, PARENT, SECOND, dating_of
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
        before = {job.kind.field_of(job.setting): old_value(job.setting)} if job.setting else {}
        for kind, items in self._items.items():
            table, ids = api.store.entities[kind.noun], (kind.key_field, *map(kind.field_for, kind.ancestors))
            shown = self._shown(kind, items)
            records = tuple(
                {field: old[field] for field in ids} | values | (before if kind is job.kind else {})
                for old, values in zip(table.records, shown, strict=True)
            )
            api.store.entities[kind.noun] = replace(table, records=records)

    @property
    def choices(self) -> list[str]:
        """The fields of the job's records that have a listed value."""
        job = self._round.job
        fields = [
            name for name, value in self._round.items[0].values.items() if isinstance(value, bool | str)
        ]
        setting = [job.kind.field_of(job.setting)] if job.setting else []
        return [field for field in (*fields, *setting) if not field.startswith("@")]

    def _shown(self, kind: Kind, items: Sequence[Item]) -> list[Record]:
        dating, today, records = dating_of(kind), self._round.today, []
        for item in items:
            values = item.values
            record = {kind.name_field: full_name((values[FIRST], values[SECOND]))} if kind.name_field else {}
            record |= {field: value for field, value in values.items() if not field.startswith("@")}
            dated = {dating.field: dating.written(today - timedelta(item.age))} if dating else {}
            records.append(record | dated)
        return records
