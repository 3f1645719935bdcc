"""The shared generator's scenario, on a domain that was cast from a team's tools."""

from dataclasses import replace
from typing import Any

from poisson_plugins.worlds.jobs.chores import Chore, Link, Path
from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.planting import Row, plant_table
from poisson_plugins.worlds.jobs.scenario import Scenario, Write
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_value
from poisson_plugins.worlds.own.casting import WITHIN, Cast
from poisson_plugins.worlds.own.choosing import lookups
from poisson_tasks import Refusal
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Plan

#: The subject's table has so many records besides those planted, and a table that a value names so many.
_OTHERS, _TO_CHOOSE_FROM = 3, 3
_USUAL_CHAIN = 2
_CHAIN_CURE = "use a lower level, or declare a flow with --own-flow"


class OwnScenario(Scenario):
    """The job of a cast. Records lie within one parent, unless the request leads through their parents."""

    def __init__(self, cast: Cast, plan: Plan, draws: Draws) -> None:
        self.cast = cast
        super().__init__(cast.domain, plan, draws)
        spare = [row for row in self.tables[self.subject.entity.key] if not row.is_candidate]
        if plan.records > len(spare) + 1:
            raise Refusal(f"the job can be done on at most {len(spare) + 1} records; use a lower level")
        #: The further records that the job is done on, and its writes on each.
        self.repeats = {row: self._again(row) for row in spare[: plan.records - 1]}

    def draw_job(self, plan: Plan, stream: Stream) -> tuple[list[Chore], list[Chore], Path]:
        cast, chores = self.cast, self.cast.chores
        reach = 1 if cast.listing else 0 if plan.stages else lookups(cast.parts[0].binding)
        self.most_hops = min(reach, cast.catalog.profile.hops if "hops" in plan.wants else 1)
        above = cast.kinds[chores[0].subject].ancestors[: max(self.most_hops - 1, 0)]
        path = tuple(Link(WITHIN, self.entities[noun.replace(" ", "_")]) for noun in above)
        goal = (plan.calls or min(len(chores), _USUAL_CHAIN)) // plan.records
        if plan.stages and goal > plan.stages:
            raise Refusal(f"a ladder of {plan.stages} is too short for a chain of {goal}; use a longer one")
        if (needed := plan.stages + 1 if plan.stages else goal) > len(chores):
            raise Refusal(
                f"it needs a chain of {needed} writes, and the longest has {len(chores)}; {_CHAIN_CURE}"
            )
        return chores[:needed] if plan.stages else chores, chores[:goal], path

    def home(self, key: str) -> Row:
        """The record of an entity that others lie within."""
        return next((stop.wanted for stop in self.stops if stop.entity.key == key), self.tables[key][0])

    def _table(self, entity: Entity, plan: Plan) -> list[Row]:
        stream = Stream(self._draws, f"table-{entity.key}")
        stop = next((stop for stop in self.stops if stop.entity is entity), None)
        if stop is None:
            fields = (
                field
                for other in self.entities.values()
                for name, field in other.fields.items()
                if name != WITHIN
            )
            return plant_table(
                entity, None, _TO_CHOOSE_FROM if any(f.ref == entity.key for f in fields) else 1, stream
            )
        others = _OTHERS * (stop is self.subject)
        size = plan.rows if plan.rows and stop is self.subject else 1 + len(stop.near_misses) + others
        return plant_table(entity, stop, size, stream)

    def _record_to_name(self, entity: Entity, name: str, besides: list[Any], stream: Stream) -> Row:
        other = self.entities[entity.references[name]]
        home = self.home(other.references[WITHIN]) if WITHIN in other.fields else None
        elsewhere = [row for row in self.tables[other.key] if row.values.get(WITHIN, home) is not home]
        return super()._record_to_name(entity, name, [*besides, *elsewhere], stream)

    def fill(self, entity: Entity, rows: list[Row]) -> None:
        stream = Stream(self._draws, f"fill-{entity.key}")
        for row in rows:
            if WITHIN in entity.fields:
                row.values.setdefault(WITHIN, self.home(entity.references[WITHIN]))
            for name in entity.traits:
                if name not in row.values:
                    row.values[name] = draw_value(entity.fields[name], stream)

    def _again(self, row: Row) -> list[Write]:
        rows = {self.subject.wanted: row} | {w.row: Row({}) for w in self.writes if w.chore.verb == "create"}
        return [
            replace(
                write,
                row=rows[write.row],
                values={
                    name: rows.get(v, v) if isinstance(v, Row) else v for name, v in write.values.items()
                },
            )
            for write in self.writes
        ]
