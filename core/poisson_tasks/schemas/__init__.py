"""Checking and drawing JSON Schema values."""

from poisson_tasks.schemas.checking import Violation, fits, violation

__all__ = ["Violation", "fits", "violation"]
