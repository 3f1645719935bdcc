"""A job in words that may leave something out, speak of it at second hand, or be about several records."""

from datetime import timedelta
from typing import Any

from msgspec.structs import replace

from poisson_plugins.worlds.jobs import english
from poisson_plugins.worlds.jobs.api import Api
from poisson_plugins.worlds.jobs.chores import Chore
from poisson_plugins.worlds.jobs.domain import PLACEHOLDER, VALUE, Entity
from poisson_plugins.worlds.jobs.everyday.labels import label
from poisson_plugins.worlds.jobs.everyday.needs import phrases_of, stands_free
from poisson_plugins.worlds.jobs.planting import Row, Stop
from poisson_plugins.worlds.jobs.scenario import Scenario, Write
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.wording import Wording, stops_used
from poisson_tasks.draws import Draws

#: By kind of field, or of contact, a word for any value of it.
_KIND_WORDS = {"date": "date", "time": "time", "money": "amount", "number": "figure", "text": "wording"}
_KIND_WORDS |= {"email": "address", "phone": "number"}


def subject_of(write: Write) -> Row:
    """The record that a write is on, or that a new one is made under."""
    row: Row = write.values[write.chore.detail] if write.chore.verb == "create" else write.row
    return row


class _Words(str):
    """What stands in a phrase in the place of a value."""


class Telling(Wording):
    """The words of a task, which the materials change before `spans` is called."""

    def __init__(self, scenario: Scenario, api: Api, draws: Draws, hops: int) -> None:
        super().__init__(scenario, api, draws, hops)
        self._aside = Stream(draws, "aside")
        #: Where the request's description starts, or at no hops the job's record.
        self.start: Stop = stops_used(scenario.stops, hops)[-1]
        #: What that record is called, if not what the wording would call it.
        self.start_words = ""
        #: By field, what the first write says in the place of its value.
        self.instead: dict[str, str] = {}
        #: What is asked for instead of the first write: another, or a phrase in which {it} is the record.
        self.asked: Write | str | None = None
        #: By row, what follows the phrase that asks for a write on it.
        self.remarks: dict[Row, str] = {}

    def said(self, entity: Entity, name: str, value: Any) -> str:
        """A value as the user would say it."""
        return english.filled("{}", {"": self._value(entity, name, value, self._aside)})

    def written(self, entity: Entity, name: str, value: Any) -> str:
        """A value in words that mean the same on whichever day they were written."""
        if not entity.fields[name].date:
            return self.said(entity, name, value)
        day = self._api.today + timedelta(value)
        return f"{english.day_and_month(day, self._month_first)}{',' * self._month_first} {day.year}"

    def described(self, entity: Entity, row: Row, fields: tuple[str, ...] = ()) -> str:
        """A record by these fields, or as the request describes any that it names."""
        if not self._hops:
            return self.by_id(entity, row)
        return super()._own(entity, fields or self._scenario.own_fields(entity), row)

    def errand(self, write: Write) -> str:
        """A phrase that asks for a write on a record, by its id."""
        entity, row = self._scenario.entities[write.chore.subject], subject_of(write)
        return super()._phrases(write, self.by_id(entity, row))[0]

    @staticmethod
    def kind_word(chore: Chore, name: str) -> str:
        """What stands for any value of a field, as "date" does in "the date we agreed"."""
        field, called = chore.entity.fields[name], label(chore.entity, name)
        around = PLACEHOLDER.sub("", " ".join(phrases_of(chore))).lower()
        is_new = called.split()[-1] not in around and '"' not in called
        return _KIND_WORDS.get(field.contact or field.kind, called if is_new else "one")

    def _subject(self) -> tuple[list[str], str]:
        if self.remarks:
            self._lead = "I have a few changes, and the first is to {}."
        return ([], self.start_words) if self.start_words and not self._hops else super()._subject()

    def _own(self, entity: Entity, fields: tuple[str, ...], row: Row) -> str:
        if self.start_words and row is self.start.wanted:
            return self.start_words
        return super()._own(entity, fields, row)

    def _value(self, entity: Entity, name: str, value: Any, stream: Stream) -> str:
        return str(value) if isinstance(value, _Words) else super()._value(entity, name, value, stream)

    def _phrases(self, write: Write, it: str) -> list[str]:
        row, is_first = write.row, write is self._scenario.writes[0]
        if is_first and isinstance(self.asked, str):
            return [self.asked.replace("{it}", it)]
        if is_first and isinstance(self.asked, Write):
            write = self.asked
        elif is_first and self.instead:
            values = write.values | {name: _Words(words) for name, words in self.instead.items()}
            write = Write(self._with_room_for(write.chore, list(self.instead)), row, values)
        elif not is_first and row in self.remarks:
            it = self.described(write.chore.entity, row)
        first, *more = super()._phrases(write, it)
        return [first + self.remarks.get(row, ""), *more]

    def _reasons(self, write: Write) -> tuple[str, ...]:
        return () if self.asked or self.remarks else super()._reasons(write)

    def _with_room_for(self, chore: Chore, names: list[str]) -> Chore:
        """`chore` with only those ways of asking for it in which other words can stand for these values."""
        verb, entity, detail = chore
        ways = self._ways(chore, [VALUE] if verb == "update" else names)
        if verb == "update":
            field = replace(entity.fields[detail], change=ways)
            entity = replace(entity, fields=entity.fields | {detail: field})
        elif verb == "act":
            action = replace(entity.actions[detail], ask=ways)
            entity = replace(entity, actions=entity.actions | {detail: action})
        else:
            entity = replace(entity, create=ways)
        return Chore(verb, entity, detail)

    def _ways(self, chore: Chore, placeholders: list[str]) -> tuple[str, ...]:
        return tuple(way for way in phrases_of(chore) if all(stands_free(way, each) for each in placeholders))
