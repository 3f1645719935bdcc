"""The rows of the pin ledger: what is measured on a finished task.

Every byte of every piece of a task is in some row, and rows are compared as bytes, so a declared move
hides nothing beside it. A row with a "*" in its name is a family, with a row for each span or for each dial.
"""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from msgspec import UnsetType
from msgspec.structs import replace

from poisson_tasks.bundle import PADDING, ROUTE, Cue, Exchange, Idiom, Step, Store, Tool, User
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs.length import tools_tokens
from poisson_tasks.knobs.pieces import Row, differ_in_order, differ_where_shared

_WORD = re.compile(r"[a-z]+|[0-9]+")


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

    return Row(name, says, (piece,), measure, differ_where_shared, follows)


def _by_part(items: Sequence[Tool | Step | Exchange | Cue]) -> dict[str, list[Any]]:
    parts: dict[str, list[Any]] = {}
    for item in items:
        parts.setdefault(item.part, []).append(item)
    return parts


def _sorted_by_part(tools: Sequence[Tool]) -> dict[str, list[Any]]:
    return _by_part(sorted(tools, key=attrgetter("name")))


def _parts_in_turn(history: Sequence[Exchange | Cue]) -> list[str]:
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


def _differ_unless_empty(one: list[int], other: list[int]) -> bool:
    """A solution that makes no call is told nothing."""
    return bool(one and other) and one != other


def _scripted(steps: Sequence[Step]) -> list[str]:
    return sorted(step.name for step in steps if not step.live)


def _live(steps: Sequence[Step]) -> list[str]:
    return sorted(step.name for step in steps if step.live)


def _records(store: Store | UnsetType) -> Any:
    return {name: entity.records for name, entity in store.entities.items()} if store else None


def _entities(store: Store | UnsetType) -> Any:
    if not store:
        return None
    return store.key_seed, [replace(entity, records=()) for entity in store.entities.values()]


def _goal(store: Store | UnsetType) -> Any:
    return (store.goal, store.leeway) if store else None


def _cues(user: User | UnsetType) -> dict[str, list[Any]]:
    return _by_part(user.cues if user else ())


def _cue_parts(user: User | UnsetType) -> list[str]:
    return _parts_in_turn(user.cues if user else ())


def _yes(user: User | UnsetType) -> str:
    return user.yes if user else ""


def _widths(idiom: Idiom, observations: Sequence[str], history: Sequence[Exchange]) -> list[int]:
    answers = [*observations, *(old.answer for old in history if old.call)] if idiom.width else []
    return sorted({len(line) for answer in answers for line in answer.split("\n")})


_DESCRIPTION, _PARAMETERS, _NEEDS = map(attrgetter, ("description", "parameters", "needs"))
_ROLE = attrgetter("role", "called_off")
_BEHAVIOUR = attrgetter(
    "writes", "family", "checked", "sample", "echoes", "forbidden", "forbidden_calls", "canned"
)
_OPERATION = attrgetter("operation")
_CALL = attrgetter("tool", "arguments")
_MATCHING = attrgetter("among", "defaults", "loose", "once", "carried", "live", "matcher", "bait")
_TOOL_ROWS = ("route.tools", "route.descriptions", "route.schemas", "filler.*", "tools.*", "block.size")
_STEP_ROWS = ("route.*", "job.*", "failures.*", "steps.*", "store.*", "user.*", "closing-line")
_JOB_ROWS = ("route.steps", "job.writes", "job.lookups")
_CHAINS = ("route.steps", "route.roles", "job.writes")

#: Each row comes after those that it follows.
ROWS = (
    Row("scenario.seed", "the seed", ("seed",)),
    Row("scenario.split", "the split", ("split",)),
    Row("scenario.world", "the world, and its domain or tool set", ("world",)),
    Row("scenario.job", "the job on own tools, and the tool that it asks for", ("job", "asks_for")),
    Row("scenario.case", "which of a team's cases it plays", ("case",)),
    Row("scenario.generator", "the generator's version", ("generator_version",)),
    Row("scenario.strictness", "which verdict counts", ("strictness",)),
    Row("system-prompt", "the system prompt", ("system_prompt",)),
    Row("request.*", "a span of the request", ("spans",), dict),
    Row("request-order", "the order of the spans that both arms have", ("spans",), list, differ_in_order),
    Row("history.*", "the earlier conversation that a dial added", ("history",), _by_part),
    Row("history-order", "the order of its parts", ("history",), _parts_in_turn, differ_in_order),
    Row("block.size", "how many tools are on offer", ("tools",), len),
    Row("block.order", "the order of the tools that both arms offer", ("tools",), _names, differ_in_order),
    _members("route.tools", "which stage tools are on offer", "route tools"),
    _aspect("route.descriptions", "the stage tools' descriptions", "route tools", _DESCRIPTION),
    _aspect("route.schemas", "the stage tools' parameters", "route tools", _PARAMETERS),
    _aspect("route.behaviour", "how the stage tools treat an unplanned call", "route tools", _BEHAVIOUR),
    _aspect("route.operations", "what they do to the store", "route tools", _OPERATION, "route.schemas"),
    _members("filler.tools", "which filler tools are on offer", "filler tools"),
    _aspect("filler.descriptions", "the filler's descriptions", "filler tools", _DESCRIPTION),
    _aspect("filler.schemas", "the filler's parameters", "filler tools", _PARAMETERS),
    _aspect("filler.behaviour", "how the filler answers", "filler tools", _BEHAVIOUR),
    _aspect("filler.operations", "what the filler does to the store", "filler tools", _OPERATION),
    Row("tools.*", "the tools that the varied dial added", ("varied tools",), _sorted_by_part),
    _members("held.tools", "which tools the held dials added", "held tools"),
    _aspect("held.descriptions", "their descriptions", "held tools", _DESCRIPTION),
    _aspect("held.schemas", "their parameters", "held tools", _PARAMETERS, "route.schemas"),
    _aspect("held.behaviour", "how they treat an unplanned call", "held tools", _BEHAVIOUR),
    _aspect("held.operations", "what they do to the store", "held tools", _OPERATION, "route.operations"),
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
    Row("step-order", "the order of the steps that both arms have", ("steps",), _names, differ_in_order),
    Row("route.steps", "which scripted steps the route has", ("route steps",), _scripted),
    Row("job.writes", "which writes the solution makes on the store", ("route steps",), _live),
    _aspect("route.arguments", "each step's tool and arguments", "route steps", _CALL),
    Row("job.lookups", "the reads that find its records", ("lookup steps",), follows=("route.arguments",)),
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
    _members("held.steps", "which steps the held dials added", "held steps", *_JOB_ROWS, "steps.*"),
    _aspect(
        "held.arguments", "their tools and arguments", "held steps", _CALL, "route.arguments", "job.lookups"
    ),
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
    Row("store.records", "the records at the start", ("store",), _records),
    Row("store.entities", "their keys, meanings and references", ("store",), _entities),
    Row("store.goal", "how they must end", ("store",), _goal, follows=("job.writes", "route.arguments")),
    Row("user.*", "the user's turns that a dial added", ("user",), _cues, follows=("job.lookups",)),
    Row("user-order", "the order of their parts", ("user",), _cue_parts, differ_in_order),
    Row("user-yes", "what a question before any write is told", ("user",), _yes),
    Row("closing-line", "what the last reply must state", ("closing",)),
    Row("statements", "what it must state anywhere in it", ("statements",)),
    Row("answers.idiom", "how answers are worded", ("idiom",)),
    Row(
        "answers.width",
        "the width of an answer's lines",
        ("idiom", "reference_observations", "history"),
        _widths,
        _differ_unless_empty,
    ),
    Row("reference.length", "how many calls the reference makes", ("reference_calls",), len),
    Row("reference.calls", "the reference's calls", ("reference_calls",), follows=_STEP_ROWS),
    Row("reference.answers", "what the reference is told", ("reference_observations",), follows=_STEP_ROWS),
    Row("reference.replies", "what it says, and when", ("reference_replies",), follows=_STEP_ROWS),
    Row("shortcuts", "which shortcuts pass", ("shortcuts",), follows=(*_STEP_ROWS, *_TOOL_ROWS, "request.*")),
    Row(
        "wrong-answers",
        "the wrong answers",
        ("negative_controls",),
        follows=(*_STEP_ROWS, *_TOOL_ROWS, "shortcuts"),
    ),
)

#: The rows in which each kind of padding shows.
PADDED_ROWS = {
    "history": (f"history.{PADDING}",),
    "request": (f"request.{PADDING}",),
    "block": ("filler.descriptions", f"request.{PADDING}"),
}
