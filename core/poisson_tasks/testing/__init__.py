"""For test suites: the checks that every dial and world must pass, and a plan or a team's cases as tests."""

from poisson_tasks.testing.checks import check_knob, check_world, registry_with
from poisson_tasks.testing.suite import assert_passes, case_names

__all__ = ["assert_passes", "case_names", "check_knob", "check_world", "registry_with"]
