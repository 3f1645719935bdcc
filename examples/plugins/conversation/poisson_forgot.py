"""A dial on which the model must ask: the user forgets to give a value that the job needs."""

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Draft, Knob, Plan


class Forgot(Knob):
    name = "forgot"
    prefix = "v"
    varies = "values that the user gives only when asked"
    levels = (0, 1)
    moves = ("request.*", "user.forgot")

    def plan(self, plan: Plan, level: int) -> None:
        plan.wants["key"] = 1

    def steps(self, draft: Draft, level: int) -> None:
        draft.say("If something that you need is missing, ask me for it.")
        if level:
            key = draft.world.key()
            draft.withhold(key, f"You will need the {key.label}.")
            draft.ask(f"What is the {key.label}?", f"Sorry, it is {key.value}.")

    def read_level(self, bundle: Bundle) -> int:
        return sum(text.startswith("You will need") for text in bundle.spans.values())


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Forgot()]
