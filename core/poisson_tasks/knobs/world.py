"""A world: where tasks are set. It lays a route for the job, and supplies the material that dials ask for.

An instance serves one task. Whatever it hands out depends on the draws and on `Plan.wants`, and never on
a level, and each list begins the same however many are asked for. So a dial never needs to know which
world it is in.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Final, Literal, NamedTuple

from poisson_tasks.bundle import (
    CLOSING_REPLY,
    Call,
    Closing,
    Cue,
    Idiom,
    Matcher,
    Schema,
    Step,
    Store,
    Tool,
    Turn,
)
from poisson_tasks.draws import Draws
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs.materials import UserMaterials
from poisson_tasks.knobs.plan import MATERIALS, Plan

#: How many of the first filler tools are reads that a dial can reserve.
RESERVED_READS: Final = 3

#: How the name of a step begins if it is a look-up on the way to the job's record, as in "hop2.1" for the
#: first page of one. What precedes the dot tells one look-up from another.
HOP: Final = "hop"

#: How the name of a step begins if it lists the records that a question is about. The reference that they
#: share follows, and then the page, as in "question:car_id=512.1".
QUESTION: Final = "question:"


class Route(NamedTuple):
    """The task before any dial has touched it."""

    system_prompt: str
    #: The request. Only the spans named "goal" and "more-records" may depend on the plan's
    #: calls and records.
    spans: dict[str, str]
    idiom: Idiom
    #: A tool for each stage on offer, in order, with the part `ROUTE`.
    tools: Sequence[Tool]
    #: The goal steps and the aids come in an order that solves the task.
    steps: Sequence[Step]
    store: Store | None = None
    #: What the user says when the model asks before it writes. With none, such a question ends the episode.
    yes: str = ""
    #: The last reply of the reference solution.
    reply: str = CLOSING_REPLY
    #: The line that the last reply must have, if the request is a question.
    closing: Closing | None = None
    #: What the task's fields of these names hold, if anything.
    asks_for: str = ""
    job: str = ""
    case: str = ""
    statements: tuple[Matcher, ...] = ()
    #: The user's later turns, and then the solution as a draft holds it, with a reply before each.
    cues: Sequence[Cue] = ()
    solution: Sequence[str | Turn] = ()


class Coverage(NamedTuple):
    """Which of a team's tools the arm `base` asks for. Tools go by their authors' names."""

    #: Any so many seeds in a row ask for each of these once.
    asked: tuple[str, ...]
    #: The reason, for each of the others.
    not_asked: dict[str, str]
    #: "read" or "write", for each tool whose effect was guessed.
    guessed_effects: dict[str, str]
    #: The same for every tool, whether guessed or stated.
    effects: dict[str, str] = {}


class Fact(NamedTuple):
    """A value that the first goal step needs, and that the request states in `span` and nowhere else."""

    span: str
    #: What the request calls it, as in "entry code".
    label: str
    argument: str
    value: Any


class Read(NamedTuple):
    """A harmless call, the words that ask for it, and its answer."""

    call: Call
    request: str
    answer: str
    #: Gives an answer to the same call that also shows a field, from its name and value.
    showing: Callable[[str, str], str]


class Decoy(NamedTuple):
    """A working tool that is not wanted. With `like`, it takes the calls that that route tool takes."""

    tool: Tool
    like: str | None = None
    #: Decoys of one group open each other's stages.
    group: str = ""


class Spare(NamedTuple):
    """A further argument that `tools` can take. `schema` is set if they must first be given it."""

    name: str
    value: Any
    tools: tuple[str, ...]
    schema: Schema | None = None


class World(UserMaterials):
    """A setting for tasks. Subclass this, set `name` and `versions`, and write `lay`."""

    #: What `--world` calls it.
    name: ClassVar[str]
    #: The versions of its generator that it can draw, the current one last. Any change to the bytes of its
    #: tasks is a new version.
    versions: ClassVar[tuple[str, ...]]
    #: What its tasks are set in, in one line.
    description: ClassVar[str] = ""
    #: The `MATERIALS` that it has. An arm whose dials want any other is refused.
    supplies: ClassVar[frozenset[str]] = frozenset()
    #: Where no world is named, a plan gets the one of lowest rank that can carry it. None is never chosen.
    rank: ClassVar[int | None] = None
    #: What it is `given` by the user: a team's "tools", which it needs, or a "file", which it can do without.
    takes: ClassVar[Literal["tools", "file", "cases"] | None] = None
    #: Whether its requests read as a person's, and leave rules for using tools to the system prompt.
    has_plain_requests: ClassVar[bool] = False
    #: Which of its settings this task has. It follows the name in the task's `world`, as in "records:clinic".
    scenario = ""

    def __init__(self, draws: Draws, given: Any = None) -> None:
        self.draws, self.given = draws, given

    @classmethod
    def for_task(cls, draws: Draws, given: Any) -> "World":
        """The world of one task. Override it to import what is heavy only when a task is generated."""
        return cls(draws, given)

    @classmethod
    def read_file(cls, path: Path) -> Any:
        """What the world is `given` for `--world-file`. It is read once, and must be fit to pickle."""
        raise Refusal(f"the world {cls.name} takes no file")

    @classmethod
    def flow_fault(cls, tools: Any, flow: Any) -> str | None:
        """In a world that takes tools, why its tasks cannot use a flow between them, or None if they can."""
        return None

    @classmethod
    def coverage(cls, tools: Any) -> Coverage | None:
        """In a world that takes tools, which of them its tasks ask for."""
        return None

    def for_plan(self, plan: Plan) -> "World":
        """The world that lays `plan`. Override it where some materials take a job of another kind."""
        return self

    @classmethod
    def tools_file(cls, tools: Any) -> str | None:
        """In a world that takes tools, the text of their world file: any that there is, and what it lacks."""
        return None

    @classmethod
    def review(cls, tools: Any) -> dict[str, list[str]]:
        """In a world that takes tools, what a team should know of how they are understood, by topic."""
        return {}

    def lay(self, plan: Plan) -> Route:
        """The route that `plan` asks for. It is called first."""
        raise NotImplementedError

    def filler(self, count: int) -> Sequence[Tool]:
        """Up to `count` tools that the task does not need, `RESERVED_READS` reads first if there are any."""
        return ()

    def reads(self, name: str, tools: Sequence[Tool]) -> Iterator[Read]:
        """Distinct calls to the reads among the filler `tools`, drawn under `name`, while they last."""
        return iter(())

    def decoys(self, count: int, models: Sequence[Tool]) -> Sequence[Decoy]:
        """`count` tools, none of them filler, that could be mistaken for the route tools `models`."""
        raise self.lacks("decoys")

    def spare_arguments(self, count: int) -> Sequence[Spare]:
        """`count` arguments that the request does not state yet."""
        raise self.lacks("spare_arguments")

    def key(self) -> Fact:
        """A text value of at least eight characters that cannot be guessed."""
        raise self.lacks("key")

    def subject(self) -> Fact:
        """The value that says what the first goal step acts on. It is never the key."""
        raise self.lacks("subject")

    def others(self, count: int) -> Sequence[Any]:
        """`count` distinct values that could be the subject, and that the request does not state."""
        raise self.lacks("subject")

    def number(self) -> str:
        """The four digits that the request states and that each route tool's name and description hold."""
        raise self.lacks("number")

    def read_back(self, step: Step) -> Call | None:
        """A read on the store that shows whether a write of the route took effect, if there is one."""
        return None

    def shortcuts(self, material: str, amount: int) -> Sequence[str]:
        """The names of the shortcuts that must fail, where the world has laid so much of a material."""
        return ()

    def shortcut(self, material: str, name: str) -> Sequence[Turn]:
        """The episode of a model that takes the shortcut `name` through a material that the world laid."""
        raise self.lacks(material)

    @classmethod
    def lacks(cls, material: str) -> Refusal:
        """The refusal for a material that the world does not have."""
        what = MATERIALS.get(material, material).partition(", as ")[0]
        return Refusal(f"it needs {what}, which the world {cls.name} does not have")
