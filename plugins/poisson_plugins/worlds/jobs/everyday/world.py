"""A job world that also supplies the everyday materials, on any API."""

from collections.abc import Sequence

from poisson_plugins.worlds.jobs.api import ToolKey
from poisson_plugins.worlds.jobs.everyday.conditions import Conditions
from poisson_plugins.worlds.jobs.everyday.errands import draw_errands, draw_hearsay
from poisson_plugins.worlds.jobs.everyday.needs import check_together, free_values, is_everyday, only_asks
from poisson_plugins.worlds.jobs.everyday.points import Points
from poisson_plugins.worlds.jobs.everyday.questions import Questions
from poisson_plugins.worlds.jobs.everyday.revisions import Revisions
from poisson_plugins.worlds.jobs.everyday.telling import Telling
from poisson_plugins.worlds.jobs.everyday.working import Working
from poisson_plugins.worlds.jobs.scenario import Scenario
from poisson_plugins.worlds.jobs.solution import Solution, tool_key
from poisson_plugins.worlds.jobs.wording import Wording
from poisson_plugins.worlds.jobs.world import JobWorld
from poisson_tasks.knobs import Condition, Errand, Hearsay, Plan, Point, Question, Revision, Route


class EverydayWorld(JobWorld):
    """A `JobWorld` that can also list the materials of `needs.EVERYDAY` in `supplies`."""

    def lay(self, plan: Plan) -> Route:
        check_together(plan)
        return super().lay(plan)

    def adapt(self, plan: Plan) -> None:
        super().adapt(plan)
        if not is_everyday(plan):
            return
        job, wants, draws = self.job, plan.wants, self.draws
        #: The values that can go unstated: the first for a point, and the last for a message.
        self._free = draws.ranked("free-values", free_values(job.writes[0].chore))
        if plan.rows:
            _fill_first(job)
        if "revisions" in wants:
            self._revising = Revisions(job, plan.rows is None, draws)
        if "points" in wants:
            self._opening = Points(job, self._free[0], draws)
        if "question" in wants:
            self._asking = Questions(job, plan, draws)

    def further_tools(self, plan: Plan) -> list[ToolKey]:
        job, wants, keys = self.job, plan.wants, super().further_tools(plan)
        if "condition" in wants:
            self._conditions = Conditions(job, self.api, plan, self.draws)
            keys += self._conditions.readers
        if "hearsay" in wants:
            self._unasked = draw_errands(job, self.api, wants["hearsay"], plan.rows is None, self.draws)
            keys += map(tool_key, self._unasked)
        if "question" in wants:
            keys.append((self._asking.entity.key, "list"))
        return keys

    def work_out(self, plan: Plan) -> tuple[Solution, Wording]:
        if not is_everyday(plan):
            return super().work_out(plan)
        job, api, hops, wants, amounts = self.job, self.api, self.hops, plan.wants, plan.amounts
        working, telling = Working(job, api, self.tool, hops), Telling(job, api, self.draws, hops)
        working.writes = not only_asks(plan)
        if "hearsay" in wants:
            self._hearsay = draw_hearsay(job, self._free[-1], telling, working, self.draws)
            self._errands = [Errand(telling.errand(write), working.call(write)) for write in self._unasked]
        if "revisions" in wants:
            self._revising.word(hops, api, telling)
        if "points" in wants:
            self._points = self._opening.leave_open(amounts["points"], hops, telling, working)
        if "condition" in wants:
            self._condition = self._conditions.draw(amounts["condition"], hops, telling, working)
        working.solve(hops)
        if "question" in wants:
            self._question = self._asking.draw(api, telling, working)
        if "revisions" in wants:
            self._revisions = list(self._revising.draw(amounts["revisions"], telling, working))
        return working, telling

    def points(self) -> Sequence[Point]:
        return self._points

    def condition(self) -> Condition:
        return self._condition

    def revisions(self) -> Sequence[Revision]:
        return self._revisions

    def hearsay(self) -> Hearsay:
        return self._hearsay

    def errands(self) -> Sequence[Errand]:
        return self._errands

    def question(self) -> Question:
        return self._question


def _fill_first(job: Scenario) -> None:
    """Draw the other values of the job's record again, so that none depends on the listing's length."""
    stop = job.subject
    planted = (*stop.own, stop.trait, stop.link.field if stop.link else "")
    kept = {name: value for name, value in stop.wanted.values.items() if name in planted}
    stop.wanted.values = dict(kept)
    job.fill(stop.entity, [stop.wanted])
    stop.wanted.values |= kept
