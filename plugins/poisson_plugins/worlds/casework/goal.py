"""How the records of a many-record job must end. It follows from the rules, and not from any solution."""

from collections.abc import Iterator

from poisson_plugins.worlds.casework.job import Job
from poisson_plugins.worlds.casework.tables import Tables
from poisson_plugins.worlds.jobs.planting import Row
from poisson_tasks.bundle import Change, Leeway


def changes(job: Job, tables: Tables) -> Iterator[Change]:
    layouts = tables.layouts
    for case, amount in job.carried.items():
        values = case.values
        total = "queued" if "channel" in values and values["channel"].values["queues"] else "given"
        additions = job.dependents.additions if job.dependents else {}
        wanted = {total: values[total] + amount} | {
            name: [*values[name], item] for name, item in additions.items()
        }
        wanted |= {"settled": True} if "settled" in values else {}
        if amount or additions:
            yield Change("update", layouts["case"].entity.noun, case.key, layouts["case"].values(wanted))
    for batch in job.schedule.asked if job.schedule else ():
        yield Change(
            "update", layouts["batch"].entity.noun, batch.key, layouts["batch"].values({"status": "closed"})
        )
    for row, table in job.fallout.doomed.items() if job.fallout else ():
        yield Change("delete", layouts[table].entity.noun, row.key)


def leeway(job: Job, tables: Tables) -> Iterator[Leeway]:
    """The quotas, which only follow from the writes, and the links that may be cut or moved in any way."""

    def free(table: str, row: Row, *names: str) -> Leeway:
        layout = tables.layouts[table]
        return Leeway(layout.entity.noun, row.key, tuple(layout.names[name] for name in names))

    for table, name in (("budget", "balance"), ("channel", "remaining")):
        yield from (free(table, row, name) for row in job.book.tables.get(table, ()))
    for row, (table, ties) in job.fallout.at_risk.items() if job.fallout else ():
        yield free(table, row, *ties)
