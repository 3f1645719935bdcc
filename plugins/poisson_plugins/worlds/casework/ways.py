"""The ways to do a many-record job: the right one, and each shortcut that must fail."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from poisson_plugins.worlds.casework.book import Dues
from poisson_plugins.worlds.casework.channels import oldest_first
from poisson_plugins.worlds.casework.dependents import LAYERS
from poisson_plugins.worlds.casework.job import CLAUSES, DEPENDENTS, INTERLOCKS, JOINS, SHORTFALLS, Job
from poisson_plugins.worlds.casework.reckoning import MISREADINGS
from poisson_plugins.worlds.casework.schedule import greedily
from poisson_plugins.worlds.jobs.planting import Row

#: By material, its shortcuts, each with the least amount of the material at which it fails.
_SHORTCUTS = {
    JOINS: dict.fromkeys(MISREADINGS, 1) | {f"drop condition {number}": number for number in range(2, 7)},
    CLAUSES: dict.fromkeys(
        ("stop at the first hit", "ignore amendments", "trust the newest amendment", "go by today's rules"), 1
    ),
    INTERLOCKS: dict.fromkeys(
        ("follow the request's order", "do what can be done now", "fit the largest first"), 1
    ),
    SHORTFALLS: dict.fromkeys(("trust every success", "send it again"), 1)
    | dict.fromkeys(("report every shortfall", "go down the listing", "send them all, then mend"), 2),
    DEPENDENTS: {
        "send only the new items": 0,
        "resend whole lists": 0,
        "delete at once": 1,
        "look one step ahead": 2,
    },
}


class Way(NamedTuple):
    """One way to do the job. Each default is the right one."""

    dues: Dues
    #: The cases and the batches, in turn.
    order: Sequence[Row]
    #: What follows a write that fell short: the "rest" at once or "later", the same "again", or "nothing".
    follows: Literal["rest", "later", "again", "nothing"] = "rest"
    #: Which lists are sent whole.
    whole_lists: Literal["right", "none", "both"] = "right"
    #: How many links from a query it looks for what a deletion would take.
    looks_ahead: int = len(LAYERS)


def shortcut_names(material: str, amount: int) -> list[str]:
    return [name for name, least in _SHORTCUTS[material].items() if least <= amount]


def right_way(job: Job) -> Way:
    if job.schedule:
        # The channels can be read beforehand, so it asks for no more than each case can get.
        unpaid = [case for case in job.carried if case not in job.payable]
        return Way(job.carried, [*unpaid, *job.schedule.working])
    return Way(job.dues, oldest_first(job.dues) if SHORTFALLS in job.amounts else list(job.dues))


def shortcut(job: Job, name: str) -> Way:
    right = right_way(job)
    if name in job.rivals:
        return _with_other_dues(job, right, job.rivals[name])
    asked = job.schedule.asked if job.schedule else []
    if name in ("do what can be done now", "fit the largest first"):
        return right._replace(order=greedily(job.book, job.payable, asked, plans=name.startswith("fit")))
    changes: dict[str, dict[str, Any]] = {
        "follow the request's order": {"order": [*job.dues, *asked]},
        "go down the listing": {"dues": job.dues, "order": [*job.dues, *asked]},
        "send them all, then mend": {"dues": job.dues, "follows": "later"},
        "trust every success": {"follows": "nothing"},
        "report every shortfall": {"follows": "nothing"},
        "send it again": {"follows": "again"},
        "send only the new items": {"whole_lists": "none"},
        "resend whole lists": {"whole_lists": "both"},
        "delete at once": {"looks_ahead": 0},
        "look one step ahead": {"looks_ahead": 1},
    }
    return right._replace(**changes[name])


def _with_other_dues(job: Job, right: Way, dues: Dues) -> Way:
    """The way of one who has only got the amounts wrong, and is not saved by a refusal."""
    extra = {
        case: min(due, case.values["budget"].values["balance"]) if job.schedule else due
        for case, due in dues.items()
        if case not in right.dues
    }
    kept = [row for row in right.order if row in dues or row not in right.dues]
    return Way(dues | extra, [*extra, *kept])
