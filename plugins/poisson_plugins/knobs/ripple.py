"""Ripple: the steps between the obvious write and the damage that it would do.

At 0 the damage is to the record itself: an update replaces one of its lists and adds to the other. Above
that, a deletion also takes records that must stay, by up to so many links.
"""

from poisson_plugins.knobs.casework import JOB_MOVES, CaseworkKnob
from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Knob


class Ripple(CaseworkKnob):
    name = "ripple"
    prefix = "e"
    varies = "steps between the obvious write and the damage that it would do"
    levels = (0, 1, 2)
    span = range(5)
    moves = ("request.tidying", "route.*", "block.*", "store.entities", *JOB_MOVES)
    material = "dependents"

    def read_level(self, bundle: Bundle) -> int:
        names = [step.name.partition(".")[0] for step in bundle.goal if step.name.startswith("loosen")]
        return max((int(name.removeprefix("loosen")) for name in names), default=0)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Ripple()]
