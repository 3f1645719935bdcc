"""Shape: the records over which four stage calls, or a held depth's, are spread.

The calls and the tools stay the same in number. Width must shorten each record's chain, so fewer calls
take a returned token (none at one call a record), and it leaves stages past the goal on offer.
"""

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.bundle import ROUTE, Bundle
from poisson_tasks.knobs import Knob, Plan

CALLS = 4


class Shape(Knob):
    name = "shape"
    prefix = "w"
    varies = "records over which the stage calls are spread"
    levels = (1, 2, 4)
    span = range(1, 65)
    moves = ("request.goal", "request.more-records", "route.steps", "route.roles", "job.*")
    pads = "history"
    tests_stopping = True

    def plan(self, plan: Plan, level: int) -> None:
        plan.calls, plan.records = plan.calls or CALLS, level
        plan.wants["width"] = max(self.levels)
        plan.wants.setdefault("chain", CALLS)
        plan.wants.setdefault("subject", max(self.levels))
        if plan.calls % level:
            raise Refusal(
                f"a width of {level} does not divide {plan.calls} calls; hold a depth that it divides"
            )

    def read_level(self, bundle: Bundle) -> int:
        route = [step for step in bundle.requested if step.part == ROUTE]
        return sum(step.tool == route[0].tool for step in route)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Shape()]
