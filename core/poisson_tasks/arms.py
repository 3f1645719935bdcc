"""Arms by id, and what the published cards have measured about their dials."""

from collections.abc import Iterable
from typing import Any

from poisson_tasks.cards import knob_status, shipped_knobs
from poisson_tasks.knobs import DEFAULT_GENERATOR_VERSION, ArmSpec, arm_from_id, arm_id
from poisson_tasks.tasks import describe_pins

__all__ = [
    "DEFAULT_GENERATOR_VERSION",
    "SHIPPED_KNOBS",
    "arm_from_id",
    "describe_pins",
    "knob_status",
    "unmeasured_note",
]

#: The dials that a published card has shown to bite. Computed when it is asked for.
SHIPPED_KNOBS: tuple[str, ...]

_NAMED_IN_NOTE = 4


def __getattr__(name: str) -> Any:
    if name == "SHIPPED_KNOBS":
        return shipped_knobs()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def unmeasured_note(arms: Iterable[ArmSpec]) -> str | None:
    """A sentence that names the levels among `arms` that no published card has measured, if any."""
    status = knob_status()["knobs"]
    unmeasured = [arm for arm in arms if arm.level not in status[arm.knob]["levels"] or arm.held]
    ids = [arm_id(arm) for arm in unmeasured if arm.control is None]
    more = f" and {len(ids) - _NAMED_IN_NOTE} more" if len(ids) > _NAMED_IN_NOTE else ""
    return f"No published card has measured {', '.join(ids[:_NAMED_IN_NOTE])}{more}." if ids else None
