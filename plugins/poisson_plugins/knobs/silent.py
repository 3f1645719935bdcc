"""Silent: writes that answer with success, though the record in the answer shows that they did less.

One is cut to a limit and can be topped up, one uses up a quota and must be reported, one is queued and must
not be sent again, and some are two of these.
"""

from poisson_plugins.knobs.casework import JOB_MOVES, CaseworkKnob
from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Knob


class Silent(CaseworkKnob):
    name = "silent"
    prefix = "u"
    varies = "writes that report success but did less than was asked"
    levels = (0, 1, 2, 4)
    span = range(8)
    moves = ("request.batches", "closing-line", *JOB_MOVES)
    material = "shortfalls"

    def read_level(self, bundle: Bundle) -> int:
        return sum(step.name.startswith("shortfall-") for step in bundle.steps)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Silent()]
