"""A scenario's rows as the store holds them: with keys, and with names and values in the API's style."""

from typing import Any

from poisson_plugins.worlds.jobs.api import Layout
from poisson_plugins.worlds.jobs.domain import NAME, STATE, Entity
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.scenario import Scenario
from poisson_plugins.worlds.records.style import Style, meaning_of
from poisson_tasks import bundle
from poisson_tasks.draws import Draws


class DrawnLayout(Layout):
    """How a drawn API shows the records of one entity."""

    def __init__(self, entity: Entity, style: Style) -> None:
        self.entity, self.style = entity, style
        self.key = style.key_name(entity)
        self.names = {NAME: NAME} if entity.name else {}
        self._writers: dict[str, Any] = {NAME: " ".join, STATE: style.choice}
        for name, field in entity.fields.items():
            self.names[name], self._writers[name] = style.field_name(name, field), style.writer(field)
        if entity.states:
            self.names[STATE] = style.state

    def value(self, name: str, drawn: Any) -> Any:
        writer = self._writers[name]
        return drawn if writer is None or drawn is None else writer(drawn)

    def defaults(self) -> bundle.Record:
        """A new record before it is given any value."""
        entity = self.entity
        empty: dict[str, Any] = {name: False if field.flag else None for name, field in entity.fields.items()}
        drawn = ({NAME: None} if entity.name else {}) | empty
        events: bundle.Record = {bundle.EVENTS: []} if entity.keeps_events else {}
        return self.values(drawn | ({STATE: entity.states[0]} if entity.states else {})) | events

    def table(self, rows: list[Row], nouns: dict[str, str]) -> bundle.Entity:
        """The entity as the store holds it. `nouns` has the store's name for each entity."""
        entity, style = self.entity, self.style
        columns = {self.key: [row.key for row in rows]}
        for name, shown in self.names.items():
            drawn, writer = [row.values[name] for row in rows], self._writers[name]
            columns[shown] = [None if each is None else writer(each) for each in drawn] if writer else drawn
        if entity.keeps_events:
            columns[bundle.EVENTS] = [[] for _ in rows]
        records: tuple[bundle.Record, ...] = tuple([{} for _ in rows])
        for shown, cells in columns.items():
            for record, cell in zip(records, cells, strict=True):
                record[shown] = cell
        meanings = {self.names[name]: m for name, field in entity.fields.items() if (m := meaning_of(field))}
        references = {
            self.names[name]: bundle.Reference(nouns[key], entity.fields[name].on_delete)
            for name, key in entity.references.items()
        }
        prefix, digits, is_hex = style.key_form(entity)
        # No drawn key begins with a 9, so a new one is like the rest and can never be one that was deleted.
        new_key = f"{prefix}9{('%' if is_hex else '#') * (digits - 1)}"
        if entity.name:
            meanings[NAME] = "text"
        return bundle.Entity(self.key, records, new_key, style.has_numeric_keys, meanings, references)


def stored_entities(
    scenario: Scenario, layouts: dict[str, DrawnLayout], draws: Draws
) -> dict[str, bundle.Entity]:
    """Give every row its key, and return the store's entities by their nouns."""
    for key, rows in scenario.tables.items():
        # The wanted row draws first, so that its key does not depend on the length of the listing.
        give_keys(sorted(rows, key=lambda row: abs(row.side)), layouts[key], draws)
    nouns = {key: entity.noun for key, entity in scenario.entities.items()}
    return {nouns[key]: layouts[key].table(rows, nouns) for key, rows in scenario.tables.items()}


def give_keys(rows: list[Row], layout: DrawnLayout, draws: Draws) -> None:
    """Give each of an entity's rows a key of its own."""
    prefix, digits, is_hex = layout.style.key_form(layout.entity)
    lowest, count = (16 if is_hex else 10) ** (digits - 1), len(rows)
    name, drawn = f"keys-{layout.entity.key}", count
    while len(numbers := {lowest + n % (8 * lowest): None for n in draws.numbers(name, drawn)}) < count:
        drawn += count - len(numbers)
    for row, number in zip(rows, numbers, strict=True):
        text = f"{prefix}{number:x}" if is_hex else f"{prefix}{number}"
        row.key = number if layout.style.has_numeric_keys else text
