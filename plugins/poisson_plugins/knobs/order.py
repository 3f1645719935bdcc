"""Order: goals that interlock. Each is a batch to close, which locks its records and renews a shared quota.

Any order that gets everything done passes.
"""

from poisson_plugins.knobs.casework import JOB_MOVES, CaseworkKnob
from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Draft, Knob


class Order(CaseworkKnob):
    name = "order"
    prefix = "g"
    varies = "goals that interlock"
    levels = (1, 2, 3, 5)
    span = range(1, 9)
    moves = ("request.batches", *JOB_MOVES)
    material = "interlocks"

    def steps(self, draft: Draft, level: int) -> None:
        greedy = ("do what can be done now", "fit the largest first")
        draft.rule_out(self.material, "follow the request's order", *greedy)

    def read_level(self, bundle: Bundle) -> int:
        return sum(step.name.startswith("close-") for step in bundle.goal)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Order()]
