"""Planting records, so that a request's description fits exactly one and each shortcut finds a wrong one.

For every condition of the description there are two near misses that fail only that one: one is listed
before the wanted record, and one after it. That holds along the whole path, and for each length of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

from poisson_plugins.worlds.jobs.chores import Link, Path
from poisson_plugins.worlds.jobs.domain import NAME, Entity
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_name, draw_value, name_parts

BEFORE, WANTED, AFTER = -1, 0, 1
_SIDES = (BEFORE, AFTER)
_PERCENT_HALF_ALIKE = 25


@dataclass(slots=True, eq=False)
class Row:
    """A record before an API has given it a form. A reference's value is the other row."""

    values: dict[str, Any]
    #: Where it is listed, beside the wanted record of its table.
    side: int = WANTED
    #: Whether it is the wanted record or a near miss, and so must be one that the job could be done on.
    is_candidate: bool = False
    key: Any = None


@dataclass(slots=True)
class Stop:
    """One entity on the path from the job's subject to where the request starts, with its planted rows."""

    entity: Entity
    #: What describes the wanted record by itself: its name, its code, or two traits.
    own: tuple[str, ...]
    #: The trait that describes it beside a forward `link`.
    trait: str
    link: Link | None
    wanted: Row
    near_misses: list[Row] = field(default_factory=list)

    @property
    def conditions(self) -> list[tuple[str, ...]]:
        """Each set of fields in which no other record may agree with the wanted one."""
        if self.link is None or self.link.backward:
            return [self.own]
        return [self.own, (self.trait, self.link.field)]

    @property
    def telling_traits(self) -> list[str]:
        """The entity's traits that are among the conditions."""
        named = {name for condition in self.conditions for name in condition}
        return [name for name in self.entity.traits if name in named]


def plant_path(subject: Entity, path: Path, stream: Stream) -> list[Stop]:
    """The stops from the subject on. They are planted from the far end, since each leans on the next."""
    entities = [subject, *(link.to for link in path)]
    stops: list[Stop] = []
    for entity, link in reversed(list(zip(entities, (*path, None), strict=True))):
        label = entity.label
        traits = stream.shuffled([name for name in entity.traits if name != label])[: 1 if label else 2]
        own = (label,) if label else tuple(traits)
        values = {name: draw_value(entity.fields[name], stream) for name in traits}
        if entity.name:
            values[NAME] = draw_name(name_parts(entity), stream)
        elif label:
            values[label] = draw_value(entity.fields[label], stream)
        stop = Stop(entity, own, "".join(traits[:1]), link, Row(values, WANTED, is_candidate=True))
        if link and not link.backward:
            _plant_under(stop, stops[0], stream)
        else:
            _plant_alone(stop, stream)
        if link and link.backward:
            _point_back(stop, stops[0], link.field)
        stops.insert(0, stop)
    return stops


def _plant_alone(stop: Stop, stream: Stream) -> None:
    """Two near misses for each of the two things that describe the record."""
    wanted = stop.wanted.values
    if stop.entity.label:
        stop.near_misses = [Row({}, side, True) for _ in range(2) for side in _SIDES]
        _give_near_labels(stop, stream)
        return
    for name in stop.own:
        others = _two_others(stop, name, stream)
        stop.near_misses += [
            Row(wanted | {name: v}, side, True) for v, side in zip(others, _SIDES, strict=True)
        ]


def _plant_under(stop: Stop, parent: Stop, stream: Stream) -> None:
    """A record with the right trait under each near miss of the parent, and two others under the parent."""
    assert stop.link
    wanted, reference = stop.wanted.values, stop.link.field
    wanted[reference] = parent.wanted
    shared = {name: value for name, value in wanted.items() if name != stop.entity.label}
    for other in parent.near_misses:
        stop.near_misses.append(Row(shared | {reference: other}, other.side, True))
    for name in stop.own[1:]:
        for row in stop.near_misses:
            row.values[name] = draw_value(stop.entity.fields[name], stream, (wanted[name],))
    for value, side in zip(_two_others(stop, stop.trait, stream), _SIDES, strict=True):
        stop.near_misses.append(Row(shared | {stop.trait: value}, side, True))
    if stop.entity.label:
        _give_near_labels(stop, stream)


def _point_back(stop: Stop, child: Stop, reference: str) -> None:
    """Have the child's wanted record refer to this one, and each of its near misses to a near miss."""
    child.wanted.values[reference] = stop.wanted
    targets = {side: cycle([row for row in stop.near_misses if row.side == side]) for side in _SIDES}
    for row in child.near_misses:
        row.values[reference] = next(targets[row.side])


def _two_others(stop: Stop, name: str, stream: Stream) -> list[Any]:
    taken = [stop.wanted.values[name]]
    for _ in _SIDES:
        taken.append(draw_value(stop.entity.fields[name], stream, taken))
    return taken[1:]


def _give_near_labels(stop: Stop, stream: Stream) -> None:
    """No two records have one name or one code, so the near misses get ones that look like it."""
    label = stop.entity.label
    if label == NAME:
        _give_near_names(stop, stream)
        return
    field, wanted = stop.entity.fields[label], stop.wanted.values[label]
    taken = [wanted]
    for row in stop.near_misses:
        other = draw_value(field, stream, taken)
        place = stream.pick([place for place, mark in enumerate(wanted) if other[place] != mark] or [0])
        alike = wanted[:place] + other[place] + wanted[place + 1 :]
        taken.append(other if alike in taken else alike)
        row.values[label] = taken[-1]


def _give_near_names(stop: Stop, stream: Stream) -> None:
    """On each side, one near miss shares the first part of the name and one the second."""
    first, second = wanted = stop.wanted.values[NAME]
    parts = firsts, seconds = name_parts(stop.entity)
    taken = {wanted}
    for side in _SIDES:
        rows = stream.shuffled([row for row in stop.near_misses if row.side == side])
        pools: list[tuple[Sequence[str], Sequence[str]]] = [([first], seconds), (firsts, [second])]
        for row in rows:
            row.values[NAME] = draw_name(pools.pop() if pools else parts, stream, taken)
            taken.add(row.values[NAME])


def plant_table(entity: Entity, stop: Stop | None, size: int, stream: Stream) -> list[Row]:
    """`size` rows in the order of a listing: those of `stop`, and others that it does not describe."""
    planted = [stop.wanted, *stop.near_misses][:size] if stop else []
    names = {row.values.get(NAME) for row in planted}
    # The share of the others that come first differs from task to task, and so does the wanted row's place.
    share_before, rows = stream.number() % 101, list(planted)
    telling = stop.telling_traits if stop else []
    for _ in range(size - len(planted)):
        row = Row({}, BEFORE if stream.chance(share_before) else AFTER)
        if entity.name:
            row.values[NAME] = name = _another_name(entity, stop, names, stream)
            names.add(name)
        if stop:
            _keep_apart(row, stop, telling, stream)
        elif not entity.name:
            # Any of these rows may be named as a value, so their first traits differ.
            for trait in entity.traits[:2]:
                taken = [other.values[trait] for other in rows] if trait == entity.traits[0] else ()
                row.values[trait] = draw_value(entity.fields[trait], stream, taken)
        rows.append(row)
    return sorted(stream.shuffled(rows), key=lambda row: row.side) if stop else rows


def _keep_apart(row: Row, stop: Stop, traits: list[str], stream: Stream) -> None:
    """Give a row `traits` that fit neither the wanted record nor a near miss that could be named instead."""
    fields, wanted = stop.entity.fields, stop.wanted.values
    if stop.link is None and len(stop.own) == 2 and stream.chance(_PERCENT_HALF_ALIKE):
        row.values[stop.trait] = wanted[stop.trait]
    for name in traits:
        if name not in row.values:
            row.values[name] = draw_value(fields[name], stream, (wanted[name],))


def _another_name(entity: Entity, stop: Stop | None, taken: set[Any], stream: Stream) -> tuple[str, str]:
    """A new name or, once a long listing has used them up, any but the wanted one."""
    parts = name_parts(entity)
    has_room = len(taken) < len(parts[0]) * len(parts[1])
    return draw_name(parts, stream, taken if has_room or not stop else (stop.wanted.values[NAME],))
