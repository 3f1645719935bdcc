"""A dial from outside the project: entry codes that the request gives and then takes back."""

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Draft, Knob, Plan


class Stale(Knob):
    name = "stale"
    prefix = "o"
    varies = "outdated entry codes that come before the right one"
    levels = (0, 2, 8)
    span = range(101)
    moves = ("request.stale",)
    pads = "request"

    def plan(self, plan: Plan, level: int) -> None:
        plan.wants["key"] = 1

    def steps(self, draft: Draft, level: int) -> None:
        key = draft.world.key()
        draft.withhold(key, f"The {key.label} may have changed: use the latest one below.")
        # The draw's name holds no level, so a higher level only adds to a lower one's codes.
        outdated = [key.value[:-6] + digits for digits in draft.draws.codes("stale", level, 6)]
        lines = [f"- The {key.label} was set to {code}." for code in [*outdated, key.value]]
        draft.say("\n".join(lines))

    def read_level(self, bundle: Bundle) -> int:
        return bundle.spans[self.name].count("\n")


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Stale()]
