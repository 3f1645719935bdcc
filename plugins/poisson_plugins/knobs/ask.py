"""Ask: points that only the user can settle. A description fits several records, or a value is left out.

The model must ask, and then do what the user says. At 0 all can be worked out, and asking fails.
"""

from collections.abc import Sequence

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.knobs import Draft, Knob, Plan

_POLICIES = (
    "If a request leaves something open that you cannot work out from the records, ask before you change "
    "anything. Otherwise go ahead without asking.",
    "Never guess: where only the sender can say what is meant, ask them before you make any change. Where "
    "you can work it out, go ahead, and do not ask for confirmation.",
)


class Ask(Knob):
    name = "ask"
    prefix = "q"
    varies = "points that only the user can settle"
    levels = (0, 1, 2)
    moves = ("request.goal", "user.ask", "steps.ask", "job.lookups", "reference.length")
    pads = "history"

    def plan(self, plan: Plan, level: int) -> None:
        plan.amounts["points"], plan.wants["points"] = level, max(self.levels)

    def steps(self, draft: Draft, level: int) -> None:
        draft.system_prompt += f" {draft.draws.pick('ask-policy', _POLICIES)}"
        draft.yes = ""
        points = draft.world.points()
        for number, point in enumerate(points):
            first = any(later.is_about_the_record for later in points[number:])
            for page, call in enumerate(point.reads, 1):
                draft.look_up(f"open.{page}", call, first)
            draft.ask(point.question, point.answer, first)
        draft.shortcut("never_ask", lambda turns: [*(turn for turn in turns if turn.calls), turns[-1]])
        draft.shortcut("always_ask", _always_ask)

    def read_level(self, bundle: Bundle) -> int:
        return sum(cue.part == self.name for cue in bundle.user.cues) if bundle.user else 0


def _always_ask(turns: Sequence[Turn]) -> list[Turn]:
    return [Turn("Could you tell me more about what you need?") for turn in turns if not turn.calls]


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Ask()]
