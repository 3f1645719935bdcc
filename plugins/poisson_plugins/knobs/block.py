"""Block: how many tools are on offer. A larger block adds filler, and keeps a smaller one's order."""

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Draft, Knob, Plan


class Block(Knob):
    name = "block"
    prefix = "k"
    varies = "tools on offer"
    levels = (8, 16, 32, 64)
    span = range(1, 1025)
    moves = ("block.size", "filler.tools")
    pads = "block"

    def plan(self, plan: Plan, level: int) -> None:
        plan.fixed_block_size = level

    def context(self, draft: Draft, level: int) -> None:
        if len(draft.block) < level:
            raise Refusal(f"there are only {len(draft.block)} tools to offer; use a lower level")

    def read_level(self, bundle: Bundle) -> int:
        return len(bundle.tools)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Block()]
