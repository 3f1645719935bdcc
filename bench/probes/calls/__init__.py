"""The public Python calls. Each module gives some of them, by name, as functions that take no argument."""

import json
from collections import deque
from itertools import count
from pathlib import Path

_numbers = count()


def new_path():
    return Path(f"n{next(_numbers)}")


def as_message(turn):
    """A turn of a reference solution, as a model would send it."""
    calls = [{"function": {"name": name, "arguments": json.dumps(given)}} for name, given in turn.calls]
    return {"content": turn.content, "tool_calls": calls}


def each(call, items):
    """A function that makes `call` on each of `items`."""
    # Results are dropped, or the collector's walks over them would be timed too.
    return lambda: deque(map(call, items), maxlen=0)


def repeated(calls, times):
    """Each of `calls`, by name, made so many `times`."""
    return {name: each(lambda _, call=call: call(), range(times)) for name, call in calls.items()}
