"""The rows of the pin ledger: what is measured on a finished task.

A row with a "*" in its name is a family, with a row for each span or for each dial's part.
"""

import re
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from poisson_tasks.bundle import FILLER, PADDING, ROUTE, Bundle, Exchange, Step, Tool
from poisson_tasks.jsontext import dumps
from poisson_tasks.knobs.history import call_tokens, history_tokens
from poisson_tasks.tokens import count_tokens

Part = TypeVar("Part", Tool, Step, Exchange)

_WORD = re.compile(r"[a-z]+|[0-9]+")


class Row(NamedTuple):
    """One measurement. It is taken only where the bundle's `fields` differ between two arms."""

    name: str
    says: str
    fields: tuple[str, ...]
    measure: Callable[[Bundle], Any]
    #: Whether the measure maps names to values, of which only those in both arms are compared.
    shared: bool = False
    #: Rows that, when they rightly move, cannot help moving this one.
    follows: tuple[str, ...] = ()


def block_tokens(bundle: Bundle) -> int:
    """The tokens of the tools' names, descriptions and schemas."""
    return sum(
        count_tokens(tool.name) + count_tokens(tool.description) + count_tokens(dumps(tool.parameters))
        for tool in bundle.tools
    )


def task_tokens(bundle: Bundle) -> int:
    """The tokens of all that a model has read and written once it has made the reference's calls."""
    shown = count_tokens(bundle.system_prompt) + history_tokens(bundle.history) + count_tokens(bundle.prompt)
    played = sum(map(call_tokens, bundle.reference_calls)) + sum(
        map(count_tokens, bundle.reference_observations)
    )
    return shown + block_tokens(bundle) + played


def _by_part(items: Iterable[Part]) -> dict[str, list[Part]]:
    parts: dict[str, list[Part]] = {}
    for item in items:
        if item.part not in (ROUTE, FILLER):
            parts.setdefault(item.part, []).append(item)
    return parts


def _added_tools(bundle: Bundle) -> dict[str, list[Tool]]:
    return _by_part(sorted(bundle.tools, key=attrgetter("name")))


def _tool_names(name: str, says: str, part: str) -> Row:
    return Row(
        name, says, ("tools",), lambda bundle: {tool.name for tool in bundle.tools if tool.part == part}
    )


def _tool_row(name: str, says: str, part: str, *fields: str) -> Row:
    read = attrgetter(*fields)

    def measure(bundle: Bundle) -> dict[str, Any]:
        return {tool.name: read(tool) for tool in bundle.tools if tool.part == part}

    return Row(name, says, ("tools",), measure, shared=True)


def _step_row(name: str, says: str, read: Callable[[Step], Any]) -> Row:
    def measure(bundle: Bundle) -> dict[str, Any]:
        return {step.name: read(step) for step in bundle.steps if step.part == ROUTE}

    return Row(name, says, ("steps",), measure, shared=True)


def _field_row(name: str, says: str, *fields: str, follows: tuple[str, ...] = ()) -> Row:
    return Row(name, says, fields, attrgetter(*fields), follows=follows)


def _overlap(bundle: Bundle) -> int:
    request = set(_WORD.findall(bundle.prompt.lower()))
    return sum(
        map(request.__contains__, _WORD.findall(" ".join([tool.name for tool in bundle.tools]).lower()))
    )


def _failures(bundle: Bundle) -> dict[str, Any]:
    return {step.name: step.answers[:-1] for step in bundle.steps if step.part == ROUTE and step.answers[1:]}


def _widths(bundle: Bundle) -> set[int]:
    answers = [*bundle.reference_observations, *(old.answer for old in bundle.history if old.call)]
    return {len(line) for answer in answers for line in answer.split("\n")} if bundle.idiom.width else set()


_BEHAVIOUR = ("writes", "family", "checked", "sample", "echoes")
_TOOL_ROWS = ("route.tools", "route.descriptions", "route.schemas", "filler.*", "tools.*", "block.size")
_STEP_ROWS = ("route.*", "failures.*", "steps.*")

#: Each row comes after those that it follows.
ROWS = (
    _field_row("scenario.seed", "the seed", "seed"),
    _field_row("scenario.split", "the split", "split"),
    _field_row("scenario.world", "the ledger or the tool set", "world"),
    _field_row(
        "scenario.generator", "the generator and format versions", "generator_version", "format_version"
    ),
    _field_row("scenario.strictness", "which verdict counts", "strictness"),
    _field_row("system-prompt", "the system prompt", "system_prompt"),
    Row("request.*", "a span of the request", ("spans",), attrgetter("spans")),
    Row(
        "history.*", "the earlier conversation that a dial added", ("history",), lambda b: _by_part(b.history)
    ),
    Row("block.size", "how many tools are on offer", ("tools",), lambda bundle: len(bundle.tools)),
    _tool_names("route.tools", "which stage tools are on offer", ROUTE),
    _tool_row("route.descriptions", "the stage tools' descriptions", ROUTE, "description"),
    _tool_row("route.schemas", "the stage tools' parameters", ROUTE, "parameters"),
    _tool_row("route.behaviour", "how the stage tools treat an unplanned call", ROUTE, *_BEHAVIOUR),
    _tool_names("filler.tools", "which filler tools are on offer", FILLER),
    _tool_row("filler.descriptions", "the filler's descriptions", FILLER, "description"),
    _tool_row("filler.schemas", "the filler's parameters", FILLER, "parameters"),
    _tool_row("filler.behaviour", "how the filler answers", FILLER, *_BEHAVIOUR),
    Row("tools.*", "the tools that a dial added", ("tools",), _added_tools, follows=("route.schemas",)),
    Row(
        "block.positions",
        "where the stage tools sit",
        ("tools",),
        lambda bundle: [(place, tool.name) for place, tool in enumerate(bundle.tools) if tool.part == ROUTE],
        follows=("block.size", "route.tools"),
    ),
    Row("block.tokens", "the tools' token count", ("tools",), block_tokens, follows=_TOOL_ROWS),
    Row(
        "block.overlap",
        "how many words of the tools' names are in the request",
        ("tools", "spans"),
        _overlap,
        follows=("request.*", *_TOOL_ROWS),
    ),
    Row(
        "route.steps",
        "which steps the route has",
        ("steps",),
        lambda bundle: [step.name for step in bundle.steps if step.part == ROUTE],
    ),
    _step_row("route.arguments", "each step's tool and arguments", attrgetter("tool", "arguments")),
    _step_row("route.needs", "the steps that each step needs", attrgetter("needs")),
    _step_row("route.roles", "which steps are the goal", attrgetter("role")),
    _step_row("route.answers", "each step's answer on success", lambda step: step.answers[-1]),
    _step_row(
        "route.matching",
        "what else a step accepts",
        attrgetter("among", "defaults", "loose", "once", "carried"),
    ),
    Row(
        "failures.count",
        "how many failures are planned",
        ("steps",),
        lambda bundle: sum(map(len, _failures(bundle).values())),
    ),
    Row("failures.places", "where they fall, and what they say", ("steps",), _failures, follows=("route.*",)),
    Row(
        "steps.*",
        "the steps that a dial added",
        ("steps",),
        lambda bundle: _by_part(bundle.steps),
        follows=("route.*", "failures.places", "steps.*"),
    ),
    _field_row("answers.idiom", "how answers are worded", "idiom"),
    Row("answers.width", "the width of an answer's lines", ("reference_observations", "history"), _widths),
    Row(
        "reference.length",
        "how many calls the reference makes",
        ("reference_calls",),
        lambda bundle: len(bundle.reference_calls),
    ),
    _field_row("reference.calls", "the reference's calls", "reference_calls", follows=_STEP_ROWS),
    _field_row(
        "reference.answers", "what the reference is told", "reference_observations", follows=_STEP_ROWS
    ),
    _field_row("wrong-answers", "the wrong answers", "negative_controls", follows=(*_STEP_ROWS, *_TOOL_ROWS)),
)

#: The rows in which each kind of padding shows.
PADDED_ROWS = {
    "history": (f"history.{PADDING}",),
    "request": (f"request.{PADDING}",),
    "block": ("filler.descriptions", f"request.{PADDING}"),
}
