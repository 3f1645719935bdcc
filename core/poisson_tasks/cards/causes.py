"""Why episodes failed. Each failed episode has one cause: the finding that best explains its label."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from poisson_tasks.engine import Finding, Verdict
from poisson_tasks.runs import Episode
from poisson_tasks.text import brief, printable

_NUMBERS = re.compile("[0-9]+")
_LONGEST_TEXT = 200


class Why(NamedTuple):
    """Why one episode failed."""

    #: What episodes with the same cause share, though their values and counts differ.
    key: str
    finding: Finding

    @property
    def text(self) -> str:
        return printable(brief(str(self.finding), _LONGEST_TEXT))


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


def cause_of(verdict: Verdict) -> Why | None:
    """Why an episode did not pass, or None if it did."""
    if verdict.label == "passed":
        return None
    finding = next(_explanations(verdict))
    how = finding.cause or finding.argument or _NUMBERS.sub("N", brief(finding.reason, _LONGEST_TEXT))
    return Why(f"{finding.kind} {finding.tool or '-'} {how}", finding)


def _explanations(verdict: Verdict) -> Iterator[Finding]:
    findings = verdict.findings
    undone = next((found for found in findings if found.kind == "wrong_state"), None)
    if undone and verdict.label in ("wrong_state", "turn_limit"):
        # A slip that was mended later is no cause, so only calls on the missing step's tool count.
        calls = [found for found in findings if found.call is not None]
        yield from (found for found in calls if found.tool == undone.tool)
        yield from (found for found in findings if found.kind in ("collateral_mutation", "cut_off"))
        # A finding on the store names no tool, so any refused write may be why it is undone.
        yield from (found for found in calls if undone.tool is None and found.kind == "refused_call")
    yield from (found for found in findings if found.kind == verdict.label)


class Causes:
    """The running count of each cause, over a run with these `arms`."""

    def __init__(self, arms: Sequence[str]) -> None:
        self._order = {arm: place for place, arm in enumerate(arms)}
        self._arms: dict[str, Counter[str]] = {}
        self._examples: dict[str, tuple[tuple[int, int, int], str, str, Why]] = {}

    def add(self, episode: Episode, verdict: Verdict) -> None:
        """Count the episode's cause, unless it passed."""
        if why := cause_of(verdict):
            self._arms.setdefault(why.key, Counter())[episode.arm] += 1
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
            )
            for _, example, label, why in sorted(self._examples.values())
        ]
        return tuple(sorted(causes, key=lambda cause: -cause.count))


def episode_id(episode: Episode) -> str:
    """The arm, seed and attempt, as in "depth:d3/7/1"."""
    return f"{episode.arm}/{episode.seed}/{episode.attempt}"
