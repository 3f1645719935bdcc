"""The store's interpreter: it runs every operation on the records of one episode."""

import re
from collections.abc import Callable, Iterable
from hashlib import shake_128
from typing import Any, NamedTuple

from poisson_tasks.bundle import EVENTS, Answer, Entity, Operation, Record, Store
from poisson_tasks.engine.effects import Address, Declined, Reach, Writes
from poisson_tasks.engine.inputs import extended_lists, given_values, in_one_spelling, value_at
from poisson_tasks.engine.listing import BadPage, listed
from poisson_tasks.engine.showing import as_shown, filled
from poisson_tasks.jsontext import dumps
from poisson_tasks.text import brief

_KEY_ALPHABETS = {"#": "0123456789", "%": "0123456789abcdef"}
_MOST_TRIES_FOR_A_KEY = 100


class Result(NamedTuple):
    """What an operation answers, and the records that it would write."""

    answer: Answer
    writes: Writes


class Database:
    """A store's records as they are now. `run` changes nothing until its writes are given to `commit`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._tables: dict[str, dict[str, Record]] = {}
        self._keys_used: dict[str, int] = {}

    def table(self, name: str) -> dict[str, Record]:
        """An entity's records, by their keys as text."""
        if name not in self._tables:
            entity = self.store.entity(name)
            self._tables[name] = {str(record[entity.key]): record for record in entity.records}
        return self._tables[name]

    def run(self, operation: Operation, arguments: dict[str, Any]) -> Result:
        """What a call with these arguments, which fit the tool's schema, is told and would write."""
        entity, arguments = self.store.entity(operation.entity), in_one_spelling(operation, arguments)
        writes: Writes = {}
        try:
            for name, value in operation.fixed.items():
                if arguments.get(name) not in (None, value):
                    raise Declined("refused", f"{name} is not this application's")
            if operation.verb == "list":
                records: Iterable[Record] = self.table(operation.entity).values()
                if operation.scope:
                    records = filter(self._scope(operation, entity, arguments), records)
                shown = listed(operation, entity, records, arguments)
            else:
                record = self._on_one_record(operation, entity, arguments, writes)
                shown = {"$result": self._shown(operation, entity, record), "$key": record[entity.key]}
        except Declined as declined:
            return Result(declined.answer, {})
        except BadPage as fault:
            return Result(Answer(str(fault), "invalid", lands=False), {})
        if operation.hitches and (result := self._with_a_hitch(operation, str(shown["$key"]), writes)):
            return result
        return Result(Answer(dumps(filled(operation.answer, shown))), writes)

    def commit(self, writes: Writes) -> None:
        """Let writes take effect."""
        for (name, key), record in writes.items():
            table = self.table(name)
            if record is None:
                del table[key]
                continue
            if key not in table:
                self._keys_used[name] = self._next_key(name)[1] + 1
            table[key] = record

    def _on_one_record(
        self, operation: Operation, entity: Entity, arguments: dict[str, Any], writes: Writes
    ) -> Record:
        name = operation.entity
        if operation.verb == "create":
            values = operation.sets | self._inputs(operation, entity, arguments, {})
            for earlier in self.table(name).values() if operation.idempotent else ():
                if earlier == {entity.key: earlier[entity.key]} | values:
                    return earlier
            record = {entity.key: self._next_key(name)[0]} | values
            if str(record[entity.key]) in self.table(name):
                raise Declined("refused", f"{name} {brief(str(record[entity.key]))} exists already")
        else:
            record = self._found(name, value_at(arguments, operation.key_path))
            if operation.scope and not self._scope(operation, entity, arguments)(record):
                raise Declined("not_found", f"{name} {record[entity.key]} was not found there")
            reach = Reach(self.store, self.table, (name, str(record[entity.key])), writes)
            reach.check(operation.guards)
            if operation.verb == "get":
                return record
            if operation.verb == "delete":
                self._delete((name, str(record[entity.key])), writes)
                return record
            emptied = dict.fromkeys(operation.inputs) if operation.replaces else {}
            sent = self._inputs(operation, entity, arguments, record)
            record = record | emptied | sent | extended_lists(operation, record, sent) | operation.sets
            events = record.get(EVENTS) or ()
            if operation.event and not (operation.idempotent and operation.event in events):
                record[EVENTS] = [*events, _event(operation, arguments)]
            return reach.write(record, operation, arguments)
        writes[name, str(record[entity.key])] = record
        return record

    def _with_a_hitch(self, operation: Operation, key: str, writes: Writes) -> Result | None:
        """What becomes of a write on a record that has a hitch, or None if it has none."""
        hitch = self.table(operation.hitches).get(key)
        if hitch is None or hitch["is_over"]:
            return None
        entity, before = self.store.entity(operation.entity), self.table(operation.entity)[key]
        answer = filled(operation.answer, {"$result": as_shown(entity, before), "$key": before[entity.key]})
        answer = answer if isinstance(answer, dict) else {"result": answer}
        ended: Writes = {} if hitch["lasts"] else {(operation.hitches, key): hitch | {"is_over": True}}
        return Result(
            Answer(dumps(answer | hitch["shows"])), (writes if hitch["takes_effect"] else {}) | ended
        )

    def _found(self, name: str, key: Any) -> Record:
        text = _as_key(key)
        if (record := self.table(name).get(text)) is None:
            raise Declined("not_found", f"{name} {brief(text)} was not found")
        return record

    def _inputs(self, operation: Operation, entity: Entity, arguments: dict[str, Any], old: Record) -> Record:
        values = given_values(operation, entity, arguments, old)
        for field, value in values.items():
            if reference := entity.references.get(field):
                values[field] = self._found(reference.entity, value)[self.store.entity(reference.entity).key]
        return values

    def _scope(
        self, operation: Operation, entity: Entity, arguments: dict[str, Any]
    ) -> Callable[[Record], bool]:
        """Whether a record is where the arguments say. A place that does not exist is not found."""
        places = {}
        for field, path in operation.scope.items():
            if (key := value_at(arguments, path)) not in (None, ""):
                places[field] = _as_key(key)
                if reference := entity.references.get(field):
                    self._found(reference.entity, key)
        return lambda record: all(str(record.get(field, key)) == key for field, key in places.items())

    def _shown(self, operation: Operation, entity: Entity, record: Record) -> Record:
        shown = as_shown(entity, record)
        for label, (name, field) in operation.embeds.items():
            own = [each for each in self.table(name).values() if each.get(field) == record[entity.key]]
            shown = shown | {label: [as_shown(self.store.entity(name), each) for each in own]}
        return shown

    def _delete(self, address: Address, writes: Writes) -> None:
        """Delete a record and, a generation at a time, those that go with it."""
        doomed, obstacles = [address], []
        while doomed:
            writes |= dict.fromkeys(doomed)
            referring, doomed = list(self._referring(set(doomed))), []
            for other, field, on_delete in referring:
                if (record := writes.get(other, self.table(other[0])[other[1]])) is None:
                    continue
                if on_delete == "cascade":
                    doomed.append(other)
                elif on_delete == "clear":
                    writes[other] = record | {field: None}
                else:
                    obstacles.append(other)
        if left := [other for other in obstacles if writes.get(other, {}) is not None]:
            raise Declined("refused", f"{' '.join(address)} cannot be deleted: {' '.join(left[0])} needs it")

    def _referring(self, addresses: set[Address]) -> Iterable[tuple[Address, str, str]]:
        """Each record that refers to one of `addresses`, with the field and its rule for a deletion."""
        names = {name for name, _ in addresses}
        for name, entity in self.store.entities.items():
            for field, reference in entity.references.items():
                if reference.entity in names:
                    for key, record in self.table(name).items():
                        if (reference.entity, str(record.get(field))) in addresses:
                            yield (name, key), field, reference.on_delete

    def _next_key(self, name: str) -> tuple[Any, int]:
        """The key of the next record to be created, and its place among the keys that are drawn."""
        entity, used = self.store.entity(name), self._keys_used.get(name, 0)
        alphabets = [_KEY_ALPHABETS.get(mark, mark[-1]) for mark in re.findall(r"\\?.", entity.new_key)]
        for place in range(used, used + _MOST_TRIES_FOR_A_KEY):
            noise = shake_128(f"{self.store.key_seed} {name} {place}".encode()).digest(len(alphabets))
            text = "".join([letters[n % len(letters)] for letters, n in zip(alphabets, noise, strict=True)])
            key = int(text) if entity.numeric else text
            if str(key) not in self.table(name):
                return key, place
        raise Declined("refused", f"there is no room for another {name}")


def _as_key(key: Any) -> str:
    # JSON does not tell 12.0 from 12.
    return str(int(key) if isinstance(key, float) and key.is_integer() else key)


def _event(operation: Operation, arguments: dict[str, Any]) -> Any:
    if operation.rest:
        return operation.event
    bound = {operation.key, *(path[0] for path in operation.inputs.values())}
    details = {name: value for name, value in arguments.items() if name not in bound and value is not None}
    return {operation.event: details} if details else operation.event
