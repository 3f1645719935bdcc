"""The built-in world: a ledger whose records climb through stages, each opened by the last one's token."""

from poisson_tasks.ledger.world import LedgerWorld

__all__ = ["LedgerWorld"]
