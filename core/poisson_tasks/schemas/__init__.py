"""Checking and drawing JSON Schema values."""

from poisson_tasks.schemas.checking import Violation, violation

__all__ = ["Violation", "violation"]
