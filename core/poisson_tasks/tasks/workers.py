"""Applying one function to many inputs, in order: here, on several cores, or on a Ray cluster."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from poisson_tasks.errors import Refusal

In = TypeVar("In")
Out = TypeVar("Out")

#: Inputs under way for each worker: enough that none waits, and few enough that memory stays flat.
_AHEAD = 3

_function: Callable[[Any], Any]


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_cores(
    function: Callable[[In], Out], inputs: Iterable[In], workers: int
) -> Generator[Out, None, None]:
    """`map`, in `workers` processes. Each receives `function` once."""
    if workers == 1:
        yield from map(function, inputs)
        return
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (function,))
    submit, result_of = _uninterrupted()(pool.submit), _uninterrupted()(Future.result)
    try:
        yield from map(result_of, _ahead((submit(_apply, item) for item in inputs), _AHEAD * workers))
    finally:
        with _uninterrupted():
            pool.shutdown(cancel_futures=True)


def map_on_ray(
    function: Callable[[In], Out], inputs: Iterable[In], address: str
) -> Generator[Out, None, None]:
    """`map`, on the Ray cluster at `address`. Its nodes need the same plugins installed."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise Refusal('Ray is not installed; run `pip install ".[ray]"` in the clone') from None
    try:
        ray.init(address, logging_level="error", log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise Refusal(f"cannot join the Ray cluster at {address}: {error}") from None
    try:
        shared, remote = ray.put(function), ray.remote(lambda function, item: function(item))
        workers = max(1, int(ray.cluster_resources().get("CPU", 1)))
        yield from map(ray.get, _ahead((remote.remote(shared, item) for item in inputs), _AHEAD * workers))
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    finally:
        ray.shutdown()


def _ahead(started: Iterable[Out], count: int) -> Iterator[Out]:
    """Each of `started`, once `count` more have been drawn from it."""
    waiting: deque[Out] = deque()
    for item in started:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    yield from waiting


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put Ctrl-C off until the block ends. Inside the pool it can leave a lock held, and shutdown hangs."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, frame: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _apply(item: Any) -> Any:
    return _function(item)
