"""The solution of a job on the store: the look-ups that find its records, its writes, and how it must end."""

from collections.abc import Callable
from typing import Any

from poisson_plugins.worlds.jobs.api import Api, ToolKey
from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.planting import Row, Stop
from poisson_plugins.worlds.jobs.scenario import Scenario, Write
from poisson_plugins.worlds.jobs.steps import live
from poisson_plugins.worlds.jobs.wording import stops_used
from poisson_tasks import Refusal
from poisson_tasks.bundle import Call, Change, Role, Step, Tool
from poisson_tasks.engine import Database, page_argument
from poisson_tasks.jsontext import dumps
from poisson_tasks.knobs import HOP


def tool_key(write: Write) -> ToolKey:
    verb, entity, detail = write.chore
    return entity.key, detail if verb == "act" else verb


class Solution:
    """Works a scenario out, call by call, on a copy of its store."""

    def __init__(self, scenario: Scenario, api: Api, tool: Callable[[ToolKey], Tool]) -> None:
        self._scenario, self._api, self._tool = scenario, api, tool
        self._database = Database(api.store)
        self._changes: dict[tuple[str, Any], Change] = {}
        self._known: list[Row] = []
        #: For each row that the job creates, a listing that has it.
        self._showing: dict[Row, Call] = {}
        self.steps: list[Step] = []
        #: For each write's step, a read that shows whether it took effect.
        self.read_backs: dict[str, Call] = {}

    @property
    def goal(self) -> tuple[Change, ...]:
        return tuple(self._changes.values())

    def solve(self, hops: int) -> None:
        """Find the records by so many look-ups, and make the writes."""
        scenario = self._scenario
        used = stops_used(scenario.stops, hops) if hops else []
        for place, stop in reversed(list(enumerate(used))):
            if fields := _conditions(stop, is_last=stop is used[-1]):
                self._find(f"{HOP}{place}", stop.entity, stop.wanted, fields)
        self._known = [stop.wanted for stop in (*used, scenario.subject)]
        for number, write in enumerate(scenario.writes, 1):
            for name, key in write.chore.entity.references.items() if hops else ():
                if (
                    (row := write.values.get(name))
                    and row not in self._known
                    and self._api.has((key, "list"))
                ):
                    other = scenario.entities[key]
                    self._find(f"value{number}-{name}", other, row, scenario.own_fields(other))
                    self._known.append(row)
            self._write(f"write{number}", write)
        self._add_near_miss(scenario.writes[0])

    def _find(self, name: str, entity: Entity, row: Row, fields: tuple[str, ...]) -> None:
        """List until `row` shows, having proved that no other record has its values in these fields."""
        rows, wanted = self._scenario.tables[entity.key], [row.values[field] for field in fields]
        if sum([other.values[field] for field in fields] == wanted for other in rows) != 1:
            raise Refusal(f"its request would not pick out one {entity.noun}; give that more values")
        tool, layout = self._tool((entity.key, "list")), self._api.layouts[entity.key]
        operation = tool.operation
        assert operation
        arguments = self._api.search(entity, row, {field: row.values[field] for field in fields})
        paging = operation.paging
        size = paging.size if paging else len(rows)
        if paging and paging.size_argument and paging.style != "key" and not operation.filters:
            arguments[paging.size_argument] = size = paging.largest
        mark = dumps({layout.key.rpartition(".")[2]: row.key})[1:-1]
        for start in range(0, len(rows), size):
            turn = {paging.argument: page_argument(paging, start, size)} if paging and start else {}
            page = arguments | turn
            self._add(f"{name}.{start // size + 1}", tool, page, "aid")
            if len(rows) <= start + size or mark in self._database.run(operation, page).answer.text:
                return

    def _write(self, name: str, write: Write) -> None:
        entity, tool = write.chore.entity, self._tool(tool_key(write))
        layout, operation = self._api.layouts[entity.key], tool.operation
        assert operation
        arguments = self._api.arguments(tool_key(write), write.row, write.values)
        answer, writes = self._database.run(operation, arguments)
        if not writes:
            raise Refusal(f"its own call of {tool.name} is refused: {answer.text}")
        before = self._database.table(entity.noun).get(str(write.row.key), {})
        self._database.commit(writes)
        record = next(iter(writes.values())) or {}
        given = [layout.names.get(name, name) for name in write.values]
        if operation.verb == "create":
            write.row.key = record[layout.key]
            self._known.append(write.row)
            values = {
                field: value for field, value in record.items() if field != layout.key or field in given
            }
            self._want(Change("create", entity.noun, write.row.key, values))
        elif operation.verb == "delete":
            self._want_gone(writes)
        else:
            fields = [
                *given,
                *operation.sets,
                *(field for field in record if record[field] != before.get(field)),
            ]
            self._want(Change("update", entity.noun, write.row.key, {f: record.get(f) for f in fields}))
        self._add(name, tool, arguments, "goal")
        if operation.verb == "create" and self._api.has(listing := (entity.key, "list")):
            search = self._api.search(entity, write.row, write.values)
            self._showing[write.row] = Call(self._tool(listing).name, search)
        if write.row in self._showing:
            self.read_backs[name] = self._showing[write.row]

    def _want(self, change: Change) -> None:
        address = change.entity, change.key
        if earlier := self._changes.get(address):
            change = Change(earlier.verb, *address, earlier.values | change.values)
        self._changes[address] = change

    def _want_gone(self, writes: dict[tuple[str, str], Any]) -> None:
        """A deletion, with all that the domain's rules take with it."""
        start = Database(self._database.store)
        for (noun, key), record in writes.items():
            before = start.table(noun)[key]
            cleared = {field: None for field in before if record and record[field] != before[field]}
            self._want(
                Change(
                    "update" if record else "delete", noun, before[start.store.entities[noun].key], cleared
                )
            )

    def _add_near_miss(self, write: Write) -> None:
        """The first write once more, on a record that nearly fits: a wrong answer that the task ships."""
        subject, tool = self._scenario.subject, self._tool(tool_key(write))
        assert tool.operation
        listed = self._scenario.tables[subject.entity.key]
        for row in (row for row in subject.near_misses if row.key is not None and row in listed):
            if write.chore.verb == "create":
                arguments = self._api.arguments(
                    tool_key(write), row, write.values | {write.chore.detail: row}
                )
            else:
                arguments = self._api.arguments(tool_key(write), row, write.values)
            changes_it = any(row.values.get(name) != value for name, value in write.values.items())
            if changes_it or write.chore.verb != "update":
                self._add("near-miss", tool, arguments, "stray")
                return

    def _add(self, name: str, tool: Tool, arguments: dict[str, Any], role: Role) -> None:
        self.steps.append(live(name, Call(tool.name, arguments), role))


def _conditions(stop: Stop, is_last: bool) -> tuple[str, ...]:
    """The fields by which a stop's record is looked up. There are none if the next record holds its key."""
    if is_last or stop.link is None:
        return stop.own
    return () if stop.link.backward else (stop.trait, stop.link.field)
