"""Finding the level of a dial at which a model passes a given share of tasks."""

from poisson_tasks.search.finder import DEFAULT_BUDGET, DEFAULT_CONFIRM, Search, find
from poisson_tasks.search.strategy import Found, Probe

__all__ = ["DEFAULT_BUDGET", "DEFAULT_CONFIRM", "Found", "Probe", "Search", "find"]
