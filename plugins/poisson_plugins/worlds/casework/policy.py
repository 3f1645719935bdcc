"""A chapter of the handbook as data, and what it makes of a surplus. Nothing here knows how it was drawn."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from poisson_plugins.worlds.casework.book import Dues
from poisson_plugins.worlds.casework.reckoning import owner
from poisson_plugins.worlds.jobs.planting import Row

Facts = dict[str, Any]


class Scope(NamedTuple):
    """The cases whose `fact` "is" the figure, is "from" it on, or is "under" it."""

    fact: str
    test: str
    figure: Any


@dataclass(slots=True, eq=False)
class Clause:
    """A section: an adjustment to the amount, an "exception" to its `target`, or a "definition" of a term."""

    kind: str
    figure: int = 0
    #: The cases that it is for: a scope, the definition of a term, or None for all.
    scope: "Scope | Clause | None" = None
    target: "Clause | None" = None
    #: In a definition, the fact that must be at least the figure.
    fact: str = ""
    number: str = ""


@dataclass(slots=True, eq=False)
class Amendment:
    """It gives a clause another figure within its scope. Aimed at an amendment, it narrows or revokes it."""

    target: "Clause | Amendment"
    #: The day on which it takes effect, which is after that of any amendment that it is aimed at.
    day: int
    figure: int = 0
    scope: Scope | None = None
    #: The last day on which it is in force.
    until: int | None = None
    #: Whether its figure is added to the one that stands before it, and does not replace that.
    is_relative: bool = False
    number: str = ""


#: For each clause, the amendments of its figure with their scopes, the latest first.
Figures = dict[Clause, list[tuple[list[Scope], Amendment]]]

#: What each kind of adjustment makes of an amount, given its figure.
ADJUSTMENTS: dict[str, Callable[[int, int, Facts], int]] = {
    "rate": lambda amount, percent, facts: amount * percent // 100,
    "charge": lambda amount, charge, facts: amount - charge,
    "supplement": lambda amount, supplement, facts: amount + supplement,
    "cap": lambda amount, percent, facts: min(amount, facts["agreed"] * percent // 100),
    "minimum": lambda amount, least, facts: amount if amount >= least else 0,
    "deadline": lambda amount, days, facts: amount if -facts["date"] <= days else 0,
}


def facts_of(case: Row, surplus: int) -> Facts:
    """All that a clause can ask of a case."""
    values, holder = case.values, owner(case).values
    own = {"kind": values["kind"], "date": values["date"], "agreed": values["agreed"], "surplus": surplus}
    return own | {"region": holder["region"], "band": holder["band"], "tenure": own["date"] - holder["since"]}


def is_within(scope: Scope, facts: Facts) -> bool:
    fact, test, figure = scope
    return bool(facts[fact] == figure if test == "is" else (facts[fact] >= figure) == (test == "from"))


class Policy:
    """The clauses of a chapter, in their order, as amended on each case's date or else on the day `as_of`."""

    def __init__(
        self, clauses: Sequence[Clause], amendments: Sequence[Amendment], as_of: int | None = None
    ) -> None:
        self.clauses, self.amendments, self._as_of = clauses, amendments, as_of
        self._latest_first = sorted(amendments, key=lambda amendment: -amendment.day)
        self._exceptions = [clause for clause in clauses if clause.target]
        self._by_day: dict[int, Figures] = {}

    def dues(self, surpluses: Dues, without: Collection[Clause] = ()) -> Dues:
        """What is due on each case, were the handbook `without` some clauses."""
        amounts = ((case, self.due(facts_of(case, surplus), without)) for case, surplus in surpluses.items())
        return {case: amount for case, amount in amounts if amount}

    def due(self, facts: Facts, without: Collection[Clause] = ()) -> int:
        amount: int = facts["surplus"]
        lifted = [c.target for c in self._exceptions if self._covers(c, facts, without)]
        for clause in self.clauses:
            adjust = ADJUSTMENTS.get(clause.kind)
            if adjust and clause not in lifted and self._covers(clause, facts, without):
                amount = adjust(amount, self._figure(clause, facts), facts)
                if amount <= 0:
                    return 0
        return amount

    def _covers(self, clause: Clause, facts: Facts, without: Collection[Clause]) -> bool:
        scope = clause.scope
        if clause in without:
            return False
        if isinstance(scope, Clause):
            return scope not in without and facts[scope.fact] >= self._figure(scope, facts)
        return scope is None or is_within(scope, facts)

    def _figure(self, clause: Clause, facts: Facts) -> int:
        day = facts["date"] if self._as_of is None else self._as_of
        if day not in self._by_day:
            self._by_day[day] = self._in_force(day)
        added = 0
        for scopes, amendment in self._by_day[day].get(clause, ()):
            if not scopes or all(is_within(scope, facts) for scope in scopes):
                if not amendment.is_relative:
                    return amendment.figure + added
                added += amendment.figure
        return clause.figure + added

    def _in_force(self, day: int) -> Figures:
        figures: Figures = {}
        revoked: set[Amendment] = set()
        narrowed: dict[Amendment, Scope] = {}
        for amendment in self._latest_first:
            if not amendment.day <= day <= (amendment.until or day) or amendment in revoked:
                continue
            if isinstance(amendment.target, Clause):
                scopes = [scope for scope in (amendment.scope, narrowed.get(amendment)) if scope]
                figures.setdefault(amendment.target, []).append((scopes, amendment))
            elif amendment.scope:
                narrowed[amendment.target] = amendment.scope
            else:
                revoked.add(amendment.target)
        return figures
