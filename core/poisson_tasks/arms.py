"""Arms by id, and what the published cards have measured about their dials."""

from collections.abc import Iterable

from poisson_tasks.knobs import DEFAULT_GENERATOR_VERSION, ArmSpec, arm_from_id
from poisson_tasks.tasks import describe_pins

__all__ = ["DEFAULT_GENERATOR_VERSION", "arm_from_id", "describe_pins"]


def unmeasured_note(arms: Iterable[ArmSpec]) -> str | None:
    return None
