"""A dial on which the model must report what it read: the total of some crates' weights."""

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle, Call, Tool
from poisson_tasks.knobs import Draft, Knob, strings

SCALES = Tool("weigh_crate", "Read the weight of a crate.", strings("crate"), writes=False)


class Tally(Knob):
    name = "tally"
    prefix = "y"
    varies = "crates whose weights must be added up"
    levels = (1, 2, 4)
    moves = ("request.tally", "steps.tally", "closing-line", "reference.length")

    def steps(self, draft: Draft, level: int) -> None:
        crates = draft.draws.codes("crates", level, 5, "C")
        weights = [100 + number % 900 for number in draft.draws.numbers("weights", level)]
        draft.offer(SCALES)
        for crate, weight in zip(crates, weights, strict=True):
            draft.fetch(crate, Call(SCALES.name, {"crate": crate}), f"{weight} kg")
        draft.say(f"Also tell me what these crates weigh in all: {', '.join(crates)}.")
        draft.expect("Answer", sum(weights), "<kilograms>", "number")

    def read_level(self, bundle: Bundle) -> int:
        return sum(step.part == self.name for step in bundle.steps)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Tally()]
