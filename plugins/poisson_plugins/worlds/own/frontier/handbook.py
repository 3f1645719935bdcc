"""A round's policy as the entries of a handbook, and the tool that searches them."""

from collections.abc import Iterator, Sequence

from poisson_plugins.worlds.jobs.english import sentence, with_article
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own.frontier import policy
from poisson_plugins.worlds.own.frontier.policy import NEVER, Amendment, Clause
from poisson_plugins.worlds.own.frontier.round import Round, spelled
from poisson_tasks.bundle import ROUTE, Entity, Filter, Operation, Paging, Tool

#: The store's name for its entries, which no team's entity has.
ENTRIES = "@handbook"
PAGING = Paging("page", "page", 8)

_GENERAL = (
    "An amendment cites by number what it changes. Amendments apply in the order of their effective dates, "
    "and none applies before its date.",
    "An amendment that has been revoked counts as never made. That holds for one that revokes another, too.",
    "Where several sections of a chapter give a record a period of its own, the longest counts. An exemption "
    "overrides every period of its chapter.",
)
_TERMS = ("designated", "reserved", "monitored", "sponsored")
#: The number of the chapter of definitions, and those that the two chapters of clauses may have.
_DEFINITIONS, _CHAPTERS = 2, range(3, 9)
#: The chapter that looks alike has so many clauses, besides those of higher levels.
_LOOKALIKES = 2
_OTHER_MATTER = "audit"
_AMENDMENT_NUMBERS = range(300, 900)


def search_tool(taken: Sequence[str]) -> Tool:
    """The search, under a name that is not `taken` by a team's tool."""
    name = next(name for name in ("search_handbook", "search_staff_handbook") if name not in taken)
    says = (
        "Search the staff handbook for the sections and amendments that contain every word of the query, "
        f"{PAGING.size} to a page."
    )
    properties = {"query": {"type": "string", "minLength": 1}, "page": {"type": "integer", "minimum": 1}}
    parameters = {"type": "object", "properties": properties, "required": ["query"]}
    answer = {"entries": "$result", "page": "$page", "pages": "$pages"}
    filters = {"query": Filter("text", "has")}
    operation = Operation("list", ENTRIES, filters=filters, paging=PAGING, answer=answer)
    return Tool(name, says, parameters, writes=False, family=name, part=ROUTE, operation=operation)


class Handbook:
    """The clauses of higher levels are in a chapter on another matter, so its length hardly moves."""

    def __init__(self, round: Round, noun: str, stream: Stream) -> None:
        self._round, self._noun = round, noun
        #: What the job's chapter is about.
        self.matter = "clean-up" if round.job.is_an_ending or round.job.setting else "follow-up"
        ours, other = stream.shuffled(_CHAPTERS)[:2]
        other_period = stream.other(policy.PERIODS, [round.period])
        marks = [clause.mark for clause in stream.shuffled(round.every_clause)[:_LOOKALIKES]]
        clauses = [*round.every_clause, *policy.draw_clauses(marks, other_period, stream)]
        # From the third, every other clause names its records by a defined term.
        self._terms = dict(zip(clauses[2::2], stream.shuffled(_TERMS), strict=False))
        amendments = sorted((each for clause in clauses for each in clause.amendments), key=lambda a: a.day)
        first = stream.pick(_AMENDMENT_NUMBERS)
        #: What each clause and each amendment is cited by.
        self.numbers: dict[Clause | Amendment, str] = {
            amendment: f"A-{number}" for number, amendment in enumerate(amendments, first)
        }
        count = len(round.clauses)
        # Writing a chapter numbers its clauses, which the amendments then cite.
        texts = [
            *(f"Section 1.{number} (General). {text}" for number, text in enumerate(_GENERAL, 1)),
            *self._definitions(),
            *self._chapter(ours, self.matter, round.period, clauses[:count]),
            *self._chapter(other, _OTHER_MATTER, other_period, clauses[count:]),
            *(self._amendment(each, clause) for clause in clauses for each in clause.amendments),
        ]
        self.texts = stream.shuffled(texts)

    @property
    def entity(self) -> Entity:
        return Entity("text", tuple({"text": text} for text in self.texts))

    def queries(self) -> Iterator[tuple[str, str]]:
        """The searches of a careful reader, each under the name of its step."""
        yield from (("chapter", self.matter), ("general", "(General)"), ("definitions", "(Definitions)"))
        for place, clause in enumerate(self._round.clauses, 1):
            yield f"clause{place}", self.numbers[clause]
            for amendment in clause.amendments:
                yield f"amendment-{self.numbers[amendment]}", self.numbers[amendment]

    def _definitions(self) -> Iterator[str]:
        for number, (clause, term) in enumerate(self._terms.items(), 1):
            defined = f'A "{term}" {self._noun} is one {clause.mark.which}.'
            yield f"Section {_DEFINITIONS}.{number} (Definitions). {defined}"

    def _chapter(self, chapter: int, matter: str, period: int, clauses: Sequence[Clause]) -> Iterator[str]:
        noun, event, heading = self._noun, self._round.job.dating.event, f"({sentence(matter)})"
        yield (
            f"Section {chapter}.1 {heading}. {sentence(with_article(noun))} is due for {matter} once its "
            f"waiting period has passed since it was {event}. The period is {period} days, unless this "
            "chapter as amended says otherwise. Chapter 1 has general rules."
        )
        for place, clause in enumerate(clauses, 2):
            self.numbers[clause] = number = f"{chapter}.{place}"
            term = self._terms.get(clause)
            some = with_article(f'"{term}" {noun}' if term else f"{noun} {clause.mark.which}")
            if clause.period == NEVER:
                yield f"Section {number} {heading}. {sentence(some)} is exempt from {matter}."
            else:
                yield f"Section {number} {heading}. For {some}, the waiting period is {clause.period} days."

    def _amendment(self, amendment: Amendment, clause: Clause) -> str:
        section = self.numbers[clause]
        says = {
            "set": f"The period in section {section} becomes {amendment.days} days.",
            "lengthen": f"The period in section {section} is lengthened by {amendment.days} days.",
            "repeal": f"Section {section} is repealed.",
            "revoke": f"Amendment {self.numbers[amendment.revokes or amendment]} is revoked.",
        }[amendment.does]
        day = spelled(self._round.today, amendment.day)
        return f"Amendment {self.numbers[amendment]}, effective {day}. {says}"
