"""A job world that also supplies the everyday materials, on any API."""

from collections.abc import Sequence
from typing import ClassVar

from poisson_plugins.worlds.jobs.api import ToolKey
from poisson_plugins.worlds.jobs.chores import repertoire_of
from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.everyday.conditions import Conditions
from poisson_plugins.worlds.jobs.everyday.errands import draw_errands, draw_hearsay, errand_of
from poisson_plugins.worlds.jobs.everyday.needs import (
    check_together,
    free_values,
    is_everyday,
    only_asks,
    tables_to_ask_about,
)
from poisson_plugins.worlds.jobs.everyday.points import Points
from poisson_plugins.worlds.jobs.everyday.questions import Questions
from poisson_plugins.worlds.jobs.everyday.revisions import Revisions
from poisson_plugins.worlds.jobs.everyday.telling import Telling
from poisson_plugins.worlds.jobs.everyday.working import Working
from poisson_plugins.worlds.jobs.planting import Stop
from poisson_plugins.worlds.jobs.scenario import Scenario, Write
from poisson_plugins.worlds.jobs.solution import Solution, tool_key
from poisson_plugins.worlds.jobs.wording import Wording
from poisson_plugins.worlds.jobs.world import JobWorld
from poisson_tasks.knobs import Condition, Errand, Hearsay, Plan, Point, Question, Revision, Route


class EverydayWorld(JobWorld):
    """A `JobWorld` that can also list the materials of `needs.EVERYDAY` in `supplies`."""

    worker: ClassVar[type[Working]] = Working
    teller: ClassVar[type[Telling]] = Telling

    def free_values(self) -> list[str]:
        """The fields whose values the first write can speak of without stating them."""
        return free_values(self.job.writes[0].chore)

    def field_to_revise(self) -> str:
        """The one field that the first write changes, and that every record has a value for."""
        return self.job.writes[0].chore.detail

    def is_halvable(self, stop: Stop) -> bool:
        """Whether half of a record's description is enough to look for it."""
        return bool(stop.entity.label or stop.own[1:])

    def reader(self, entity: Entity) -> ToolKey | None:
        """The tool that shows a record whose key is known, if there is one."""
        return next(filter(self.api.has, ((entity.key, "get"), (entity.key, "list"))), None)

    def unasked_writes(self, plan: Plan) -> list[Write]:
        """The writes that third parties may ask for."""
        return draw_errands(self.job, self.api, plan.wants["hearsay"], plan.rows is None, self.draws)

    def tables_to_ask_about(self, plan: Plan) -> list[tuple[Entity, str]]:
        """The entities that a question can be about, each with its reference to the job's record."""
        path = tuple(stop.link for stop in self.job.stops if stop.link)
        return tables_to_ask_about(repertoire_of(self.job.domain), self.job.writes[0].chore, path, plan)

    def lay(self, plan: Plan) -> Route:
        check_together(plan)
        return super().lay(plan)

    def adapt(self, plan: Plan) -> None:
        super().adapt(plan)
        if not is_everyday(plan):
            return
        job, wants, draws = self.job, plan.wants, self.draws
        #: The values that can go unstated: the first for a point, and the last for a message.
        self._free = draws.ranked("free-values", self.free_values())
        if plan.rows:
            _fill_first(job)
        if "revisions" in wants:
            self._revising = Revisions(job, self.field_to_revise(), plan.rows is None, draws)
        if "points" in wants:
            halvable = [stop for stop in job.stops if self.is_halvable(stop)]
            self._opening = Points(job, self._free[0], halvable, draws)
        if "question" in wants:
            self._asking = Questions(job, self.tables_to_ask_about(plan), plan, draws)

    def further_tools(self, plan: Plan) -> list[ToolKey]:
        job, wants, keys = self.job, plan.wants, super().further_tools(plan)
        if "condition" in wants:
            self._conditions = Conditions(job, self.api, plan, self.draws, self.reader)
            keys += self._conditions.readers
        if "hearsay" in wants:
            self._unasked = self.unasked_writes(plan)
            keys += map(tool_key, self._unasked)
        if "question" in wants:
            keys.append((self._asking.entity.key, "list"))
        return keys

    def work_out(self, plan: Plan) -> tuple[Solution, Wording]:
        if not is_everyday(plan):
            return super().work_out(plan)
        job, api, hops, wants, amounts = self.job, self.api, self.hops, plan.wants, plan.amounts
        working, telling = self.worker(job, api, self.tool, hops), self.teller(job, api, self.draws, hops)
        working.writes = not only_asks(plan)
        if "hearsay" in wants:
            self._hearsay = draw_hearsay(job, self._free[-1], telling, working, self.draws)
            self._errands = [errand_of(write, telling, working) for write in self._unasked]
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
