"""The world of a team's own tools: which to ask for, in which words, and what they answer."""

from poisson_tasks.own.world.catalog import flow_fault
from poisson_tasks.own.world.world import OwnWorld

__all__ = ["OwnWorld", "flow_fault"]
