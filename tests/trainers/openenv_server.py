"""Serves tasks whose user talks back. Its first line has the address, and the episodes to play on them."""

import asyncio
import json

from poisson_tasks.openenv import Dealer, serve_openenv
from poisson_tasks.tasks import Mix
from tests.exporters.talking import SOURCE, arms, episodes
from tests.openenv.test_server import action


async def main():
    mix = Mix(tuple(arms()), (1, 1, 1))
    seeds = {mix.arm_for(seed): seed for seed in range(50)}
    cases = [
        {"seed": seed, "actions": [*map(action, turns)], "label": label}
        for arm, seed in seeds.items()
        for turns, label in episodes(SOURCE.generate(arm, seed)).values()
    ]
    async with serve_openenv(Dealer(mix, SOURCE)) as url:
        print(json.dumps({"url": url, "cases": cases}), flush=True)
        await asyncio.Event().wait()


asyncio.run(main())
