"""Policy: the clauses of a searchable handbook that bear on the job. At 0 the main rule stands alone.

They are adjustments, exceptions and definitions. Each figure has dated amendments, which cite it, and which
later ones narrow, revoke or restore.
"""

from poisson_plugins.knobs.casework import JOB_MOVES, CaseworkKnob
from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Knob


class Policy(CaseworkKnob):
    name = "policy"
    prefix = "c"
    varies = "clauses of a handbook that bear on the case"
    levels = (0, 1, 2, 4, 6)
    span = range(9)
    moves = ("request.batches", "closing-line", *JOB_MOVES)
    material = "clauses"

    def read_level(self, bundle: Bundle) -> int:
        return len({step.name.partition(".")[0] for step in bundle.steps if step.name.startswith("clause")})


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Policy()]
