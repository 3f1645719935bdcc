"""An MCP server with the usual bad habits: a banner, a cursor that never ends, and one broken tool."""

import json
import os
import sys
import time
from pathlib import Path

Path("pid").write_text(str(os.getpid()))
print("Server ready!", flush=True)
for line in sys.stdin:
    request = json.loads(line)
    with Path("methods").open("a") as log:
        print(request["method"], file=log)
    if "hang" in sys.argv:
        time.sleep(60)
    if request["method"] == "initialize":
        about = {"name": "paging", "version": "1"}
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
    elif request.get("params", {}).get("cursor"):
        result = {"tools": [{"name": "broken", "inputSchema": {"type": "Thing"}}], "nextCursor": "again"}
    else:
        result = {
            "tools": [{"name": os.environ["FIRST"], "inputSchema": {"type": "object"}}],
            "nextCursor": "again",
        }
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
