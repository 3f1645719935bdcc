"""History: tokens of earlier read work in the conversation. No read occurs twice."""

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import Draft, Knob, Plan, earlier_work, history_tokens

#: The most small talk that may stand in for reads, in words.
MOST_SMALL_TALK = 400


class History(Knob):
    name = "history"
    prefix = "t"
    varies = "tokens of earlier, varied read work in the conversation"
    levels = (0, 300, 600, 1200, 2400)
    span = range(1_000_001)
    moves = ("history.history",)

    def plan(self, plan: Plan, level: int) -> None:
        plan.wants["reads"] = max(self.levels)
        if level == 1:
            raise Refusal("the shortest history has 2 tokens; use history:t0 or history:t2")

    def block(self, draft: Draft, level: int) -> None:
        draft.reserve_reads()

    def context(self, draft: Draft, level: int) -> None:
        work = earlier_work(self.name, level, draft.reads(), draft.idiom)
        if work and len(work[-1].reply.split()) > MOST_SMALL_TALK:
            raise Refusal("the tools have too few distinct reads to fill it; use a lower level")
        draft.history += work

    def read_level(self, bundle: Bundle) -> int:
        return history_tokens(exchange for exchange in bundle.history if exchange.part == self.name)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [History()]
