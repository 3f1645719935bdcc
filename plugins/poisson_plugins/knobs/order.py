"""Order: goals that interlock. Each is a batch to close, which locks its records and renews a shared quota.

Any order that gets everything done passes.
"""

from poisson_plugins.knobs.casework import JOB_MOVES, CaseworkKnob
from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Knob


class Order(CaseworkKnob):
    name = "order"
    prefix = "g"
    varies = "goals that interlock"
    levels = (1, 2, 3, 5)
    span = range(1, 9)
    moves = ("request.batches", *JOB_MOVES)
    material = "interlocks"

    def read_level(self, bundle: Bundle) -> int:
        return sum(step.name.startswith("close-") for step in bundle.goal)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Order()]
