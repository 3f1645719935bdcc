"""Giving each tool its place in the block.

Slots are numbered: the route's tools, reserved reads, the tools that dials added, then filler. Each
slot has its own filler, which an added tool displaces, and its own drawn rank, which sets the order.
So a dial that adds tools moves no other, and a larger block keeps a smaller one's order.
"""

from poisson_tasks.bundle import ROUTE, Tool
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import Draft


def arrange(draft: Draft, varied: str) -> list[Tool]:
    """Every tool on offer, in the order in which the model sees them."""
    size = draft.plan.block_size
    route = [tool for tool in draft.tools.values() if tool.part == ROUTE]
    added = [tool for tool in draft.tools.values() if tool.part != ROUTE]
    added.sort(key=lambda tool: tool.part == varied)
    slots = [*route, *draft.reserved, *added]
    if len(slots) > size:
        fitting = 1 << (len(slots) - 1).bit_length()
        raise Refusal(f"it offers {len(slots)} tools in a block of {size}; needs block:k{fitting}")
    room = size - len(route)
    filler = [
        tool for tool in draft.world.filler(room + len(draft.left_out)) if tool.name not in draft.left_out
    ][:room]
    slots += [tool for tool in filler[len(slots) - len(route) :] if tool.name not in draft.tools]
    if len({tool.name for tool in slots}) < len(slots):
        raise Refusal("two of its tools have one name")
    return draft.draws.ranked("slots", slots)
