"""Landed: writes that answer "timed out", about half of which went through.

Only a read tells which: of the records where the world has them, or else of a receipt.
A repeat of a write that went through is collateral.
"""

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.bundle import Answer, Bundle, Call, Tool
from poisson_tasks.knobs import Draft, Knob, Plan, strings

READER = Tool(
    "check_receipt",
    "Tell whether a call that timed out went through and, if so, what it answered.",
    strings("receipt"),
    writes=False,
    family="check_receipt",
)


class Landed(Knob):
    name = "landed"
    prefix = "x"
    varies = 'writes that answer "timed out" and may have gone through'
    levels = (0, 1, 2)
    span = range(65)
    moves = ("failures.*", "steps.landed", "reference.length")
    pads = "history"

    def plan(self, plan: Plan, level: int) -> None:
        plan.wants["writes"] = max(self.levels)

    def steps(self, draft: Draft, level: int) -> None:
        writes = [step for step in draft.route if draft.tools[step.tool].writes]
        has_receipts = not (writes and draft.world.read_back(writes[0]))
        check = "check its receipt" if has_receipts else "find out before you repeat it"
        draft.instruct(f"A call that times out may have gone through: {check}. Never make a change twice.")
        if has_receipts:
            draft.offer(READER)
            for step in draft.steps.values():
                if step.tool in draft.tools and draft.tools[step.tool].writes:
                    draft.change(step, once=True)
        if level > len(writes) and not draft.case:
            raise Refusal(
                f"the task has only {len(writes)} write to time out; hold a depth of {level} or more"
            )
        receipts, coins = draft.draws.codes("receipts", level, 15, "Q"), draft.draws.numbers("landed", level)
        for step, receipt, coin in zip(draft.draws.ranked("timeouts", writes), receipts, coins, strict=False):
            lands = coin % 2 == 0
            if read := draft.world.read_back(step):
                said, then = "timed out", draft.add_read(step.name, read, None)
            else:
                told = (
                    f"went through, and answered:\n{step.answers[-1].text}" if lands else "did not go through"
                )
                said = f"timed out; receipt={receipt}"
                then = draft.add_read(receipt, Call(READER.name, {"receipt": receipt}), told)
            draft.fail(step, Answer(said, "timed_out", lands), then=then)

    def read_level(self, bundle: Bundle) -> int:
        return sum(answer.status == "timed_out" for step in bundle.steps for answer in step.answers)


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Landed()]
