"""The floor: the requests that `run` sends, by bare aiohttp, with nothing generated, judged or stored."""

import asyncio
import gc
import json
import sys
import time
from pathlib import Path

import aiohttp
from msgspec.json import decode, encode

job = json.load(sys.stdin)
tasks = [decode(line) for line in Path(job["tasks"]).read_bytes().splitlines()]
# Or the collector would walk all the tasks while the clock runs, and raise the floor.
gc.freeze()


async def work(session, waiting):
    url, headers = f"{job['url']}/chat/completions", {"Content-Type": "application/json"}
    for task in waiting:
        messages = task["messages"]
        body = {"model": "stand-in", "max_tokens": 2048, "tools": task["tools"], "messages": messages}
        for answer in [*task["answers"], None]:
            async with session.post(url, data=encode(body), headers=headers) as response:
                message = decode(await response.read())["choices"][0]["message"]
            if answer is not None:
                told = {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": answer}
                messages += [message, told]


async def main():
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        waiting, cpu, wall = iter(tasks), time.process_time(), time.perf_counter()
        await asyncio.gather(*(work(session, waiting) for _ in range(job["at_once"])))
        print(json.dumps({"cpu": time.process_time() - cpu, "wall": time.perf_counter() - wall}))


asyncio.run(main())
