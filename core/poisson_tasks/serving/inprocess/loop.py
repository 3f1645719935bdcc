"""The event loop on which all agents' code runs.

It lasts as long as the process, since an agent's clients keep connections that belong to one loop. It has a
thread of its own, so that an agent which blocks it holds up neither the time limit nor Ctrl-C.
"""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

#: Frameworks run synchronous code in the loop's pool, whose usual size would limit episodes at once.
_MOST_THREADS = 1024


def started(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    """Start a coroutine on the agents' loop. Cancelling the future cancels it."""
    return asyncio.run_coroutine_threadsafe(coroutine, _loop())


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(_MOST_THREADS))

    def run() -> None:
        while True:
            # A task that exits ends its episode, and must not end the loop.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=run, name="agents", daemon=True).start()
    return loop
