"""Interrupting work on several cores."""

import subprocess
import sys

#: Ctrl-C arrives just as the parent has taken one of the pool's locks, before any `with` can let it go.
INTERRUPTED_UNDER_A_LOCK = """
import signal, sys, threading
from poisson_tasks.tasks.workers import map_on_cores

def interrupt(frame, event, argument):
    if event == "c_return" and frame.f_code is threading.Condition.__enter__.__code__:
        sys.setprofile(None)
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    for number in map_on_cores(abs, range(1000), 2):
        if number == 10:
            sys.setprofile(interrupt)
except KeyboardInterrupt:
    sys.exit(130)
"""


def test_an_interrupt_inside_the_pool_still_ends_the_work():
    assert subprocess.run([sys.executable, "-c", INTERRUPTED_UNDER_A_LOCK], timeout=30).returncode == 130
