"""The everyday dials on a team's tools: what the shared materials need to know of them."""

from msgspec.structs import replace

from poisson_plugins.worlds.jobs.api import ToolKey
from poisson_plugins.worlds.jobs.chores import Chore
from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.everyday.needs import only_asks, phrases_of
from poisson_plugins.worlds.jobs.everyday.telling import Telling
from poisson_plugins.worlds.jobs.everyday.working import Working
from poisson_plugins.worlds.jobs.everyday.world import EverydayWorld
from poisson_plugins.worlds.jobs.planting import Row, Stop, plant_table
from poisson_plugins.worlds.jobs.scenario import Write
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_value
from poisson_plugins.worlds.own.api import OwnApi
from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.casting import WITHIN, Cast, Part, part_of
from poisson_plugins.worlds.own.choosing import Chain
from poisson_plugins.worlds.own.scenario import OwnScenario
from poisson_plugins.worlds.own.suiting import children_of, reader_of, suited, to_revise, unstated
from poisson_plugins.worlds.own.telling import OwnSolution, OwnWording
from poisson_plugins.worlds.own.world import OwnWorld
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Plan, Route


class _Cast(Cast):
    """A cast whose first write has the values that the plan needs, and that has the table of a question."""

    def __init__(self, chain: Chain, draws: Draws, plan: Plan) -> None:
        self._first, self._wants = chain[0], plan.wants
        self.is_verbatim = not plan.wants.keys() & {"points", "hearsay"}
        super().__init__(chain, draws, is_terse="spare_arguments" in plan.wants)
        #: The key of the entity that a question is about.
        self.child = ""
        if "question" in plan.wants:
            kind = draws.pick("child", children_of(chain[0]))
            self.child, self.kinds[kind.key] = kind.key, kind
            self.domain.entity[kind.key] = self._entity(kind)

    def _part(self, binding: Binding, draws: Draws, is_terse: bool) -> Part:
        part = super()._part(binding, draws, is_terse)
        if binding is not self._first:
            return part
        slots, needed = list(part.slots.values()), ("points" in self._wants) + ("hearsay" in self._wants)
        if "revisions" in self._wants:
            slots = [draws.pick("to revise", to_revise(binding))]
        elif sum(slot in slots for slot in unstated(binding)) < needed:
            slots = list(dict.fromkeys([*binding.unexplained, *unstated(binding)[:needed]]))
        return part_of(binding, slots)


class _Scenario(OwnScenario):
    """It has a record for each write that a third party may ask for."""

    def _table(self, entity: Entity, plan: Plan) -> list[Row]:
        rows = super()._table(entity, plan)
        spare = plan.wants.get("hearsay", 0) + plan.wants.get("revisions", 0)
        if entity is not self.subject.entity or not spare or plan.rows:
            return rows
        size = 1 + len(self.subject.near_misses) + spare
        return plant_table(entity, self.subject, size, Stream(self._draws, f"table-{entity.key}"))


class _Telling(Telling, OwnWording):
    def _ways(self, chore: Chore, placeholders: list[str]) -> tuple[str, ...]:
        return tuple(phrases_of(chore))


class _Working(Working, OwnSolution):
    pass


class OwnEverydayWorld(EverydayWorld, OwnWorld):  # type: ignore[misc]
    """The `World` of one task on own tools whose plan has an everyday material."""

    worker, teller = _Working, _Telling
    job: OwnScenario
    api: OwnApi
    _cast: _Cast

    def _pool(self, plan: Plan) -> dict[str, Chain]:
        key = ("everyday", plan.rows is None, *sorted(plan.wants.items()))
        if key not in self._catalog.kept:
            self._catalog.kept[key] = suited(super()._pool(plan), plan)
        pool: dict[str, Chain] = self._catalog.kept[key]
        return pool

    def _scenario(self, plan: Plan) -> OwnScenario:
        self._cast = _Cast(self._chain, self.draws, plan)
        return _Scenario(self._cast, plan, self.draws)

    def lay(self, plan: Plan) -> Route:
        route = super().lay(plan)
        finder = self._cast.kinds[self._cast.child].finder if only_asks(plan) else None
        return route._replace(asks_for=finder.tool.own_name) if finder else route

    def adapt(self, plan: Plan) -> None:
        if "revisions" in plan.wants:
            entity, name, stream = (
                self.job.subject.entity,
                self.field_to_revise(),
                Stream(self.draws, "old values"),
            )
            for row in self.job.tables[entity.key]:
                row.values[name] = draw_value(entity.fields[name], stream, self.job.writes[0].values.values())
        super().adapt(plan)

    def make_api(self, plan: Plan) -> OwnApi:
        api = OwnWorld.make_api(self, plan)
        if "revisions" in plan.wants:
            entity, name = self.job.subject.entity, self.field_to_revise()
            table, layout = api.store.entities[entity.noun], api.layouts[entity.key]
            olds = (layout.values({name: row.values[name]}) for row in self.job.tables[entity.key])
            records = tuple(record | old for record, old in zip(table.records, olds, strict=True))
            api.store.entities[entity.noun] = replace(table, records=records)
        return api

    def free_values(self) -> list[str]:
        binding, slots = self._cast.parts[0]
        return [name for name, slot in slots.items() if slot in unstated(binding)]

    def field_to_revise(self) -> str:
        return next(iter(self._cast.parts[0].slots))

    def is_halvable(self, stop: Stop) -> bool:
        # Near misses under another parent are out of sight, and some listings need the whole description.
        finder = self._cast.kinds[stop.entity.key].finder
        is_open = finder and not (finder.unexplained and not stop.entity.name)
        return bool(is_open and stop.link is None and super().is_halvable(stop))

    def reader(self, entity: Entity) -> ToolKey | None:
        verb = reader_of(self._cast.kinds[entity.key])
        return (entity.key, verb) if verb else None

    def unasked_writes(self, plan: Plan) -> list[Write]:
        """The job's own tool, with other values, on records that are not like the job's."""
        job, stream = self.job, Stream(self.draws, "errands")
        first, in_the_job = job.writes[0], [write.row for write in job.writes]
        rows = [
            row
            for row in job.tables[job.subject.entity.key]
            if not row.is_candidate and row not in in_the_job
        ]
        fields, writes = first.chore.entity.fields, []
        for row in rows[: plan.wants["hearsay"]]:
            values = first.values | {
                n: draw_value(fields[n], stream, [first.values[n]]) for n in self.free_values()
            }
            if first.chore.verb == "create":
                writes.append(Write(first.chore, Row({}), values | {first.chore.detail: row}))
            else:
                writes.append(Write(first.chore, row, values))
        return writes

    def tables_to_ask_about(self, plan: Plan) -> list[tuple[Entity, str]]:
        return [(self.job.entities[self._cast.child], WITHIN)]
