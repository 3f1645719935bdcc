"""The CPU for each public call, at each size. `public` lists all functions, so that none is forgotten."""

import gc
import importlib
import inspect
import json
import sys
import time

from bench.probes.calls.on_plans import on_runs, on_tasks
from bench.probes.calls.on_tools import on_agents, on_cases, on_tool_sets
from bench.probes.calls.on_training import on_mixes
from bench.probes.calls.on_values import on_values
from poisson_tasks.runs import Settings

MODULES = "tasks knobs arms outcomes own runs cards registration search export testing serving openenv"
#: Milliseconds. A call that takes longer is timed only once, if it has been made before at another size.
_LONG = 200

job = json.load(sys.stdin)
BESIDES = {
    "values": lambda size: on_values(size, job["url"]),
    "training": lambda size: on_mixes(range(job["seed"], job["seed"] + size)),
    "tools": lambda size: on_tool_sets(size) | on_cases(size) | on_agents(size),
}


def milliseconds(call):
    began = time.process_time()
    call()
    return 1000 * (time.process_time() - began)


def public_functions():
    for module in (importlib.import_module(f"poisson_tasks.{name}") for name in MODULES.split()):
        # Classes are passed over unread, since those of the verifiers taskset take seconds to import.
        for name in filter(str.islower, module.__all__):
            if inspect.isfunction(inspect.unwrap(function := getattr(module, name))):
                yield function.__name__  # A second name for a function is not listed.


found = {}
for size in job["sizes"]:
    measure = {"knob": job["dial"], "levels": [0, 2], "seeds": range(job["seed"], job["seed"] + size)}
    settings = Settings().changed(model={"provider": "scripted"}, measure=measure, **job["settings"])
    calls = on_tasks(settings) | on_runs(settings) | BESIDES[job["also"]](size)
    gc.freeze()
    for name, call in calls.items():
        taken = milliseconds(call)
        if taken < _LONG or name not in found:
            taken = min(taken, milliseconds(call))  # The first may have paid for an import.
        found.setdefault(name, []).append(taken)
print(json.dumps({"milliseconds": found, "public": sorted(set(public_functions()))}))
