"""How many tasks a plan that asks for every tool needs, for the regression gate to be of use.

checks/gate_simulation.py measures both figures.
"""

import math
from typing import Final

#: With so many, a tool that breaks is named 95% of the time, for a model that otherwise passes 95%.
TASKS_PER_TOOL: Final = 6
#: With so many in all, that model's run rules out a drop of 0.15 against its own earlier one as often.
FEWEST_TASKS: Final = 100


def rounds_for(tools: int) -> int:
    """How many tasks each of so many tools gets."""
    return max(TASKS_PER_TOOL, math.ceil(FEWEST_TASKS / max(tools, 1)))
