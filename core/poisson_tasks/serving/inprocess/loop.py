"""The event loop on which all agents' code runs.

It lasts as long as the process, since an agent's clients keep connections that belong to one loop. It has a
thread of its own, so that an agent which blocks it holds up neither the time limit nor Ctrl-C.
"""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


class _Threads(ThreadPoolExecutor):
    """A thread for each job. A pool would limit episodes at once, and wait at exit for one that hangs."""

    def submit(self, job: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        def work() -> None:
            try:
                future.set_result(job(*arguments, **named))
            except StopIteration as error:
                # No asyncio future can hold this one.
                future.set_exception(RuntimeError(repr(error)))
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return future


def started(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    """Start a coroutine on the agents' loop. Cancelling the future cancels it."""
    return asyncio.run_coroutine_threadsafe(coroutine, _loop())


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_Threads())

    def run() -> None:
        while True:
            # A task that exits ends its episode, and must not end the loop.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=run, name="agents", daemon=True).start()
    return loop
