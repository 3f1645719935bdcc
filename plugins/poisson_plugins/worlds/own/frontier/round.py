"""The meaning of one task: its records, which of them get the write, and the ways to misjudge that."""

from collections.abc import Sequence
from datetime import date, timedelta

from poisson_plugins.worlds.jobs.english import day_and_month, with_article
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own import CLAUSES, JOINS, SHORTFALLS
from poisson_plugins.worlds.own.frontier import planting, policy
from poisson_plugins.worlds.own.frontier.facts import (
    CHILDREN,
    PARENT,
    TWIN,
    Fact,
    Mark,
    dating_of,
    facts_of,
    name_label,
)
from poisson_plugins.worlds.own.frontier.planting import Item, Planter
from poisson_plugins.worlds.own.frontier.policy import Clause, Reading
from poisson_plugins.worlds.own.frontier.suiting import Job
from poisson_plugins.worlds.own.kinds import Kind
from poisson_tasks import Refusal
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Plan

#: So many records get the write at every level, and one more for each write that may fall short.
_ALWAYS_DUE = 2
#: A record shows up to so many facts that nothing turns on.
_IDLE_FACTS = 1
#: Where a record has enough marks of its own, no more conditions than these are on other records.
_MOST_RELATED = 2
#: The parents are older than all that they hold, and one record in eight lies in the second.
_PARENT_AGES = range(400, 700)
_PARENT_ODDS = (*[planting.MAIN_PARENT] * 7, planting.OTHER_PARENT, planting.MARKED_PARENT)


def spelled(today: date, days: int) -> str:
    """The day that is so many from today, in words."""
    day = today + timedelta(days)
    return f"{day_and_month(day, month_first=True)}, {day.year}"


class Round:
    """One round of a job over its records. Only `conditions` and `clauses` depend on a level."""

    def __init__(self, job: Job, plan: Plan, draws: Draws, today: date) -> None:
        self.job, self.today, stream = job, today, Stream(draws, "round")
        reach = job.reach(plan.wants)
        #: The entities of the children and of the parents, where some level has a condition on them.
        self.child: Kind | None = None
        self.parent: Kind | None = None
        self.parents: list[Item] = []
        own = planting.spread(job.facts, stream)
        for_clauses, own = own[: reach[CLAUSES]], own[reach[CLAUSES] :]
        related = self._related(max(_MOST_RELATED, reach[JOINS] - 1 - len(own)), reach[JOINS] - 1, stream)
        conditions = stream.shuffled([*(fact.marks[0] for fact in related), *own][: reach[JOINS] - 1])
        marks = [*conditions, *for_clauses]
        used = [fact for fact in job.facts if any(mark.fact == fact.name for mark in marks)]
        idle = [fact for fact in job.facts if fact not in used][:_IDLE_FACTS]
        planter = Planter(job.kind, [*used, *idle, *related], marks, stream)

        self.period = policy.draw_main_period(stream)
        #: The clauses of any level, and those of this one.
        self.every_clause = policy.draw_clauses(for_clauses, self.period, stream)
        self.clauses = self.every_clause[: plan.amounts.get(CLAUSES, 0)]
        #: The marks of the records that the request leaves out.
        self.conditions = conditions[: plan.amounts.get(JOINS, 1) - 1]
        self.always_due = [planter.old() for _ in range(_ALWAYS_DUE + plan.wants.get(SHORTFALLS, 0))]
        #: Without a handbook, the request asks for the records that are older than this one.
        self.yardstick = None if CLAUSES in plan.wants else planter.item(self.period)
        planted = [*self.always_due, *filter(None, [self.yardstick])]
        if self.parents:
            planted[0].values[PARENT], planted[1].values[PARENT] = planting.MAIN_PARENT, planting.OTHER_PARENT
        self.items = planting.plant(planter, planted, self.period, conditions, self.every_clause, stream)
        if self.child:
            planting.draw_children(self.items, stream)
        self._bearing = {mark: [item for item in self.items if item.bears(mark)] for mark in marks}
        self.due = self._picked(self.conditions, self.clauses)
        for clause in self.clauses:
            if (
                self._picked(self.conditions, [other for other in self.clauses if other is not clause])
                == self.due
            ):
                raise Refusal(f"its clause on records {clause.mark.which} would decide nothing")

    def misjudged(self, material: str) -> dict[str, list[Item]]:
        """By the name of each shortcut through a material, the records that it picks."""
        conditions, clauses = self.conditions, self.clauses
        if material == JOINS:
            too_many = (
                {"count the named record as old": [*self.due, self.yardstick]} if self.yardstick else {}
            )
            return too_many | {
                f"drop condition {number}": self._picked([c for c in conditions if c is not mark], clauses)
                for number, mark in enumerate(conditions, 2)
            }
        if not clauses:
            return {}
        return {
            "stop at the first hit": self._picked(conditions, ()),
            "ignore amendments": self._picked(conditions, clauses, policy.as_first_written),
            "trust the newest amendment": self._picked(conditions, clauses, policy.by_the_newest),
        }

    @property
    def old_enough(self) -> list[Item]:
        """The records that are due unless a condition leaves them out."""
        return self._picked((), self.clauses)

    def _picked(
        self,
        conditions: Sequence[Mark],
        clauses: Sequence[Clause],
        reading: Reading = policy.in_force,
    ) -> list[Item]:
        periods: dict[Item, int] = {}
        for clause in clauses:
            for item in self._bearing[clause.mark] if (own := reading(clause)) else ():
                periods[item] = max(own or 0, periods.get(item, 0))
        left_out = {item for mark in conditions for item in self._bearing[mark]}
        kept = (item for item in self.items if item not in left_out)
        return [item for item in kept if item.age > periods.get(item, self.period)]

    def _related(self, most: int, wanted: int, stream: Stream) -> list[Fact]:
        """Facts about how a record stands to others, each with one mark."""
        job = self.job
        ways = [
            (job.parent, self._by_parent),
            (job.children, self._by_children),
            (job.can_have_twins, self._by_twin),
        ]
        return [
            draw(stream) for draw in stream.shuffled([draw for can, draw in ways if can])[: min(most, wanted)]
        ]

    def _by_parent(self, stream: Stream) -> Fact:
        self.parent = kind = self.job.parent
        assert kind
        fact = stream.pick([fact for fact in facts_of(kind, False) if fact.marks])
        mark = stream.pick(fact.marks)
        planter = Planter(kind, [fact], [mark], stream)
        self.parents = [planter.item(stream.pick(_PARENT_AGES), each) for each in (None, None, mark)]
        which = f"that belongs to {with_article(kind.noun)} {mark.which}"
        return Fact(PARENT, _PARENT_ODDS, (Mark(PARENT, (planting.MARKED_PARENT,), which),))

    def _by_children(self, stream: Stream) -> Fact:
        self.child = kind = stream.pick(self.job.children)
        dating = dating_of(kind)
        assert dating
        since = spelled(self.today, -planting.RECENT)
        which = f"that has {with_article(kind.noun)} {dating.event} after {since}"
        return Fact(CHILDREN, (False, True), (Mark(CHILDREN, (True,), which),))

    def _by_twin(self, stream: Stream) -> Fact:
        which = f"that has exactly the same {name_label(self.job.kind)} as another one"
        return Fact(TWIN, (False, True), (Mark(TWIN, (True,), which),))
