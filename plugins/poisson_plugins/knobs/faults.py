"""Faults: calls that answer "unavailable" and must be repeated. Where they fall depends on the seed."""

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Answer, Bundle
from poisson_tasks.knobs import Draft, Knob

UNAVAILABLE = Answer("the service is unavailable; try again", "unavailable", lands=False)


class Faults(Knob):
    name = "faults"
    prefix = "f"
    varies = 'calls that answer "unavailable" and must be repeated'
    levels = (0, 1, 2, 4)
    span = range(65)
    moves = ("failures.*", "reference.length")
    pads = "history"

    def steps(self, draft: Draft, level: int) -> None:
        draft.instruct('A call that answers "unavailable" had no effect: repeat it until it works.')
        # A job that needs no call of its own may still have look-ups to fail.
        route = draft.route or [step for step in draft.steps.values() if step.name in draft.solution]
        for number in draft.draws.numbers("faults", level if route else 0):
            draft.fail(route[number % len(route)], UNAVAILABLE)

    def read_level(self, bundle: Bundle) -> int:
        return sum(step.answers.count(UNAVAILABLE) for step in bundle.steps)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Faults()]
