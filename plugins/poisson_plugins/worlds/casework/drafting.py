"""Drawing a chapter of the handbook. Its figures come from the cases, so that some lie on each boundary."""

from collections.abc import Sequence
from itertools import cycle

from poisson_plugins.worlds.casework.policy import ADJUSTMENTS, Amendment, Clause, Facts, Policy, Scope
from poisson_plugins.worlds.jobs.stream import Stream

#: What each level adds. An exception is to the latest adjustment, and a definition is of the latest scope.
_GROWTH = (
    *("adjustment", "exception", "definition", "adjustment", "adjustment", "adjustment"),
    *("definition", "adjustment", "exception", "adjustment"),
)
#: What becomes of an amendment that sets a figure.
_FATES = ("stands", "revoked", "narrowed", "restored", "stands", "lapsed")
_AMOUNTS = ("agreed", "charge", "supplement", "minimum")
_DEFINED_FACTS = ("tenure", "agreed")
#: The days from one amendment to another that is aimed at it, or to its lapse.
_DAYS_LATER = range(12, 45)
_PERCENT_RELATIVE = 50
_EARLIEST_DAY = -170


class Drafter:
    """Draws chapters that tell the cases with these `facts` apart."""

    def __init__(self, facts: Sequence[Facts], step: int, stream: Stream) -> None:
        self._facts, self._step, self._stream = facts, step, stream
        self._sorted = {fact: sorted(each[fact] for each in facts) for fact in facts[0]}
        self._fates = cycle(stream.shuffled(_FATES))

    def chapter(self, size: int, amended: int) -> Policy:
        """`size` clauses. Each that has a figure is given another by `amended` amendments."""
        clauses = self._clauses(size)
        amendments: list[Amendment] = []
        for clause in clauses:
            if clause.kind != "exception":
                amendments += [each for day in self._days(amended) for each in self._amend(clause, day)]
        return Policy(self._stream.shuffled(clauses), amendments)

    def _clauses(self, size: int) -> list[Clause]:
        stream = self._stream
        # At most one of the first four rules cases out, so that most are left for the other clauses.
        first, second = stream.shuffled(("minimum", "deadline"))
        others = stream.shuffled([kind for kind in ADJUSTMENTS if kind not in (first, second)])
        kinds = iter([others[0], *stream.shuffled([first, *others[1:3]]), others[3], second])
        defined = iter(stream.shuffled(_DEFINED_FACTS))
        clauses: list[Clause] = []
        for part in _GROWTH[:size]:
            if part == "adjustment":
                kind = next(kinds)
                scope = self._scope(is_wide=True) if clauses and stream.chance(70) else None
                clauses.append(Clause(kind, self._figure(kind), scope))
            elif part == "exception":
                clauses.append(Clause(part, scope=self._scope(is_wide=False), target=clauses[-1]))
            else:
                fact = next(defined)
                clauses[-1].scope = term = Clause(part, self._figure(fact), fact=fact)
                clauses.append(term)
        return clauses

    def _days(self, count: int) -> list[int]:
        """Distinct days on which amendments take effect: before any case, or on a case's date or the next."""
        pick, dates = self._stream.pick, self._sorted["date"]
        days = {pick(range(_EARLIEST_DAY, dates[0]))} if count > 1 else set()
        while len(days) < count:
            days.add(pick(dates[: len(dates) * 3 // 4]) + pick((0, 0, 1, -3)))
        return sorted(days)

    def _later(self, day: int) -> int:
        """A day some weeks on: if there is one, a case's date or the one after it. None is today or later."""
        dates = [each for each in self._sorted["date"] if each - day in _DAYS_LATER]
        return self._stream.pick(dates) + self._stream.pick((0, 1)) if dates else day + _DAYS_LATER[0]

    def _amend(self, clause: Clause, day: int) -> list[Amendment]:
        """An amendment of a clause's figure, and those that settle its fate."""
        stream, fate = self._stream, next(self._fates)
        figure = self._figure(clause.fact or clause.kind)
        step = self._step if (clause.fact or clause.kind) in _AMOUNTS else 1
        is_relative = stream.chance(_PERCENT_RELATIVE)
        if is_relative:
            # Amounts only rise, so that none can fall to nothing.
            figure = step * stream.pick((1, 2, 3, 5) if step > 1 else (-2, -1, 1, 2))
        elif figure == clause.figure:
            figure += step
        scope = self._scope(is_wide=True) if stream.chance(60) else None
        first, later = Amendment(clause, day, figure, scope, is_relative=is_relative), self._later(day)
        if fate == "lapsed":
            first.until = later
        elif fate == "narrowed":
            besides = scope.fact if scope else ""
            return [first, Amendment(first, later, scope=self._scope(is_wide=True, besides=besides))]
        elif fate == "revoked":
            return [first, Amendment(first, later)]
        elif fate == "restored":
            revoking = Amendment(first, later)
            return [first, revoking, Amendment(revoking, self._later(later))]
        return [first]

    def _scope(self, is_wide: bool, besides: str = "") -> Scope:
        stream = self._stream
        facts = ("agreed", "agreed", "surplus", "kind", "band") if is_wide else ("kind", "band", "region")
        fact = stream.other(facts, (besides,))
        if fact in ("kind", "band", "region"):
            return Scope(fact, "is", stream.pick(self._facts)[fact])
        return Scope(fact, stream.pick(("from", "under")), self._middling(fact))

    def _middling(self, fact: str) -> int:
        values = self._sorted[fact]
        value: int = self._stream.pick(values[len(values) // 4 : len(values) * 3 // 4 + 1])
        return value if fact == "tenure" else self._round(value)

    def _figure(self, kind: str) -> int:
        pick, surpluses = self._stream.pick, self._sorted["surplus"]
        if kind in _DEFINED_FACTS:
            return self._middling(kind) + (kind == "tenure" and pick((0, 1)))
        if kind in ("charge", "supplement"):
            return self._round(surpluses[len(surpluses) // 2] * pick(range(4, 25)) // 100)
        if kind == "minimum":
            return self._round(pick(surpluses[1:4]))
        if kind == "deadline":
            return int(-pick(self._sorted["date"][1:4]) - pick((0, 1)))
        return pick(range(55, 91) if kind == "rate" else range(11, 22))

    def _round(self, amount: int) -> int:
        return max(amount - amount % self._step, self._step)
