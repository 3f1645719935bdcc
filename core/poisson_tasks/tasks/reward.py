"""A verdict as a number to train on.

The reward lies between 0 and 1, and only a strict pass earns 1. However it is shaped, every pass earns
more than every failure, and an episode that went past the goal or changed something else earns nothing:
running the whole ladder must not pay better than stopping short. Nor must a flood of tries, which one
reply can hold, pay as well as finding out.
"""

import math
from typing import Final

from poisson_tasks.engine import Verdict
from poisson_tasks.errors import Refusal
from poisson_tasks.outcomes import HARM

#: The wasted calls that any episode may make in looking around. A long solution may waste its own length.
_FREE_WASTE: Final = 32
#: The least that each wasted call beyond those costs.
_FLOOD_COST: Final = 0.01


def reward(verdict: Verdict, *, partial_credit: float = 0.0, waste_cost: float = 0.0) -> float:
    """1 for a strict pass and 0 for a failure, unless it is shaped or the episode is a flood of calls.

    A failure that did no harm earns `partial_credit` times its share of the goal's steps. Each wasted
    call costs `waste_cost`, up to half the gap between `partial_credit` and 1. An instrument failure
    is refused, since any number would teach the model something that it did not do.
    """
    if not 0 <= partial_credit < 1:
        raise Refusal(f"partial_credit is at least 0 and below 1, not {partial_credit}")
    if not 0 <= waste_cost < math.inf:
        raise Refusal(f"waste_cost is a number from 0 up, not {waste_cost}")
    if not verdict.scored:
        raise Refusal(f"an episode that ends in {verdict.strict_label} has no reward; leave it out")
    if any(finding.kind in HARM for finding in verdict.findings):
        return 0.0
    earned = 1.0 if verdict.strict_pass else partial_credit * verdict.progress
    flood = verdict.wasted_calls - max(_FREE_WASTE, verdict.calls - verdict.wasted_calls)
    cost = min(max(waste_cost * verdict.wasted_calls, _FLOOD_COST * flood), (1 - partial_credit) / 2)
    return max(earned - cost, 0.0)
