"""Arms by id, and what the published cards have measured about their dials."""

from collections.abc import Iterable
from typing import Any

from poisson_tasks.cards import knob_status, shipped_knobs
from poisson_tasks.knobs import ArmSpec, arm_from_id, arm_id, varied_knob
from poisson_tasks.registry import Registry, installed
from poisson_tasks.tasks import describe_pins
from poisson_tasks.text import brief

__all__ = [
    "SHIPPED_KNOBS",
    "arm_from_id",
    "describe_pins",
    "knob_status",
    "unmeasured_note",
]

#: The dials that a published card has shown to bite. Computed when it is asked for.
SHIPPED_KNOBS: tuple[str, ...]


def __getattr__(name: str) -> Any:
    if name == "SHIPPED_KNOBS":
        return shipped_knobs()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def unmeasured_note(arms: Iterable[ArmSpec], registry: Registry | None = None) -> str | None:
    """A note on the arms whose level is neither standard nor on a published card, if there are any."""
    unusual = [arm for arm in arms if arm.level not in varied_knob(arm, registry or installed()).levels]
    measured = knob_status(registry)["knobs"] if unusual else {}
    ids = [arm_id(arm, registry) for arm in unusual if arm.level not in measured[arm.knob]["levels"]]
    return f"no published card has measured {brief(', '.join(ids), 200)}" if ids else None
