"""One task served on standard input and output, until the client leaves."""

import asyncio
import os
import signal
from collections.abc import Callable

from mcp.server.stdio import stdio_server

from poisson_tasks.serving.episode import ServedEpisode
from poisson_tasks.serving.protocol import mcp_server


async def serve_stdio(episode: ServedEpisode, report: Callable[[], object]) -> None:
    """Play `episode`, and call `report` whether the client leaves by closing the input or by a signal."""

    def end(number: signal.Signals) -> None:
        # The SDK reads in a thread that cannot be cancelled, so the process has to end from here.
        try:
            report()
        finally:
            os._exit(128 + number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, end, number)
    # Many clients never ask for prompts, so the instructions hold the request too.
    server = mcp_server(episode, f"{episode.bundle.system_prompt}\n\n{episode.bundle.prompt}")
    try:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    finally:
        report()
