"""Judging a store by how its records differ from the start. Any route to the wanted end passes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from poisson_tasks.bundle import EVENTS, Change, Record, Store, Tool
from poisson_tasks.engine.database import Database, Result
from poisson_tasks.engine.effects import Address, Writes
from poisson_tasks.engine.matching import shown
from poisson_tasks.engine.meaning import means_the_same
from poisson_tasks.engine.verdict import Finding
from poisson_tasks.outcomes import Label


class _Call(NamedTuple):
    """A call that wrote: its number and its tool's family."""

    number: int
    tool: str


class RecordState(NamedTuple):
    """A record that had to change, or that was changed unasked. None is a record that is not there."""

    entity: str
    key: str
    #: What the goal asks of it; None if nothing.
    wanted: Change | None
    before: Record | None
    now: Record | None
    right: bool


class EndState:
    """The store of one episode, with an account of what has been written to it."""

    def __init__(self, store: Store) -> None:
        self._store, self.goal = store, store.goal
        self._start, self._now = Database(store), Database(store)
        self._copies: dict[str, Database] = {"": self._now}
        self._job = {(change.entity, str(change.key)) for change in store.goal if change.verb != "create"}
        self._leeway = {(each.entity, str(each.key)): each.fields for each in store.leeway}
        self._to_create = {(c.entity, str(c.key)): c.values for c in store.goal if c.verb == "create"}
        self._last_writes: dict[Address, _Call] = {}
        self._created: dict[Address, _Call] = {}
        self._harm: list[Finding] = []
        self._judged: tuple[list[Finding], int] | None = None

    @property
    def has_done_harm(self) -> bool:
        """Whether a record outside the job has been written to, which nothing can undo."""
        return bool(self._harm)

    def run(self, tool: Tool, arguments: dict[str, Any]) -> Result:
        """What a call is told, and what it would write."""
        assert tool.operation
        if tool.operation.copy not in self._copies:
            self._copies[tool.operation.copy] = Database(self._store)
        return self._copies[tool.operation.copy].run(tool.operation, arguments)

    def commit(self, tool: Tool, writes: Writes, number: int) -> None:
        """Let a call's writes take effect. One on a record outside the job is collateral, even if undone."""
        assert tool.operation
        copy, call = tool.operation.copy, _Call(number, tool.family or tool.name)
        database, outside = self._copies[copy], []
        for address, record in writes.items():
            before = database.table(address[0]).get(address[1])
            if before and record and not any(self._differing(address[0], record, before)):
                continue
            if before is None and not copy:
                self._created[address] = call
            if copy or not (address in self._job or address in self._leeway or address in self._created):
                outside.append(address)
            else:
                self._last_writes[address] = call
        if outside:
            what = " ".join(outside[0])
            how = "deleted" if writes[outside[0]] is None else "changed"
            where = f"in the {copy} copy of the data" if copy else "outside the job"
            cause = "wrote to a copy of the data" if copy else "wrote to a record outside the job"
            self._harm.append(_found("collateral_mutation", f"{how} {what}, {where}", cause, call))
        database.commit(writes)
        self._judged = None

    def judge(self) -> tuple[list[Finding], int]:
        """All that is wrong with the records as they are now, and how many changes of the goal are made."""
        self._judged = self._judged or self._judge()
        return self._judged

    def _judge(self) -> tuple[list[Finding], int]:
        findings, made = list(self._harm), 0
        spare = [address for address in self._created if self._record(address)]
        creations = [change for change in self._store.goal if change.verb == "create"]
        # Exact matches are paired off first, so that a near one takes no record that another needs.
        unmatched = []
        for change in creations:
            if match := next((address for address in spare if not self._faults(change, address)), None):
                spare.remove(match)
                made += 1
            else:
                unmatched.append(change)
        for change in unmatched:
            findings += self._judge_creation(change, spare)
        for change in self._store.goal:
            if change.verb != "create":
                found = list(self._judge_change(change))
                made += all(finding.kind != "wrong_state" for finding in found)
                findings += found
        for address in self._leeway:
            if address not in self._job and address in self._last_writes:
                findings += self._judge_bystander(address)
        wanted = {change.entity for change in creations}
        for address, call in self._created.items():
            # Deleting a record that was created amiss puts it right, if the job was to create such a one.
            if address in spare or address[0] not in wanted:
                reason = f"created {' '.join(address)}, which was not asked for"
                findings.append(_found("collateral_mutation", reason, "created a record too many", call))
        return findings, made

    def records(self) -> Iterator[RecordState]:
        """The records of the goal as they are now, and then any other that was changed without leeway."""
        spare = [address for address in self._created if self._record(address)]
        creations = [change for change in self.goal if change.verb == "create"]
        # As in judging, the nearest matches are paired off first.
        for change in sorted(
            creations, key=lambda c: min((len(self._faults(c, a)) for a in spare), default=0)
        ):
            alike = [address for address in spare if address[0] == change.entity]
            if made := min(alike, key=lambda address: len(self._faults(change, address)), default=None):
                spare.remove(made)
                yield RecordState(*made, change, None, self._record(made), not self._faults(change, made))
            else:
                yield RecordState(change.entity, "", change, None, None, False)
        for change in self.goal:
            if change.verb != "create":
                address, right = (change.entity, str(change.key)), not any(self._judge_change(change))
                before = self._start.table(change.entity)[address[1]]
                yield RecordState(*address, change, before, self._record(address), right)
        for name in self._store.entities:
            for key, before in self._start.table(name).items():
                if (now := self._record((name, key))) is before or (name, key) in self._job:
                    continue
                if now is None or set(self._differing(name, now, before)) - {
                    *self._leeway.get((name, key), ())
                }:
                    yield RecordState(name, key, None, before, now, False)
        yield from (RecordState(*address, None, None, self._record(address), False) for address in spare)

    def unmet(self, changes: Iterable[Change]) -> Iterator[Finding]:
        """The values of these updates that the records do not have now."""
        for change in changes:
            address = change.entity, str(change.key)
            record = self._record(address) or {}
            for field in self._differing(change.entity, record, record | change.values):
                reason = f"when the user came back, {self._wrong_value(change, address, field).reason}"
                yield _found("wrong_state", reason, "left an earlier turn undone")

    def _judge_creation(self, change: Change, spare: list[Address]) -> list[Finding]:
        alike = [address for address in spare if address[0] == change.entity]
        if not alike:
            reason = f"the new {change.entity} was never created"
            return [_found("wrong_state", reason, "never created the record")]
        nearest = min(alike, key=lambda address: len(self._faults(change, address)))
        spare.remove(nearest)
        return [self._wrong_value(change, nearest, field) for field in self._faults(change, nearest)]

    def _judge_bystander(self, address: Address) -> Iterator[Finding]:
        """A record that has leeway and no part in the goal must be otherwise as it was."""
        if self._record(address) is None:
            reason, call = f"deleted {' '.join(address)}, which had to stay", self._last_writes[address]
            yield _found("collateral_mutation", reason, "deleted a record that had to stay", call)
        else:
            yield from self._judge_change(Change("update", *address))

    def _judge_change(self, change: Change) -> Iterator[Finding]:
        address = change.entity, str(change.key)
        record, what, call = self._record(address), " ".join(address), self._last_writes.get(address)
        if change.verb == "delete":
            if record is not None:
                yield _found("wrong_state", f"{what} was never deleted", "never deleted the record")
        elif record is None:
            yield _found("wrong_state", f"{what} was deleted, not changed", "deleted the record", call)
        else:
            before = self._start.table(change.entity)[address[1]]
            for field in self._differing(change.entity, record, before | change.values):
                if field == EVENTS and _has_all(record.get(EVENTS) or (), change.values.get(EVENTS, ())):
                    reason = f"{what} had more done to it than was asked: {shown(record[EVENTS])}"
                    yield _found("collateral_mutation", reason, "did something once too often", call)
                elif field in change.values:
                    yield self._wrong_value(change, address, field)
                elif field not in self._leeway.get(address, ()):
                    reason = (
                        f"{what} has {field} {shown(record.get(field))}; it had {shown(before.get(field))}"
                    )
                    yield _found("collateral_mutation", reason, "changed a field unasked", call, field)

    def _wrong_value(self, change: Change, address: Address, field: str) -> Finding:
        held, call = (self._record(address) or {}).get(field), self._last_writes.get(address)
        reason = f"{' '.join(address)} has {field} {shown(held)}, wanted {shown(change.values.get(field))}"
        cause = "left a wrong value" if call else "never changed the record"
        return _found("wrong_state", reason, cause, call, field if call else None)

    def _record(self, address: Address) -> Record | None:
        return self._now.table(address[0]).get(address[1])

    def _faults(self, change: Change, address: Address) -> list[str]:
        """The fields in which a created record is not the one that `change` wants."""
        if address[0] != change.entity:
            return [self._store.entity(change.entity).key]
        return list(self._differing(change.entity, self._record(address) or {}, change.values))

    def _differing(self, name: str, record: Record, wanted: Record) -> Iterator[str]:
        """The fields, a drawn key apart, in which two records do not mean the same."""
        entity = self._store.entity(name)
        # A value that was never touched is right, unless it may stand for a record that the job creates.
        unsettled = entity.references if self._to_create else ()
        for field in wanted | record:
            held, asked = record.get(field), wanted.get(field)
            if held is asked and field not in unsettled:
                continue
            reference = entity.references.get(field)
            if reference and (planned := (reference.entity, str(asked))) in self._to_create:
                # It refers to a record that the job creates, which is known by its content.
                made = reference.entity, str(held)
                parent = self._record(made) if made in self._created else None
                if parent is None or any(self._differing(reference.entity, parent, self._to_create[planned])):
                    yield field
            elif (field != entity.key or field in wanted) and not means_the_same(
                "bag" if field == EVENTS else entity.meanings.get(field, "exact"), held, asked
            ):
                yield field


def _has_all(events: Sequence[Any], wanted: Sequence[Any]) -> bool:
    """Whether events are wanted, and each has happened at least as often as that."""
    return bool(wanted) and all(events.count(each) >= wanted.count(each) for each in wanted)


def _found(
    kind: Label, reason: str, cause: str, call: _Call | None = None, field: str | None = None
) -> Finding:
    number, tool = call or (None, None)
    return Finding(kind, reason, number, tool, field, cause=cause)
