"""A row for each of a team's own tools: how often it was asked for and passed, and what went wrong."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from poisson_tasks.bundle import Bundle, Tool
from poisson_tasks.cards.causes import Why, commonest, episode_id, rival_call
from poisson_tasks.cards.results import digest
from poisson_tasks.engine import Verdict
from poisson_tasks.jsontext import dumps
from poisson_tasks.outcomes import LABELS
from poisson_tasks.runs import Episode, Manifest
from poisson_tasks.text import brief, counted, listed, printable

_LONGEST_LINE = 200
#: Where a path such as "items[].unit" leaves its top-level argument.
_INTO_AN_ARGUMENT = re.compile(r"[.\[]")


class ToolRow(Struct, frozen=True, kw_only=True):
    """One of a team's tools. `asked` and `passed` count the scored episodes whose task asks for it."""

    tool: str
    asked: int
    passed: int
    #: In failed episodes that never called it: how often each other tool was called, and none.
    instead: dict[str, int] = {}
    no_call: int = 0
    #: The argument that was most often wrong, and in how many failed episodes.
    argument: str | None = None
    argument_wrong: int = 0
    #: The description, or the line of the schema, that the commonest mistake points to.
    look_at: str | None = None
    #: The first failed episode, as `card --episode` takes it.
    example: str | None = None
    #: Why no task asks for it, if none does.
    not_asked: str | None = None
    #: "read" or "write" if its effect is a guess, and the episodes of any task whose score that decided.
    guessed: str | None = None
    guess_decided: int = 0
    #: Hashes by which a comparison tells what changed; None unless it was asked for.
    description_id: str | None = None
    schema_id: str | None = None
    #: On a team's cases there is a row for each: its name, and why the `example` failed. `tool` is then the
    #: last that it expects, if any.
    case: str | UnsetType = UNSET
    cause: str | UnsetType = UNSET

    @property
    def name(self) -> str:
        """What reports and gates call the row."""
        return self.case or self.tool


@dataclass
class _Counts:
    """One tool's running counts. Its `place` is that of the first task that asks for it."""

    place: tuple[int, int]
    tool: Tool
    asked: int = 0
    passed: int = 0
    no_call: int = 0
    instead: Counter[str] = field(default_factory=Counter)
    arguments: Counter[str] = field(default_factory=Counter)
    example: tuple[tuple[int, int, int], str, str] | None = None
    is_a_case: bool = False


class ToolTally:
    """The running counts of each tool that a run asks for."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._order = {arm: place for place, arm in enumerate(manifest.arms)}
        self._counts: dict[str, _Counts] = {}
        self._decided: Counter[str] = Counter()

    def add(self, episode: Episode, task: Bundle, verdict: Verdict, why: Why | None) -> None:
        """Count an episode, which failed for the reason `why` if there is one."""
        if verdict.scored and (guesses := self._manifest.guessed_effects):
            self._decided.update(_deciding_guesses(guesses, episode, task, verdict))
        if not verdict.scored or not (name := task.case or task.asks_for):
            return
        place = self._order[episode.arm], episode.seed
        counts = self._counts.get(name)
        if counts is None or place < counts.place:
            tool = _last_expected(task) if task.case else _as_offered(task, name)
            counts = self._counts.setdefault(name, _Counts(place, tool, is_a_case=bool(task.case)))
            counts.place, counts.tool = place, tool
        counts.asked += 1
        if why is None:
            counts.passed += 1
            return
        failure = (*place, episode.attempt), episode_id(episode), why.text
        counts.example = min(failure, counts.example or failure)
        if not task.case:
            _count_mistakes(counts, episode, task, verdict)

    def rows(self) -> tuple[ToolRow, ...]:
        """The tools that pass least first, and last those that were not asked for."""
        rows = [_row(name, counts) for name, counts in self._counts.items()]
        rows.sort(key=lambda row: (row.passed / row.asked, row.name))
        for name, reason in sorted((self._manifest.not_asked or {}).items()):
            rows.append(ToolRow(tool=name, asked=0, passed=0, not_asked=reason))
        guesses = self._manifest.guessed_effects or {}
        return tuple(
            replace(row, guessed=guesses.get(row.tool), guess_decided=self._decided[row.tool]) for row in rows
        )

    def notes(self) -> Iterator[str]:
        """Where a guess at a tool's effect decided a score."""
        guesses = self._manifest.guessed_effects or {}
        has_cases = any(counts.is_a_case for counts in self._counts.values())
        where = "as read or write under [own] in tasks.toml" if has_cases else "in world.toml"
        for effect, outcome in (("write", "failed"), ("read", "passed")):
            decided = sorted((-n, name) for name, n in self._decided.items() if guesses[name] == effect)
            if tools := [f"{name} ({counted(-count, 'episode')})" for count, name in decided]:
                yield (
                    f"A guess decided scores: episodes {outcome} after an unasked call to a tool that is "
                    f"only guessed to {effect}: {listed(tools)}. State each one's effect {where}."
                )


def _deciding_guesses(guesses: dict[str, str], episode: Episode, task: Bundle, verdict: Verdict) -> set[str]:
    """The tools whose guessed effect, were it the other, would have given the episode the other score."""
    if task.strictness == "leaky":
        return set()
    families = {tool.name: tool.family or tool.name for tool in task.tools}
    called = {families.get(call.name, "") for turn in episode.turns for call in turn.calls}
    unasked = called - {families[name] for name, _ in task.reference_calls}
    if verdict.strict_pass:
        return {name for name in unasked if guesses.get(name) == "read"}
    writes = {name for name in unasked if guesses.get(name) == "write"}
    faults = [found for found in verdict.findings if found.kind in LABELS]
    if all(found.kind == "collateral_mutation" and found.tool in writes for found in faults):
        return writes.intersection(found.tool for found in faults)
    return set()


def _as_offered(task: Bundle, name: str) -> Tool:
    stepped = {step.tool for step in task.goal}
    alike = [tool for tool in task.tools if (tool.family or tool.name) == name]
    return next((tool for tool in alike if tool.name in stepped), alike[0])


def _last_expected(task: Bundle) -> Tool:
    names = [step.tool for step in task.goal[-1:]]
    return next((tool for tool in task.tools if tool.name in names), Tool("", "", {}, writes=False))


def _count_mistakes(counts: _Counts, episode: Episode, task: Bundle, verdict: Verdict) -> None:
    family = counts.tool.family or counts.tool.name
    asked, tools = _as_offered(task, family), {tool.name: tool for tool in task.tools}
    called = [call.name for turn in episode.turns for call in turn.calls]
    if asked.name in called:
        counts.arguments.update(set(_wrong_arguments(asked, verdict)))
    elif not called:
        counts.no_call += 1
    elif (number := rival_call(task, episode.turns)) is not None:
        rival = called[number]
        counts.instead[(tools[rival].family or rival) if rival in tools else printable(brief(rival))] += 1


def _wrong_arguments(tool: Tool, verdict: Verdict) -> Iterator[str]:
    operation = tool.operation
    for finding in verdict.findings:
        if finding.tool != (tool.family or tool.name):
            continue
        if finding.argument:
            # A finding on the store names the record's field, and not the argument that set it.
            path = operation.inputs.get(finding.argument) if operation and finding.cause else None
            yield printable(brief(".".join(path) if path else finding.argument))
        elif operation and operation.key and finding.kind in ("refused_call", "collateral_mutation"):
            yield operation.key


def _row(name: str, counts: _Counts) -> ToolRow:
    argument, wrong = next(iter(commonest(counts.arguments).items()), (None, 0))
    look_at = None
    if argument and wrong >= counts.instead.total() + counts.no_call:
        look_at = _schema_line(counts.tool.parameters, argument)
    elif counts.passed < counts.asked and not counts.is_a_case:
        look_at = f"description: {dumps(counts.tool.description)}"
    return ToolRow(
        tool=counts.tool.family if counts.is_a_case else name,
        case=name if counts.is_a_case else UNSET,
        cause=counts.example[2] if counts.is_a_case and counts.example else UNSET,
        asked=counts.asked,
        passed=counts.passed,
        instead=commonest(counts.instead),
        no_call=counts.no_call,
        argument=argument,
        argument_wrong=wrong,
        look_at=look_at and printable(brief(look_at, _LONGEST_LINE)),
        example=counts.example[1] if counts.example else None,
        description_id=digest(counts.tool.description),
        schema_id=digest(counts.tool.schema),
    )


def _schema_line(schema: dict[str, Any], path: str) -> str:
    """The schema of the argument at `path`, or of the nearest one above it that the tool declares."""
    top = schema.get("properties", {})
    if path in top:
        return f"{path}: {dumps(top[path])}"
    found, way = schema, []
    for name in _INTO_AN_ARGUMENT.split(path):
        inner = found.get("items") if name == "]" else found.get("properties", {}).get(name)
        if not isinstance(inner, dict):
            break
        found = inner
        way.append("[]" if name == "]" else f".{name}")
    if not way:
        return f"no argument is called {path}; there are {', '.join(top) or 'none'}"
    return f"{''.join(way)[1:]}: {dumps(found)}"
