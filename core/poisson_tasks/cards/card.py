"""The card: all that is reported on a run, as plain data that a renderer lays out."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Final, Literal

import msgspec

from poisson_tasks.cards.causes import Cause
from poisson_tasks.cards.compared import Comparison, Gate
from poisson_tasks.cards.dials import Contrast, DialCost
from poisson_tasks.cards.levels import Level
from poisson_tasks.cards.retries import Retried
from poisson_tasks.cards.tools import ToolRow
from poisson_tasks.cards.transcripts import Transcript, transcripts
from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text
from poisson_tasks.outcomes import INSTRUMENT_FAILURES
from poisson_tasks.runs import Manifest, RunFolder
from poisson_tasks.text import counted

if TYPE_CHECKING:
    import pandas

CARD_FORMAT_VERSION: Final = 2
#: A field that may be unset is one that format 1 lacks, or that is left out where there is nothing to say.
_FORMATS_READ = (1, CARD_FORMAT_VERSION)


class Card(msgspec.Struct, kw_only=True, dict=True):
    """The report on a run. `run` is what it rests on, and `arms` has the results."""

    format_version: int = CARD_FORMAT_VERSION
    name: str
    complete: bool
    planned: int
    scored: int
    instrument_failures: int
    #: What the finished episodes took in all; None unless each was measured.
    tokens: int | None
    dollars: float | None
    #: The answer: the dials by what they cost, the causes by their count, and own tools by how they pass.
    dial_costs: tuple[DialCost, ...] | msgspec.UnsetType = msgspec.UNSET
    causes: tuple[Cause, ...]
    tools: tuple[ToolRow, ...] | msgspec.UnsetType = msgspec.UNSET
    arms: tuple[Level, ...]
    dials: tuple[Contrast, ...]
    notes: tuple[str, ...]
    #: Earlier tries that ended in an instrument failure, and each error that was tried again; unset if none.
    dropped_tries: int | msgspec.UnsetType = msgspec.UNSET
    retried: tuple[Retried, ...] | msgspec.UnsetType = msgspec.UNSET
    run: Manifest
    comparison: Comparison | None = None
    gates: tuple[Gate, ...] = ()

    @property
    def folder(self) -> Path | None:
        """Where the run's records are, if that is known. It is no part of the card's data."""
        folder: Path | None = vars(self).get("folder")
        return folder

    @property
    def baseline(self) -> Card | None:
        """The card that `compare` set it against. It is no part of the card's data."""
        baseline: Card | None = vars(self).get("baseline")
        return baseline

    def against(self, baseline: Card) -> Card:
        """A copy of the card that knows its `baseline`."""
        card = self.at(self.folder)
        vars(card)["baseline"] = baseline
        return card

    def at(self, folder: Path | None, **changes: object) -> Card:
        """A copy of the card with `changes`, whose records are in `folder`."""
        card = msgspec.structs.replace(self, **changes)
        vars(card).update(vars(self), folder=folder)
        return card

    @property
    def headline(self) -> str:
        """The card in one line."""
        return f"{self.run.model}{' (scripted, no model ran)' if self.run.scripted else ''}: {self.summary}"

    @property
    def summary(self) -> str:
        """How many episodes passed or, if that would mislead, what is missing."""
        finished = self.scored + self.instrument_failures
        if not self.complete:
            return f"incomplete, {finished:,} of {counted(self.planned, 'episode')} finished"
        if withheld := sum(level.withheld is not None for level in self.arms):
            return (
                f"{counted(finished, 'episode')}, {withheld} of {counted(len(self.arms), 'level')} withheld"
            )
        how = "reached the goal, which passes on a leaky run" if self.run.strictness == "leaky" else "passed"
        return f"{self.scored - self.failed:,} of {counted(self.scored, 'episode')} {how}"

    @property
    def failed(self) -> int:
        """The scored episodes that did not pass."""
        return sum(cause.count for cause in self.causes if cause.label not in INSTRUMENT_FAILURES)

    @property
    def row_noun(self) -> str:
        """What each of `tools` is about: a "case" or a "tool"."""
        return "case" if any(row.case for row in self.tools or ()) else "tool"

    def arm(self, arm_id: str) -> Level:
        """The results of the arm with this id."""
        return {level.arm: level for level in self.arms}[arm_id]

    def levels_of(self, contrast: Contrast) -> tuple[list[Level], list[Level]]:
        """The results of a contrast's levels, lowest first, and of its control arms."""
        return [self.arm(arm) for arm in contrast.arms], [self.arm(each.arm) for each in contrast.controls]

    def transcripts(self) -> Iterator[Transcript]:
        """Each episode with its task and verdict. A card that was read from a file has none."""
        return transcripts(RunFolder(self.folder)) if self.folder else iter(())

    def frame(self, per: Literal["arm", "episode"] = "arm") -> pandas.DataFrame:
        """A row for each arm, or for each episode. What was not measured is missing, not zero."""
        import pandas

        if per == "episode":
            return pandas.DataFrame([transcript.row() for transcript in self.transcripts()])
        return pandas.DataFrame([level.row(self.run.attempts) for level in self.arms])

    def to_json(self) -> str:
        """The card as `card --json` prints it."""
        return json.dumps(msgspec.to_builtins(self), indent=2) + "\n"


def read_card(path: Path) -> Card:
    """The card that `card --json` wrote to `path`."""
    try:
        document = msgspec.json.decode(read_text(path), type=dict)
        version = document.get("format_version", CARD_FORMAT_VERSION)
        if version not in _FORMATS_READ:
            raise Refusal(
                f"{path} has format {version}, and this release reads {CARD_FORMAT_VERSION}; upgrade"
            )
        return msgspec.convert(document, Card, str_keys=True)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(f"{path} is not a card ({error}); write one with `card --out FILE.json`") from None
