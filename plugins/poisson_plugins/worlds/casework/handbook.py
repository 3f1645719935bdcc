"""The handbook in words: the chapter that decides the job, two on other matters, and their amendments."""

from poisson_plugins.worlds.casework.job import Job
from poisson_plugins.worlds.casework.policy import ADJUSTMENTS, Amendment, Clause, Policy, Scope
from poisson_plugins.worlds.casework.words import Words
from poisson_plugins.worlds.jobs.english import sentence
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_tasks.bundle import Record

_GENERAL = (
    "A chapter's adjustments are made in the order of their numbers, each to the amount that the last one "
    "left. Round down to whole {unit} after each. Once the amount is nil or less, nothing is due, whatever "
    "follows.",
    "Sections are printed as first issued. The amendments, exceptions and definitions that bear on them are "
    "kept apart. These need not cite a section by its number, and one may cover every section of a kind.",
    "{A_case} comes under the amendments that were in force on its own date: from their effective date to "
    "any last date, both included. One that stood revoked on that date has no effect on it, even if it "
    "revoked another. Those that cover the {case} are applied in the order of their effective dates, each to "
    "the figure that the last one left.",
)
_MAIN = (
    "The {remedy} that is due on {a_case} starts as its surplus, and is then adjusted by any further "
    "sections of this chapter, read as chapter 1 directs."
)
_OTHER_MAIN = (
    "This chapter is only for awards that a manager has signed for, and never for the surplus on {a_case}. "
    "The amount starts as the one signed for."
)
_ADJUSTMENTS = {
    "rate": "only {figure} of the amount is due",
    "charge": "{figure} is taken off",
    "supplement": "{figure} is added",
    "cap": "the amount is at most {figure} of the {measure} {agreed}",
    "minimum": "nothing is due if the amount is now under {figure}",
    "deadline": "nothing is due if its date is more than {figure} before today",
}
#: An adjustment is named by its kind, after a word that no other has.
_KINDS = {
    "rate": "share",
    "charge": "deduction",
    "supplement": "supplement",
    "cap": "ceiling",
    "minimum": "threshold",
    "deadline": "time limit",
}
_NAMES = (
    *("office", "central", "house", "general", "counter", "branch", "basic", "ordinary"),
    *("common", "regular", "uniform", "interim", "customary", "prescribed", "internal", "board"),
)
_DEFINITIONS = {
    "tenure": '{A_case} is "{term}" if, on its date, its {holder} had been with us for at least {figure}.',
    "agreed": '{A_case} is "{term}" if the {measure} {agreed} is at least {figure}.',
}
_SCOPES = {
    ("agreed", "from"): "with {figure} or more {agreed}",
    ("agreed", "under"): "with less than {figure} {agreed}",
    ("surplus", "from"): "whose surplus, before any adjustment, is {figure} or more",
    ("surplus", "under"): "whose surplus, before any adjustment, is under {figure}",
    ("kind", "is"): 'of the kind "{figure}"',
    ("band", "is"): "of {holder_s} in band {figure}",
    ("region", "is"): "of {holder_s} in the {figure} region",
}
_TERMS = ("protected", "listed", "recognised", "senior", "qualifying", "preferred", "scheduled")
_OTHER_CLAUSES, _OTHER_AMENDMENTS_A_CLAUSE = 4, 2
#: The gaps between the numbers of amendments, which are uneven so that one number does not give the next.
_GAPS = range(7, 120)
_PERCENT_BY_NUMBER, _PERCENT_OF_THE_REST_BY_KIND = 55, 25
_DEFINITIONS_CHAPTER, _EXCEPTIONS_CHAPTER, _FIRST_AMENDMENT = 2, 6, 1000


class Handbook:
    """Numbers the clauses and amendments of a job, and words them as `records`."""

    def __init__(self, job: Job, words: Words, stream: Stream) -> None:
        self._words, self._stream, theme = words, stream, job.book.theme
        self._deciding = job.policy.clauses
        self.title = sentence(words("{remedy_s} of surpluses"))
        others = [job.drafter.chapter(_OTHER_CLAUSES, _OTHER_AMENDMENTS_A_CLAUSE) for _ in theme.chapters]
        chapters = stream.shuffled([(self.title, job.policy), *zip(theme.chapters, others, strict=True)])
        clauses = stream.shuffled([clause for _, policy in chapters for clause in policy.clauses])
        definitions = [clause for clause in clauses if clause.kind == "definition"]
        exceptions = [clause for clause in clauses if clause.kind == "exception"]
        self._terms = dict(zip(definitions, stream.shuffled(_TERMS), strict=False))
        adjustments = [clause for clause in clauses if clause.kind in ADJUSTMENTS]
        self._names = dict(zip(adjustments, stream.shuffled(_NAMES), strict=False))
        _number(definitions, _DEFINITIONS_CHAPTER, 1)
        _number(exceptions, _EXCEPTIONS_CHAPTER, 1)
        self.records: list[Record] = []
        for place, text in enumerate(_GENERAL, 1):
            self._add(f"1.{place}", "Chapter 1, Reading this handbook", words(text))
        for clause in definitions:
            self._add(clause.number, "Definitions", self._definition(clause))
        for chapter, (title, policy) in enumerate(chapters, _DEFINITIONS_CHAPTER + 1):
            self._add_chapter(chapter, title, policy, _MAIN if policy is job.policy else _OTHER_MAIN)
        for clause in exceptions:
            assert clause.target
            text = f"{self._cite(clause.target)} is set aside for {self._cases(clause.scope)}."
            self._add(clause.number, "Exceptions", sentence(text))
        amendments = [amendment for _, policy in chapters for amendment in policy.amendments]
        number = _FIRST_AMENDMENT
        for amendment in _as_adopted(amendments, stream):
            number += stream.pick(_GAPS)
            amendment.number = f"A{number}"
            self._add(amendment.number, "Amendment", self._amendment(amendment))

    def citations(self, clause: Clause) -> list[str]:
        """The ways in which another section may speak of a clause: by its number, its name and its kind."""
        by_number = f"section {clause.number}"
        if clause.kind == "definition":
            return [by_number, f'the definition of "{self._terms[clause]}"']
        if kind := _KINDS.get(clause.kind):
            return [by_number, f"the {self._names[clause]} {kind}", f"every {kind} in this handbook"]
        return [by_number]

    def _cite(self, clause: Clause) -> str:
        by_number, by_name, *by_kind = self.citations(clause)
        if self._stream.chance(_PERCENT_BY_NUMBER):
            return by_number
        # What is said of every section of a kind reaches the deciding chapter, so it is drawn only there.
        is_general = (
            by_kind and clause in self._deciding and self._stream.chance(_PERCENT_OF_THE_REST_BY_KIND)
        )
        return by_kind[0] if is_general else by_name

    def _add(self, number: str, heading: str, text: str) -> None:
        self.records.append({"text": f"{number} ({heading}) {text}"})

    def _add_chapter(self, chapter: int, title: str, policy: Policy, opening: str) -> None:
        adjustments = [clause for clause in policy.clauses if clause.kind in ADJUSTMENTS]
        _number(adjustments, chapter, 2)
        self._add(f"{chapter}.1", title, self._words(opening))
        for clause in adjustments:
            does = self._words(_ADJUSTMENTS[clause.kind], figure=self._figure(clause.kind, clause.figure))
            name = sentence(self.citations(clause)[1])
            self._add(clause.number, title, f"{name}: for {self._cases(clause.scope)}, {does}.")

    def _definition(self, clause: Clause) -> str:
        figure = self._figure(clause.fact, clause.figure)
        return self._words(_DEFINITIONS[clause.fact], term=self._terms[clause], figure=figure)

    def _amendment(self, amendment: Amendment) -> str:
        target, day = amendment.target, self._words.day
        if isinstance(target, Clause):
            figure = self._figure(target.fact or target.kind, abs(amendment.figure))
            if amendment.is_relative:
                points = figure.replace("%", " percentage points")
                points = points.removesuffix("s") if abs(amendment.figure) == 1 else points
                figure = f"{'raised' if amendment.figure > 0 else 'lowered'} by {points}"
            says = f"the figure in {self._cite(target)} is {figure}"
            says = f"For {self._cases(amendment.scope)}, {says}" if amendment.scope else sentence(says)
        elif amendment.scope:
            says = f"{target.number} keeps any limit of its own, and is further limited to "
            says += self._cases(amendment.scope)
        else:
            says = f"{target.number} is revoked"
        until = f" until {day(amendment.until)}" if amendment.until else ""
        return f"{says}. Effective {day(amendment.day)}{until}."

    def _cases(self, scope: Scope | Clause | None) -> str:
        if scope is None:
            return self._words("every {case}")
        if isinstance(scope, Clause):
            return self._words('any {case} that is "{term}"', term=self._terms[scope])
        fact, test, figure = scope
        shown = figure if test == "is" else self._figure(fact, figure)
        return self._words("any {case} " + _SCOPES[fact, test], figure=shown)

    def _figure(self, kind: str, figure: int) -> str:
        if kind in ("rate", "cap"):
            return f"{figure}%"
        if kind in ("deadline", "tenure"):
            return f"{figure} days"
        return self._words.amount(figure)


def _number(clauses: list[Clause], chapter: int, first: int) -> None:
    for place, clause in enumerate(clauses, first):
        clause.number = f"{chapter}.{place}"


def _as_adopted(amendments: list[Amendment], stream: Stream) -> list[Amendment]:
    """In an order that is not that of their dates, though none comes before the one that it cites."""
    ranks: dict[Clause | Amendment, int] = {}
    for amendment in amendments:
        ranks[amendment] = ranks.get(amendment.target, 0) + stream.pick(range(1, 100))
    return sorted(amendments, key=ranks.__getitem__)
