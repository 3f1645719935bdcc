"""An agent for `poisson-tasks serve --knob depth -- python agent.py`.

It reads its briefing from standard input, and works through the mcp SDK's client. A few rules stand
where your agent would call a model: they climb the ledger's stages, and repeat a call that is unavailable.
"""

import argparse
import asyncio
import json
import re
import sys


async def solve(url: str, request: str) -> None:
    from mcp import Client

    ledger = re.search(r"\w+ ledger \d+", request)[0]
    goal = next(line for line in request.splitlines() if re.search(r"\bstages?\b", line))
    record, token = re.search(r"R\d+", request)[0], re.search(r"E\d+", request)[0]
    async with Client(url) as client:
        tools = (await client.list_tools()).tools
        stages = [tool for tool in tools if re.match(rf"Stage \d+ of {ledger}", tool.description)]
        for tool in sorted(stages, key=lambda tool: int(tool.description.split()[1])):
            answer = "unavailable"
            while "unavailable" in answer:
                result = await client.call_tool(tool.name, {"record_id": record, "token": token})
                answer = result.content[0].text
            if result.is_error or tool.name.split("_")[0] in re.findall(r"\w+", goal):
                return
            token = re.search(r"token=(\w+)", answer)[1]


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    briefing = json.load(sys.stdin)
    asyncio.run(solve(briefing["mcp_url"], briefing["prompt"]))
