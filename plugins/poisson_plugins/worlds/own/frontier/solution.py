"""The calls that do a round: those of its solution, and those of each shortcut."""

from collections.abc import Sequence
from dataclasses import replace as changed
from typing import Any

from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.solution import tool_key
from poisson_plugins.worlds.jobs.steps import live, pages
from poisson_plugins.worlds.own.casting import WITHIN
from poisson_plugins.worlds.own.frontier.facts import PARENT
from poisson_plugins.worlds.own.frontier.planting import Item
from poisson_plugins.worlds.own.frontier.round import Round
from poisson_plugins.worlds.own.frontier.staging import Stage
from poisson_plugins.worlds.own.kinds import Kind
from poisson_plugins.worlds.own.telling import OwnSolution
from poisson_tasks import Refusal
from poisson_tasks.bundle import Answer, Call, Change, Step


def _with_value(holder: dict[str, Any], path: Sequence[str], value: Any) -> dict[str, Any]:
    name, *inner = path
    return holder | {name: _with_value(holder.get(name) or {}, inner, value) if inner else value}


class RoundSolution(OwnSolution):
    """Reads every record of a round, and writes to those that are due."""

    _scenario: Stage

    def solve_round(self, round: Round, spared: Sequence[Item]) -> None:
        """Work out the steps and the goal. No write on the `spared` records can take effect."""
        self._round, stage, kind = round, self._scenario, round.job.kind
        self._calls: dict[Item, Call] = {}
        self._known = [*stage.rows.values()]
        if round.parent:
            parents = stage.tables[round.parent.key]
            self._known += parents
            self._list("parents", round.parent, parents[0], len(parents))
        for number, items in enumerate(self._listings(), 1):
            self._list(f"list{number}", kind, stage.rows[items[0]], len(items))
        self._check_that_it_shows(self.steps[-1], stage.rows[self._listings()[-1][-1]])
        if round.child:
            for item in round.old_enough:
                row = stage.rows[item]
                self._list(f"children-{row.key}", round.child, Row({WITHIN: row}), len(item.children))
        for item in round.due:
            if item not in spared:
                self._write_to(item)
        youngest = min(round.items, key=lambda item: item.age)
        self.steps.append(live("near-miss", self.call(youngest), "stray"))

    def call(self, item: Item, misuses_the_list: bool = False) -> Call:
        """The job's write on a record."""
        if item not in self._calls:
            write = self._scenario.writes[0]
            arguments = self._api.arguments(tool_key(write), self._scenario.rows[item], write.values)
            self._calls[item] = Call(self._tool(tool_key(write)).name, arguments)
        call, extended = self._calls[item], self._round.job.extended
        if extended is None:
            return call
        is_whole = (extended.how == "replaces") != misuses_the_list
        sent = [*(item.values[extended.field] if is_whole else ()), self._round.added]
        return Call(call.name, _with_value(call.arguments, extended.slot.path, sent))

    def _write_to(self, item: Item) -> None:
        row, job = self._scenario.rows[item], self._round.job
        name = f"write-{row.key}"
        if job.extended is None:
            self._write(name, changed(self._scenario.writes[0], row=row))
            return
        field, call = job.extended.field, self.call(item)
        self._want(
            Change("update", job.kind.noun, row.key, {field: [*item.values[field], self._round.added]})
        )
        # Where no read shows a write that timed out, its receipt gives this answer.
        told = self._database.run(job.operation, call.arguments).answer.text
        self.steps.append(Step(name, *call, (Answer(told),), "goal", live=True))

    def partial_readings(self) -> dict[str, list[Item]]:
        """By the name of each way to read too little, the due records that it finds."""
        listings, operation = self._listings(), self._tool((self._round.job.kind.key, "list")).operation
        size = operation.paging.size if operation and operation.paging else None
        seen = {
            "read one page": [item for items in listings for item in items[:size]],
            "look in one place": max(listings, key=len),
        }
        found = {name: [item for item in self._round.due if item in items] for name, items in seen.items()}
        return {name: items for name, items in found.items() if items != self._round.due}

    def _check_that_it_shows(self, page: Step, row: Row) -> None:
        operation = self._tool((self._round.job.kind.key, "list")).operation
        assert operation
        if str(row.key) not in self._database.run(operation, page.arguments).answer.text:
            raise Refusal(f"{page.tool} does not show the records; correct its table in world.toml")

    def _listings(self) -> list[list[Item]]:
        """The records, by their parents."""
        listings: dict[Any, list[Item]] = {}
        for item in self._round.items:
            listings.setdefault(item.values.get(PARENT), []).append(item)
        return list(listings.values())

    def _list(self, name: str, kind: Kind, row: Row, count: int) -> None:
        arguments = self._api.search(self._scenario.entities[kind.key], row, {})
        self.steps += pages(name, self._tool((kind.key, "list")), arguments, count)
