"""Spread: the pieces that the entry code is cut into, each of which a read must fetch."""

from itertools import islice, pairwise

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Draft, Knob, Plan


class Spread(Knob):
    name = "spread"
    prefix = "p"
    varies = "pieces of the entry code, each fetched by a read"
    levels = (1, 2, 4)
    span = range(1, 17)
    moves = ("request.spread", "steps.spread", "route.needs", "reference.length")

    def plan(self, plan: Plan, level: int) -> None:
        plan.wants["key"] = 1
        plan.wants.setdefault("reads", max(self.levels))

    def steps(self, draft: Draft, level: int) -> None:
        key, reads = draft.world.key(), list(islice(draft.reads(), level))
        if min(len(key.value), len(reads)) < level:
            raise Refusal(f"the {key.label} cannot be fetched in {level} pieces; use a lower level")
        cuts = [len(key.value) * piece // level for piece in range(level + 1)]
        for number, (read, (start, end)) in enumerate(zip(reads, pairwise(cuts), strict=True), 1):
            draft.fetch(str(number), read.call, read.showing("piece", key.value[start:end]), needed=True)
        draft.withhold(key, f"The {key.label} must be fetched first, as told below.")
        lines = [f"{number}. {read.request}" for number, read in enumerate(reads, 1)]
        how = f'Each read below shows a "piece" of the {key.label}. Join them in order, with nothing between.'
        draft.say("\n".join([how, *lines]))

    def read_level(self, bundle: Bundle) -> int:
        return sum(step.part == self.name for step in bundle.requested)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Spread()]
