"""The meaning of one task, before any API or wording: its records, and the writes that the job takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from poisson_plugins.worlds.jobs.chains import ON, TO_DO, WAITS_FOR, draw_chain, with_to_dos
from poisson_plugins.worlds.jobs.chores import Chore, Path, Repertoire, repertoire_of
from poisson_plugins.worlds.jobs.domain import NAME, STATE, Domain, Entity
from poisson_plugins.worlds.jobs.everyday.needs import draw_suited, is_everyday
from poisson_plugins.worlds.jobs.planting import Row, Stop, plant_path, plant_table
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_name, draw_value, name_parts, pool
from poisson_tasks import Refusal
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Plan

_PLAIN_TABLE = 3
#: The most records that the subject's table, and any other on the path, has besides those planted.
_MOST_OTHERS_BY_THE_SUBJECT, _MOST_OTHERS = 10, 2
_PERCENT_WITH_TWO_FIELDS = 25
_PERCENT_STILL_OPEN = 60
_MOST_DAYS_BETWEEN_TO_DOS = 4
#: Of the records that can refer to one of their own kind, one in so many does.
_ONE_IN = 3


@dataclass(slots=True)
class Write:
    """One write of the job: a chore, the row that it acts on or makes, and the values that it is given."""

    chore: Chore
    row: Row
    values: dict[str, Any]


class Scenario:
    """The job and the records of one task. Only the count of `writes` and of rows depends on a level."""

    def __init__(self, domain: Domain, plan: Plan, draws: Draws) -> None:
        self.domain, self._draws = domain, draws
        self.entities = dict(domain.entity)
        stream = Stream(draws, "job")
        #: The chores that any level may ask for, and those that this one does.
        self.repertoire, chores, path = self.draw_job(plan, stream)
        first = chores[0]
        self.stops = plant_path(domain.entity[first.subject], path, stream)
        self.tables = {key: self._table(entity, plan) for key, entity in self.entities.items()}
        self._is_past = first.verb == "act" and first.entity.actions[first.detail].afterwards
        self.writes = self._writes(chores, Stream(draws, "values"))
        for key, entity in self.entities.items():
            self.fill(entity, self.tables[key])

    def draw_job(self, plan: Plan, stream: Stream) -> tuple[list[Chore], list[Chore], Path]:
        """The chores of any level, those of this one, and the path to the first one's subject."""
        repertoire = repertoire_of(self.domain)
        fitting = _fitting_chores(repertoire, plan)
        #: The most look-ups that any level takes, of the levels that the domain can carry.
        self.most_hops = max(repertoire.farthest(fitting, plan.wants.get("hops", 1)), plan.hops or 0)
        if is_everyday(plan):
            first, path = draw_suited(repertoire, fitting, plan, self.most_hops, stream)
        else:
            first, path = repertoire.draw(fitting, self.most_hops, stream)
        return *self._chores(repertoire, first, plan, stream), path

    @property
    def subject(self) -> Stop:
        return self.stops[0]

    def add_table(self, entity: Entity, size: int) -> None:
        """Add records of an entity that has no part in the job."""
        self.entities[entity.key] = entity
        self.tables[entity.key] = plant_table(entity, None, size, Stream(self._draws, f"table-{entity.key}"))
        self.fill(entity, self.tables[entity.key])

    def own_fields(self, entity: Entity) -> tuple[str, ...]:
        """What a request describes a record of `entity` by, when it is a value of a write."""
        stop = next((stop for stop in self.stops if stop.entity is entity), None)
        return stop.own if stop else (NAME,) if entity.name else tuple(entity.traits[:2])

    def _chores(
        self, repertoire: Repertoire, first: Chore, plan: Plan, stream: Stream
    ) -> tuple[list[Chore], list[Chore]]:
        if not plan.wants.keys() & {"chain", "writes"}:
            return [first], [first]
        chain = draw_chain(repertoire, first, stream, creates_only="chain" not in plan.wants)
        if "chain" not in plan.wants:
            chain = chain[: plan.wants["writes"]]
        length = plan.calls or plan.wants.get("writes", 1)
        every = with_to_dos(chain, len(chain) + 1)
        self.entities[TO_DO] = every[-1].entity
        return every, with_to_dos(chain, length)

    def _table(self, entity: Entity, plan: Plan) -> list[Row]:
        stream = Stream(self._draws, f"table-{entity.key}")
        stop = next((stop for stop in self.stops if stop.entity is entity), None)
        if stop is None:
            return plant_table(entity, None, _PLAIN_TABLE, stream)
        most = _MOST_OTHERS_BY_THE_SUBJECT if stop is self.subject else _MOST_OTHERS
        size = 1 + len(stop.near_misses) + most - stream.number() % (most * 2 // 3 + 1)
        return plant_table(entity, stop, plan.rows if plan.rows and stop is self.subject else size, stream)

    def _writes(self, chores: list[Chore], stream: Stream) -> list[Write]:
        writes: list[Write] = []
        row = self.subject.wanted
        for chore in chores:
            entity, names = chore.entity, chore.given
            if chore.verb == "update" and stream.chance(_PERCENT_WITH_TWO_FIELDS):
                plain = [name for name in entity.changeable if name not in (*names, *entity.references)]
                names = [*names, *stream.shuffled(plain)[:1]]
            target = Row({}) if chore.verb == "create" else row
            values = {chore.detail: row} if chore.verb == "create" and chore.detail else {}
            if entity.key == TO_DO and writes[-1].chore.entity is entity:
                values = {ON: writes[-1].values[ON], WAITS_FOR: writes[-1].row}
            earlier = [write.values for write in writes if write.chore.entity is entity]
            for name in names:
                besides = [values.get(name) for values in (target.values, *earlier) if name in values]
                values[name] = self._new_value(entity, name, target, besides, values, stream)
            writes.append(Write(chore, target, values))
            row = target
        return writes

    def _new_value(
        self, entity: Entity, name: str, row: Row, besides: list[Any], given: dict[str, Any], stream: Stream
    ) -> Any:
        if name == NAME:
            return draw_name(
                name_parts(entity), stream, {row.values[NAME] for row in self.tables[entity.key]}
            )
        field = entity.fields[name]
        if field.flag:
            return stream.pick([wish for wish, phrases in ((True, field.on), (False, field.off)) if phrases])
        if field.ref:
            # A record that the request has led through would be a roundabout thing to name.
            passed = [stop.wanted for stop in self.stops]
            return self._record_to_name(entity, name, [row, *passed, *besides, *given.values()], stream)
        if entity.key == TO_DO and field.date and besides:
            return besides[-1] + 1 + stream.number() % _MOST_DAYS_BETWEEN_TO_DOS
        if row is self.subject.wanted and name in row.values:
            # A near miss that had the value already would take the write without a trace.
            held = [*besides, *(other.values.get(name) for other in self.subject.near_misses)]
            besides = held if len(set(held)) < len(pool(field) or range(100)) else besides
        return draw_value(field, stream, besides, row.values.get(NAME) or given.get(NAME))

    def _record_to_name(self, entity: Entity, name: str, besides: list[Any], stream: Stream) -> Row:
        """A record that its own description fits alone."""
        other = self.entities[entity.references[name]]
        rows = self.tables[other.key]
        own = self.own_fields(other)
        described = [[row.values[field] for field in own] for row in rows]
        usable = [row for row in rows if row.is_candidate or len(rows) <= _PLAIN_TABLE]
        alone = [row for row in usable if described.count(described[rows.index(row)]) == 1]
        return stream.other(alone, besides)

    def fill(self, entity: Entity, rows: list[Row]) -> None:
        """Draw whatever the job has left open in these rows."""
        stream, write = Stream(self._draws, f"fill-{entity.key}"), self.writes[0]
        is_subject = entity is self.subject.entity
        coming = write.values if is_subject and write.chore.verb == "update" else {}
        new = write.values if entity is write.chore.entity and write.chore.verb == "create" else {}
        is_past = is_subject and self._is_past
        if entity.states:
            self._fill_states(entity, rows, is_past, stream)
        for name, field in entity.fields.items():
            filled_in = entity.filled_in.get(name)
            # A flight does not land where it took off.
            twins = _twins(entity, name) if field.ref else ()
            for place, row in enumerate(rows):
                values = row.values
                if name in values:
                    continue
                besides = (coming[name],) if name in coming and row.is_candidate else ()
                if name in new and all(values.get(other) == new[other] for other in new if other != name):
                    # A record just like the one to be made would look as if the job were done.
                    besides = (new[name],)
                if filled_in is not None and values.get(STATE) not in filled_in:
                    values[name] = None
                elif field.ref == entity.key:
                    values[name] = self._own_kind(rows, place, coming.get(name))
                elif field.ref:
                    taken = [held.get(twin) for twin in twins for held in (values, coming)]
                    values[name] = stream.other(self.tables[field.ref], (*besides, *taken))
                else:
                    values[name] = draw_value(field, stream, besides, values.get(NAME))
        if is_past:
            _move_into_the_past(entity, rows)

    def _fill_states(self, entity: Entity, rows: list[Row], is_past: bool, stream: Stream) -> None:
        chore, open_states = self.writes[0].chore, entity.open_states
        allowed = entity.actions[chore.detail].from_ if chore.verb == "act" and chore.entity is entity else ()
        still_to_come = any(field.date and field.date[0] >= 0 for field in entity.fields.values())
        later = {action.to for action in entity.actions.values() if action.afterwards and still_to_come}
        possible = [state for state in entity.states if is_past or state not in later] or entity.states
        for row in rows:
            is_open = stream.chance(_PERCENT_STILL_OPEN) or row.is_candidate or len(rows) <= _PLAIN_TABLE
            states = open_states if is_open else possible
            row.values[STATE] = stream.pick(allowed if allowed and row.is_candidate else states)

    @staticmethod
    def _own_kind(rows: list[Row], place: int, coming: Row | None) -> Row | None:
        """Only later rows refer to one of their own kind, and to the first, so that no loop can form."""
        return rows[0] if place % _ONE_IN == _ONE_IN - 1 and coming is None else None


def _twins(entity: Entity, name: str) -> list[str]:
    """The entity's other references to the same entity as this one."""
    return [
        other for other, to in entity.references.items() if to == entity.references[name] and other != name
    ]


def _move_into_the_past(entity: Entity, rows: Iterable[Row]) -> None:
    dates = {name: field.date for name, field in entity.fields.items() if field.date}
    described = [last for name, (_, last) in dates.items() if name not in entity.set_by_actions]
    days = max(described, default=-1) + 1
    for row in rows if days > 0 else ():
        row.values.update({name: row.values[name] - days for name in dates if row.values[name] is not None})


def _fitting_chores(repertoire: Repertoire, plan: Plan) -> list[Chore]:
    """The chores that can carry all that the dials want."""
    chores, wants = repertoire.chores, plan.wants.keys()
    if wants & {"chain", "writes"}:
        chores = [chore for chore in chores if chore.verb == "create"]
    elif "subject" in wants and plan.rows is None:
        chores = [chore for chore in chores if chore.verb != "create"]
    if "spare_arguments" in wants:
        chores = [chore for chore in chores if chore.verb != "delete"]
    if plan.rows:
        # The length of the listing would otherwise change the records that refer to it.
        entities = repertoire.domain.entity
        chores = [chore for chore in chores if not any(repertoire.referring_to(entities[chore.subject]))]
    if "decoys" in wants:
        chores = [chore for chore in chores if not chore.names_others] or chores
    if not chores:
        kind = "a job on records that no others refer to" if plan.rows else "a `create` with a reference"
        raise Refusal(f"it needs {kind}, which the domain {repertoire.domain.key} lacks; use another dial")
    return chores
