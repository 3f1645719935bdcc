"""Tasks for a second of CPU, at the top standard level of each dial that the records world carries."""

import json
import sys
import time
from contextlib import suppress

from poisson_tasks import Refusal
from poisson_tasks.registry import installed
from poisson_tasks.tasks import TaskSource

job, rates = json.load(sys.stdin), {}
source = TaskSource(world="records")


def made(arm, first):
    count = 0
    for seed in range(first, first + job["count"]):
        with suppress(Refusal):
            count += bool(source.generate(arm, seed))
    return count


for name, knob in installed().knobs.items():
    arm = f"{name}:{knob.prefix}{max(knob.levels)}"
    if made(arm, job["seed"]):
        began = time.process_time()
        rates[arm] = made(arm, job["seed"] + job["count"]) / (time.process_time() - began)
print(json.dumps(rates))
