"""An MCP server with the usual bad habits: a banner, a cursor that never ends, and one broken tool.

$PAGES maps each cursor to the next, for a server that pages in another way.
"""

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
    reply = {"result": {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}}
    if request["method"] == "initialize" and "modern" in sys.argv:
        reply = {"error": {"code": -32601, "message": "Method not found"}}
    elif request["method"] in ("initialize", "server/discover"):
        versions = {"protocolVersion": "2025-06-18", "supportedVersions": ["2026-07-28"]}
        reply["result"] |= {**versions, "capabilities": {}, "serverInfo": {"name": "paging", "version": "1"}}
    elif pages := json.loads(os.environ.get("PAGES", "{}")):
        cursor = request.get("params", {}).get("cursor", "first")
        if cursor in pages:
            tools = [{"name": f"after_{cursor}", "inputSchema": {"type": "object"}}]
            reply["result"] |= {"tools": tools, "nextCursor": pages[cursor]}
        elif cursor:
            reply["result"] |= {"tools": [], "nextCursor": f"{cursor}+"}
        else:
            reply = {"error": {"code": -32602, "message": "Invalid cursor"}}
    else:
        later = request.get("params", {}).get("cursor")
        name, kind = ("broken", "Thing") if later else (os.environ["FIRST"], "object")
        reply["result"] |= {"tools": [{"name": name, "inputSchema": {"type": kind}}], "nextCursor": "again"}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
