"""What a dial may ask of a world, so that it never needs to know which world it is in.

A world serves one task. Whatever it hands out depends on the draws and on `Plan.wants`, and never on
a level, and each list begins the same however many are asked for. What it cannot supply is a
`Refusal` that names the cure.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from poisson_tasks.bundle import Call, Idiom, Schema, Step, Tool

#: How many of the first filler tools are reads that a dial can reserve.
RESERVED_READS = 3

Material = Literal["chain", "decoys", "key", "number", "reads", "spare_arguments", "subject", "writes"]


@dataclass(slots=True)
class Plan:
    """The route that the dials ask for, before the world lays it."""

    #: The calls to the goal, over all records. None is the world's base task.
    calls: int | None = None
    #: How many separate chains share those calls. Every chain starts at the first stage.
    records: int = 1
    #: Whether the stages past the goal are on offer too. Otherwise there are `calls` stages.
    runway: bool = False
    #: How many stages a route with a runway has before its closing step. None is the world's own.
    stages: int | None = None
    #: The block's size, unless a dial fixes it.
    usual_block_size: int = 16
    fixed_block_size: int | None = None
    #: The most of each material that any level will ask for. A world picks its scenario by this, so
    #: that all levels of a dial share one.
    wants: dict[Material, int] = field(default_factory=dict)

    @property
    def block_size(self) -> int:
        """The most tools on offer; a world with fewer offers what it has."""
        return self.fixed_block_size or self.usual_block_size


class Route(NamedTuple):
    """The task before any dial has touched it."""

    system_prompt: str
    #: The request. Only the spans named "goal" and "more-records" may depend on the plan's
    #: calls and records.
    spans: dict[str, str]
    idiom: Idiom
    #: A tool for each stage on offer, in order, with the part `ROUTE`.
    tools: Sequence[Tool]
    #: The goal steps come in an order that solves the task.
    steps: Sequence[Step]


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


class World(Protocol):
    """The source of one task's material. `lay` is called first."""

    name: str

    def lay(self, plan: Plan) -> Route:
        """The route that `plan` asks for."""

    def filler(self, count: int) -> Sequence[Tool]:
        """Up to `count` tools that the task does not need, `RESERVED_READS` reads first if there are any."""

    def reads(self, name: str, tools: Sequence[Tool]) -> Iterator[Read]:
        """Distinct calls to the reads among the filler `tools`, drawn under `name`, while they last."""

    def decoys(self, count: int, models: Sequence[Tool]) -> Sequence[Decoy]:
        """`count` tools, none of them filler, that could be mistaken for the route tools `models`."""

    def spare_arguments(self, count: int) -> Sequence[Spare]:
        """`count` arguments that the request does not state yet."""

    def key(self) -> Fact:
        """A text value of at least eight characters that cannot be guessed."""

    def subject(self) -> Fact:
        """The value that says what the first goal step acts on. It is never the key."""

    def others(self, count: int) -> Sequence[Any]:
        """`count` distinct values that could be the subject, and that the request does not state."""

    def number(self) -> str:
        """The four digits that the request states and that each route tool's name and description hold."""
