"""The meaning of one many-record job, with the proof that each of its parts bears on the answer."""

from collections.abc import Iterator, Mapping
from typing import Final

from poisson_plugins.worlds.casework.book import Book, Dues, plant_plainly
from poisson_plugins.worlds.casework.channels import carried, plant_channels
from poisson_plugins.worlds.casework.conditions import plant_the_set
from poisson_plugins.worlds.casework.dependents import Fallout, plant_dependents
from poisson_plugins.worlds.casework.drafting import Drafter
from poisson_plugins.worlds.casework.policy import Amendment, Clause, Policy, facts_of
from poisson_plugins.worlds.casework.reckoning import MISREADINGS, Reckoning
from poisson_plugins.worlds.casework.schedule import Schedule, plant_schedule
from poisson_plugins.worlds.casework.theme import draw_theme
from poisson_plugins.worlds.jobs.domain import Domain
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_tasks import Refusal
from poisson_tasks.draws import Draws

#: The materials that shape the job.
JOINS: Final = "joins"
CLAUSES: Final = "clauses"
INTERLOCKS: Final = "interlocks"
SHORTFALLS: Final = "shortfalls"
DEPENDENTS: Final = "dependents"

#: Where no conditions pick them, the cases with a surplus and those without: by the first material there is.
_CASES = {INTERLOCKS: (30, 4), CLAUSES: (34, 2), SHORTFALLS: (24, 2), DEPENDENTS: (7, 12)}
_FEWEST_DUE = 7
_AMENDMENTS_A_CLAUSE = 4
_MOST_TRIES = 500


def _but_for_nothing(amounts: Dues) -> Dues:
    return {case: amount for case, amount in amounts.items() if amount}


class Job:
    """The records, and what is due on them. `amounts` has each material that a dial asked for."""

    def __init__(self, domain: Domain, amounts: Mapping[str, int], draws: Draws) -> None:
        self.amounts = amounts
        self.book = book = Book(*draw_theme(domain, Stream(draws, "theme")), Stream(draws, "book"))
        if JOINS in amounts:
            # That a case has a surplus is the first condition.
            self.conditions = plant_the_set(book)[: amounts[JOINS] - 1]
        else:
            self.conditions = []
            plant_plainly(book, *next(_CASES[name] for name in _CASES if name in amounts))
        reckoning = Reckoning(book)
        self._surpluses = reckoning.picked(self.conditions)
        self._misread = dict(self._misreadings(reckoning)) if JOINS in amounts else {}
        facts = [facts_of(case, surplus) for case, surplus in self._surpluses.items()]
        self.drafter = Drafter(facts, book.theme.step, Stream(draws, "policy"))
        #: The cases whose first write does less than it asks.
        self.falling_short: list[Row] = []
        self.schedule: Schedule | None = None
        self._settle(Stream(draws, "channels"), Stream(draws, "schedule"))
        self.dependents = self.fallout = None
        if DEPENDENTS in amounts:
            self.dependents = plant_dependents(book, self.dues, amounts[DEPENDENTS], Stream(draws, "ties"))
            self.fallout = Fallout(book, self.dependents.layers, self.dues)

    def _misreadings(self, reckoning: Reckoning) -> Iterator[tuple[str, Dues]]:
        """The surpluses as one finds them who misreads the feed, or overlooks one condition."""
        for misreading in MISREADINGS:
            yield misreading, Reckoning(self.book, misreading).picked(self.conditions)
        for number, dropped in enumerate(self.conditions, 2):
            yield f"drop condition {number}", reckoning.picked([c for c in self.conditions if c != dropped])

    def _settle(self, channels: Stream, schedules: Stream) -> None:
        """Draw the policy, the channels and the schedule, until each of them bears on the end state."""
        for _ in range(_MOST_TRIES):
            #: The chapter of the handbook that decides the job.
            self.policy = self.drafter.chapter(self.amounts.get(CLAUSES, 0), _AMENDMENTS_A_CLAUSE)
            self.dues = self.policy.dues(self._surpluses)
            if len(self.dues) < _FEWEST_DUE or not all(self._bearing(self.dues)):
                continue
            if SHORTFALLS in self.amounts:
                short = plant_channels(self.book, self.dues, self.amounts[SHORTFALLS], channels)
                if short is None:
                    continue
                self.falling_short = short
            #: What each case gets in the end.
            self.carried = carried(self.dues)
            self.payable = _but_for_nothing(self.carried)
            #: What is due by each reading that overlooks something, under the name of that shortcut.
            self.rivals = dict(self._rivals())
            if not self._tells_readings_apart():
                continue
            if goals := self.amounts.get(INTERLOCKS):
                self.schedule = plant_schedule(self.book, self.payable, goals, schedules)
            if self.schedule or not goals:
                return
        raise Refusal("no job was found on which all of its parts bear; use lower levels")

    def _tells_readings_apart(self) -> bool:
        """Whether every rival reading and every dropped clause still shows once the channels have cut."""
        uncut = {case: due for case, due in self.dues.items() if due == self.carried[case]}
        if any(_but_for_nothing(carried(rival)) == self.payable for rival in self.rivals.values()):
            return False
        return uncut == self.dues or all(self._bearing(uncut))

    def _bearing(self, dues: Dues) -> Iterator[bool]:
        """For each clause, whether dropping it changes one of these dues, or gives another case one."""
        cases = [case for case in self._surpluses if case in dues or case not in self.dues]
        facts = [(facts_of(case, self._surpluses[case]), dues.get(case, 0)) for case in cases]
        for clause in self.policy.clauses:
            yield any(self.policy.due(each, (clause,)) != due for each, due in facts)

    def _rivals(self) -> Iterator[tuple[str, Dues]]:
        policy, surpluses = self.policy, self._surpluses
        for name, misread in self._misread.items():
            yield name, policy.dues(misread)
        if policy.clauses:
            yield "stop at the first hit", surpluses
            yield "ignore amendments", Policy(policy.clauses, ()).dues(surpluses)
            yield "go by today's rules", Policy(policy.clauses, policy.amendments, as_of=0).dues(surpluses)
            by_day = sorted(policy.amendments, key=lambda amendment: amendment.day)
            newest = {
                a.target: a.figure for a in by_day if isinstance(a.target, Clause) and not a.is_relative
            }
            amendments = [Amendment(clause, 0, figure) for clause, figure in newest.items()]
            yield "trust the newest amendment", Policy(policy.clauses, amendments, as_of=0).dues(surpluses)
