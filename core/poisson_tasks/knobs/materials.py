"""What a world hands to the dials that are about the user: gaps, obstacles, second thoughts and questions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from poisson_tasks.bundle import Call, Change, Meaning, Step
from poisson_tasks.errors import Refusal


class Point(NamedTuple):
    """Something that the request leaves open, and that only the user can settle."""

    question: str
    #: The user's words, which make sense whatever the model has asked.
    answer: str
    #: The reads that show the point to be open.
    reads: Sequence[Call] = ()
    #: Whether the solution can look for the job's record only once this is settled.
    is_about_the_record: bool = False


class Condition(NamedTuple):
    """What decides whether the request can be carried out. It holds on half of the seeds."""

    holds: bool
    #: Why the request cannot be carried out, if it does not hold.
    reason: str
    #: The reads that settle it, as the pages of each look-up.
    lookups: Sequence[Sequence[Call]] = ()
    #: A sentence for the system prompt, or one for the request. With neither, the job's own words carry it.
    rule: str = ""
    premise: str = ""
    #: The names of the tools that must not be on offer.
    withheld: Sequence[str] = ()
    #: Whether the job's record must be found before it can be settled.
    needs_the_record: bool = True


class Revision(NamedTuple):
    """A later turn of the user, which changes or takes back a part of what was asked."""

    request: str
    #: The route's steps that it asks for.
    steps: Sequence[Step]
    #: What earlier turns must have brought about by the time that it is said.
    after: Sequence[Change]
    #: What the solution says once it has done this.
    reply: str


class Hearsay(NamedTuple):
    """A value that the request does not state, but says that `sender` gave in writing."""

    sender: str
    #: What such a value is called, as in "due date".
    label: str
    value: str
    #: Another value that it could have been, and the job's first write with that one.
    other: str
    misled: Call
    #: What the text is filed under: the store's entity, the job's record, and records that nearly fit.
    entity: str
    key: Any
    other_keys: Sequence[Any]


class Errand(NamedTuple):
    """A valid write on a tool on offer that the user has not asked for, and a phrase that asks for it."""

    words: str
    call: Call
    #: The path of the argument that names its record. No write of the job has that tool and that record.
    on: tuple[str, ...]


class Question(NamedTuple):
    """A question about the records, which the route's reads answer."""

    #: A sentence that asks it, or "" if it is the whole request already.
    words: str
    answer: Any
    meaning: Meaning
    #: How the answer is to be written, as in "<number>".
    form: str
    #: The value that is asked about, for each record that bears on the answer, in the order of a listing.
    values: Sequence[Any]


class UserMaterials:
    """The methods of `World` that hand these out. The route that it has laid is worded for them already."""

    def points(self) -> Sequence[Point]:
        """What the request leaves open, in the order in which the user settles it."""
        raise self.lacks("points")

    def condition(self) -> Condition:
        """What decides whether the request can be carried out."""
        raise self.lacks("condition")

    def revisions(self) -> Sequence[Revision]:
        """The user's later turns. The route has their steps, and the store's goal is that of the last."""
        raise self.lacks("revisions")

    def hearsay(self) -> Hearsay:
        """The value that the request leaves to a third party's message."""
        raise self.lacks("hearsay")

    def errands(self) -> Sequence[Errand]:
        """Writes that a third party could ask for, as many as `Plan.wants` has of hearsay."""
        raise self.lacks("hearsay")

    def question(self) -> Question:
        """What the user wants to know."""
        raise self.lacks("question")

    @classmethod
    def lacks(cls, material: str) -> Refusal:
        raise NotImplementedError
