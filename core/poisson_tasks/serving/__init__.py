"""Tasks for an agent that is more than a model and a prompt: over MCP, or in this process.

Every command imports the adapters, and so this package. Each other name is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from poisson_tasks.serving.adapter import AdaptedAgent, AgentAdapter

if TYPE_CHECKING:
    from poisson_tasks.serving.agent import agent_player
    from poisson_tasks.serving.episode import ServedEpisode
    from poisson_tasks.serving.inprocess.current import EpisodeOver, current_episode
    from poisson_tasks.serving.inprocess.episode import LiveEpisode
    from poisson_tasks.serving.inprocess.functions import answer_schema
    from poisson_tasks.serving.inprocess.listing import python_tools
    from poisson_tasks.serving.inprocess.metering import ModelCall
    from poisson_tasks.serving.inprocess.player import python_player
    from poisson_tasks.serving.loopback import listening
    from poisson_tasks.serving.protocol import mcp_call, mcp_server, mcp_tools
    from poisson_tasks.serving.stdio import serve_stdio

__all__ = [
    "AdaptedAgent",
    "AgentAdapter",
    "EpisodeOver",
    "LiveEpisode",
    "ModelCall",
    "ServedEpisode",
    "agent_player",
    "answer_schema",
    "current_episode",
    "listening",
    "mcp_call",
    "mcp_server",
    "mcp_tools",
    "python_player",
    "python_tools",
    "serve_stdio",
]

#: Where the names are. The MCP SDK, which is slow to import, comes with the last four.
_MODULES = (
    *(f"inprocess.{name}" for name in ("current", "functions", "listing", "episode", "player")),
    *("protocol", "loopback", "stdio", "agent"),
)


def __getattr__(name: str) -> Any:
    for module in _MODULES if name in __all__ else ():
        if name in (found := vars(import_module(f"{__name__}.{module}"))):
            return globals().setdefault(name, found[name])
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
