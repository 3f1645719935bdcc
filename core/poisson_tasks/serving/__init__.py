"""Tasks offered over MCP, to an agent that is more than a model and a prompt."""

from poisson_tasks.serving.agent import agent_player
from poisson_tasks.serving.episode import ServedEpisode
from poisson_tasks.serving.loopback import listening
from poisson_tasks.serving.protocol import mcp_call, mcp_server, mcp_tools
from poisson_tasks.serving.stdio import serve_stdio

__all__ = ["ServedEpisode", "agent_player", "listening", "mcp_call", "mcp_server", "mcp_tools", "serve_stdio"]
