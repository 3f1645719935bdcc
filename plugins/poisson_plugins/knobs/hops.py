"""Hops: the look-ups between what the user says and the record to act on. At 0 its id is given.

The records, the tools and the job are the same at every level. Only the description of the record changes.
"""

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import HOP, Knob, Plan


class Hops(Knob):
    name = "hops"
    prefix = "h"
    varies = "look-ups between what the user says and the record to act on"
    levels = (0, 1, 2, 3)
    moves = ("request.goal", "job.lookups", "reference.length")
    pads = "history"

    def plan(self, plan: Plan, level: int) -> None:
        plan.hops, plan.wants["hops"] = level, max(self.levels)

    def read_level(self, bundle: Bundle) -> int:
        return len({step.name.partition(".")[0] for step in bundle.steps if step.name.startswith(HOP)})


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Hops()]
