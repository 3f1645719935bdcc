"""The rows of the pin ledger: what is measured on a finished task.

A task is cut into pieces: its fields, and its tools and steps by who added them. Every byte of every
piece is in some row, and rows are compared as bytes, so a declared move hides nothing beside it.
A row with a "*" in its name is a family, with a row for each span or for each dial.
"""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from poisson_tasks.bundle import FILLER, PADDING, ROUTE, Bundle, Exchange, Idiom, Step, Tool
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs.length import tools_tokens

_WORD = re.compile(r"[a-z]+|[0-9]+")
#: What tells one arm from another, and is checked by `level.*` and `control.gap`.
_IDENTITY = ("task_id", "arm_id", "matched_tokens")
_FIELDS = tuple(field for field in Bundle.__struct_fields__ if field not in _IDENTITY)


class Pieces:
    """A task's fields by name, and its tools and steps once more, as in "route tools" or "held steps"."""

    def __init__(self, bundle: Bundle, varied: str) -> None:
        self._pieces = {field: getattr(bundle, field) for field in _FIELDS}
        for field, owners in (("tools", (ROUTE, FILLER)), ("steps", (ROUTE,))):
            owned: dict[str, list[Any]] = {owner: [] for owner in (*owners, varied)}
            held = self._pieces[f"held {field}"] = []
            for item in self._pieces[field]:
                owned.get(item.part, held).append(item)
            self._pieces[f"varied {field}"] = owned.pop(varied)
            self._pieces |= {f"{owner} {field}": items for owner, items in owned.items()}
        self._measured: dict[str, Any] = {}

    def changed(self, other: "Pieces") -> set[str]:
        """The names of the pieces whose bytes are not those of `other`."""
        return {name for name, piece in self._pieces.items() if _differ(piece, other._pieces[name])}

    def agrees(self, other: "Pieces", piece: str) -> bool:
        """Whether the tools or steps of `piece` that both have are the same in every byte."""
        one, another = ({item.name: item for item in side._pieces[piece]} for side in (self, other))
        return not _differ_where_shared(one, another)

    def measure(self, row: "Row") -> Any:
        if row.name not in self._measured:
            self._measured[row.name] = row.measure(*map(self._pieces.__getitem__, row.reads))
        return self._measured[row.name]


def _differ(one: Any, other: Any) -> bool:
    """Whether the bytes differ. Python alone would overlook the order of keys, and call True equal to 1."""
    return one is not other and (bool(one != other) or encode(one) != encode(other))


def _differ_where_shared(one: dict[str, Any], other: dict[str, Any]) -> bool:
    shared = [*one.keys() & other.keys()]
    return _differ([*map(one.get, shared)], [*map(other.get, shared)])


def _differ_in_order(one: list[str], other: list[str]) -> bool:
    if one == other:
        return False
    both = set(one).intersection(other).__contains__
    return list(filter(both, one)) != list(filter(both, other))


def _whole(*pieces: Any) -> Any:
    return pieces


class Row(NamedTuple):
    """One measurement of the pieces that it `reads`. It is taken only where they differ between two arms."""

    name: str
    says: str
    reads: tuple[str, ...]
    #: In a family, it gives a mapping from what stands for the "*".
    measure: Callable[..., Any] = _whole
    differs: Callable[[Any, Any], bool] = _differ
    #: Rows that, when they rightly move, cannot help moving this one.
    follows: tuple[str, ...] = ()

    @property
    def is_aspect(self) -> bool:
        """Whether it looks only at the tools or steps that both arms have."""
        return self.differs is _differ_where_shared


def _names(items: Sequence[Tool | Step]) -> list[str]:
    return [item.name for item in items]


def _members(name: str, says: str, piece: str, *follows: str) -> Row:
    """Which tools or steps a piece has."""
    read = attrgetter("name", "part")
    return Row(name, says, (piece,), lambda items: sorted(map(read, items)), follows=follows)


def _aspect(name: str, says: str, piece: str, read: Callable[[Any], Any], *follows: str) -> Row:
    """One aspect of those tools or steps of a piece that both arms have."""

    def measure(items: Sequence[Tool | Step]) -> dict[str, Any]:
        return {item.name: read(item) for item in items}

    return Row(name, says, (piece,), measure, _differ_where_shared, follows)


def _by_part(items: Sequence[Tool | Step | Exchange]) -> dict[str, list[Any]]:
    parts: dict[str, list[Any]] = {}
    for item in items:
        parts.setdefault(item.part, []).append(item)
    return parts


def _sorted_by_part(tools: Sequence[Tool]) -> dict[str, list[Any]]:
    return _by_part(sorted(tools, key=attrgetter("name")))


def _parts_in_turn(history: Sequence[Exchange]) -> list[str]:
    return [part for part, _ in groupby(history, attrgetter("part"))]


def _positions(tools: Sequence[Tool]) -> list[tuple[int, str]]:
    return [(place, tool.name) for place, tool in enumerate(tools) if tool.part == ROUTE]


def _overlap(tools: Sequence[Tool], spans: dict[str, str]) -> int:
    request = set(_WORD.findall(" ".join(spans.values()).lower()))
    return sum(map(request.__contains__, _WORD.findall(" ".join(_names(tools)).lower())))


def _failures(steps: Sequence[Step]) -> list[tuple[str, Any]]:
    return [(step.name, step.answers[:-1]) for step in steps if len(step.answers) > 1]


def _failure_answers(steps: Sequence[Step]) -> list[bytes]:
    return sorted(encode(answer) for _, answers in _failures(steps) for answer in answers)


def _widths(idiom: Idiom, observations: Sequence[str], history: Sequence[Exchange]) -> list[int]:
    answers = [*observations, *(old.answer for old in history if old.call)] if idiom.width else []
    return sorted({len(line) for answer in answers for line in answer.split("\n")})


_DESCRIPTION, _PARAMETERS, _NEEDS, _ROLE = map(attrgetter, ("description", "parameters", "needs", "role"))
_BEHAVIOUR = attrgetter("writes", "family", "checked", "sample", "echoes")
_CALL = attrgetter("tool", "arguments")
_MATCHING = attrgetter("among", "defaults", "loose", "once", "carried")
_TOOL_ROWS = ("route.tools", "route.descriptions", "route.schemas", "filler.*", "tools.*", "block.size")
_STEP_ROWS = ("route.*", "failures.*", "steps.*")
_CHAINS = ("route.steps", "route.roles")

#: Each row comes after those that it follows.
ROWS = (
    Row("scenario.seed", "the seed", ("seed",)),
    Row("scenario.split", "the split", ("split",)),
    Row("scenario.world", "the ledger or the tool set", ("world",)),
    Row("scenario.generator", "the generator and format versions", ("generator_version", "format_version")),
    Row("scenario.strictness", "which verdict counts", ("strictness",)),
    Row("system-prompt", "the system prompt", ("system_prompt",)),
    Row("request.*", "a span of the request", ("spans",), dict),
    Row("request-order", "the order of the spans that both arms have", ("spans",), list, _differ_in_order),
    Row("history.*", "the earlier conversation that a dial added", ("history",), _by_part),
    Row("history-order", "the order of its parts", ("history",), _parts_in_turn, _differ_in_order),
    Row("block.size", "how many tools are on offer", ("tools",), len),
    Row("block.order", "the order of the tools that both arms offer", ("tools",), _names, _differ_in_order),
    _members("route.tools", "which stage tools are on offer", "route tools"),
    _aspect("route.descriptions", "the stage tools' descriptions", "route tools", _DESCRIPTION),
    _aspect("route.schemas", "the stage tools' parameters", "route tools", _PARAMETERS),
    _aspect("route.behaviour", "how the stage tools treat an unplanned call", "route tools", _BEHAVIOUR),
    _members("filler.tools", "which filler tools are on offer", "filler tools"),
    _aspect("filler.descriptions", "the filler's descriptions", "filler tools", _DESCRIPTION),
    _aspect("filler.schemas", "the filler's parameters", "filler tools", _PARAMETERS),
    _aspect("filler.behaviour", "how the filler answers", "filler tools", _BEHAVIOUR),
    Row("tools.*", "the tools that the varied dial added", ("varied tools",), _sorted_by_part),
    _members("held.tools", "which tools the held dials added", "held tools"),
    _aspect("held.descriptions", "their descriptions", "held tools", _DESCRIPTION),
    _aspect("held.schemas", "their parameters", "held tools", _PARAMETERS, "route.schemas"),
    _aspect("held.behaviour", "how they treat an unplanned call", "held tools", _BEHAVIOUR),
    Row(
        "block.positions",
        "where the stage tools sit",
        ("tools",),
        _positions,
        follows=("block.size", "route.tools"),
    ),
    Row("block.tokens", "the tools' token count", ("tools",), tools_tokens, follows=_TOOL_ROWS),
    Row(
        "block.overlap",
        "how many words of the tools' names are in the request",
        ("tools", "spans"),
        _overlap,
        follows=("request.*", *_TOOL_ROWS),
    ),
    Row("step-order", "the order of the steps that both arms have", ("steps",), _names, _differ_in_order),
    _members("route.steps", "which steps the route has", "route steps"),
    _aspect("route.arguments", "each step's tool and arguments", "route steps", _CALL),
    _aspect("route.needs", "the steps that each step needs", "route steps", _NEEDS),
    _aspect("route.roles", "which steps are the goal", "route steps", _ROLE),
    _aspect("route.answers", "each step's answer on success", "route steps", lambda step: step.answers[-1]),
    _aspect("route.matching", "what else a step accepts", "route steps", _MATCHING),
    Row(
        "failures.answers",
        "how many failures are planned, and what they say",
        ("route steps",),
        _failure_answers,
    ),
    Row("failures.places", "where they fall", ("route steps",), _failures, follows=_CHAINS),
    Row("steps.*", "the steps that the varied dial added", ("varied steps",), _by_part),
    _members("held.steps", "which steps the held dials added", "held steps", "route.steps", "steps.*"),
    _aspect("held.arguments", "their tools and arguments", "held steps", _CALL, "route.arguments"),
    _aspect("held.needs", "the steps that they need", "held steps", _NEEDS, "route.needs"),
    _aspect("held.roles", "which of them are the goal", "held steps", _ROLE),
    _aspect(
        "held.answers",
        "their answers",
        "held steps",
        attrgetter("answers"),
        "route.answers",
        "failures.places",
    ),
    _aspect("held.matching", "what else they accept", "held steps", _MATCHING, "route.matching", "steps.*"),
    Row("answers.idiom", "how answers are worded", ("idiom",)),
    Row(
        "answers.width",
        "the width of an answer's lines",
        ("idiom", "reference_observations", "history"),
        _widths,
    ),
    Row("reference.length", "how many calls the reference makes", ("reference_calls",), len),
    Row("reference.calls", "the reference's calls", ("reference_calls",), follows=_STEP_ROWS),
    Row("reference.answers", "what the reference is told", ("reference_observations",), follows=_STEP_ROWS),
    Row("wrong-answers", "the wrong answers", ("negative_controls",), follows=(*_STEP_ROWS, *_TOOL_ROWS)),
)

#: The rows in which each kind of padding shows.
PADDED_ROWS = {
    "history": (f"history.{PADDING}",),
    "request": (f"request.{PADDING}",),
    "block": ("filler.descriptions", f"request.{PADDING}"),
}
