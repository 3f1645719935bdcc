"""Serve the `TOOLS` of a Python file over MCP on loopback. The first line printed is the URL."""

import runpy
import socket
import sys

import uvicorn
from mcp.server.mcpserver import MCPServer

server = MCPServer("bench", log_level="ERROR")
for function in runpy.run_path(sys.argv[1])["TOOLS"]:
    server.tool()(function)
web = uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_config=None))
with socket.create_server(("127.0.0.1", 0)) as listener:
    # A client that comes before the server has started waits in the listener's queue.
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    web.run([listener])
