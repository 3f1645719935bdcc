"""An environment server that speaks OpenEnv's protocol, for a trainer in another Python environment."""

from poisson_tasks.openenv.dealer import Dealer
from poisson_tasks.openenv.server import serve_openenv

__all__ = ["Dealer", "serve_openenv"]
