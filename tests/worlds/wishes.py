"""What a request of the records world means, in plain terms: its records and its writes."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.wording import stops_used
from poisson_plugins.worlds.records.world import RecordsWorld
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import arm_from_id, dials_of
from poisson_tasks.knobs.arm import plan_of
from poisson_tasks.registry import installed


class Money(Decimal):
    """An amount in cents."""


@dataclass(eq=False)
class Described:
    """A record of `nouns` with these `values`, or else the one that another record refers to by `field`."""

    noun: str
    nouns: str
    values: dict
    holder: "Described | None" = None
    field: str = ""
    #: The id, where the request gives it.
    id: object = None


@dataclass(eq=False)
class Wish:
    """One write that the request asks for."""

    verb: str
    record: Described
    values: dict
    #: For an action, what it does.
    does: str = ""


def meaning_of(task):
    """What the task's request asks, in plain terms."""
    world = RecordsWorld(Draws("", task.split, task.seed))
    world.lay(plan_of(dials_of(arm_from_id(task.arm_id), installed())))
    job, known = world.job, {}

    def plain(entity, name, value):
        if name == "name":
            return " ".join(value)
        field = entity.fields[name]
        if isinstance(value, Row):
            other = job.entities[field.ref]
            return known.get(value) or described(other, value, job.own_fields(other))
        if field.time:
            return f"{value // 60:02}:{value % 60:02}"
        return world.api.today + timedelta(value) if field.date else Money(value) if field.money else value

    def described(entity, row, fields):
        if world.hops == 0:
            assert str(row.key) in task.prompt
            return Described(entity.noun, entity.nouns, {}, id=row.key)
        return Described(
            entity.noun, entity.nouns, {name: plain(entity, name, row.values[name]) for name in fields}
        )

    stops = stops_used(job.stops, world.hops)
    for stop, after in reversed(list(zip(stops, [*stops[1:], None], strict=True))):
        entity = stop.entity
        if after and stop.link.backward:
            known[stop.wanted] = Described(
                entity.noun, entity.nouns, {}, known[after.wanted], stop.link.field
            )
        else:
            known[stop.wanted] = described(
                entity, stop.wanted, (stop.trait, stop.link.field) if after else stop.own
            )
    wishes = []
    for write in job.writes:
        verb, entity, detail = write.chore[:3]
        values = {name: plain(entity, name, value) for name, value in write.values.items()}
        record = known.setdefault(write.row, Described(entity.noun, entity.nouns, values))
        wishes.append(Wish(verb, record, values, entity.actions[detail].does if verb == "act" else ""))
    return wishes
