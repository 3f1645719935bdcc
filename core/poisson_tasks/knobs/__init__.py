"""All that a dial or a world is written with: `Knob`, `World`, the `Draft`, arms, and the pin ledger."""

from poisson_tasks.knobs.arm import BASE, ArmSpec, Dials, dials_of, varied_knob
from poisson_tasks.knobs.cases import CaseWorld, Drafts
from poisson_tasks.knobs.draft import Draft, strings, variant
from poisson_tasks.knobs.history import earlier_work
from poisson_tasks.knobs.ids import arm_from_id, arm_id
from poisson_tasks.knobs.knob import Knob
from poisson_tasks.knobs.length import history_tokens
from poisson_tasks.knobs.materials import Condition, Errand, Hearsay, Point, Question, Revision
from poisson_tasks.knobs.pins import Difference, PinReport, check_pins
from poisson_tasks.knobs.plan import MATERIALS, Plan
from poisson_tasks.knobs.world import (
    HOP,
    QUESTION,
    RESERVED_READS,
    Coverage,
    Decoy,
    Fact,
    Read,
    Route,
    Spare,
    World,
)

__all__ = [
    "BASE",
    "HOP",
    "MATERIALS",
    "QUESTION",
    "RESERVED_READS",
    "ArmSpec",
    "CaseWorld",
    "Condition",
    "Coverage",
    "Decoy",
    "Dials",
    "Difference",
    "Draft",
    "Drafts",
    "Errand",
    "Fact",
    "Hearsay",
    "Knob",
    "PinReport",
    "Plan",
    "Point",
    "Question",
    "Read",
    "Revision",
    "Route",
    "Spare",
    "World",
    "arm_from_id",
    "arm_id",
    "check_pins",
    "dials_of",
    "earlier_work",
    "history_tokens",
    "strings",
    "variant",
    "varied_knob",
]
