"""The solution of a job on the store: the look-ups that find its records, its writes, and how it must end."""

from collections.abc import Callable
from typing import Any

from poisson_plugins.worlds.records.api import ToolKey
from poisson_plugins.worlds.records.domain import STATE, Entity
from poisson_plugins.worlds.records.listings import LARGEST_PAGE
from poisson_plugins.worlds.records.planting import Row, Stop
from poisson_plugins.worlds.records.scenario import Scenario, Write
from poisson_plugins.worlds.records.tables import Layout
from poisson_plugins.worlds.records.wording import stops_used
from poisson_tasks import Refusal
from poisson_tasks.bundle import EVENTS, Answer, Call, Change, Role, Step, Store, Tool
from poisson_tasks.engine import Database, page_argument
from poisson_tasks.jsontext import dumps
from poisson_tasks.knobs import HOP

_FROM_THE_STORE = (Answer(""),)


def tool_key(write: Write) -> ToolKey:
    verb, entity, detail = write.chore
    return entity.key, detail if verb == "act" else verb


class Solution:
    """Works a scenario out, call by call, on a copy of its store."""

    def __init__(
        self, scenario: Scenario, layouts: dict[str, Layout], store: Store, tool: Callable[[ToolKey], Tool]
    ) -> None:
        self._scenario, self._layouts, self._tool = scenario, layouts, tool
        self._database = Database(store)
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
                if (row := write.values.get(name)) and row not in self._known:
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
        tool, layout = self._tool((entity.key, "list")), self._layouts[entity.key]
        operation = tool.operation
        assert operation and operation.paging
        arguments = self._filters(tool, layout.values({field: row.values[field] for field in fields}))
        paging, size = operation.paging, operation.paging.size
        if not operation.filters:
            arguments[paging.size_argument] = size = LARGEST_PAGE
        mark = dumps({layout.key: row.key})[:-1] + ","
        for start in range(0, len(rows), size):
            page = arguments | ({paging.argument: page_argument(paging, start, size)} if start else {})
            self._add(f"{name}.{start // size + 1}", tool, page, "aid")
            if len(rows) <= start + size or mark in self._database.run(operation, page).answer.text:
                return

    def _write(self, name: str, write: Write) -> None:
        (verb, entity, detail), tool = write.chore, self._tool(tool_key(write))
        layout, operation = self._layouts[entity.key], tool.operation
        assert operation
        arguments = self._arguments(tool, write.row, write.values)
        writes = self._database.run(operation, arguments).writes
        self._database.commit(writes)
        values = layout.values(write.values)
        if verb == "create":
            write.row.key = next(record[layout.key] for record in writes.values() if record)
            self._known.append(write.row)
            self._want(Change("create", entity.noun, write.row.key, layout.defaults() | values))
        elif verb == "delete":
            self._want_gone(writes)
        else:
            if verb == "act":
                state = entity.actions[detail].to
                values |= layout.values({STATE: state}) if state else {EVENTS: [detail]}
            self._want(Change("update", entity.noun, write.row.key, values))
        self._add(name, tool, arguments, "goal")
        if verb == "create":
            listing = self._tool((entity.key, "list"))
            self._showing[write.row] = Call(listing.name, self._filters(listing, values))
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
                arguments = self._arguments(tool, row, write.values | {write.chore.detail: row})
            else:
                arguments = self._arguments(tool, row, write.values)
            changes_it = any(row.values.get(name) != value for name, value in write.values.items())
            if changes_it or write.chore.verb != "update":
                self._add("near-miss", tool, arguments, "stray")
                return

    def _arguments(self, tool: Tool, row: Row, values: dict[str, Any]) -> dict[str, Any]:
        operation = tool.operation
        assert operation
        layout = self._layouts[operation.entity.replace(" ", "_")]
        arguments: dict[str, Any] = {operation.key: row.key} if operation.key else {}
        for field, value in layout.values(values).items():
            *wrappers, last = operation.inputs[field]
            (arguments.setdefault(wrappers[0], {}) if wrappers else arguments)[last] = value
        return arguments

    @staticmethod
    def _filters(listing: Tool, values: dict[str, Any]) -> dict[str, Any]:
        assert listing.operation
        filters = listing.operation.filters
        return {name: values[wanted.field] for name, wanted in filters.items() if wanted.field in values}

    def _add(self, name: str, tool: Tool, arguments: dict[str, Any], role: Role) -> None:
        self.steps.append(Step(name, tool.name, arguments, _FROM_THE_STORE, role, live=True))


def _conditions(stop: Stop, is_last: bool) -> tuple[str, ...]:
    """The fields by which a stop's record is looked up. There are none if the next record holds its key."""
    if is_last or stop.link is None:
        return stop.own
    return () if stop.link.backward else (stop.trait, stop.link.field)
