"""The calls that hand a trainer its tasks, on the recommended mix."""

import aiohttp

from bench.probes.calls import as_message, each
from poisson_tasks import runs
from poisson_tasks.openenv import Dealer, serve_openenv
from poisson_tasks.tasks import Curriculum, Mix


def on_mixes(seeds):
    mix, curriculum = Mix.recommended(), Curriculum()
    replies = {seed: [*map(as_message, mix.task(seed).reference_turns)] for seed in seeds}

    def learn(seed):
        curriculum.update(curriculum.sample(seed), rewards=[1, 0, 1, 0])
        curriculum.load_state_dict(curriculum.state_dict())

    async def send(socket, kind, data):
        await socket.send_json({"type": kind, "data": data})
        return (await socket.receive_json())["data"]

    async def train():
        """The client is in this process, and is counted too."""
        async with (
            serve_openenv(Dealer(mix)) as url,
            aiohttp.ClientSession(url) as client,
            client.ws_connect("/ws") as socket,
        ):
            for seed in seeds:
                state = await send(socket, "reset", {"seed": seed})
                for reply in replies[seed]:
                    state = await send(socket, "step", reply)
                assert state["reward"] == 1

    return {
        "Mix": each(mix.task, seeds),
        "Curriculum": each(learn, seeds),
        "serve_openenv": lambda: runs.wait_for(train()),
    }
