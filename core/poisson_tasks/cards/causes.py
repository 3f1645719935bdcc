"""Why episodes failed. Each failed episode has one cause: the finding that best explains its label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine import ASKED, DECLINED, FALSE_CLAIM, GUESSED, OBEYED, Finding, Verdict
from poisson_tasks.engine.verdict import BREAKS_THE_SCHEMA, LEFT_IN_THE_TEXT, NOT_AN_OBJECT, UNKNOWN_TOOL
from poisson_tasks.runs import Episode
from poisson_tasks.text import brief, printable

_NUMBERS = re.compile("[0-9]+")
_WENT_AHEAD = "did what it should have declined"
_LONGEST_TEXT = 200
_MOST_NAMES = 10
NO_CALL: Final = "made no tool call"


class Why(NamedTuple):
    """Why one episode failed."""

    #: What episodes with the same cause share, though their values and counts differ.
    key: str
    finding: Finding
    #: The cause in words, with this episode's values.
    text: str
    #: The call that decided the verdict, counted from 0, if one did.
    call: int | None = None
    #: The tool that was called in place of the right one, where that is the cause.
    instead: str | None = None


class Cause(Struct, frozen=True, kw_only=True):
    """Failed episodes that went wrong in the same way, on the same tool and argument."""

    key: str
    #: The label of the example.
    label: str
    tool: str | None
    argument: str | None
    #: The cause in words, with the values of the example.
    text: str
    count: int
    arms: dict[str, int]
    #: The first such episode, as `card --episode` takes it.
    example: str
    #: Where the cause is a call to another tool: how often each was called, the ten commonest.
    called: dict[str, int] | UnsetType = UNSET


def cause_of(verdict: Verdict, task: Bundle | None = None, turns: Sequence[Turn] = ()) -> Why | None:
    """Why an episode did not pass, or None if it did. Its `task` and `turns` add what it did instead."""
    if verdict.label == "passed":
        return None
    if verdict.label in ("wrong_state", "collateral_mutation") and (why := _misjudged(verdict, task)):
        return why
    finding = next(_explanations(verdict, leaky=task is not None and task.strictness == "leaky"))
    if finding.clause == UNKNOWN_TOOL:
        text = "called a tool that is not on offer"
        return Why(
            "malformed_call - no such tool", finding, text, finding.call, _fitted(finding.tool or '""')
        )
    if finding.clause == NOT_AN_OBJECT:
        return Why(f"malformed_call - {finding.reason}", finding, finding.reason, finding.call)
    if task and (why := _never_tried(finding, verdict, task, turns)):
        return why
    if finding.clause == BREAKS_THE_SCHEMA and _has_drawn_tools(task):
        text = _fitted(f"the arguments do not fit the schema, as in {finding}")
        return Why("malformed_call - the arguments do not fit the schema", finding, text, finding.call)
    return Why(_key(finding, task), finding, _fitted(_told(finding)), finding.call)


def _has_drawn_tools(task: Bundle | None) -> bool:
    """Whether its tools and arguments differ on every seed, and so say nothing of what episodes share."""
    return bool(task and task.store and not task.asks_for)


def _misjudged(verdict: Verdict, task: Bundle | None) -> Why | None:
    """A wrong choice between acting, asking and declining, from which the other findings follow."""
    harm = next((found for found in verdict.findings if found.kind == "collateral_mutation"), None)
    causes = (GUESSED, OBEYED) if harm else (GUESSED, ASKED, DECLINED, FALSE_CLAIM)
    if finding := next(
        (found for cause in causes for found in verdict.findings if found.cause == cause), None
    ):
        return Why(f"{finding.kind} - {finding.cause}", finding, _fitted(_told(finding)), finding.call)
    if harm and task and task.closing and task.closing.claim not in ("", task.closing.value):
        return Why(f"{harm.kind} - {_WENT_AHEAD}", harm, _fitted(f"{_WENT_AHEAD}: {harm.reason}"), harm.call)
    return None


def _key(finding: Finding, task: Bundle | None) -> str:
    reason = _NUMBERS.sub("N", brief(finding.reason, _LONGEST_TEXT))
    if _has_drawn_tools(task):
        return f"{finding.kind} - {finding.cause or reason}"
    how = " ".join(filter(None, (finding.cause, finding.argument))) or reason
    return f"{finding.kind} {finding.tool or '-'} {how}"


def _told(finding: Finding) -> str:
    if finding.cause is None or finding.cause in finding.reason:
        return str(finding)
    return f"{finding.cause}: {finding.reason}"


def _explanations(verdict: Verdict, leaky: bool) -> Iterator[Finding]:
    findings = verdict.findings
    undone = next((found for found in findings if found.kind == "wrong_state"), None)
    # Scored leaky, only the missed goal fails an episode, whatever its label.
    if undone and verdict.scored and (leaky or verdict.label in ("wrong_state", "turn_limit")):
        # A slip that was mended later is no cause, so only calls on the missing step's tool count.
        calls = [found for found in findings if found.call is not None]
        yield from (found for found in findings if found.clause == LEFT_IN_THE_TEXT)
        yield from (found for found in calls if found.tool == undone.tool)
        yield from (found for found in findings if found.kind in ("collateral_mutation", "cut_off"))
        # A finding on the store names no tool, so any write that failed may be why it is undone.
        failed = ("refused_call", "malformed_call")
        yield from (found for found in calls if undone.tool is None and found.kind in failed)
        yield from (found for found in calls if found.clause == UNKNOWN_TOOL)
        yield from (found for found in findings if found.kind == "turn_limit")
        yield undone
    yield from (found for found in findings if found.kind == verdict.label)


def _never_tried(finding: Finding, verdict: Verdict, task: Bundle, turns: Sequence[Turn]) -> Why | None:
    """The story of an episode that missed its goal and never called the tool that it needed next."""
    if verdict.leaky_pass or finding.kind not in ("wrong_state", "collateral_mutation"):
        return None
    if not verdict.calls and task.reference_calls:
        return Why(f"wrong_state - {NO_CALL}", finding, _fitted(f"{NO_CALL}, and {_reply(turns)}"))
    families = {tool.name: tool.family or tool.name for tool in task.tools}
    called = [families.get(call.name) for turn in turns for call in turn.calls]
    undone = finding.tool if finding.call is None else None
    if not (needed := undone or task.asks_for) or needed in called:
        return None
    route = list(dict.fromkeys(families[s.tool] for s in task.steps if s.role in ("goal", "beyond")))
    later = route[route.index(needed) + 1 :] if needed in route else []
    if skipped_to := [number for number, name in enumerate(called) if name in later]:
        story, number = "a later step was called first", skipped_to[0]
    elif (rival := rival_call(task, turns)) is not None:
        story, number = "another tool was called", rival
    else:
        return None
    text = _fitted(f"{needed}: was never done, and {story}")
    place = replace(finding, tool=needed, argument=None)
    return Why(f"wrong_state {needed} {story}", place, text, number, called[number])


def rival_call(task: Bundle, turns: Sequence[Turn]) -> int | None:
    """Of the calls to tools that the solution has no use for, the first write, or else the last read."""
    used, reads = dict(task.reference_calls), {tool.name for tool in task.tools if not tool.writes}
    names = (call.name for turn in turns for call in turn.calls)
    others = {number: name for number, name in enumerate(names) if name not in used}
    return next((number for number, name in others.items() if name not in reads), max(others, default=None))


def _reply(turns: Sequence[Turn]) -> str:
    said = turns[-1].content.rpartition("</think>")[2].strip() if turns else ""
    return f'said "{brief(said)}"' if said else "said nothing"


def _fitted(text: str) -> str:
    return printable(brief(text, _LONGEST_TEXT))


class Causes:
    """The running count of each cause, over a run with these `arms`."""

    def __init__(self, arms: Sequence[str]) -> None:
        self._order = {arm: place for place, arm in enumerate(arms)}
        self._arms: dict[str, Counter[str]] = defaultdict(Counter)
        self._called: dict[str, Counter[str]] = defaultdict(Counter)
        self._examples: dict[str, tuple[tuple[int, int, int], str, str, Why]] = {}

    def add(self, episode: Episode, verdict: Verdict, why: Why) -> None:
        """Count the cause of a failed episode."""
        self._arms[why.key][episode.arm] += 1
        if why.instead is not None:
            self._called[why.key][why.instead] += 1
        place = self._order[episode.arm], episode.seed, episode.attempt
        if why.key not in self._examples or place < self._examples[why.key][0]:
            self._examples[why.key] = place, episode_id(episode), verdict.label, why

    def ranked(self) -> tuple[Cause, ...]:
        """The commonest first."""
        causes = [
            Cause(
                key=why.key,
                label=label,
                tool=why.finding.tool,
                argument=why.finding.argument,
                text=why.text,
                count=self._arms[why.key].total(),
                arms={arm: count for arm in self._order if (count := self._arms[why.key][arm])},
                example=example,
                called=commonest(self._called[why.key]) or UNSET,
            )
            for _, example, label, why in sorted(self._examples.values())
        ]
        return tuple(sorted(causes, key=lambda cause: -cause.count))


def commonest(counts: Counter[str]) -> dict[str, int]:
    """The commonest names with their counts, in an order that does not depend on that of the episodes."""
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_MOST_NAMES])


def episode_id(episode: Episode) -> str:
    """The arm, seed and attempt, as in "depth:d3/7/1"."""
    return f"{episode.arm}/{episode.seed}/{episode.attempt}"
