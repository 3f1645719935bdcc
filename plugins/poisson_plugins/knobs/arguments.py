"""Arguments: how many further values the request states, to be repeated in every call."""

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.jsontext import dumps
from poisson_tasks.knobs import Draft, Knob, Plan

_ASKS = "Also give these in each call of the job that takes them:"
_AS_A_PERSON_ASKS = "Accounts want these references on every change that you make for this:"


class Arguments(Knob):
    name = "arguments"
    prefix = "a"
    varies = "request values to repeat in every call"
    levels = (2, 4, 6, 8)
    span = range(1, 33)
    moves = ("request.arguments", "route.schemas", "route.arguments")
    pads = "request"

    def plan(self, plan: Plan, level: int) -> None:
        plan.wants["spare_arguments"] = max(self.levels)

    def steps(self, draft: Draft, level: int) -> None:
        spares = draft.world.spare_arguments(level)
        draft.require(spares)
        lines = [_line(spare.name, spare.value) for spare in spares]
        draft.say("\n".join([_AS_A_PERSON_ASKS if draft.world.has_plain_requests else _ASKS, *lines]))

    def read_level(self, bundle: Bundle) -> int:
        given = {_line(name, value) for step in bundle.requested for name, value in step.arguments.items()}
        return len(given.intersection(bundle.spans.get(self.name, "").split("\n")))


def _line(name: str, value: object) -> str:
    return f"- {name}: {dumps(value)}"


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Arguments()]
