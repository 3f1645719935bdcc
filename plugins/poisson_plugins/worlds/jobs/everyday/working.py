"""The solution of a job whose request is worded by `Telling`, and the further reads that materials need."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from poisson_plugins.worlds.jobs.api import Api, ToolKey
from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.scenario import Scenario, Write
from poisson_plugins.worlds.jobs.solution import Solution, tool_key
from poisson_plugins.worlds.jobs.steps import live
from poisson_tasks.bundle import Call, Role, Step, Tool
from poisson_tasks.engine import Database, page_argument


class Working(Solution):
    """A solution that looks for a record only by what it has been told."""

    def __init__(self, scenario: Scenario, api: Api, tool: Callable[[ToolKey], Tool], hops: int) -> None:
        super().__init__(scenario, api, tool)
        self._hops = hops
        #: By row, the values that its short description gives.
        self.told: dict[Row, dict[str, Any]] = {}
        #: Whether the job's writes are made, which they are not where the user only asks.
        self.writes = True

    def pages(self, entity: Entity, row: Row, values: dict[str, Any]) -> list[Call]:
        """Every page of the listing that these values narrow down, on the store as it starts."""
        tool = self._tool((entity.key, "list"))
        operation, arguments = tool.operation, self._api.search(entity, row, values)
        assert operation
        calls, paging = [Call(tool.name, arguments)], operation.paging
        if paging:
            counted = Database(self._api.store).run(replace(operation, answer="$total"), arguments)
            for start in range(paging.size, int(counted.answer.text), paging.size):
                page = {paging.argument: page_argument(paging, start, paging.size)}
                calls.append(Call(tool.name, arguments | page))
        return calls

    def read(self, key: ToolKey, row: Row) -> list[Call]:
        """The calls by which a get or a listing shows a record whose key is known."""
        if key[1] == "list":
            return self.pages(self._scenario.entities[key[0]], row, {})
        return [Call(self._tool(key).name, self._api.arguments(key, row, {}))]

    def call(self, write: Write) -> Call:
        """The call that makes a write. It is not added to the route."""
        key = tool_key(write)
        return Call(self._tool(key).name, self._api.arguments(key, write.row, write.values))

    def add(self, name: str, calls: list[Call], first_role: Role = "aid") -> None:
        """Add the pages of one look-up to the route."""
        for page, call in enumerate(calls, 1):
            role = first_role if page == 1 else "aid"
            self.steps.append(live(f"{name}.{page}", call, role))

    def write_more(self, name: str, write: Write) -> Step:
        """Add a write on a record that has been found already."""
        super()._write(name, write)
        return self.steps[-1]

    def _find(self, name: str, entity: Entity, row: Row, fields: tuple[str, ...]) -> None:
        if name.startswith("value") and not self.writes:
            return
        if row in self.told:
            self.add(name, self.pages(entity, row, self.told[row]))
        else:
            super()._find(name, entity, row, fields)

    def _write(self, name: str, write: Write) -> None:
        if not self.writes:
            return
        if name == "write1":
            self._find_all_like(write)
        super()._write(name, write)

    def _find_all_like(self, write: Write) -> None:
        """Find all records of the same chore first, since a change may make another description fit."""
        for number, other in enumerate(self._scenario.writes, 1):
            entity = other.chore.entity
            if other.chore == write.chore and other.chore.verb != "create" and other.row not in self._known:
                if self._hops:
                    self._find(f"record{number}", entity, other.row, self._scenario.own_fields(entity))
                self._known.append(other.row)

    def _add_near_miss(self, write: Write) -> None:
        if self.writes:
            super()._add_near_miss(write)
