"""The calls that do a many-record job in one of its ways."""

from collections.abc import Iterator

from msgspec.structs import replace

from poisson_plugins.worlds.casework.channels import instalments
from poisson_plugins.worlds.casework.dependents import LAYERS, above
from poisson_plugins.worlds.casework.handbook import Handbook
from poisson_plugins.worlds.casework.job import Job
from poisson_plugins.worlds.casework.tables import Tables
from poisson_plugins.worlds.casework.tools import Tools
from poisson_plugins.worlds.casework.ways import Way
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.steps import live, pages
from poisson_tasks.bundle import Call, Record, Step


class Solver:
    """Turns a way to do the job into steps."""

    def __init__(self, job: Job, tables: Tables, tools: Tools) -> None:
        self._job, self._layouts, self._tools = job, tables.layouts, tools

    def reading(self) -> Iterator[Step]:
        """Every page of every listing, at its usual size, so that a model is allowed turns enough."""
        tables, made = self._job.book.tables, self._tools.made
        for table, rows in tables.items():
            if table in LAYERS:
                argument = self._layouts[table].names["on"]
                for holder in tables[above(table)]:
                    yield from pages(
                        f"list-{table}-{holder.key}", made[table, "list"], {argument: holder.key}, 1
                    )
            elif (table, "list") in made:
                yield from pages(f"list-{table}", made[table, "list"], {}, len(rows))
        for reminder in tables.get("reminder", ()):
            yield self._step(f"get-reminder-{reminder.key}", "reminder", "get", reminder)

    def searching(self, handbook: Handbook) -> Iterator[Step]:
        """Searches by heading, for each way to cite each clause, and for each amendment of those."""
        policy, tool = self._job.policy, self._tools.made["handbook", "list"]
        queries = {"chapter": handbook.title, "general": "Reading this handbook"}
        for place, clause in enumerate(policy.clauses, 1):
            queries |= {f"clause{place}.{n}": way for n, way in enumerate(handbook.citations(clause), 1)}
        queries |= {f"amendment{place}": each.number for place, each in enumerate(policy.amendments, 1)}
        for name, query in queries.items():
            yield live(name, Call(tool.name, {"query": query}))

    def writing(self, way: Way) -> Iterator[Step]:
        """The writes, with the reads that they need."""
        job = self._job
        if job.dependents and job.fallout:
            for case in way.dues:
                yield from self._extend_lists(case, way.whole_lists)
            for place, (row, table, links) in enumerate(job.fallout.exposed):
                if links <= way.looks_ahead:
                    yield self._cut_loose(f"loosen{links}.{place}", row, table)
            for row, table in job.fallout.doomed.items():
                if table == "query":
                    yield self._step(f"delete-{row.key}", table, "delete", row)
        put_off: list[Step] = []
        for row in way.order:
            if row not in way.dues:
                yield self._step(f"close-{row.key}", "batch", "close", row)
            elif way.follows == "later":
                first, *rest = self._give(row, way.dues[row], way)
                put_off += rest
                yield first
            else:
                yield from self._give(row, way.dues[row], way)
        yield from put_off

    def checking(self) -> Iterator[Step]:
        """The cases once more, and each channel that has not been read, which allows a model the turns."""
        job = self._job
        yield from pages("check", self._tools.made["case", "list"], {}, len(job.book.cases))
        read = [case.values["channel"] for case in job.falling_short]
        for channel in job.book.tables.get("channel", ()):
            if channel not in read:
                yield self._step(f"check-{channel.key}", "channel", "get", channel)

    def giving(self, name: str, case: Row, amount: int) -> Step:
        sent = {self._tools.amount: self._layouts["case"].value("given", amount)}
        return self._step(name, "case", "give", case, sent)

    def _give(self, case: Row, due: int, way: Way) -> Iterator[Step]:
        # One who has the dues right learns from the answers how much of each can go.
        reach = self._job.carried[case] if way.dues is self._job.dues else due
        first, *rest = instalments(case, due, reach)
        if due:
            # A write that carries nothing only shows which channel the case is on.
            yield replace(self.giving(f"give-{case.key}", case, first), role="goal" if reach else "aid")
        if case in self._job.falling_short:
            yield self._step(f"shortfall-{case.key}", "channel", "get", case.values["channel"])
            rest = {"again": [due], "nothing": []}.get(way.follows, rest)
        for number, amount in enumerate(rest, 2):
            yield self.giving(f"give-{case.key}.{number}", case, amount)

    def _extend_lists(self, case: Row, whole: str) -> Iterator[Step]:
        dependents = self._job.dependents
        assert dependents
        lists = {}
        for name, item in dependents.additions.items():
            is_whole = name != dependents.appended if whole == "right" else whole == "both"
            lists[name] = [*case.values[name], item] if is_whole else [item]
        yield self._step(f"get-{case.key}", "case", "get", case)
        yield self._step(f"update-{case.key}", "case", "update", case, self._layouts["case"].values(lists))

    def _cut_loose(self, name: str, row: Row, table: str) -> Step:
        """Save a row as it is, but for its ties to what will be deleted."""
        assert self._job.fallout
        kept = {field: value for field, value in row.values.items() if value is not None}
        kept = {field: value for field, value in kept.items() if value not in self._job.fallout.doomed}
        return self._step(name, table, "update", row, self._layouts[table].values(kept))

    def _step(self, name: str, table: str, verb: str, row: Row, values: Record | None = None) -> Step:
        tool, arguments = self._tools.made[table, verb], {self._layouts[table].key: row.key} | (values or {})
        return live(name, Call(tool.name, arguments), "goal" if tool.writes else "aid")
