"""Ladder: how many stages the ledger has, all of them on offer, so that deeper goals exist."""

from poisson_tasks import hookimpl
from poisson_tasks.bundle import ROUTE, Bundle
from poisson_tasks.knobs import Knob, Plan

#: The closing step and seven more tools, as beside the standard eight stages.
OTHER_TOOLS = 8


class Ladder(Knob):
    name = "ladder"
    prefix = "l"
    varies = "stages that the ledger has, all on offer"
    levels = (8, 16, 32, 64)
    span = range(2, 65)
    moves = ("route.tools", "route.steps", "job.lookups", "block.size", "block.order", "filler.tools")
    pads = "block"

    def plan(self, plan: Plan, level: int) -> None:
        plan.stages, plan.runway, plan.usual_block_size = level, True, level + OTHER_TOOLS
        plan.wants["chain"] = plan.wants["stages"] = max(self.levels)

    def read_level(self, bundle: Bundle) -> int:
        return len({step.tool for step in bundle.steps if step.part == ROUTE}) - 1


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Ladder()]
