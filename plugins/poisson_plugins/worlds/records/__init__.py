"""The records world: a drawn business with its own API and data, and a request that a person could send.

A task is made in this order: a `domain` is picked; a `job` is drawn on it; records are `planted` so that the
job has one answer; an `api` is drawn; the job is `worded`; and its `solution` is worked out on the store.
"""

from collections.abc import Sequence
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

    def shortcuts(self, material: str, amount: int) -> Sequence[str]:
        misreadings = ("count duplicates", "ignore corrections", "ignore units", "read one page")
        hasty = ("stop at the first hit", "ignore amendments", "trust the newest amendment")
        trusting = ("trust every success", "send it again", "report every shortfall")
        careless = ("send only the new items", "resend whole lists", "delete at once", "look one step ahead")
        return {
            "joins": (*misreadings, *(f"drop condition {n}" for n in range(2, amount + 1))),
            "clauses": (*hasty, "go by today's rules") if amount else (),
            "interlocks": ("follow the request's order", "do what can be done now", "fit the largest first"),
            "shortfalls": trusting[: 1 + amount] if amount else (),
            "dependents": careless[: 2 + amount],
        }[material]


@hookimpl
def poisson_worlds() -> list[type[World]]:
    return [Records]
