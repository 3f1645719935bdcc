"""Depth: how many chained calls lead to the goal.

On the ledger, every stage and the closing step are on offer at every depth, so a model can always go too
far. On a store, each call is a write that needs what the last one made.
"""

from poisson_tasks import hookimpl
from poisson_tasks.bundle import ROUTE, Bundle
from poisson_tasks.knobs import Knob, Plan


class Depth(Knob):
    name = "depth"
    prefix = "d"
    varies = "chained calls to the goal"
    levels = (1, 2, 3, 5, 8)
    span = range(1, 65)
    moves = ("request.goal", "route.roles", "job.*", "reference.length")
    pads = "history"
    control_format = "h{level}"
    tests_stopping = True

    def plan(self, plan: Plan, level: int) -> None:
        plan.calls, plan.runway = level, True
        plan.wants["chain"] = max(self.levels)

    def read_level(self, bundle: Bundle) -> int:
        return sum(step.part == ROUTE for step in bundle.requested)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Depth()]
