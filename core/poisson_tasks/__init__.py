"""Self-checking tool-calling tasks, scored exactly by replay."""

from poisson_tasks.errors import Refusal
from poisson_tasks.hooks import hookimpl

__all__ = ["Refusal", "hookimpl"]
