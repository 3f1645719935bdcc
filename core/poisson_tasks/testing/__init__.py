"""The conformance checks that every dial and every world must pass, built in or not."""

from poisson_tasks.testing.checks import check_knob, check_world, registry_with

__all__ = ["check_knob", "check_world", "registry_with"]
