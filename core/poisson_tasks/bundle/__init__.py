"""A task as plain data: what the model is shown, the steps and the store behind its tools, and the user.

Worlds and dials run only while a task is generated; the engine needs nothing but the `Bundle`. Bundles
share their schemas and arguments with each other, so treat every field as read-only.
"""

from poisson_tasks.bundle.matchers import Canned, Matcher
from poisson_tasks.bundle.parts import FILLER, PADDING, ROUTE, Meaning
from poisson_tasks.bundle.store import (
    EVENTS,
    Change,
    Effect,
    Entity,
    Filter,
    Guard,
    Leeway,
    Limit,
    Operation,
    Paging,
    Place,
    Record,
    Reference,
    Rest,
    Store,
    Transfer,
)
from poisson_tasks.bundle.talk import (
    CLOSING_REPLY,
    Call,
    Closing,
    Cue,
    Exchange,
    Spoken,
    Turn,
    User,
    call_messages,
    turns_of,
)
from poisson_tasks.bundle.task import FORMAT_VERSIONS, Bundle, Strictness, WrongAnswer
from poisson_tasks.bundle.tools import Answer, Echo, Idiom, Role, Schema, Status, Step, Tool

__all__ = [
    "CLOSING_REPLY",
    "EVENTS",
    "FILLER",
    "FORMAT_VERSIONS",
    "PADDING",
    "ROUTE",
    "Answer",
    "Bundle",
    "Call",
    "Canned",
    "Change",
    "Closing",
    "Cue",
    "Echo",
    "Effect",
    "Entity",
    "Exchange",
    "Filter",
    "Guard",
    "Idiom",
    "Leeway",
    "Limit",
    "Matcher",
    "Meaning",
    "Operation",
    "Paging",
    "Place",
    "Record",
    "Reference",
    "Rest",
    "Role",
    "Schema",
    "Spoken",
    "Status",
    "Step",
    "Store",
    "Strictness",
    "Tool",
    "Transfer",
    "Turn",
    "User",
    "WrongAnswer",
    "call_messages",
    "turns_of",
]
