"""Distractor: how many of the tools on offer are decoys, which work but are not wanted."""

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.bundle import ROUTE, Bundle
from poisson_tasks.knobs import Draft, Knob, Plan


class Distractor(Knob):
    name = "distractor"
    prefix = "r"
    varies = "tools on offer that are decoys"
    levels = (0, 2, 4, 8, 14)
    span = range(129)
    moves = ("tools.distractor", "steps.distractor", "filler.tools")
    pads = "block"

    def plan(self, plan: Plan, level: int) -> None:
        plan.wants["decoys"] = max(self.levels)

    def qualifier(self, plan: Plan) -> tuple[str, str]:
        return "block", f"k{plan.block_size}"

    def block(self, draft: Draft, level: int) -> None:
        for decoy in draft.world.decoys(level, draft.opening_tools):
            draft.offer(*decoy)

    def context(self, draft: Draft, level: int) -> None:
        others = sum(tool.part != ROUTE for tool in draft.block)
        if level and others > len(draft.world.filler(others)):
            raise Refusal("there are too few other tools for the decoys to stand in for; use a lower level")

    def read_level(self, bundle: Bundle) -> int:
        return sum(tool.part == self.name for tool in bundle.tools)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Distractor()]
