"""The ledger: a world whose records climb through stages, each opened by the last one's token."""

from poisson_plugins.worlds.ledger.world import Ledger
from poisson_tasks import hookimpl
from poisson_tasks.knobs import World


@hookimpl
def poisson_worlds() -> list[type[World]]:
    return [Ledger]
