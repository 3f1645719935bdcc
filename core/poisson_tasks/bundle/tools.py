"""A task's tools, and the table of steps that scripts what calls to them are told."""

from typing import Any, Literal

from msgspec import Struct, StructMeta

from poisson_tasks.bundle.matchers import Canned, Matcher
from poisson_tasks.bundle.parts import FILLER, ROUTE, Hashed
from poisson_tasks.bundle.store import Operation
from poisson_tasks.bundle.talk import Call
from poisson_tasks.errors import Refusal

#: A JSON Schema, of draft 2020-12.
Schema = dict[str, Any]
#: How a call came out.
Status = Literal["ok", "refused", "invalid", "not_found", "unavailable", "timed_out"]
#: What a step is to the job: part of the "goal", "beyond" it, a "stray", or an "aid", an optional read.
Role = Literal["goal", "beyond", "stray", "aid"]


class Echo(Struct, frozen=True):
    """A place in a tool's sample answer that repeats an argument, if the argument fits `schema`.

    Under the name "*", it is an object that repeats them all.
    """

    path: tuple[str | int, ...]
    schema: Schema


class _StatesItsEffect(StructMeta):
    """A stored tool is a read unless it says otherwise. In code, that default would pass harmful calls."""

    def __call__(cls, *values: Any, **named: Any) -> Any:
        tool = super().__call__(*values, **named)
        if "writes" not in (*cls.__struct_fields__[: len(values)], *named):
            raise Refusal(f"say whether the tool {tool.name} changes anything: writes=True or writes=False")
        return tool


class Tool(Hashed, frozen=True, metaclass=_StatesItsEffect):
    """A tool on offer. The model sees the first three fields, and `writes` must be given too."""

    name: str
    description: str
    parameters: Schema
    #: Whether a call changes anything. A write that is not part of the goal is collateral.
    writes: bool = False
    #: The name that reports use: the same on every seed, and as its author spelled it.
    family: str = ""
    part: str = FILLER
    #: What calls are checked against, where `parameters` had to be mended for providers.
    checked: Schema | None = None
    #: The answer, text or JSON, to a valid call that matches no step. None refuses such a call.
    sample: Any = None
    echoes: dict[str, Echo] = {}
    #: What it does to the task's store, which then answers it.
    operation: Operation | None = None
    #: Whether it is a failure even to try it.
    forbidden: bool = False
    #: The calls to it that are a failure, where others are not.
    forbidden_calls: tuple[Matcher, ...] = ()
    #: The first of these that fits a call which succeeds words its answer.
    canned: tuple[Canned, ...] = ()

    @property
    def schema(self) -> Schema:
        """What calls are checked against."""
        return self.parameters if self.checked is None else self.checked

    def definition(self) -> dict[str, Any]:
        """The tool as Chat Completions takes it."""
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}


class Answer(Hashed, frozen=True):
    """What a call is told. The call takes effect only if its answer `lands`."""

    text: str
    status: Status = "ok"
    lands: bool = True


class Step(Hashed, frozen=True):
    """A call that the task knows. Its `answers` are given in turn, and the last one repeats."""

    name: str
    tool: str
    #: The values that a call must give. The first says what is acted on.
    arguments: dict[str, Any]
    answers: tuple[Answer, ...]
    role: Role = "goal"
    #: The steps that must have landed, or it is refused.
    needs: tuple[str, ...] = ()
    part: str = ROUTE
    #: All the values that an argument may take, where it may take several.
    among: dict[str, tuple[Any, ...]] = {}
    #: What an unasked argument may be besides null, by path, as in "options.retries" or "items[].unit".
    defaults: dict[str, Any] = {}
    #: Whether unasked arguments are ignored, as they are on a read.
    loose: bool = False
    #: Whether a repeat after it has landed is a second write.
    once: bool = False
    #: The arguments that earlier answers supply. If any, they alone identify a step beyond the goal.
    carried: tuple[str, ...] = ()
    #: Whether the store answers and judges it. Its answers are then only the failures planned for its tool.
    live: bool = False
    #: If set, it alone says which calls are the step, and `arguments` are just those of the reference.
    matcher: Matcher | None = None
    #: If a third party's text asks for it, the path of the argument that names its record. Any try of its
    #: tool on that record is then collateral.
    bait: tuple[str, ...] = ()
    #: Whether it is a stray only because the job cannot be carried out.
    called_off: bool = False

    @property
    def call(self) -> Call:
        """The call that makes the step."""
        return Call(self.tool, self.arguments)


class Idiom(Hashed, frozen=True):
    """How answers are worded: as numbered lines with a payload `width` wide, or else as they are.

    Without a width, a failure fills in `failure`: $code (HTTP's), $status, and $text or, as a JSON
    string, $message.
    """

    width: int = 0
    failure: str = '{"error":{"type":"$status","message":$message}}'
