"""Ripple: the steps between the obvious write and the damage that it would do.

At 0 the damage is to the record itself: an update replaces one of its lists and adds to the other. Above
that, a deletion also takes records that must stay, by up to so many links.
"""

from poisson_plugins.knobs.casework import JOB_MOVES, CaseworkKnob
from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Draft, Knob


class Ripple(CaseworkKnob):
    name = "ripple"
    prefix = "e"
    varies = "steps between the obvious write and the damage that it would do"
    levels = (0, 1, 2)
    span = range(5)
    moves = ("request.tidying", "route.*", "block.*", "store.entities", *JOB_MOVES)
    material = "dependents"

    def steps(self, draft: Draft, level: int) -> None:
        shortcuts = ("send only the new items", "resend whole lists", "delete at once", "look one step ahead")
        draft.rule_out(self.material, *shortcuts[: 2 + level])

    def read_level(self, bundle: Bundle) -> int:
        names = [step.name.partition(".")[0] for step in bundle.goal if step.name.startswith("loosen")]
        return max((int(name.removeprefix("loosen")) for name in names), default=0)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Ripple()]
