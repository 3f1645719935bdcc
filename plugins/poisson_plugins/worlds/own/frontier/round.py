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
from poisson_plugins.worlds.own.frontier.lists import MOST_ITEMS, ListArgument
from poisson_plugins.worlds.own.frontier.planting import Item, Planter
from poisson_plugins.worlds.own.frontier.policy import Clause, Reading
from poisson_plugins.worlds.own.frontier.suiting import Job
from poisson_plugins.worlds.own.kinds import Kind
from poisson_tasks import Refusal
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Plan

#: The first condition is on a record's age.
FIRST_MARKED_CONDITION = 2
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
        #: The entities of the children and of the parents, where some level has a condition on them.
        self.child: Kind | None = None
        self.parent: Kind | None = None
        self.parents: list[Item] = []
        for_clauses, conditions, facts = self._draw_marks(job.reach(plan.wants), stream)
        marks = [*conditions, *for_clauses]
        planter = Planter(job.kind, facts, marks, stream)

        self.period = policy.draw_main_period(stream)
        #: The clauses of any level, and those of this one.
        self.every_clause = policy.draw_clauses(for_clauses, self.period, stream)
        self.clauses = self.every_clause[: plan.amounts.get(CLAUSES, 0)]
        #: The marks of the records that the request leaves out.
        self.conditions = conditions[: plan.amounts.get(JOINS, 1) - 1]
        #: Records that no condition or clause bears on. Those that fall short are the last of them.
        self.always_due = [planter.old() for _ in range(_ALWAYS_DUE + plan.wants.get(SHORTFALLS, 0))]
        #: Without a handbook, the request asks for the records that are older than this one.
        self.yardstick = None if CLAUSES in plan.wants else planter.item(self.period)
        planted = [*self.always_due, *filter(None, [self.yardstick])]
        if self.parents:
            planted[0].values[PARENT], planted[1].values[PARENT] = planting.MAIN_PARENT, planting.OTHER_PARENT
        self.items = planting.plant(planter, planted, self.period, conditions, self.every_clause, stream)
        if self.child:
            planting.draw_children(self.items, stream)
        #: The item that the job adds to a list, if that is the job.
        self.added = self._draw_lists(job.extended, Stream(draws, "lists")) if job.extended else ""
        self._bearing = {mark: [item for item in self.items if item.bears(mark)] for mark in marks}
        self.due = self._picked(self.conditions, self.clauses)
        for clause in self.clauses:
            others = [other for other in self.clauses if other is not clause]
            if self._picked(self.conditions, others) == self.due:
                raise Refusal(f"its clause on records {clause.mark.which} would decide nothing")

    def misread_conditions(self) -> dict[str, list[Item]]:
        """By the name of each way to misread the request, the records that it picks."""
        picks = {"count the named record as old": [*self.due, self.yardstick]} if self.yardstick else {}
        for number, dropped in enumerate(self.conditions, FIRST_MARKED_CONDITION):
            others = [mark for mark in self.conditions if mark is not dropped]
            picks[f"drop condition {number}"] = self._picked(others, self.clauses)
        return picks

    def misread_clauses(self) -> dict[str, list[Item]]:
        """By the name of each way to misread the handbook, the records that it picks."""
        conditions, clauses = self.conditions, self.clauses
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
            if period := reading(clause):
                for item in self._bearing[clause.mark]:
                    periods[item] = max(period, periods.get(item, 0))
        left_out = {item for mark in conditions for item in self._bearing[mark]}
        kept = (item for item in self.items if item not in left_out)
        return [item for item in kept if item.age > periods.get(item, self.period)]

    def _draw_marks(self, reach: dict[str, int], stream: Stream) -> tuple[list[Mark], list[Mark], list[Fact]]:
        """The marks for the clauses and for the conditions of any level, and the facts that records have."""
        facts, count = self.job.facts, reach[JOINS] - 1
        own = planting.spread(facts, stream)
        for_clauses, left = own[: reach[CLAUSES]], own[reach[CLAUSES] :]
        related = self._related(min(count, max(_MOST_RELATED, count - len(left))), stream)
        conditions = stream.shuffled([*(fact.marks[0] for fact in related), *left][:count])
        marked = {mark.fact for mark in (*conditions, *for_clauses)}
        used = [fact for fact in facts if fact.name in marked]
        idle = [fact for fact in facts if fact.name not in marked][:_IDLE_FACTS]
        return for_clauses, conditions, [*used, *idle, *related]

    def _draw_lists(self, extended: ListArgument, stream: Stream) -> str:
        """Give each record its list, and return an item that none has. One that is always due has some."""
        added, *others = stream.shuffled(extended.items)
        for item in self.items:
            count = stream.pick(range(1 if item in self.always_due else 0, MOST_ITEMS + 1))
            item.values[extended.field] = stream.shuffled(others)[:count]
        return added

    def _related(self, most: int, stream: Stream) -> list[Fact]:
        """Facts about how a record stands to others, each with one mark."""
        job = self.job
        ways = [
            (job.parent, self._by_parent),
            (job.children, self._by_children),
            (job.can_have_twins, self._by_twin),
        ]
        possible = [draw for is_possible, draw in ways if is_possible]
        return [draw(stream) for draw in stream.shuffled(possible)[:most]]

    def _by_parent(self, stream: Stream) -> Fact:
        self.parent = kind = self.job.parent
        assert kind
        fact = stream.pick([fact for fact in facts_of(kind, has_a_state=False) if fact.marks])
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
