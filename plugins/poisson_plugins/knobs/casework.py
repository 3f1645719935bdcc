"""What the five dials on the many-record job share."""

from poisson_tasks.knobs import Knob, Plan

#: What any change to the job's writes moves.
JOB_MOVES = ("job.*", "route.arguments", "step-order", "store.records", "store.goal", "reference.length")


class CaseworkKnob(Knob):
    """A dial whose level is an amount of one `material`, which the world lays as part of the job."""

    material: str
    pads = "history"

    def plan(self, plan: Plan, level: int) -> None:
        plan.amounts[self.material], plan.wants[self.material] = level, max(self.levels)
