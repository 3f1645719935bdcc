"""The report on a run: its statistics, what each dial did, why episodes failed, and how runs compare."""

from poisson_tasks.cards import tables
from poisson_tasks.cards.build import CardBuilder, build_card
from poisson_tasks.cards.card import Card, read_card
from poisson_tasks.cards.causes import Cause, cause_of
from poisson_tasks.cards.compared import Comparison, Gate
from poisson_tasks.cards.comparison import compare
from poisson_tasks.cards.dials import Contrast, Reading
from poisson_tasks.cards.gates import WHOLE_RUN, gated, tool_subject
from poisson_tasks.cards.levels import Level
from poisson_tasks.cards.ranking import Ranking, rank
from poisson_tasks.cards.renderer import CardRenderer, Screen
from poisson_tasks.cards.shipped import (
    Recomputed,
    find_published,
    knob_status,
    nearest_published,
    publish,
    published,
    recompute,
    shipped_knobs,
)
from poisson_tasks.cards.statistics import Change, Rate, change, pass_rate
from poisson_tasks.cards.tools import ToolRow
from poisson_tasks.cards.transcripts import Transcript, find_transcript

__all__ = [
    "WHOLE_RUN",
    "Card",
    "CardBuilder",
    "CardRenderer",
    "Cause",
    "Change",
    "Comparison",
    "Contrast",
    "Gate",
    "Level",
    "Ranking",
    "Rate",
    "Reading",
    "Recomputed",
    "Screen",
    "ToolRow",
    "Transcript",
    "build_card",
    "cause_of",
    "change",
    "compare",
    "find_published",
    "find_transcript",
    "gated",
    "knob_status",
    "nearest_published",
    "pass_rate",
    "publish",
    "published",
    "rank",
    "read_card",
    "recompute",
    "shipped_knobs",
    "tables",
    "tool_subject",
]
