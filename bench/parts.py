"""The parts of the benchmark, and running some of them."""

import os
import sys
import time
import traceback
from collections.abc import Callable, Mapping

from bench import generating, importing, library, running, scale, sizing, starting, toolfiles, verbs, worlds
from bench.report import Report
from bench.workbench import Workbench

Part = Callable[[Workbench, Report], None]

PARTS: dict[str, Part] = {
    module.__name__.removeprefix("bench."): module.measure
    for module in (running, worlds, sizing, starting, generating, toolfiles, importing, verbs, library, scale)
}


def measure_each(parts: Mapping[str, Part], bench: Workbench, report: Report) -> list[str]:
    """Run the parts in turn, and return the names of those that did not finish.

    A part may take many minutes, so neither another's failure nor Ctrl-C loses what it has measured.
    """
    unfinished = list(parts)
    for name, measure in parts.items():
        began, cpu_before = time.perf_counter(), _cpu_of_children()
        try:
            measure(bench, report)
            unfinished.remove(name)
        except Exception:
            traceback.print_exc()
        except KeyboardInterrupt:
            break
        wall, cpu = time.perf_counter() - began, _cpu_of_children() - cpu_before
        print(f"{name}: {wall:.0f} s, and {cpu:.0f} s of CPU", file=sys.stderr)
    return unfinished


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system
