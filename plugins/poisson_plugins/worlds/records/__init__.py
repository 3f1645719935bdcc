"""The records world: a drawn business with its own API and data, and a request that a person could send.

A task is made in this order: a `domain` is picked; a `job` is drawn on it; records are `planted` so that the
job has one answer; an `api` is drawn; the job is `worded`; and its `solution` is worked out on the store.
"""

from pathlib import Path
from typing import Any

from poisson_tasks import hookimpl
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import World

#: The materials that make the job one on many records.
CASEWORK = frozenset({"clauses", "joins", "dependents", "interlocks", "shortfalls"})
_EVERYDAY = frozenset({"condition", "hearsay", "points", "question", "revisions"})


class Records(World):
    """What every command knows of this world. The rest is imported when a task is generated."""

    name = "records"
    versions = ("2",)
    description = "a drawn business with its own API and data, or yours from --world-file"
    supplies = (
        CASEWORK
        | _EVERYDAY
        | frozenset({"chain", "decoys", "hops", "reads", "spare_arguments", "subject", "writes"})
    )
    rank = 20
    takes = "file"
    has_plain_requests = True

    @classmethod
    def for_task(cls, draws: Draws, given: Any) -> World:
        from poisson_plugins.worlds.records.world import RecordsWorld

        return RecordsWorld(draws, given)

    @classmethod
    def read_file(cls, path: Path) -> Any:
        from poisson_plugins.worlds.records.reading import read_domain

        return read_domain(path)


@hookimpl
def poisson_worlds() -> list[type[World]]:
    return [Records]
