"""What the five dials on the many-record job share."""

from poisson_tasks.knobs import Draft, Knob, Plan

#: What any change to the job's writes moves.
JOB_MOVES = ("job.*", "route.arguments", "step-order", "store.records", "store.goal", "reference.length")


class CaseworkKnob(Knob):
    """A dial whose level is an amount of one `material`, which the world lays as part of the job.

    The world also says which shortcuts the material has, and names spans or steps as `read_level` expects.
    """

    material: str
    pads = "history"

    def plan(self, plan: Plan, level: int) -> None:
        plan.amounts[self.material], plan.wants[self.material] = level, max(self.levels)

    def steps(self, draft: Draft, level: int) -> None:
        draft.rule_out(self.material, *draft.world.shortcuts(self.material, level))
