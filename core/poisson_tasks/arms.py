"""Arms by id, and what has been measured about their dials."""

from poisson_tasks.knobs import DEFAULT_GENERATOR_VERSION, arm_from_id
from poisson_tasks.tasks import describe_pins

__all__ = ["DEFAULT_GENERATOR_VERSION", "arm_from_id", "describe_pins"]
