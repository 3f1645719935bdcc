"""Bulk: the conditions that pick the set of records to change. Its size is not told.

The first is that a case has a surplus, which takes a join with entries that have duplicates, corrections and
mixed units. The rows are the same at every level.
"""

from poisson_plugins.knobs.casework import JOB_MOVES, CaseworkKnob
from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Knob


class Bulk(CaseworkKnob):
    name = "bulk"
    prefix = "c"
    varies = "conditions that pick the set of records to change"
    levels = (1, 2, 3, 4)
    span = range(1, 7)
    moves = ("request.condition*", "request.batches", "closing-line", *JOB_MOVES)
    material = "joins"

    def read_level(self, bundle: Bundle) -> int:
        return 1 + sum(span.startswith("condition") for span in bundle.spans)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Bulk()]
