"""The calls that do a many-record job: those of its solution, and those of each shortcut."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from poisson_plugins.worlds.casework.book import Dues
from poisson_plugins.worlds.casework.channels import instalments
from poisson_plugins.worlds.casework.dependents import LAYERS
from poisson_plugins.worlds.casework.job import Job
from poisson_plugins.worlds.casework.policy import Clause
from poisson_plugins.worlds.casework.schedule import greedily
from poisson_plugins.worlds.casework.tables import Tables
from poisson_plugins.worlds.casework.tools import Tools
from poisson_plugins.worlds.jobs.planting import Row
from poisson_tasks.bundle import Answer, Record, Step
from poisson_tasks.engine import page_argument

_FROM_THE_STORE = (Answer(""),)


class Way(NamedTuple):
    """One way to do the job. Each default is the right one."""

    dues: Dues
    #: The cases and the batches, in turn.
    order: Sequence[Row]
    #: What follows a write that fell short: the "rest", the same "again", or "nothing".
    follows: str = "rest"
    #: Which lists are sent whole: the "right" one, "none" or "both".
    whole_lists: str = "right"
    #: How many links from a query it looks for what a deletion would take.
    looks_ahead: int = len(LAYERS)


class Solver:
    """Turns a way to do the job into steps."""

    def __init__(self, job: Job, tables: Tables, tools: Tools) -> None:
        self._job, self._layouts, self._tools = job, tables.layouts, tools

    def right_way(self) -> Way:
        job = self._job
        return Way(job.dues, job.schedule.working if job.schedule else list(job.dues))

    def shortcut(self, name: str) -> Way:
        job, right = self._job, self.right_way()
        if name in job.rivals:
            return self._with_other_dues(right, job.rivals[name])
        asked = job.schedule.asked if job.schedule else []
        if name in ("do what can be done now", "fit the largest first"):
            return right._replace(order=greedily(job.book, job.carried, asked, name.startswith("fit")))
        changes: dict[str, dict[str, Any]] = {
            "follow the request's order": {"order": [*job.dues, *asked]},
            "trust every success": {"follows": "nothing"},
            "report every shortfall": {"follows": "nothing"},
            "send it again": {"follows": "again"},
            "send only the new items": {"whole_lists": "none"},
            "resend whole lists": {"whole_lists": "both"},
            "delete at once": {"looks_ahead": 0},
            "look one step ahead": {"looks_ahead": 1},
        }
        return right._replace(**changes[name])

    def _with_other_dues(self, right: Way, dues: Dues) -> Way:
        """The way of one who has only got the amounts wrong, and is not saved by a refusal."""
        extra = {
            case: min(due, case.values["budget"].values["balance"]) if self._job.schedule else due
            for case, due in dues.items()
            if case not in right.dues
        }
        kept = [row for row in right.order if row in dues or row not in right.dues]
        return Way(dues | extra, [*extra, *kept])

    def reading(self) -> Iterator[Step]:
        """Every page of every listing, at its usual size, so that a model is allowed turns enough."""
        for (table, verb), tool in self._tools.made.items():
            if verb == "list" and table != "handbook":
                assert tool.operation and tool.operation.paging
                yield from self._pages(f"list-{table}", table, len(self._job.book.tables[table]), {})

    def searching(self, title: str, records: Sequence[Record]) -> Iterator[Step]:
        """Searches by heading, for each clause's number, and for each amendment that another cites."""
        policy = self._job.policy
        queries = {"chapter": title, "general": "chapter 1,", "every-amendment": "(Amendment)"}
        queries |= {"definitions": "(Definitions)", "exceptions": "(Exceptions)"}
        queries |= {f"clause{place}": clause.number for place, clause in enumerate(policy.clauses, 1)}
        cited = [each.target for each in policy.amendments if not isinstance(each.target, Clause)]
        queries |= {f"amendment{place}": each.number for place, each in enumerate(cited, 1)}
        texts = [record["text"].lower() for record in records]
        for name, query in queries.items():
            words = query.lower()
            yield from self._pages(name, "handbook", sum(words in text for text in texts), {"query": query})

    def writing(self, way: Way) -> Iterator[Step]:
        """The writes, with the reads that they need."""
        job = self._job
        if job.dependents and job.fallout:
            for case in way.dues:
                yield from self._extend_lists(case, way.whole_lists)
            for place, (row, table, links) in enumerate(job.fallout.exposed):
                if links <= way.looks_ahead:
                    yield from self._cut_loose(f"loosen{links}.{place}", row, table)
            for row, table in job.fallout.doomed.items():
                if table == "query" and row.values["parent"] not in job.fallout.doomed:
                    yield self._step(f"delete-{row.key}", table, "delete", row)
        for row in way.order:
            if row in way.dues:
                yield from self._give(row, way.dues[row], way.follows)
            else:
                yield self._step(f"close-{row.key}", "batch", "close", row)

    def checking(self) -> Iterator[Step]:
        """The cases once more, and each channel that has not been read, which allows a model the turns."""
        job = self._job
        yield from self._pages("check", "case", len(job.book.cases), {})
        read = [case.values["channel"] for case in job.falling_short]
        for channel in job.book.tables.get("channel", ()):
            if channel not in read:
                yield self._step(f"check-{channel.key}", "channel", "get", channel)

    def giving(self, name: str, case: Row, amount: int) -> Step:
        sent = {self._tools.amount: self._layouts["case"].value("given", amount)}
        return self._step(name, "case", "give", case, sent)

    def _give(self, case: Row, due: int, follows: str) -> Iterator[Step]:
        first, *rest = instalments(case, due)
        yield self.giving(f"give-{case.key}", case, first)
        if case in self._job.falling_short:
            yield self._step(f"shortfall-{case.key}", "channel", "get", case.values["channel"])
            rest = {"rest": rest, "again": [due], "nothing": []}[follows]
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

    def _cut_loose(self, name: str, row: Row, table: str) -> Iterator[Step]:
        if table != "reminder":
            yield self._step(name, table, "detach", row)
            return
        kept = self._layouts[table].values(
            {field: row.values[field] for field in ("title", "details", "due")}
        )
        yield self._step(f"{name}-get", table, "get", row)
        yield self._step(name, table, "update", row, kept)

    def _pages(self, name: str, table: str, rows: int, arguments: dict[str, Any]) -> Iterator[Step]:
        tool = self._tools.made[table, "list"]
        assert tool.operation and tool.operation.paging
        paging = tool.operation.paging
        for start in range(0, rows or 1, paging.size):
            turn = {paging.argument: page_argument(paging, start, paging.size)} if start else {}
            yield Step(
                f"{name}.{start // paging.size + 1}",
                tool.name,
                arguments | turn,
                _FROM_THE_STORE,
                "aid",
                live=True,
            )

    def _step(self, name: str, table: str, verb: str, row: Row, values: Record | None = None) -> Step:
        tool, arguments = self._tools.made[table, verb], {self._layouts[table].key: row.key} | (values or {})
        return Step(name, tool.name, arguments, _FROM_THE_STORE, "goal" if tool.writes else "aid", live=True)
